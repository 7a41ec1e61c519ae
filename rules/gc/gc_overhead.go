package gc

import (
	"slices"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/ruleid"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// Overhead returns the rule gc-overhead.
func Overhead() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.GCOverhead,
		Title: "GC overhead is high",
		Explanation: "This rule reports high pause overhead for which no other rule has found a cause. The allocation rate is then too " +
			"high for the heap size. The cost of a collection depends little on the heap size, so a larger heap reduces the " +
			"overhead by making collections less frequent; beyond that, only less allocation helps.",
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkGCOverhead),
	}
}

// All are heuristics.
const (
	// The overhead is meaningful from this run time, and from either this pause count or this pause total.
	minOverheadElapsed    = units.Second
	minOverheadPauseCount = 10
	minOverheadPauseTotal = 2 * units.Second
	// unattributedTimeWeight raises the threshold by half for time that has no identified cause.
	unattributedTimeWeight = 2.0 / 3
)

func checkGCOverhead(w *window.Window) *advisor.Finding {
	if !hasHighGCOverhead(w) {
		return nil
	}
	measured := evidence.Format("%s took %s in %s.", evidence.Count("pause", w.GC.PauseCount, "pause"), evidence.Seconds("pause_total", w.GC.PauseTotal), evidence.Seconds("elapsed", w.Elapsed))
	if w.GC.AllocationRate > 0 {
		measured = evidence.Format("%s The application allocates %s in a heap of %s.", measured, evidence.Rate("allocation", w.GC.AllocationRate), window.MaxHeapItem(w))
	}
	r := remediation.RaiseInitialOrMaxHeap(w)
	if w.IsG1HeapUnderused() {
		r = remediation.Manual("G1 used at most %s of it, so a larger heap would not help. Raise -XX:MaxGCPauseMillis, or allocate less.", evidence.Bytes("peak_heap", w.GC.Heap.Peak))
	}
	finding := r.Warn("", "%s", measured)
	finding.Message = evidence.Format("GC pauses take %s of the time", evidence.Ratio("pause_time", w.TimeRatio(w.GC.PauseTotal)))
	return finding.WithCost(w.GC.PauseTotal)
}

// hasHighGCOverhead reports whether the collections that were not requested explicitly exceed the overhead threshold.
func hasHighGCOverhead(w *window.Window) bool {
	explicit := w.SumCauses(slices.Concat(gclog.ToolCauses(), gclog.IdleCauses(), window.SystemGCCauses())...)
	hasEnoughData := w.Elapsed >= minOverheadElapsed && (w.GC.PauseCount >= minOverheadPauseCount || w.GC.PauseTotal >= minOverheadPauseTotal)
	return hasEnoughData && w.ExceedsOverhead((w.GC.PauseTotal-w.GC.PauseMax-explicit.Total)*unattributedTimeWeight)
}
