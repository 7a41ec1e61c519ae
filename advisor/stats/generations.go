package stats

import (
	"cmp"
	"fmt"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// promotionTracker tracks the rate at which young collections fill the old generation.
type promotionTracker struct {
	old       gclog.Change // at the last collection
	afterFull units.Bytes
	// The young collections since the last full collection, and those between it and the one before.
	current, previous promotionInterval
}

type promotionInterval struct {
	youngCount  int
	hasExpanded bool // the old generation's capacity grew without a full collection
	promoted    units.Bytes
	first, last units.Seconds
}

func (f *promotionTracker) add(p *gclog.Pause, delta allocationDelta) {
	f.current.hasExpanded = f.current.hasExpanded || p.Kind != gclog.Full && f.old.Capacity > 0 && p.Old.Capacity > f.old.Capacity
	f.old = p.Old
	if p.Kind == gclog.Full {
		f.afterFull, f.previous, f.current = p.Old.After, f.current, promotionInterval{}
	} else if delta.hasPromotion {
		if f.current.youngCount == 0 {
			f.current.first = p.Uptime
		}
		f.current.youngCount, f.current.promoted, f.current.last = f.current.youngCount+1, f.current.promoted+delta.promoted, p.Uptime
	}
}

// computeForecast sets s.NextFull for Serial and Parallel, which reclaim the old generation only by full collections.
func (s *Summary) computeForecast(tracker *promotionTracker) {
	// Both intervals are used, because promotion drops while the survivor spaces refill after a full collection.
	youngCount, promoted := tracker.current.youngCount+tracker.previous.youngCount, tracker.current.promoted+tracker.previous.promoted
	if s.Collector != jvm.Serial && s.Collector != jvm.Parallel || youngCount < minForecastYoungGCs || promoted < units.Bytes(youngCount) || tracker.old.Capacity == 0 {
		return
	}
	// Newer JDKs expand the old generation as it fills, and do not log its maximum size.
	if (tracker.current.hasExpanded || tracker.previous.hasExpanded) && (s.MaxHeap == 0 || s.Heap.Capacity < s.MaxHeap.Times(fullyCommittedRatio)) {
		return
	}
	promotedPerGC := promoted / units.Bytes(youngCount)
	s.NextFull = Forecast{
		YoungGCsUntil:   int(max(0, tracker.old.Capacity-tracker.old.After) / promotedPerGC),
		YoungGCInterval: int(max(0, tracker.old.Capacity-tracker.afterFull) / promotedPerGC),
	}
	if intervals := max(0, tracker.current.youngCount-1) + max(0, tracker.previous.youngCount-1); s.Elapsed > 0 {
		interval := (tracker.current.last - tracker.current.first + tracker.previous.last - tracker.previous.first) / units.Seconds(intervals)
		s.NextFull.TimeUntil = interval * units.Seconds(s.NextFull.YoungGCsUntil)
		s.NextFull.Interval = interval * units.Seconds(s.NextFull.YoungGCInterval)
	}
}

// computeUsableHeap sets s.UsableHeap to -Xmx minus the empty survivor space. printedSurvivor is the survivor capacity
// from a heap printout, or 0.
func (s *Summary) computeUsableHeap(printedSurvivor units.Bytes) {
	survivor := cmp.Or(s.Survivor.Capacity, printedSurvivor, survivorToDesiredRatio*s.Tenuring.Desired)
	switch {
	case s.MaxHeap == 0 || s.Heap.Capacity == 0:
	case s.Collector == jvm.Parallel:
		// Parallel resizes the survivor spaces adaptively.
		if survivor = cmp.Or(s.Survivor.Capacity, printedSurvivor); survivor > 0 {
			s.UsableHeap = max(0, s.MaxHeap-survivor)
		}
	case s.Collector != jvm.Serial && s.Collector != jvm.CMS:
	case s.Heap.Capacity+survivor >= s.MaxHeap || s.Header.InitialHeap == s.MaxHeap:
		s.UsableHeap = s.Heap.Capacity
	case survivor > 0:
		// The heap is not fully committed, and its spaces grow proportionally.
		s.UsableHeap = s.MaxHeap.Times(float64(s.Heap.Capacity.RatioTo(s.Heap.Capacity + survivor)))
	}
}

// explainThreshold describes how the JVM chose the threshold: it is the first age at which the cumulative size exceeds
// the desired survivor size.
func (t Tenuring) explainThreshold(collector jvm.Collector) string {
	if collector == jvm.Parallel {
		return "Parallel adapts the threshold to the relative cost of young and full GCs, and lowers it on survivor overflow."
	}
	if t.Threshold >= t.MaxThreshold {
		return fmt.Sprintf("No lower age exceeded the desired survivor size of %s, so the threshold is at its maximum.", t.Desired)
	}
	var total units.Bytes
	for _, size := range t.Ages[:min(len(t.Ages), t.Threshold)] {
		total += size
	}
	// G1 computes the threshold from the previous collection's table.
	if total <= t.Desired || collector == jvm.G1 {
		return fmt.Sprintf("The desired survivor size of %s was exceeded at age %d.", t.Desired, t.Threshold)
	}
	return fmt.Sprintf("The desired survivor size of %s is exceeded at age %d, with %s.", t.Desired, t.Threshold, total)
}
