package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// HeapResizing returns the rule heap-resizing.
func HeapResizing() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.HeapResizing,
		Title: "A small initial heap causes extra collections",
		Explanation: "By default the heap starts at 1/64 of the memory, and expands only after collections show the need. Until then " +
			"the young generation is small, and with Serial and Parallel each expansion costs a full GC. A few expansions are " +
			"normal, so the rule requires high pause overhead while the mean committed heap was well below the maximum.",
		Subsumes: []ruleid.ID{ruleid.GCOverhead},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkHeapResizing),
	}
}

// maxResizingCapacityRatio is the mean committed fraction of the heap up to which -Xms makes a difference. Heuristic.
const maxResizingCapacityRatio = 0.6

func checkHeapResizing(w *window.Window) *advisor.Finding {
	heap := w.GC.Heap
	if heap.MeanCapacity == 0 || heap.MeanCapacity > w.MaxHeap.Times(maxResizingCapacityRatio) || !hasHighGCOverhead(w) {
		return nil
	}
	r := remediation.RaiseInitialHeap(w)
	if hasFixedYoung := w.Editor.IsSet("NewSize"); hasFixedYoung || r.Fix.IsZero() { // -Xms would not enlarge a fixed young generation
		return nil
	}
	return r.Warn("the initial heap is small, and the JVM collects instead of expanding it",
		"The heap started at %s and averaged %s of its maximum of %s. %s took %s.",
		evidence.Bytes("initial_heap", heap.FirstCapacity), evidence.Bytes("mean_committed_heap", heap.MeanCapacity), window.MaxHeapItem(w),
		evidence.Count("pause", w.GC.PauseCount, "pause"), window.DescribePauseTime(w)).
		WithCost(w.GC.PauseTotal)
}
