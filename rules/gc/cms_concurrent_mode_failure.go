package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/window"
)

// CMSConcurrentModeFailure returns the rule cms-concurrent-mode-failure.
func CMSConcurrentModeFailure() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.CMSConcurrentModeFailure,
		Title: "CMS did not finish a cycle before the old generation filled",
		Explanation: "CMS collects the old generation while the application keeps promoting objects into it. If it fills first, the " +
			"JVM falls back to a single-threaded full GC, its longest kind of pause. The cycle must start earlier, and the " +
			"old generation needs headroom for what is promoted during a cycle.",
		Subsumes: []ruleid.ID{
			ruleid.HeapTooSmall, ruleid.CMSPromotionFailure, ruleid.CMSBackToBack, ruleid.YoungTooSmall,
			ruleid.PrematurePromotion, ruleid.SurvivorOverflow, ruleid.HeapResizing, ruleid.GCOverhead,
		},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkCMSConcurrentModeFailure),
	}
}

func checkCMSConcurrentModeFailure(w *window.Window) *advisor.Finding {
	failures := w.GC.Failures.ConcurrentMode
	if failures.Count == 0 || failures.Total < window.MinLostTime {
		return nil
	}
	measured := window.DescribeGroup(w, "failure", failures, "concurrent mode failure")
	if occupancy := w.GC.Cycles.StartOccupancy; occupancy > 0 {
		measured = evidence.Format("%s Cycles started with the old generation %s full.", measured, evidence.Ratio("start_occupancy", occupancy))
	}
	finding := addCMSHeadroom(w).Warn("concurrent mode failure: CMS fell back to a full GC", "%s", measured)
	finding.Option = w.Editor.FindLastSetter("CMSInitiatingOccupancyFraction")
	return finding.WithCost(failures.Total)
}
