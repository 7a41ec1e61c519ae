package rules

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"jvet/advisor"
	"jvet/advisor/sizing"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
	"jvet/rules/internal/ruletest"
)

// listCommonOptions returns frequently used options, which a fix must be compatible with or remove.
func listCommonOptions() []string {
	return strings.Fields(`-Xms64m -Xms1g -Xmx100m -Xmx700m -Xmx8g -Xmx33g -Xmn8m -Xmn300m -XX:NewRatio=8 -XX:NewSize=200m -XX:MaxNewSize=16m
		-XX:MaxRAMPercentage=90.0 -XX:InitialRAMPercentage=70.0 -XX:MinHeapSize=256m -XX:SoftMaxHeapSize=512m -XX:MaxRAM=4g
		-XX:SurvivorRatio=32 -XX:MaxTenuringThreshold=1 -XX:MaxMetaspaceSize=96m -XX:MetaspaceSize=64m -XX:MaxDirectMemorySize=64m
		-XX:MaxGCPauseMillis=5 -XX:GCPauseIntervalMillis=300 -XX:G1HeapRegionSize=16m -XX:ParallelGCThreads=16 -XX:ConcGCThreads=8
		-XX:+UseStringDeduplication -XX:+AlwaysPreTouch -XX:+ExplicitGCInvokesConcurrent -XX:+UseParNewGC -XX:+UseParallelOldGC`)
}

// drawInput returns a random JVM, with those of options and of random others that it accepts.
func drawInput(t *rapid.T, options []jvm.Option) advisor.Input {
	target := hotspot.Target{
		VM: flagdb.HotSpot, Release: flagdb.NewestUpdate(rapid.IntRange(7, flagdb.Newest().Major).Draw(t, "jdk")),
		Machine: jvm.Machine{
			HostMemory: 64 * units.GB, HostCPUs: 16, Cgroup: 1,
			MemoryLimit: rapid.SampledFrom([]units.Bytes{0, 128, 256, 512, 1000, 2048, 6000, 40000}).Draw(t, "memory") * units.MB,
			CPUQuota:    rapid.SampledFrom([]float64{0, 0.5, 1, 2, 8}).Draw(t, "cpus"),
		},
	}
	drawn := jvm.NewOptions(rapid.SliceOfN(rapid.SampledFrom(listCommonOptions()), 0, 5).Draw(t, "options")...)
	if len(drawn) > 0 && rapid.Bool().Draw(t, "overriding") {
		drawn[len(drawn)-1].Origin.Source = jvm.OverrideOptions
	}
	var line cmdline.CommandLine
	for _, option := range slices.Concat(options, drawn) {
		if extended := append(slices.Clone(line.Options), option); hotspot.Evaluate(target, extended).Verdict == flagdb.Starts {
			line.Options = extended
		}
	}
	return advisor.Input{Target: target, CommandLine: line}
}

// requireValidPatch fails unless the JVM starts without a warning after patch, and any heap that patch sets fits the limit.
func requireValidPatch(t *rapid.T, facts *advisor.Facts, patch jvm.Patch) {
	after := hotspot.Evaluate(facts.Target, patch.Apply(facts.CommandLine.Options))
	if after.Verdict != flagdb.Starts {
		t.Fatalf("%v with %+v: %+v", facts.CommandLine.Options, patch, after.Diagnostics)
	}
	var addedFlags []string
	for _, option := range jvm.NewOptions(patch.Add...) {
		if slices.ContainsFunc(option.Flags(), func(flag string) bool { return slices.Contains(addedFlags, flag) }) {
			t.Fatalf("%+v sets a flag twice", patch)
		}
		addedFlags = append(addedFlags, option.Flags()...)
		if setters := after.Setting(option.Flags()[0]).SetBy; len(setters) > 0 && setters[len(setters)-1].Text != option.Text {
			t.Fatalf("%s overrides %s", setters[len(setters)-1], option)
		}
	}
	budget := facts.Budget
	if slices.Contains(addedFlags, "MaxDirectMemorySize") && after.Setting("MaxDirectMemorySize").Bytes() < budget.NonHeap { // the lower limit frees non-heap memory
		budget.NonHeap = after.Setting("MaxDirectMemorySize").Bytes() + sizing.MinNonHeap
	}
	if heap := after.Setting("MaxHeapSize").Bytes(); slices.Contains(addedFlags, "MaxHeapSize") && budget.Overflows(heap) {
		t.Fatalf("%+v does not fit %+v", patch, budget)
	}
}

