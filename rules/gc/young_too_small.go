package gc

import (
	"cmp"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/advisor/sizing"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// YoungTooSmall returns the rule young-too-small.
func YoungTooSmall() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.YoungTooSmall,
		Title: "The young generation is too small",
		Explanation: "The cost of a young collection depends on the surviving objects, not on the dead ones. A small young generation " +
			"is collected often, before its objects have died, and the promoted objects cause full GCs later. The rule " +
			"requires high young-collection overhead, and an option that limits the young generation to well below the JVM's " +
			"default of a third of the heap. A larger heap has no effect while that option remains. " +
			"CMS has such a limit by default, of about 80 MB per GC thread.",
		Subsumes: []ruleid.ID{
			ruleid.PrematurePromotion, ruleid.SurvivorOverflow, ruleid.HeapResizing, ruleid.GCOverhead, ruleid.G1PauseGoal,
		},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkYoungTooSmall),
	}
}

const (
	// defaultHeapToYoungFactor is the heap as a multiple of the young generation. HotSpot: -XX:NewRatio=2.
	defaultHeapToYoungFactor = 3

	// The others are heuristics.

	// minYoungGCCount is the fewest young collections whose statistics are meaningful.
	minYoungGCCount = 20
	// maxUndersizedYoungRatio is half of the default fraction of the heap.
	maxUndersizedYoungRatio = 1.0 / 6
	// maxUnattributedMemoryRatio is the fraction of the heap above which a small young generation may be intended to free direct buffers.
	maxUnattributedMemoryRatio = 0.25
	// targetYoungOverheadRatio is the overhead after the fix, as a fraction of the overhead threshold.
	targetYoungOverheadRatio = 0.2
	// youngFixHeapFactor is the least heap after the fix, as a multiple of the live set.
	youngFixHeapFactor = 2.5
	// minYoungFixGrowthFactor is the required increase above which the heap is enlarged too.
	minYoungFixGrowthFactor = 1.25
	// maxYoungFixLiveRatio is the live fraction of the heap above which the old generation cannot shrink.
	maxYoungFixLiveRatio = 0.5
)

// isYoungUndersized reports whether many collections ran with a young generation or eden of size, and size is well below the default.
func isYoungUndersized(w *window.Window, size units.Bytes) bool {
	return w.GC.Kind(gclog.Young).Count >= minYoungGCCount && size <= w.MaxHeap.Times(maxUndersizedYoungRatio)
}

func checkYoungTooSmall(w *window.Window) *advisor.Finding {
	young, size := w.GC.Kind(gclog.Young), cmp.Or(w.GC.Young.PeakCapacity, w.GC.Eden.PeakCapacity)
	sizeOption := w.Editor.FindLastSetter("MaxNewSize", "NewRatio", "G1MaxNewSizePercent")
	// A saved log may omit the option, and CMS has a limit by default. The sizes still show it.
	isLimited := sizeOption.Text != "" || (!w.Has(advisor.LaunchOptions) || w.Uses(jvm.CMS)) && w.HasFixedGenerations() && w.IsHeapAtMax
	if !isLimited || size == 0 || !isYoungUndersized(w, size) || !w.ExceedsOverhead(window.TotalExcludingMax(young)) ||
		w.UnattributedMemory() > w.MaxHeap.Times(maxUnattributedMemoryRatio) {
		return nil
	}
	// Each collection costs about the same, so the overhead is inversely proportional to the size.
	targetSize := size.Times(float64(w.TimeRatio(young.Total) / (w.OverheadThreshold * targetYoungOverheadRatio)))
	required := max(defaultHeapToYoungFactor*targetSize, w.LiveSet.Times(youngFixHeapFactor))
	heap, heapRemediation := w.MaxHeap, remediation.Remediation{Fix: remediation.RaiseInitialHeap(w).Fix}
	if required > heap.Times(minYoungFixGrowthFactor) && remediation.CanGrowHeap(w) {
		heap = min(remediation.ClampToBudget(w, required), remediation.RecommendedHeap(w))
		heapRemediation = remediation.GrowHeapTo(w, heap)
	}
	if w.LiveSet > heap.Times(maxYoungFixLiveRatio) {
		return nil
	}
	finding := resizeYoung(w, sizeOption, heap).With(heapRemediation).Warn("the young generation is too small",
		"At %s in a heap of %s, it needed %s, which took %s.", evidence.Bytes("young", size), window.MaxHeapItem(w),
		evidence.Count("young_gc", young.Count, "collection"), window.DescribeTime(w, "young_gc", young.Total))
	finding.Option = sizeOption
	return finding.WithCost(young.Total)
}

// resizeYoung returns the remediation that restores the young generation's default fraction of heap. sizeOption may be zero.
func resizeYoung(w *window.Window, sizeOption jvm.Option, heap units.Bytes) remediation.Remediation {
	unset := w.Editor.Unset(patch.YoungFlags()...)
	if !w.Uses(jvm.CMS) && sizeOption.Text != "" { // CMS's default is smaller
		return remediation.New(unset, "Without %s, the JVM uses a third of the heap or more for it.", evidence.Options("option", sizeOption.Text))
	}
	size := sizing.RoundDown(heap / defaultHeapToYoungFactor)
	return remediation.New(unset, "Set it to %s, a third of the heap.", evidence.Bytes("recommended_young", size)).WithFix(w.Editor.Set("-Xmn" + size.FormatOption()))
}
