package gc

import (
	"cmp"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/ruleid"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// G1Humongous returns the rule g1-humongous.
func G1Humongous() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.G1Humongous,
		Title: "Humongous allocations trigger G1's collections",
		Explanation: "An object of half a region or more is humongous: G1 allocates it in dedicated old regions, and starts a marking " +
			"cycle whenever those exceed its threshold. Larger regions make such objects regular again, but the live ones are " +
			"then copied at each young collection, which in a small heap ends in full GCs. The patch therefore enlarges the " +
			"regions only if the heap has or gets enough headroom, and few of the objects survive a collection.",
		Subsumes: []ruleid.ID{
			ruleid.HeapTooSmall, ruleid.G1EvacuationFailure, ruleid.G1FullGC, ruleid.HeapResizing, ruleid.GCOverhead,
			ruleid.PrematurePromotion,
		},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkG1Humongous),
	}
}

// pausesPerMarkingCycle counts the pauses that HotSpot logs without a cause: remark and cleanup.
const pausesPerMarkingCycle = 2

// All are heuristics.
const (
	// Humongous allocations must cause this many pauses, and this fraction of the pauses that have a cause.
	minHumongousPauseCount = 10
	minHumongousPauseRatio = 0.25
	// regionGrowthFactor is a large step, because the log does not show the objects' size.
	regionGrowthFactor = 4
	// minRegionCount is the fewest regions with which G1 can still size its generations.
	minRegionCount = 96
	// maxSurvivingHumongousRatio is the fraction of the heap above which copying the survivors would cost too much.
	maxSurvivingHumongousRatio = 0.05
	// humongousCopyCount is the space that a regular object needs during evacuation: the source and the copy.
	humongousCopyCount = 2
)

func checkG1Humongous(w *window.Window) *advisor.Finding {
	pauses := w.GC.Cause(gclog.CauseHumongousAllocation)
	causedCount := w.GC.PauseCount - w.GC.Kind(gclog.Remark).Count*pausesPerMarkingCycle
	if pauses.Count < max(minHumongousPauseCount, window.Scale(causedCount, minHumongousPauseRatio)) || !w.HasHighPauseOverhead() {
		return nil
	}
	r, regionSize := remediation.GrowHeap(w), findRegionSize(w)
	if larger := selectRegionSize(w, regionSize); larger > regionSize {
		r = remediation.New(w.Editor.Set("-XX:G1HeapRegionSize="+larger.FormatOption()), "With regions of %s, objects below %s are not humongous.",
			evidence.Bytes("recommended_region", larger), larger/2).With(r)
	}
	return r.Warn("humongous allocations trigger G1's collections", "Objects of %s or more triggered %s of %s, which together took %s.",
		evidence.Bytes("humongous_threshold", regionSize/2), evidence.Count("humongous_pause", pauses.Count, ""),
		evidence.Count("pause", w.GC.PauseCount, "pause"), window.DescribePauseTime(w)).
		WithCost(pauses.Total)
}

// findRegionSize returns the logged, explicit or default region size, or G1's minimum if the heap size is unknown.
func findRegionSize(w *window.Window) units.Bytes {
	return cmp.Or(w.GC.Header.RegionSize, w.Outcome.Setting("G1HeapRegionSize").Bytes(),
		hotspot.DefaultG1RegionSize(w.Target.Release, w.Outcome.Ergonomics.InitialHeap, w.MaxHeap), units.MB)
}

// selectRegionSize returns the region size for the next run, which is at most current if larger regions would not help.
func selectRegionSize(w *window.Window, current units.Bytes) units.Bytes {
	heap, surviving := w.MaxHeap, w.GC.Humongous.MeanAfter
	if remediation.CanGrowHeap(w) {
		// Regular objects are copied at each collection that they survive, and humongous ones never are.
		if surviving > w.MaxHeap.Times(maxSurvivingHumongousRatio) {
			return current
		}
		heap = remediation.RecommendedHeap(w)
	}
	if w.LiveSet+humongousCopyCount*surviving >= heap/remediation.TargetHeapFactor {
		return current
	}
	size := min(regionGrowthFactor*current, hotspot.MaxDefaultRegionSize)
	for size > current && heap/size < minRegionCount {
		size /= 2
	}
	return size
}
