package advisor

import (
	"slices"

	"jvet/advisor/patch"
	"jvet/advisor/sizing"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// This file derives from a run the sizes that no patch may go below.

// WarmupDuration is the run time from which start-up is negligible. Heuristic: large applications start within a minute.
const WarmupDuration = 4 * units.Minute

const (
	// defaultHeapRatio is HotSpot's default -XX:MaxRAMPercentage.
	defaultHeapRatio = 0.25

	// The others are heuristics.

	// A heap below minLoweredHeap collects almost continuously under a server's load, whatever its live set.
	// In a very small container, maxMinHeapRatio of the limit replaces it.
	minLoweredHeap  = 64 * units.MB
	maxMinHeapRatio = 1.0 / 3
	// A JVM is nearly idle below minBusyAllocationRate, or if it allocated less than minBusyAllocationFactor times its resident heap.
	minBusyAllocationRate   = stats.Rate(units.MB)
	minBusyAllocationFactor = 2
	// minFullSampleCount is the number of full GCs from which they replace the cycles, which leave floating garbage.
	minFullSampleCount = 4
	// maxRetainedDropRatio is the largest decrease of the heap after GC that still means that no promoted object died.
	maxRetainedDropRatio = 0.1
)

// findPeakLiveSet returns the largest live set anywhere in the log.
func findPeakLiveSet(f *Facts) units.Bytes {
	if !f.Has(GCLog) {
		return 0
	}
	gc := f.GC
	peak := max(gc.LiveSet, gc.AfterFull.PeakHeap)
	if gc.Recent != nil && !gc.Recent.LiveSetBound {
		peak = max(peak, gc.Recent.LiveSet)
	}
	if gc.AfterFull.Count < minFullSampleCount && f.Collector != jvm.Shenandoah && (f.Collector != jvm.ZGC || !gc.LiveSetBound) {
		for _, sample := range gc.Live {
			peak = max(peak, sample.Heap)
		}
	}
	if f.Run.Failed() { // it may have died while the live set grew
		peak = max(peak, findRetainedHeap(gc.Timeline))
	}
	return peak
}

// findRetainedHeap returns the heap usage after the last collection, or 0 if earlier ones show that part of it is garbage.
func findRetainedHeap(timeline []stats.Bucket) units.Bytes {
	var last units.Bytes
	i := slices.IndexFunc(timeline, func(bucket stats.Bucket) bool { return bucket.End >= timeline[len(timeline)-1].End/2 })
	for _, bucket := range timeline[max(0, i):] {
		if size := bucket.MinHeapAfterGC; size > 0 && size < last.Times(1-maxRetainedDropRatio) {
			return 0
		} else if size > 0 {
			last = size
		}
	}
	return last
}

// isNearlyIdle reports whether the run had too little load to show how much heap the application needs.
func isNearlyIdle(f *Facts) bool {
	if !f.Has(GCLog) {
		return true
	}
	elapsed := f.Run.ElapsedSinceLogStart(f.GC)
	return f.GC.Allocated < max(minBusyAllocationRate.Over(elapsed), minBusyAllocationFactor*f.ResidentHeap, 1)
}

// computeMinSafeHeap returns the size below which no patch may lower the heap, or 0 before a run.
func computeMinSafeHeap(f *Facts) units.Bytes {
	if !f.Has(RuntimeData) {
		return 0
	}
	limit, floor := f.Budget.Limit, minLoweredHeap
	if limit > 0 {
		floor = min(floor, limit.Times(maxMinHeapRatio))
	}
	// Such a run does not show the heap under load, so it cannot justify less than the JVM's default.
	if hasDiedEarly := f.Run.Failed() && f.Run.Elapsed < WarmupDuration; hasDiedEarly || isNearlyIdle(f) {
		if floor = max(floor, limit.Times(defaultHeapRatio)); limit == 0 {
			floor = max(floor, f.MaxHeap)
		}
	}
	return sizing.RoundUp(max(floor, patch.ComputeMinHeap(f.Collector, f.PeakLiveSet)))
}
