package gc

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// G1EvacuationFailure returns the rule g1-evacuation-failure.
func G1EvacuationFailure() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.G1EvacuationFailure,
		Title: "G1 had no free regions to evacuate into",
		Explanation: "G1 collects by copying live objects to free regions. If none is left, it must retain the objects in place, which " +
			"is slow and often ends in a full GC. A few evacuation failures are normal while the heap expands. In a heap that " +
			"is too small, G1ReservePercent and a lower marking threshold have no effect; a larger heap does.",
		Subsumes: []ruleid.ID{ruleid.G1FullGC, ruleid.GCOverhead, ruleid.PrematurePromotion},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkG1EvacuationFailure),
	}
}

// All are heuristics.
const (
	// Failures are frequent from this count and this fraction of the pause time; heap expansion causes fewer.
	minEvacuationFailureCount = 5
	minEvacuationFailureRatio = 0.1
	// longEvacuationFailure is reported even if it occurs once.
	longEvacuationFailure = units.Second
)

func checkG1EvacuationFailure(w *window.Window) *advisor.Finding {
	failures := w.GC.Failures.Evacuation
	isFrequent := failures.Count >= minEvacuationFailureCount && w.HasHighPauseOverhead() && failures.Total >= w.GC.PauseTotal*minEvacuationFailureRatio
	if !w.Uses(jvm.G1) || !isFrequent && failures.Max < longEvacuationFailure {
		return nil
	}
	return addG1Headroom(w, remediation.GrowHeap(w)).Warn("evacuation failure: G1 ran out of free regions", "%s", window.DescribeGroup(w, "failure", failures, "evacuation failure")).
		WithCost(failures.Total)
}
