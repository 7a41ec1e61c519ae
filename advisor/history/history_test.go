package history

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// simulate launches an application launchCount times. measure completes each run from the options that it got.
// It returns the history and the added options of each launch.
func simulate(launchCount int, measure func(index int, options string, run *Run)) (History, []string) {
	var h History
	var launches []string
	for index := range launchCount {
		run := Run{ID: fmt.Sprint(index), StartedAt: time.Unix(int64(60*index), 0), Context: "context", Outcome: Exited, ExitCode: new(0), Elapsed: 30, CPU: 1}
		selection := h.AddStartupOptions(h.SelectAdvice(run.Context), run)
		run.Learned, run.StartupOptions = selection.Patch, selection.StartupOptions
		options := strings.Join(slices.Concat(run.Learned.Add, run.StartupOptions), " ")
		measure(index, options, &run)
		h.Record(run)
		launches = append(launches, options)
	}
	return h, launches
}

func adviseHeap(run *Run, megabytes int, rule ruleid.ID) {
	run.Warnings, run.Advice = []ruleid.ID{rule}, jvm.Patch{Remove: run.Learned.Add, Add: []string{fmt.Sprintf("-Xmx%dm", megabytes)}}
}

func TestAdviceLearning(t *testing.T) {
	for name, test := range map[string]struct {
		measure  func(index int, options string, run *Run)
		expected string // the options of 6 launches
	}{
		"fewer pauses": {func(_ int, options string, run *Run) {
			if run.PauseRatio = 0.01; options == "" {
				run.PauseRatio = 0.5
				adviseHeap(run, 200, ruleid.HeapTooSmall)
			}
		}, ",-Xmx200m,-Xmx200m,-Xmx200m,-Xmx200m,-Xmx200m"},
		"no gain, with advice that varies": {func(index int, _ string, run *Run) {
			run.PauseRatio = 0.5
			adviseHeap(run, 200+index, ruleid.HeapTooSmall)
		}, ",-Xmx200m,,,,"},
		"the JVM does not start": {func(_ int, options string, run *Run) {
			if adviseHeap(run, 200, ruleid.HeapTooSmall); options != "" {
				run.Outcome, run.Elapsed = Failed, 0.1
			}
		}, ",-Xmx200m,,,,"},
		"two steps": {func(index int, options string, run *Run) {
			if options != "-Xmx400m" {
				run.Outcome = Failed
				adviseHeap(run, 200*(index+1), ruleid.OutOfMemory)
			}
		}, ",-Xmx200m,-Xmx400m,-Xmx400m,-Xmx400m,-Xmx400m"},
		"an unidentified leak": {func(index int, _ string, run *Run) {
			run.Outcome = Failed
			adviseHeap(run, 200*(index+1), ruleid.OutOfMemory)
		}, ",-Xmx200m,-Xmx400m,-Xmx600m,,"},
		"an identified leak": {func(_ int, _ string, run *Run) { adviseHeap(run, 200, ruleid.HeapLeak) }, ",,,,,"},
		"stopped before the problem recurs": {func(index int, options string, run *Run) {
			if run.Outcome = Failed; index == 1 {
				run.Outcome, run.ExitCode, run.Elapsed = Exited, new(143), 5
			} else if options == "" {
				adviseHeap(run, 200, ruleid.OutOfMemory)
			}
		}, ",-Xmx200m,-Xmx200m,,,"},
	} {
		if _, launches := simulate(6, test.measure); strings.Join(launches, ",") != test.expected {
			t.Errorf("%s: launches %q, expected %q", name, strings.Join(launches, ","), test.expected)
		}
	}
}

func TestStartupLearning(t *testing.T) {
	for name, test := range map[string]struct {
		levelOneElapsed units.Seconds
		longRunIndex    int
		expected        string // per launch: 1 for level 1, 4 for delayed C2, - for neither
	}{
		"faster":        {0.7, 0, "-1-1-111111111"},
		"within noise":  {0.97, 0, "-1-1-1-1-1-1-4"},
		"slower":        {1.2, 0, "-1-1-4-4-4-4-4"},
		"a run grows":   {0.7, 7, "-1-1-111-4-4-4"},
		"long from 1st": {0.7, 1, "-1-4-4-4-4-4-4"},
	} {
		_, launches := simulate(14, func(index int, options string, run *Run) {
			if run.CanTuneStartup, run.Elapsed = true, 1; index > 0 && index == test.longRunIndex {
				run.Elapsed = 6
			} else if strings.Contains(options, "Level=1") {
				run.Elapsed = test.levelOneElapsed
			}
		})
		var actual string
		for _, options := range launches {
			actual += map[bool]string{true: "1", false: map[bool]string{true: "-", false: "4"}[options == ""]}[strings.Contains(options, "Level=1")]
		}
		if actual != test.expected {
			t.Errorf("%s: launches %s, expected %s", name, actual, test.expected)
		}
	}
}

