//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"jvet/advisor/history"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

const historyPattern = ".local/state/jvet/history/*/history.json"

func (f *fixture) findHistoryFile() string {
	paths, _ := filepath.Glob(f.joinPath(historyPattern))
	return strings.Join(paths, " ")
}

func (f *fixture) readHistory() history.History {
	content, _ := os.ReadFile(f.findHistoryFile())
	stored, _ := history.Decode(content)
	return stored
}

// undersizedHeapArgs end in an OutOfMemoryError.
var undersizedHeapArgs = strings.Fields("-XX:+UseSerialGC -Xmx16m -Dpassword=hunter2 Workload cache live=24 k=20")

func TestHistoryOmitsShortRuns(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	f.runProcess(3, f.newJvetCommand("ScriptedApp", "exit=3"))
	isShort := f.waitForFinalReport().Run.Elapsed < 5
	f.runProcess(1, f.newJvetCommand(append([]string{"run", "--history=false", "--"}, undersizedHeapArgs...)...))
	if runs := f.readHistory().Runs; isShort && len(runs) > 0 {
		t.Errorf("recorded %+v", runs)
	}
}

func TestRestartLoopAndCorruptHistory(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	for launchCount := 1; launchCount <= 3; launchCount++ {
		f.runProcess(1, f.newJvetCommand(undersizedHeapArgs...))
		if rules := listWarningRules(f.waitForFinalReport()); slices.Contains(rules, "restart-loop") != (launchCount == 3) {
			t.Errorf("launch %d: %v", launchCount, rules)
		}
	}
	f.assertCount(&f.runProcess(0, f.newJvetCommand("history", "workload")).stdout, "exit 1", 3)
	path := f.findHistoryFile()
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 || strings.Contains(jdks.ReadText(t, path), "hunter2") {
		t.Errorf("the history is not private: %v", err)
	}

	const newer = `{"version": 2, "runs": {}}`
	for _, content := range []string{newer, `{"version": 1, "ru`} {
		f.requireNoError(os.WriteFile(path, []byte(content), 0))
		f.runProcess(1, f.newJvetCommand(undersizedHeapArgs...))
		if content == newer && jdks.ReadText(t, path) != newer || content != newer && len(f.readHistory().Runs) != 1 {
			t.Errorf("after %s, the history is %s", content, jdks.ReadText(t, path))
		}
	}
	f.runProcess(0, f.newJvetCommand("history", "--reset"))
	if f.findHistoryFile() != "" {
		t.Error("--reset kept the history")
	}
}

func TestHistorySurvivesSIGKILL(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	killed := f.startProcess(f.newLimitedCommand(256*units.MB, "-Xms256m", "-Xmx256m", "ScriptedApp", "sleep=600000"))
	f.waitUntil("the first record", func() bool { return len(f.readHistory().Runs) == 1 })
	f.assertCount(&f.runProcess(0, f.newJvetCommand("history")).stdout, " running ", 1)
	killed.sendSignal(syscall.SIGKILL)
	killed.waitForExit()

	next := f.startProcess(f.newJvetCommand("ScriptedApp", "read"))
	f.waitUntil("the message about the previous run", func() bool {
		return strings.Contains(next.stderr.String(), "previous run was killed together with jvet")
	})
	next.closeAndAssertExit(0)
	if runs := f.readHistory().Runs; len(runs) != 2 || runs[0].Outcome != history.Lost || runs[1].Outcome != history.Exited {
		t.Errorf("recorded %+v", runs)
	}
}

func TestLearnedHeapSize(t *testing.T) {
	forEachMode(t, jdks.RequireAnyJava(t), func(f *fixture) {
		f.env = append(f.env, "JVET_APPLY=learn")
		runOnce := func(status int, args ...string) *process {
			runCount := len(f.readHistory().Runs)
			p := f.runProcess(status, f.newJvetCommand(args...))
			f.waitUntil("the record", func() bool {
				runs := f.readHistory().Runs
				return len(runs) > runCount && runs[runCount].Outcome != history.Running
			})
			return p
		}
		runOnce(1, undersizedHeapArgs...)
		if f.readHistory().Runs[0].ExitCode == nil {
			return // before Linux 6.15, an observer may be unable to read the exit status
		}
		f.assertCount(&runOnce(0, undersizedHeapArgs...).stderr, "applied learned options", 1)
		if options := f.waitForFinalReport().Options; slices.Contains(options, "-Xmx16m") {
			f.Errorf("the report lists %v", options)
		}
		f.assertCount(&f.runProcess(0, f.newJvetCommand("history")).stdout, "remove -Xmx16m", 1)
		f.assertCount(&runOnce(1, append([]string{"-Xss512k"}, undersizedHeapArgs...)...).stderr, "applied learned options", 0)
	})
}
