package stats

import (
	"cmp"
	"slices"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// reclaimResult is the result of a whole-heap collection.
type reclaimResult struct {
	uptime             units.Seconds
	isFull             bool
	heap, triggerSpace gclog.Change
	live, allocated    units.Bytes
}

// postCycleTracker derives the heap usage after a CMS or G1 cycle, which only the following pauses show.
type postCycleTracker struct {
	reclaimResult
	hasCycleEnded          bool // a cycle has ended
	isSweepLogged          bool // the log shows the cycle's concurrent phases, and therefore its end
	hasSample              bool // reclaimResult is set
	youngCount, mixedCount int  // pauses since the cycle ended
}

func (e *aggregator) trackPostCycle(p *gclog.Pause) {
	s := &e.postCycle
	switch {
	case p.Kind == gclog.Full:
		e.flushPostCycle()
	case p.Kind == gclog.Remark:
		e.flushPostCycle()
		s.heap, s.triggerSpace = p.Heap, e.selectTriggerSpace(p)
	case !p.Heap.Known():
	case e.collector() == jvm.CMS:
		e.trackCMSSweep(p)
	case !s.hasCycleEnded:
		if !s.heap.Known() && p.Kind == gclog.Cleanup { // G1's remark has no sizes in JDK 8
			s.heap, s.triggerSpace = p.Heap, p.Heap
		}
	case p.MovesObjects() && p.Failures&gclog.EvacuationFailure == 0 && p.Heap.After < p.Heap.Before: // otherwise eden's garbage remains
		e.trackG1MixedPhase(p)
	}
}

// trackCMSSweep records the minimum usage of the old generation after a remark. Only a sweep lowers it, so that is
// the usage after the sweep, even if the log does not show when the sweep ends. Without details, it uses the heap's
// size after young pauses.
func (e *aggregator) trackCMSSweep(p *gclog.Pause) {
	s := &e.postCycle
	usage, heap := p.Heap.After, p.Heap.After
	switch {
	case !s.heap.Known():
		return
	case p.Old.Known():
		usage, heap = p.Old.Before, max(0, s.heap.Before-(s.triggerSpace.Before-p.Old.Before))
	case p.Kind != gclog.Young:
		return
	}
	if !s.hasSample || usage < s.live {
		s.uptime, s.live, s.heap.After, s.triggerSpace.After, s.hasSample = p.Uptime, usage, heap, usage, true
		s.allocated = e.sumAllocated()
	}
	if s.isSweepLogged {
		e.flushPostCycle()
	}
}

// trackG1MixedPhase records the minimum heap usage until the mixed collections end. One young collection precedes them.
func (e *aggregator) trackG1MixedPhase(p *gclog.Pause) {
	s := &e.postCycle
	if !s.hasSample || p.Heap.After < s.live {
		s.uptime, s.live, s.heap.After, s.heap.Capacity = p.Uptime, p.Heap.After, p.Heap.After, p.Heap.Capacity
		s.triggerSpace, s.allocated, s.hasSample = s.heap, e.sumAllocated(), true
	}
	if p.Kind == gclog.Mixed {
		s.mixedCount++
	} else if s.youngCount++; s.mixedCount > 0 || s.youngCount > 1 {
		e.flushPostCycle()
	}
}

func (e *aggregator) flushPostCycle() {
	if s := &e.postCycle; s.hasCycleEnded && s.hasSample {
		e.recordReclaim(s.reclaimResult)
	}
	e.postCycle = postCycleTracker{}
}

// estimateLiveSet sets s.LiveSet and s.LiveTrend from the second half of the run, because the first half contains the
// warm-up.
func (s *Summary) estimateLiveSet(start, end units.Seconds, isMarkingUnlogged bool) {
	middle := (start + end) / 2
	var samples []Sample
	if first := slices.IndexFunc(s.Live, func(sample Sample) bool { return sample.Uptime >= middle }); first >= 0 {
		samples = s.Live[first:]
	}
	// A cycle leaves floating garbage and a full collection does not, so their samples are not mixed.
	full := slices.DeleteFunc(slices.Clone(samples), func(sample Sample) bool { return !sample.Full })
	usesFullGCs := len(full) > 0 && (len(full) >= minTrendSamples || 2*len(full) >= len(samples))
	if usesFullGCs {
		samples = full
	}
	if s.Elapsed > 0 {
		s.LiveTrend = fitTrend(samples)
	}
	bySize := slices.SortedFunc(slices.Values(samples), func(a, b Sample) int { return cmp.Compare(a.Heap, b.Heap) })
	switch {
	case s.Collector == jvm.Epsilon:
	case len(samples) == 0, isMarkingUnlogged && !usesFullGCs:
		s.boundLiveSet((middle + end) / 2)
	case s.Collector == jvm.Shenandoah && !usesFullGCs:
		s.LiveSet = bySize[len(bySize)/2].Heap // the median: the maximum reflects only the slowest marking
	default:
		s.LiveSet = bySize[len(bySize)-1].Heap
	}
}

// boundLiveSet sets s.LiveSet to the minimum heap usage after GC from since on or, if there is none, to the last one.
func (s *Summary) boundLiveSet(since units.Seconds) {
	for _, bucket := range slices.Backward(s.Timeline) {
		if s.LiveSetBound && bucket.End < since {
			break
		}
		if bucket.MinHeapAfterGC > 0 && (!s.LiveSetBound || bucket.MinHeapAfterGC < s.LiveSet) {
			s.LiveSet, s.LiveSetBound = bucket.MinHeapAfterGC, true
		}
	}
}

// fitTrend returns the slope of the least-squares line, or 0 unless it exceeds minTrendTStatistic standard errors.
func fitTrend(samples []Sample) Rate {
	if len(samples) < minTrendSamples {
		return 0
	}
	n := float64(len(samples))
	var meanTime, meanHeap, timeSquares, heapSquares, products float64
	for _, sample := range samples {
		meanTime += float64(sample.Uptime) / n
		meanHeap += float64(sample.Heap) / n
	}
	for _, sample := range samples {
		time, heap := float64(sample.Uptime)-meanTime, float64(sample.Heap)-meanHeap
		timeSquares, heapSquares, products = timeSquares+time*time, heapSquares+heap*heap, products+time*heap
	}
	if timeSquares < 1e-9 || heapSquares < 1 {
		return 0
	}
	slope := products / timeSquares
	if explainedSquares := slope * products; explainedSquares*(n-2) <= minTrendTStatistic*minTrendTStatistic*(heapSquares-explainedSquares) {
		return 0
	}
	return Rate(slope)
}
