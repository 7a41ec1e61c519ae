package memory

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// Occupancies of the old generation after a collection. All are heuristics.
const (
	// highOccupancy is the level from which the live set limits the collector.
	highOccupancy = 0.75
	// fullOccupancy is the level from which the space is effectively full.
	fullOccupancy = 0.9
)

// outOfMemoryExitCode is HotSpot's exit code with -XX:+ExitOnOutOfMemoryError.
const outOfMemoryExitCode = 3

// describeDefaultHeap returns a sentence about the heap's fraction of the memory, if no option set its size.
func describeDefaultHeap(w *window.Window) evidence.Text {
	if !w.Has(advisor.Process) || w.HasExplicitHeap || w.Budget.Limit == 0 {
		return evidence.Text{}
	}
	return evidence.Format("Without -Xmx, the heap defaults to %s of the memory.", evidence.Ratio("heap_to_memory", w.MaxHeap.RatioTo(w.Budget.Limit)))
}

// describeOOMError returns the start of a message about an error of the given kind, which was either recorded or inferred.
func describeOOMError(w *window.Window, kind advisor.OOMKind) string {
	if _, hasError := w.Run.FindOOMError(kind); hasError {
		return "OutOfMemoryError"
	}
	return "probable OutOfMemoryError"
}

// hasCompleteExceptionLog reports whether an OutOfMemoryError after start-up would have been recorded.
func hasCompleteExceptionLog(w *window.Window) bool {
	return w.Run.Diagnosis != nil && w.Run.Diagnosis.HasExceptionLog && w.Run.Diagnosis.ExceptionLogPauseCount == 0
}

// confirmOOMError returns how to confirm an inferred error, if that is possible.
func confirmOOMError(w *window.Window, kind advisor.OOMKind) remediation.Remediation {
	if _, hasError := w.Run.FindOOMError(kind); hasError || w.Run.Diagnosis != nil || w.Target.Release.Major < 11 {
		return remediation.Remediation{}
	}
	return remediation.Manual("JVET_DIAGNOSE=1 records every OutOfMemoryError.")
}
