package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/advisor/sizing"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// ClassicHandleThrashing returns the rule classic-handle-thrashing.
func ClassicHandleThrashing() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ClassicHandleThrashing,
		Title: "The Classic VM repeatedly exhausts its handle space",
		Explanation: "The Classic VM of JDK 1.1 and 1.2 stores a handle for each object in a separate space, a fixed fraction of the " +
			"heap. If that space is expanded by too little, the next few allocations fill it and trigger another full " +
			"collection. Its initial size grows with the initial heap, which this VM sets with -ms.",
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkClassicHandleThrashing),
	}
}

// classicHeapGrowthFactor is the recommended initial heap as a multiple of the observed heap. Heuristic.
const classicHeapGrowthFactor = 2

func checkClassicHandleThrashing(w *window.Window) *advisor.Finding {
	classic := w.GC.Classic
	if classic.LowFreeExpansions == 0 {
		return nil
	}
	r := remediation.Manual("Raise -ms, the initial heap.")
	if heap := max(classic.HandleSpace+classic.ObjectSpace, w.MaxHeap); heap > 0 {
		r = remediation.Manual("Raise the initial heap: -ms%s, with -mx at least as large.", sizing.RoundUp(classicHeapGrowthFactor*heap).FormatOption())
	}
	return r.Warn("the VM repeatedly exhausts its handle space",
		"%s of the handle space left less than 5%% of it free; the smallest added %s. The longest pause took %s.",
		evidence.Count("expansion", classic.LowFreeExpansions, "expansion"), evidence.Count("min_expansion_byte", int(classic.MinExpansion), "byte"), window.PauseMaxItem(w))
}
