package memory

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/units"
	"jvet/rules/internal/trend"
	"jvet/rules/internal/window"
)

// HeapLeak returns the rule heap-leak.
func HeapLeak() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.HeapLeak,
		Title: "The live set keeps growing",
		Explanation: "The rule tracks the heap occupancy after collections against the amount allocated. A warm-up grows and then " +
			"flattens, a daily cycle returns to an earlier level, and a change of load also raises the allocation rate; a leak " +
			"grows in every part of the run, including the last. Uncollected garbage in the old generation also grows, so " +
			"whole-heap collections must have failed to reclaim the growth. A job that exits with code 0 and half of its heap " +
			"free gets no warning. No JVM option fixes a leak: a heap dump shows what retains the memory.",
		Subsumes: []ruleid.ID{
			ruleid.HeapTooSmall, ruleid.AllocationStalls, ruleid.ShenandoahDegenerated, ruleid.G1FullGC,
			ruleid.G1EvacuationFailure, ruleid.HeapResizing, ruleid.GCOverhead, ruleid.SerialPauses, ruleid.PrematurePromotion,
			ruleid.SurvivorOverflow, ruleid.CMSBackToBack,
		},
		ReportLive: true,
		Requires:   advisor.GCLog,
		Check:      window.CheckWholeRun(checkHeapLeak),
	}
}

// All are heuristics.
const (
	// exhaustedHeadroomRatio is the free fraction of the heap up to which no time to exhaustion is forecast.
	exhaustedHeadroomRatio = 0.02
	// minLinearLeakDuration is the time after which linear growth is reported while the JVM runs. Start-up is not linear.
	minLinearLeakDuration = 2 * units.Minute
	// maxSpareOccupancy is the occupancy of the old generation below which there is heap to spare.
	maxSpareOccupancy = 0.5
)

func checkHeapLeak(w *window.Window) *advisor.Finding {
	growth, isGrowing := findHeapGrowth(w)
	headroom := w.OldLimit - growth.To.Size
	if !isGrowing || !growth.ExhaustsWithinHorizon(headroom) {
		return nil
	}
	isUnderPressure := growth.To.Size >= w.OldLimit.Times(highOccupancy) && w.HasHighPauseOverhead() || isHeapTooSmall(w)
	isClear := growth.Duration() >= trend.LongDuration || growth.IsLinear && growth.Duration() >= minLinearLeakDuration
	if w.IsRunning && !isUnderPressure && !isClear { // it may still flatten, and a live finding cannot be retracted
		return nil
	}
	// A saved log ends in the same way for a service that was stopped, so there only a short run counts as a job.
	isLong := growth.Duration() >= certainLeakDuration
	hasFinishedWithHeadroom := hasExitedNormally(w) && (w.Has(advisor.Process) || !isLong) && !isUnderPressure && growth.To.Size < w.OldLimit.Times(maxSpareOccupancy)
	if hasFinishedWithHeadroom && !isLong {
		return nil
	}
	measured := evidence.Format("The heap after GC grew %s, and did not level off. %s", describeGrowth(growth), forecastHeapExhaustion(w, growth, headroom))
	if !isConfirmedByCollection(w, growth) {
		measured = evidence.Format("%s The old generation was not collected in that time, so some of it may be garbage.", measured)
	}
	if isUnderPressure && growth.Duration() < certainLeakDuration {
		return growHeapToRuleOutLeak(w).With(investigateHeapLeak(w)).Warn("the live set keeps growing: a leak, or a heap that is too small", "%s", measured)
	}
	return investigateHeapLeak(w).WarnIf(!hasFinishedWithHeadroom, "the live set keeps growing: a probable leak", "%s", measured)
}

func forecastHeapExhaustion(w *window.Window, growth trend.Growth, headroom units.Bytes) evidence.Text {
	switch {
	case headroom <= w.MaxHeap.Times(exhaustedHeadroomRatio):
		return evidence.Format("The heap of %s has no headroom left.", window.MaxHeapItem(w))
	case w.OldLimit < w.MaxHeap:
		return evidence.Format("At that rate it fills the old generation of %s in another %s.", evidence.Bytes("old_capacity", w.OldLimit), describeTimeToExhaust(growth, headroom))
	case w.IsMaxHeapKnown:
		return evidence.Format("At that rate the heap of %s is full in another %s.", window.MaxHeapItem(w), describeTimeToExhaust(growth, headroom))
	}
	return evidence.Format("At that rate it exceeds the committed heap of %s in another %s.", window.MaxHeapItem(w), describeTimeToExhaust(growth, headroom))
}
