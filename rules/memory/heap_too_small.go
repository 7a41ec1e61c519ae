package memory

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// HeapTooSmall returns the rule heap-too-small.
func HeapTooSmall() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.HeapTooSmall,
		Title: "The heap is too small for the live set",
		Explanation: "A collector needs free space: the less there is, the more often it must trace the live set. Serial, Parallel and " +
			"CMS keep long-lived data in the old generation, so they thrash when that is full, although the heap as a whole " +
			"is only three quarters used. The rule requires whole-heap collections that left a high occupancy at the maximum " +
			"heap size. The usual cause is the default heap in a container, which is a quarter of its memory.",
		Subsumes: []ruleid.ID{
			ruleid.G1FullGC, ruleid.G1EvacuationFailure, ruleid.CMSBackToBack, ruleid.CMSPromotionFailure,
			ruleid.YoungTooSmall, ruleid.PrematurePromotion, ruleid.SurvivorOverflow, ruleid.HeapResizing, ruleid.GCOverhead,
			ruleid.SerialChosen,
		},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkHeapTooSmall),
	}
}

// All are heuristics.
const (
	// minRepeatedFullGCCount is the number of full GCs that shows a condition to be more than an outlier.
	minRepeatedFullGCCount = 2
	// minCMSOccupancy is harmful without pauses: CMS does not compact, and needs the rest for promotion during a cycle.
	minCMSOccupancy = 0.8
	// minHarmfulOccupancy is the occupancy below which the live set does not explain the overhead.
	minHarmfulOccupancy = 0.6
	// The same for the collectors that rely on full GCs, and the fewest full GCs that show the overhead.
	minFixedOldOccupancy   = 0.7
	minFixedOldFullGCCount = 3
	// minG1OldCollectionCount is the fewest full GCs and marking cycles that show the overhead.
	minG1OldCollectionCount = 4
	// Concurrent cycles are continuous from this count and this fraction of the time.
	minContinuousCycleCount = 10
	minContinuousCycleRatio = 0.7
	// leakSuspectOccupancy is the occupancy from which full GCs that reclaim nothing also suggest a leak.
	leakSuspectOccupancy = 0.95
	// undersizedOldRatio is the old generation's fraction of the heap below which the young generation's size is the cause.
	undersizedOldRatio = 0.5
)

func checkHeapTooSmall(w *window.Window) *advisor.Finding {
	if !isHeapTooSmall(w) {
		return nil
	}
	measured := describeOccupancy(w)
	youngOption := w.Editor.FindLastSetter(patch.YoungFlags()...)
	if youngOption.Text != "" && w.OldLimit < w.MaxHeap.Times(undersizedOldRatio) && w.LiveSet < w.MaxHeap/remediation.TargetHeapFactor {
		finding := remediation.New(w.Editor.Unset(patch.YoungFlags()...), "By default, the old generation gets two thirds of the heap.").
			Warn("the young generation leaves too little of the heap for the live set", "%s", measured)
		finding.Option = youngOption
		return finding.WithCost(w.ForcedFullGCs.Total)
	}
	r, message := remediation.GrowHeap(w), "the heap is too small for the live set"
	if w.GC.AfterFull.LowReclaimCount >= minRepeatedFullGCCount && getLiveAfterFullGC(w).RatioTo(w.OldLimit) >= leakSuspectOccupancy {
		r, message = growHeapToRuleOutLeak(w), "the heap is too small for the live set, or the application leaks"
	}
	finding := r.Warn(message, "%s", evidence.Join(measured, describeDefaultHeap(w)))
	finding.Option = w.Editor.FindLastSetter("MaxHeapSize", "MaxRAMPercentage")
	return finding.WithCost(w.GC.PauseTotal - w.GC.Kind(gclog.Young).Total)
}

func isHeapTooSmall(w *window.Window) bool {
	occupancy, fullGCs, cycles := getLiveAfterFullGC(w).RatioTo(w.OldLimit), w.ForcedFullGCs, w.GC.Cycles
	isRepresentative := w.IsPastWarmup || !w.Has(advisor.Process) // a saved log may be an excerpt of a long run
	switch {
	case !w.IsHeapAtMax || w.Uses(jvm.Classic) && w.Elapsed == 0: // Sun's Classic VM logs no timestamps
		return false
	case isRepresentative && occupancy >= fullOccupancy && min(w.GC.AfterFull.HighOccupancyCount, fullGCs.Count) >= minRepeatedFullGCCount,
		isRepresentative && w.Uses(jvm.CMS) && w.GC.AfterCycle.MeanOccupancy >= minCMSOccupancy:
		return true
	case occupancy < minHarmfulOccupancy:
		return false
	case !w.Uses(jvm.G1, jvm.ZGC, jvm.Shenandoah):
		return fullGCs.Count >= minFixedOldFullGCCount && occupancy >= minFixedOldOccupancy && w.HasHighPauseOverhead() && w.ExceedsAttributedOverhead(fullGCs.Total)
	case w.Uses(jvm.G1):
		return fullGCs.Count+cycles.Count >= minG1OldCollectionCount && w.HasHighPauseOverhead()
	}
	// Shenandoah paces allocating threads instead of pausing them, which only continuous cycles reveal.
	return cycles.Count >= minContinuousCycleCount && w.TimeRatio(cycles.Total) >= minContinuousCycleRatio
}

// getLiveAfterFullGC returns the occupancy that a whole-heap collection is known to have left, or 0 if there was none.
func getLiveAfterFullGC(w *window.Window) units.Bytes {
	switch samples := w.GC.Live; {
	case !w.GC.LiveSetBound:
		return w.GC.LiveSet
	case len(samples) > 0: // all are from early in the run
		return min(samples[len(samples)-1].Heap, w.GC.LiveSet)
	}
	return 0
}

func describeOccupancy(w *window.Window) evidence.Text {
	live := getLiveAfterFullGC(w)
	text := evidence.Format("Collections left a live set of %s, %s of the heap of %s.",
		evidence.Bytes("live_set", live), evidence.Ratio("heap_occupancy", live.RatioTo(w.MaxHeap)), window.MaxHeapItem(w))
	if w.HasFixedGenerations() && w.GC.Old.PeakCapacity > 0 {
		text = evidence.Format("Collections left the old generation of %s %s full, with a live set of %s in a heap of %s.", evidence.Bytes("old_capacity", w.OldLimit),
			evidence.Ratio("old_occupancy", min(1, live.RatioTo(w.OldLimit))), evidence.Bytes("live_set", live), window.MaxHeapItem(w))
	}
	switch fullGCs, cycles := w.ForcedFullGCs, w.GC.Cycles; {
	case fullGCs.Count > 0:
		return evidence.Format("%s %s took %s.", text, evidence.Count("full_gc", fullGCs.Count, "full GC"), window.DescribeTime(w, "full_gc", fullGCs.Total))
	case cycles.Count > 1:
		return evidence.Format("%s %s took %s.", text, evidence.Count("cycle", cycles.Count, "concurrent cycle"), window.DescribeTime(w, "cycle", cycles.Total))
	}
	return text
}
