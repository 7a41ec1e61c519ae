package memory

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/advisor/sizing"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// CompressedPointersLost returns the rule compressed-pointers-lost.
func CompressedPointersLost() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.CompressedPointersLost,
		Title: "The heap is slightly too large for compressed oops",
		Explanation: "Below 32 GB, HotSpot stores each reference in 4 bytes (compressed oops). Above that it needs 8, and typical data " +
			"grows by up to half, so a heap of 32 to 48 GB may hold fewer objects than one of 31 GB. ZGC never compresses " +
			"references.",
		Requires: advisor.CompleteCommandLine,
		Check:    window.CheckWholeRun(checkCompressedPointersLost),
	}
}

// maxShrinkableLiveRatio is the live set, as a fraction of the smaller heap, below which shrinking is safe. Heuristic:
// primitive arrays contain no references, so a large live set may not get smaller.
const maxShrinkableLiveRatio = 0.5

func checkCompressedPointersLost(w *window.Window) *advisor.Finding {
	isInRange := w.MaxHeap > hotspot.CompressedOopsLimit(w.Target.Release, w.Collector) && w.MaxHeap < sizing.MinUncompressedHeap
	if !w.IsMaxHeapKnown || !isInRange || w.Uses(jvm.ZGC, jvm.OpenJ9) || w.Editor.IsSet("ObjectAlignmentInBytes", "UseCompressedOops") {
		return nil
	}
	isShrinkable := w.GC.LiveSet > 0 && w.GC.LiveSet < sizing.MaxCompressedHeap.Times(maxShrinkableLiveRatio)
	r := remediation.New(w.Editor.SetHeap(sizing.MaxCompressedHeap),
		"Unless most of the data is primitive arrays, -Xmx%s holds as many objects in less memory.", sizing.MaxCompressedHeap.FormatOption())
	finding := r.WarnIf(isShrinkable, "the heap is slightly too large for compressed oops", "At %s, every reference takes 8 bytes instead of 4.", window.MaxHeapItem(w))
	finding.Option = w.Editor.FindLastSetter("MaxHeapSize", "MaxRAMPercentage")
	return finding
}
