package memory

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// EpsilonExhausted returns the rule epsilon-exhausted.
func EpsilonExhausted() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.EpsilonExhausted,
		Title: "Epsilon exhausts the heap",
		Explanation: "Epsilon never reclaims memory, so the heap must hold everything that the application ever allocates. The JVM " +
			"exits with an OutOfMemoryError when it is full.",
		Requires: advisor.RuntimeData,
		Check:    window.CheckWholeRun(checkEpsilonExhausted),
	}
}

func checkEpsilonExhausted(w *window.Window) *advisor.Finding {
	if !w.Uses(jvm.Epsilon) {
		return nil
	}
	used := max(w.GC.Heap.Last, w.GC.Heap.Peak)
	isFull := used.RatioTo(w.MaxHeap) >= fullOccupancy
	// Epsilon enables ExitOnOutOfMemoryError.
	hasFailed := w.GC.Failures.OutOfMemory > 0 || w.Run.ExitedWith(outOfMemoryExitCode) || w.Run.Failed() && w.Run.ExitCode != nil && isFull
	if !hasFailed && !isFull {
		return nil
	}
	collector := jvm.G1
	if w.CPUs <= 1 {
		collector = jvm.Serial
	}
	r := remediation.New(w.Editor.SwitchCollector(collector), "Unless its total allocation fits in a larger heap, it needs a collector.")
	if hasFailed {
		return r.Fail("probable OutOfMemoryError: Epsilon never reclaims memory", "The application allocated the whole heap of %s.", window.MaxHeapItem(w))
	}
	return r.Warn("Epsilon has almost exhausted the heap", "The application allocated %s of the heap of %s.", evidence.Bytes("heap_used", used), window.MaxHeapItem(w))
}