// requireRoomForRun fails if advice lowers the heap without saying so, below what the run needed, or to a small size
// after an early failure. It derives its bounds from the log, not from Facts.MinSafeHeap.
func requireRoomForRun(t *rapid.T, facts *advisor.Facts, advice advisor.Advice) (isLowered bool) {
	after := hotspot.Evaluate(facts.Target, advice.Patch.Apply(facts.CommandLine.Options))
	heap, live := after.Setting("MaxHeapSize").Bytes(), max(facts.GC.LiveSet, facts.GC.AfterFull.PeakHeap)
	hasAdded := func(prefix string) bool {
		return slices.ContainsFunc(advice.Patch.Add, func(option string) bool { return strings.HasPrefix(option, prefix) })
	}
	if !hasAdded("-Xmx") {
		heap = facts.MaxHeap
	}
	if hasAdded("-Xmn") && after.Setting("NewSize").Bytes() > facts.GC.Young.PeakCapacity && heap-after.Setting("NewSize").Bytes() < live {
		t.Fatalf("%+v leaves no room for a live set of %s", advice.Patch, live)
	}
	if heap >= facts.MaxHeap {
		return false
	}
	if slices.Contains([]jvm.Collector{jvm.Serial, jvm.Parallel, jvm.CMS}, facts.Collector) {
		live = live * 3 / 2
	}
	if limit := facts.Budget.Limit; heap < live.Times(1.1) || heap < min(64*units.MB, limit/3) || facts.Run.Failed() && heap < limit/4 {
		t.Fatalf("%+v lowers a heap of %s for a live set of %s and a limit of %s", advice.Patch, facts.MaxHeap, live, limit)
	}
	if !strings.Contains(fmt.Sprint(advice.Findings), "lowers the maximum heap") {
		t.Fatalf("no finding states that %+v lowers a heap of %s", advice.Patch, facts.MaxHeap)
	}
	return true
}

// seedRapid makes a property test deterministic, unless the command line sets a seed or a case count.
func seedRapid(t *testing.T, cases int) {
	t.Helper()
	for name, value := range map[string]int{"rapid.seed": 1, "rapid.checks": cases} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			requireNoError(t, flag.Set(name, fmt.Sprint(value)))
		}
	}
}

// Each recorded run is replayed with other JDKs, limits, options and goals, to produce new combinations of fixes.
func TestPatchIsValidAndFitsLimit(t *testing.T) {
	seedRapid(t, 500)
	var runs []*advisor.Facts
	for _, s := range loadScenarios(t) {
		runs = append(runs, s.replay(t))
	}
	patchCount, loweredCount := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		run := runs[rapid.IntRange(0, len(runs)-1).Draw(t, "run")]
		input := drawInput(t, run.CommandLine.Options)
		input.GC = run.GC
		if rapid.Bool().Draw(t, "monitored") {
			input.Run = run.Run
		}
		input.Goal = rapid.SampledFrom([]advisor.Goal{advisor.Balanced, advisor.Latency, advisor.Throughput, advisor.Footprint}).Draw(t, "goal")
		input.MaxPause = rapid.SampledFrom([]units.Seconds{0, 0, 0.002, 0.05}).Draw(t, "max pause")

		facts := advisor.NewFacts(input)
		advice := advisor.Advise(facts, All())
		for _, finding := range advice.Findings {
			if err := ruletest.ValidateFinding(finding); err != nil {
				t.Fatal(err)
			}
		}
		requireValidPatch(t, facts, advice.Patch)
		if facts.Has(advisor.GCLog) && requireRoomForRun(t, facts, advice) {
			loweredCount++
		}
		if !advice.Patch.IsZero() {
			patchCount++
		}
	})
	if patchCount < 50 || loweredCount < 10 {
		t.Errorf("only %d cases had a patch, and %d lowered the heap", patchCount, loweredCount)
	}
}

func TestSizePreservesOptionsAndFitsLimit(t *testing.T) {
	seedRapid(t, 500)
	rapid.Check(t, func(t *rapid.T) {
		collector := rapid.SampledFrom([]jvm.Collector{"", "", jvm.Serial, jvm.Parallel, jvm.G1, jvm.ZGC}).Draw(t, "collector")
		facts := advisor.NewFacts(drawInput(t, jvm.NewOptions(collector.Option())))
		patch := advisor.Size(facts)
		requireValidPatch(t, facts, patch)
		if len(patch.Remove) > 0 {
			t.Fatalf("%+v removes an option", patch)
		}
		for _, option := range facts.CommandLine.Options {
			if slices.ContainsFunc(jvm.NewOptions(patch.Add...), func(added jvm.Option) bool { return slices.Contains(option.Flags(), added.Flags()[0]) }) {
				t.Fatalf("%+v overrides %s", patch, option)
			}
		}
	})
}