func TestCollectorLearning(t *testing.T) {
	for name, test := range map[string]struct {
		canChange     bool
		serialElapsed units.Seconds
		longRunIndex  int
		expected      string // per launch: 1 for level 1, S for level 1 with Serial, - for anything else
	}{
		"faster":         {true, 0.6, 0, "-1-1-1S1S1SSSSSS"},
		"slower":         {true, 0.9, 0, "-1-1-1S1S1111111"},
		"a run grows":    {true, 0.6, 12, "-1-1-1S1S1SSS---"},
		"user collector": {false, 0.6, 0, "-1-1-11111111111"},
	} {
		var actual string
		simulate(16, func(index int, options string, run *Run) {
			symbol := "-"
			switch run.CanTuneStartup, run.CanChangeCollector, run.Elapsed = true, test.canChange, 1; options {
			case "-XX:TieredStopAtLevel=1":
				symbol, run.Elapsed = "1", 0.7
			case "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC":
				symbol, run.Elapsed = "S", test.serialElapsed
			}
			if actual += symbol; index > 0 && index == test.longRunIndex {
				run.Elapsed = 30
			}
		})
		if actual != test.expected {
			t.Errorf("%s: launches %s, expected %s", name, actual, test.expected)
		}
	}
}

func TestStartupLearningSkipsServices(t *testing.T) {
	if h, _ := simulate(3, func(_ int, _ string, run *Run) { run.CanTuneStartup = true }); len(h.Changes) > 0 {
		t.Errorf("changes for 30 s runs: %+v", h.Changes)
	}
	for startup, changeCount := range map[units.Seconds]int{1: 1, 0.99: 0} {
		if h, _ := simulate(1, func(_ int, _ string, run *Run) { run.CanTuneStartup, run.Startup, run.Elapsed = true, startup, 4 }); len(h.Changes) != changeCount {
			t.Errorf("start-up of %s in 4 s: changes %+v", startup, h.Changes)
		}
	}
}

func TestLearnableOptions(t *testing.T) {
	learnable := strings.Fields("-Xmx1g -Xms1g -Xmn8m -XX:+UseG1GC -XX:G1HeapRegionSize=4m -XX:+DisableExplicitGC -XX:TieredStopAtLevel=1")
	others := strings.Fields("-Xss1m -Dkey=value -javaagent:a.jar -XX:OnError=sh -XX:+PrintGC -XX:ActiveProcessorCount=1 -XX:MaxHeapSize=secret -Xverify:none Main")
	if actual := FilterLearnable(jvm.Patch{Add: slices.Concat(learnable, others)}).Add; !slices.Equal(actual, learnable) {
		t.Errorf("learnable options: %v", actual)
	}
	edited := History{Changes: []Change{{Kind: AdviceChange, Status: Kept, Patch: jvm.Patch{Add: []string{"-javaagent:a.jar"}}}}}
	if selection := edited.SelectAdvice(""); !selection.Patch.IsZero() {
		t.Errorf("selected %+v from an edited history", selection)
	}
}

func TestRunLimitAndFailureCount(t *testing.T) {
	h, _ := simulate(60, func(index int, _ string, run *Run) {
		if index == 0 {
			run.Outcome = Running
		} else if index >= 57 {
			run.Outcome = OOMKilled
		}
	})
	if len(h.Runs) != 50 || h.Runs[0].ID != "0" {
		t.Errorf("%d runs, starting with %s", len(h.Runs), h.Runs[0].ID)
	}
	lastEnd := h.Runs[49].StartedAt.Add(30 * time.Second)
	for gap, expected := range map[time.Duration]int{10 * time.Minute: 3, 11 * time.Minute: 0} {
		if count := h.Summarize(Run{ID: "next", StartedAt: lastEnd.Add(gap)}).FailureCount; count != expected {
			t.Errorf("after %s: %d failures, expected %d", gap, count, expected)
		}
	}
}
