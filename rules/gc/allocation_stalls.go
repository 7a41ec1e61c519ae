package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// AllocationStalls returns the rule allocation-stalls.
func AllocationStalls() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.AllocationStalls,
		Title: "Threads stalled until the collector freed memory",
		Explanation: "ZGC collects concurrently with the application. If the heap fills before a cycle ends, each allocating thread " +
			"blocks until memory is freed. These stalls are not pauses, so pause statistics omit them. The heap needs " +
			"headroom for everything that is allocated during a cycle. The generational ZGC of JDK 21 and later needs much " +
			"less, because most of its cycles skip old objects.",
		Subsumes: []ruleid.ID{ruleid.HeapTooSmall, ruleid.GCOverhead},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkAllocationStalls),
	}
}

// All are heuristics.
const (
	// minStallCount excludes the few stalls of a heap that is still expanding.
	minStallCount = 5
	// minStallTotal is reported after warm-up even below the overhead threshold, because stalls add to latency.
	minStallTotal = 5 * units.Second
)

func checkAllocationStalls(w *window.Window) *advisor.Finding {
	stalls := w.GC.Stalls
	isSignificant := w.ExceedsOverhead(window.TotalExcludingMax(stalls)) || w.IsPastWarmup && stalls.Total >= minStallTotal
	if stalls.Count < minStallCount || !isSignificant {
		return nil
	}
	r := remediation.GrowHeap(w)
	if w.IsMultiMapped && patch.HasOptInGenerationalZGC(w.Target.Release) {
		r = r.With(remediation.New(w.Editor.Set("-XX:+ZGenerational"), "Generational ZGC sustains a much higher allocation rate."))
	}
	return r.Warn("allocation stalls: threads blocked until the collector freed memory",
		"%s took %s in %s, and up to %s each. The live set is about %s in a heap of %s.",
		evidence.Count("stall", stalls.Count, "allocation stall"), evidence.Seconds("stall_total", stalls.Total), evidence.Seconds("elapsed", w.Elapsed),
		evidence.Seconds("stall_max", stalls.Max), window.LiveSetItem(w), window.MaxHeapItem(w)).
		WithCost(stalls.Total)
}
