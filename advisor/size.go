package advisor

import (
	"jvet/advisor/patch"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Heap sizes from which a collector's shorter pauses justify its threads and native memory.
const (
	minG1Heap  = 384 * units.MB
	minZGCHeap = 2 * units.GB
)

// Size returns a patch that selects a heap size and a collector from the container's limits, where the user set none.
// The patch is empty without a memory limit, or if jvet cannot resolve or evaluate all options.
func Size(facts *Facts) jvm.Patch {
	if facts.Budget.Limit == 0 || facts.Budget.IsHostMemory || !facts.Has(CompleteCommandLine) || facts.Outcome.Verdict == flagdb.Unknown {
		return jvm.Patch{}
	}
	editor, budget := facts.Editor, facts.Budget
	if direct := facts.Outcome.Setting("MaxDirectMemorySize"); direct.Explicit() {
		budget.NonHeap += direct.Bytes()
	}
	heap := facts.Outcome.Ergonomics.MaxHeap
	if !facts.HasExplicitHeap {
		heap = budget.DefaultHeap()
	}
	var fix jvm.Patch
	if best := selectCollector(facts, heap); best != facts.Collector && !editor.HasExplicitCollector() && patch.SupportsCollector(facts.Target, best) {
		budget.Collector = best
		fix.Add = editor.SwitchCollector(best).Add
	}
	if heap = budget.DefaultHeap(); heap > 0 && !facts.HasExplicitHeap && !editor.Exceeds("InitialHeapSize", heap) && !editor.Exceeds("NewSize", heap) {
		fix.Add = append(fix.Add, "-Xmx"+heap.FormatOption())
	}
	if patch.AddsDiagnostic(facts.Outcome, editor.Apply(fix).Outcome) {
		return jvm.Patch{}
	}
	return fix
}

func selectCollector(f *Facts, heap units.Bytes) jvm.Collector {
	cpus := f.Target.Machine.CPUs()
	switch {
	case cpus > 0 && cpus <= 1, f.Outcome.Ergonomics.CPUs == 1, f.Goal == Footprint: // an option may limit the JVM to one CPU
		return jvm.Serial
	case f.Goal == Throughput:
		return jvm.Parallel
	case f.Goal == Latency && heap >= minZGCHeap && f.Target.Release.AtLeast(21, 0):
		return jvm.ZGC
	case f.Goal == Latency, heap >= minG1Heap:
		return jvm.G1
	}
	return jvm.Serial
}
