package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// CMSPromotionFailure returns the rule cms-promotion-failure.
func CMSPromotionFailure() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.CMSPromotionFailure,
		Title: "Promotion into the CMS old generation failed",
		Explanation: "A young collection fails if the old generation has no space for the surviving objects, and a single-threaded " +
			"full GC follows. CMS never compacts, so this also occurs with ample free space that is fragmented. Earlier " +
			"cycles and more headroom delay it; G1 compacts incrementally.",
		Subsumes: []ruleid.ID{ruleid.GCOverhead},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkCMSPromotionFailure),
	}
}

// minFragmentedRatio is the fraction of failures with enough free space above which fragmentation is the cause. Heuristic: a majority.
const minFragmentedRatio = 0.5

func checkCMSPromotionFailure(w *window.Window) *advisor.Finding {
	failures, fragmentedCount := w.GC.Failures.Promotion, w.GC.Failures.Fragmented
	if !w.Uses(jvm.CMS) || failures.Count == 0 || failures.Total < window.MinLostTime {
		return nil
	}
	r, measured := addCMSHeadroom(w), window.DescribeGroup(w, "failure", failures, "promotion failure")
	if fragmentedCount <= window.Scale(failures.Count, minFragmentedRatio) {
		return r.Warn("promotion failure: CMS fell back to a full GC", "%s", measured).WithCost(failures.Total)
	}
	if w.Target.Release.AtLeast(8, 40) && patch.SupportsCollector(w.Target, jvm.G1) { // G1 unloads classes concurrently from 8u40
		r = remediation.New(w.Editor.SwitchCollector(jvm.G1), "G1 compacts incrementally.")
	}
	return r.Warn("the old generation is fragmented", "%s In %s of them its free space exceeded the whole young generation, but was not contiguous.",
		measured, evidence.Count("fragmented", fragmentedCount, "")).
		WithCost(failures.Total)
}
