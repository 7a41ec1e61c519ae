package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// ClassicFinalizers returns the rule classic-finalizers.
func ClassicFinalizers() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ClassicFinalizers,
		Title: "The Classic VM ran finalizers during a collection",
		Explanation: "If the finalizer thread falls behind and memory is exhausted, the Classic VM runs the pending finalizers " +
			"synchronously, while the application is paused.",
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkClassicFinalizers),
	}
}

func checkClassicFinalizers(w *window.Window) *advisor.Finding {
	if w.GC.Classic.Finalizers == 0 {
		return nil
	}
	return remediation.Manual("No JVM option fixes this: close such objects explicitly, and remove finalize().").
		Warn("finalizers ran during GC pauses", "%s ran synchronously, and the longest pause took %s.",
			evidence.Count("finalizer", w.GC.Classic.Finalizers, "finalizer"), window.PauseMaxItem(w))
}
