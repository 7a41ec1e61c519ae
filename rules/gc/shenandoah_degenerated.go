package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// ShenandoahDegenerated returns the rule shenandoah-degenerated.
func ShenandoahDegenerated() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ShenandoahDegenerated,
		Title: "Shenandoah paused the application to finish its cycles",
		Explanation: "If the heap fills during a cycle, Shenandoah first paces the allocating threads, then finishes the cycle in a " +
			"pause (a degenerated GC), and finally falls back to a full GC. All three mean that the heap has too little " +
			"headroom for what is allocated during a cycle.",
		Subsumes: []ruleid.ID{ruleid.HeapTooSmall, ruleid.GCOverhead},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkShenandoahDegenerated),
	}
}

func checkShenandoahDegenerated(w *window.Window) *advisor.Finding {
	degenerated, fullGCs := w.GC.Kind(gclog.Degenerated), w.ForcedFullGCs
	total := degenerated.Total + fullGCs.Total
	if !w.Uses(jvm.Shenandoah) || !areFallbacksSignificant(w, degenerated.Count+fullGCs.Count, total) {
		return nil
	}
	return remediation.GrowHeap(w).Warn("degenerated GC: Shenandoah paused the application to finish its cycles",
		"%s and %s took %s. The live set is about %s in a heap of %s.", evidence.Count("degenerated_gc", degenerated.Count, "degenerated cycle"),
		evidence.Count("full_gc", fullGCs.Count, "full GC"), window.DescribeTime(w, "fallback", total), window.LiveSetItem(w), window.MaxHeapItem(w)).
		WithCost(total)
}
