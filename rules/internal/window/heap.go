package window

import (
	"jvet/advisor/gclog"
	"jvet/advisor/sizing"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

const (
	// minHeapAtMaxRatio is the committed fraction at which the heap counts as fully expanded. HotSpot: Serial and
	// Parallel omit one survivor space from the capacity, and Parallel's can be a ninth of the heap.
	minHeapAtMaxRatio = 0.8
	// minOldAtMaxRatio is the same for the old generation, allowing for alignment. Heuristic.
	minOldAtMaxRatio = 0.97
	// minFinalLayoutRatio is the committed fraction from which the logged old capacity is taken as its maximum. Heuristic.
	minFinalLayoutRatio = 0.85
	// defaultOldRatio is the old generation's fraction of the heap. HotSpot: -XX:NewRatio=2.
	defaultOldRatio = 2.0 / 3
	// recentTimelineStart selects the last third of the timeline, which reflects the current live set. Heuristic.
	recentTimelineStart = 2.0 / 3
	// minDirectUsageRatio is the unattributed non-heap memory, as a fraction of the direct memory limit, that indicates
	// that the limit was reached. Heuristic: samples miss the peak.
	minDirectUsageRatio = 0.65
)

func computeOldLimit(w *Window) units.Bytes {
	young := w.Outcome.Setting("MaxNewSize")
	switch {
	case !w.HasFixedGenerations():
		return w.MaxHeap
	case w.GC.Old.PeakCapacity > 0 && (!w.IsMaxHeapKnown || w.GC.Heap.PeakCapacity >= w.MaxHeap.Times(minFinalLayoutRatio)):
		return w.GC.Old.PeakCapacity
	case young.Explicit() && young.Bytes() < w.MaxHeap:
		return w.MaxHeap - young.Bytes()
	}
	return max(w.GC.Old.PeakCapacity, w.MaxHeap.Times(defaultOldRatio))
}

func isHeapAtMax(w *Window) bool {
	return w.GC.Heap.PeakCapacity >= w.MaxHeap.Times(minHeapAtMaxRatio) || w.GC.Old.PeakCapacity >= w.OldLimit.Times(minOldAtMaxRatio)
}

// FindMinHeapAfterGC returns the lowest heap occupancy after a collection in buckets, or 0 if there was none.
func FindMinHeapAfterGC(buckets []stats.Bucket) units.Bytes {
	var lowest units.Bytes
	for _, bucket := range buckets {
		if bucket.MinHeapAfterGC > 0 && (lowest == 0 || bucket.MinHeapAfterGC < lowest) {
			lowest = bucket.MinHeapAfterGC
		}
	}
	return lowest
}

// UnattributedMemory returns the non-heap memory that metaspace, the collector and a minimal JVM do not account for.
func (w *Window) UnattributedMemory() units.Bytes {
	collectorOverhead := w.ResidentHeap.Times(float64(sizing.CollectorOverhead(w.Collector)))
	return max(0, w.NonHeap-w.GC.Metaspace.Peak-collectorOverhead-sizing.DefaultNonHeap)
}

// ReachesDirectMemoryLimit reports whether direct buffers probably reached their limit: the JDK then calls
// System.gc(), and non-heap memory is about as large as the limit.
func (w *Window) ReachesDirectMemoryLimit() bool {
	mayCallSystemGC := w.GC.Cause(gclog.CauseSystemGC).Count > 0 || w.Outcome.Setting("DisableExplicitGC").Bool()
	// A false negative causes an OutOfMemoryError, so G1's heap counts only as far as the log shows it in use.
	usage := w.UnattributedMemory()
	if w.Uses(jvm.G1) && w.NonHeap > 0 && !w.Outcome.Setting("AlwaysPreTouch").Bool() {
		usage += w.ResidentHeap - w.GC.Heap.Peak
	}
	return mayCallSystemGC && w.DirectMemoryLimit() > 0 && usage >= w.DirectMemoryLimit().Times(minDirectUsageRatio)
}
