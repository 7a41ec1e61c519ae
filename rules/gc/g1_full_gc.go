package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// G1FullGC returns the rule g1-full-gc.
func G1FullGC() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.G1FullGC,
		Title: "G1 fell back to full GCs",
		Explanation: "G1 is designed to reclaim the old generation a few regions at a time. A full GC that was not requested " +
			"explicitly means that the heap filled before marking and the mixed collections could finish. Before JDK 10 it is " +
			"single-threaded.",
		Subsumes: []ruleid.ID{ruleid.GCOverhead},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkG1FullGC),
	}
}

func checkG1FullGC(w *window.Window) *advisor.Finding {
	fullGCs := w.ForcedFullGCs
	if !w.Uses(jvm.G1) || fullGCs.Count == 0 || !areFallbacksSignificant(w, fullGCs.Count, fullGCs.Total) {
		return nil
	}
	r := addG1Headroom(w, remediation.RaiseInitialOrMaxHeap(w))
	return r.Warn("G1 fell back to full GCs", "%s took %s, with a live set of about %s in a heap of %s.",
		evidence.Count("full_gc", fullGCs.Count, "full GC"), window.DescribeTime(w, "full_gc", fullGCs.Total), window.LiveSetItem(w), window.MaxHeapItem(w)).
		WithCost(fullGCs.Total)
}
