package memory

import (
	"jvet/advisor/evidence"
	"jvet/advisor/nativemem"
	"jvet/advisor/patch"
	"jvet/advisor/sizing"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// All are heuristics.
const (
	// maxHeapDominantNonHeapRatio is the non-heap fraction of the limit below which the heap is what fills the container.
	maxHeapDominantNonHeapRatio = 0.35
	// dominantHeapShrinkRatio is the largest new heap, as a fraction of one that filled the container.
	dominantHeapShrinkRatio = 0.85
	// Non-heap memory may still be growing, so the heap shrinks to spareHeapRatio of its size, or to spareHeapFactor times the live set.
	spareHeapRatio  = 0.5
	spareHeapFactor = 4
	// minShrunkHeap is the smallest heap that is planned next to large non-heap memory.
	minShrunkHeap = 32 * units.MB
	// negligibleHeapRatio is the resident heap's fraction of the limit below which shrinking it gains nothing.
	negligibleHeapRatio = 0.25
	// dominantMetaspaceRatio is the fraction of non-heap memory above which metaspace is the cause. It is low
	// because a JDK 8 log shows metaspace only at full GCs.
	dominantMetaspaceRatio = 1.0 / 3
	// minDirectCauseRatio is the direct memory limit, relative to the unattributed memory, below which buffers are not the cause.
	minDirectCauseRatio = 0.5
	// directMarginFactor widens the budget's margin, because the cause is uncertain.
	directMarginFactor = 2
	// minDirectCapRatio is the smallest direct memory limit that is recommended, as a fraction of the memory limit.
	minDirectCapRatio = 0.125
)

// isHeapDominant reports whether the heap, rather than non-heap memory, fills the container.
func isHeapDominant(w *window.Window) bool {
	return w.NonHeap < w.Budget.Limit.Times(maxHeapDominantNonHeapRatio)
}

// describeLimitAction returns the verb for what the kernel does to a process at the machine's ContainerMemory.
func describeLimitAction(machine jvm.Machine) string {
	if machine.MemoryHigh > 0 {
		return "throttle"
	}
	return "OOM-kill"
}

func describeMemoryUsage(w *window.Window) evidence.Text {
	if w.ResidentHeap == 0 {
		return evidence.Format("The heap accounts for at most %s of it.", window.MaxHeapItem(w))
	}
	if w.MinHeapAfterGC == 0 {
		return evidence.Format("%s of the heap of %s was resident, and non-heap memory was %s.",
			evidence.Bytes("resident_heap", w.ResidentHeap), window.MaxHeapItem(w), evidence.Bytes("non_heap", w.NonHeap))
	}
	return evidence.Format("%s of the heap of %s was resident, for a live set of about %s, and non-heap memory was %s.",
		evidence.Bytes("resident_heap", w.ResidentHeap), window.MaxHeapItem(w), evidence.Bytes("live_set", w.MinHeapAfterGC), evidence.Bytes("non_heap", w.NonHeap))
}

// reduceFootprint returns the remediation for a JVM that exceeds its memory limit.
func reduceFootprint(w *window.Window) remediation.Remediation {
	if isHeapDominant(w) {
		return shrinkHeap(w, min(w.Budget.MaxHeap(), w.MaxHeap.Times(dominantHeapShrinkRatio)))
	}
	size := min(w.Budget.MaxHeap(), w.MaxHeap, max(spareHeapFactor*w.MinHeapAfterGC, w.MaxHeap.Times(spareHeapRatio)))
	part, isMeasured := findDominantPart(w)
	if isMeasured && part != nativemem.Metaspace {
		return reducePart(w, part, max(size, min(w.MaxHeap, computeRequiredHeap(w))))
	}
	metaspaceSize := w.GC.Metaspace.Peak
	if isMeasured {
		metaspaceSize = w.Run.NativeMemory.Peak.Metaspace
	}
	metaspace := remediation.Manual("Class metadata accounts for at least %s of that.", evidence.Bytes("metaspace", metaspaceSize))
	switch _, isMetaspaceGrowing := findMetaspaceGrowth(w); {
	case isMetaspaceGrowing && w.ResidentHeap < w.Budget.Limit.Times(negligibleHeapRatio):
		return metaspace.With(investigateClassLoaderLeak())
	case isMetaspaceGrowing:
		return metaspace.With(shrinkHeap(w, size)).With(investigateClassLoaderLeak())
	case isMeasured, metaspaceSize > w.NonHeap.Times(dominantMetaspaceRatio):
		return metaspace.With(shrinkHeap(w, size))
	}
	if w.DirectMemoryLimit() < w.UnattributedMemory().Times(minDirectCauseRatio) {
		return remediation.Manual("jvet could not measure its parts: thread stacks, native libraries or another process.").With(shrinkHeap(w, w.Budget.MaxHeap()))
	}
	return remediation.Manual("jvet could not measure its parts: direct buffers, thread stacks, native libraries or another process.").
		With(capDirectMemory(w, max(size, computeRequiredHeap(w))))
}

func computeRequiredHeap(w *window.Window) units.Bytes {
	if w.MinHeapAfterGC == 0 { // without a collection, all of the resident heap may be live
		return max(w.ResidentHeap, minShrunkHeap, w.MinSafeHeap)
	}
	return max(remediation.MinHeapFactor*w.MinHeapAfterGC, minShrunkHeap, w.MinSafeHeap)
}

// shrinkHeap lowers the heap to size, or to w.MinSafeHeap if that is larger and fits.
func shrinkHeap(w *window.Window, size units.Bytes) remediation.Remediation {
	size = max(sizing.RoundDown(size), w.MinSafeHeap)
	recommended, required := evidence.Bytes("recommended_heap", size), remediation.DescribeRequiredLimit(w, computeRequiredHeap(w))
	switch {
	case size < sizing.MinHeap || size > min(w.Budget.MaxHeap(), w.MaxHeap):
		return remediation.Manual("The container is too small: %s", required)
	case size < w.PeakLiveSet.Times(remediation.TightHeapFactor):
		return remediation.New(w.Editor.SetHeap(size), "A heap of %s fits, with little headroom: %s", recommended, required)
	}
	return remediation.New(w.Editor.SetHeap(size), "A heap of %s leaves enough non-heap memory.", recommended)
}

// capDirectMemory divides the limit between heap and direct buffers, which a collection frees when they reach their own limit.
func capDirectMemory(w *window.Window, heap units.Bytes) remediation.Remediation {
	budget, unattributed := w.Budget, w.UnattributedMemory()
	heap = sizing.RoundDown(min(heap, w.MaxHeap))
	direct := sizing.RoundDown(budget.Limit - directMarginFactor*budget.Margin() - heap - (w.NonHeap - unattributed))
	if heap < sizing.MinHeap || direct < budget.Limit.Times(minDirectCapRatio) {
		return shrinkHeap(w, budget.MaxHeap())
	}
	direct = min(direct, sizing.RoundDown(w.DirectMemoryLimit()))
	return remediation.New(patch.Join(w.Editor.SetHeap(heap), w.Editor.Set("-XX:MaxDirectMemorySize="+direct.FormatOption())),
		"A heap of %s and at most %s of direct buffers fit together.", evidence.Bytes("recommended_heap", heap), evidence.Bytes("recommended_direct_memory", direct))
}
