package remediation

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/advisor/sizing"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/window"
)

// Heap sizes as multiples of the live set. All are heuristics: the cost of tracing falls as free space grows.
const (
	// TightHeapFactor is the multiple below which a collector runs almost continuously.
	TightHeapFactor = 1.5
	// MinHeapFactor is the multiple for which a required memory limit is calculated.
	MinHeapFactor = 2
	// TargetHeapFactor is the multiple at which GC overhead is low.
	TargetHeapFactor = 3
	// containerHeapFactor is the target in a container, whose memory is reserved whether it is used or not.
	containerHeapFactor = 8
)

// Heap sizes as multiples of the current maximum. All are heuristics.
const (
	hostGrowthFactor      = 2 // other processes share the memory
	containerGrowthFactor = 4
	// concurrentGrowthFactor is for ZGC and Shenandoah, which need headroom for the allocation during a cycle.
	concurrentGrowthFactor = 6
	// minGrowthFactor is the smallest increase that justifies a change.
	minGrowthFactor = 1.1
	// requiredGrowthFactor is the increase for which a required memory limit is calculated.
	requiredGrowthFactor = 1.5
)

// Bounds of a recommended -Xms. All are heuristics.
const (
	// On a shared host, -Xms is at most hostInitialHeapFactor times the peak committed heap, or minHostInitialHeap.
	hostInitialHeapFactor = 2
	minHostInitialHeap    = 256 * units.MB
	// minInitialGrowthFactor is the smallest increase over the logged initial heap that justifies a change.
	minInitialGrowthFactor = 1.2
)

// RecommendedHeap returns the heap size for a JVM whose heap is too small, clamped to the budget.
func RecommendedHeap(w *window.Window) units.Bytes {
	size := max(hostGrowthFactor*w.MaxHeap, TargetHeapFactor*w.LiveSet, MinHeapFactor*w.PeakLiveSet)
	switch {
	case w.Budget.IsContainer() && w.Uses(jvm.ZGC, jvm.Shenandoah):
		size = max(concurrentGrowthFactor*w.MaxHeap, containerHeapFactor*w.LiveSet)
	case w.Budget.IsContainer():
		size = max(containerGrowthFactor*w.MaxHeap, containerHeapFactor*w.LiveSet)
	}
	return ClampToBudget(w, size)
}

// ClampToBudget rounds size up and limits it to the budget. It keeps compressed oops where that is beneficial.
func ClampToBudget(w *window.Window, size units.Bytes) units.Bytes {
	size = sizing.RoundUp(size)
	if w.Budget.Limit > 0 {
		size = min(size, w.Budget.MaxHeap())
	}
	if w.MaxHeap <= sizing.MaxCompressedHeap {
		return sizing.KeepCompressedOops(size, w.Collector)
	}
	return size
}

// CanGrowHeap reports whether the budget allows a significantly larger heap.
func CanGrowHeap(w *window.Window) bool {
	return w.MaxHeap > 0 && RecommendedHeap(w) >= w.MaxHeap.Times(minGrowthFactor)
}

// GrowHeap returns the remediation for a heap that is too small: a larger heap or, if none fits, a larger memory limit.
func GrowHeap(w *window.Window) Remediation { return GrowHeapTo(w, RecommendedHeap(w)) }

// GrowHeapTo is like GrowHeap, with a size that is already clamped to the budget.
func GrowHeapTo(w *window.Window, size units.Bytes) Remediation {
	if w.MaxHeap == 0 {
		return Manual("Raise -Xmx; the log does not show the heap size.")
	}
	required := DescribeRequiredLimit(w, max(w.MaxHeap.Times(requiredGrowthFactor), MinHeapFactor*w.LiveSet))
	if !CanGrowHeap(w) {
		return Manual("No larger heap fits in %s: %s", evidence.Bytes("memory_limit", w.Budget.Limit), required)
	}
	fix := w.Editor.SetFixedHeap(size)
	if w.Run.Failed() || !w.Budget.IsContainer() { // the requirement is uncertain, so commit memory only on demand
		fix = w.Editor.SetHeap(size)
	}
	if !w.Uses(jvm.CMS) { // its young pauses grow with the young generation
		fix = patch.Join(fix, w.Editor.Unset(patch.YoungFlags()...))
	}
	recommended := evidence.Bytes("recommended_heap", size)
	r := New(fix, "A heap of %s fits in the %s, with %s reserved for non-heap memory.",
		recommended, window.DescribeLimit(w), evidence.Bytes("reserved_non_heap", w.Budget.NonHeap))
	if w.Budget.Limit == 0 {
		r = New(fix, "Raise the heap to %s, if the host has the memory.", recommended)
	}
	if size < w.LiveSet.Times(TightHeapFactor) {
		r = r.With(Manual("That leaves little headroom: %s", required))
	}
	if w.ReachesDirectMemoryLimit() && !w.Outcome.Setting("MaxDirectMemorySize").Explicit() {
		r = r.With(KeepDirectMemoryLimit(w, sizing.RoundUp(w.DirectMemoryLimit())))
	}
	return r
}

// KeepDirectMemoryLimit returns the remediation that sets MaxDirectMemorySize to limit, its default before a change of -Xmx.
func KeepDirectMemoryLimit(w *window.Window, limit units.Bytes) Remediation {
	return New(w.Editor.Set("-XX:MaxDirectMemorySize="+limit.FormatOption()),
		"MaxDirectMemorySize defaults to the heap size, so set it to keep its current value.")
}

// DescribeRequiredLimit returns the end of a sentence with the memory limit that heap, rounded up, requires.
// The figures of the sizing, which has more headroom, take precedence.
func DescribeRequiredLimit(w *window.Window, heap units.Bytes) evidence.Text {
	heap = sizing.RoundUp(heap)
	nonHeap, limit := w.Budget.NonHeap, w.Budget.LimitFor(heap)
	if r := w.Sizing; r != nil && r.Heap == 0 {
		return evidence.Format("it needs at least %s of memory.", advisor.RequiredMemory(r.MemoryLimit))
	} else if r != nil {
		heap, nonHeap, limit = r.Heap, r.NonHeap, r.MemoryLimit
	}
	return evidence.Format("a heap of %s, with %s of non-heap memory, needs %s of memory.", evidence.Bytes("required_heap", heap),
		evidence.Bytes("required_non_heap", nonHeap), advisor.RequiredMemory(limit))
}

// RaiseInitialHeap returns the remediation that sets -Xms as close to the maximum heap as is known to be safe.
// It is empty if that is no significant increase.
func RaiseInitialHeap(w *window.Window) Remediation {
	size := w.MaxHeap
	if !w.Budget.IsContainer() {
		size = min(size, max(hostInitialHeapFactor*w.GC.Heap.PeakCapacity, minHostInitialHeap))
	}
	size = min(sizing.RoundDown(size), ClampToBudget(w, size))
	fix := w.Editor.Set("-Xms" + size.FormatOption())
	if size <= w.GC.Heap.FirstCapacity.Times(minInitialGrowthFactor) || size < sizing.MinHeap || fix.IsZero() {
		return Remediation{}
	}
	return New(fix, "A larger initial heap needs fewer collections.")
}

// RaiseInitialOrMaxHeap returns RaiseInitialHeap if the heap has not reached its maximum and that has a fix,
// and otherwise GrowHeap.
func RaiseInitialOrMaxHeap(w *window.Window) Remediation {
	if r := RaiseInitialHeap(w); !w.IsHeapAtMax && !r.Fix.IsZero() {
		return r
	}
	return GrowHeap(w)
}
