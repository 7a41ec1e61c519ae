package gc

import (
	"cmp"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// CMSBackToBack returns the rule cms-back-to-back.
func CMSBackToBack() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.CMSBackToBack,
		Title: "CMS cycles run continuously",
		Explanation: "CMS starts a cycle whenever the occupancy of the old generation exceeds its threshold. If the live set alone " +
			"exceeds it, each cycle starts as soon as the previous one ends, costs CPU time and two pauses, and reclaims " +
			"nothing.",
		Subsumes: []ruleid.ID{ruleid.GCOverhead},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkCMSBackToBack),
	}
}

// All are heuristics.
const (
	// Minimums that exclude a burst of cycles during start-up.
	minBackToBackCycleCount = 12
	minBackToBackElapsed    = 20 * units.Second
	minBackToBackRatio      = 2.0 / 3 // of all cycles
	// lowCycleOccupancy is the occupancy below which the threshold, not the live set, causes the cycles.
	lowCycleOccupancy = 0.6
	// raisedInitiatingPercent replaces a threshold that is too low.
	raisedInitiatingPercent = 75
)

func checkCMSBackToBack(w *window.Window) *advisor.Finding {
	cycles, occupancyAfter := w.GC.Cycles, w.GC.AfterCycle.MeanOccupancy
	startedCount := cycles.Count + cycles.Aborted
	// Incremental mode spreads each cycle over the time until the next, by design.
	if !w.Uses(jvm.CMS) || isIncrementalCMS(w) || w.Elapsed < minBackToBackElapsed ||
		startedCount < minBackToBackCycleCount || cycles.BackToBack < window.Scale(startedCount, minBackToBackRatio) {
		return nil
	}
	measured := evidence.Format("%s of %s started as soon as the previous one ended.",
		evidence.Count("back_to_back", cycles.BackToBack, ""), evidence.Count("cycle", startedCount, "cycle"))
	if occupancyAfter > 0 {
		measured = evidence.Format("%s They left the old generation %s full.", measured, evidence.Ratio("old_occupancy", occupancyAfter))
	}
	r := remediation.GrowHeap(w)
	switch occupancy := cmp.Or(occupancyAfter, cycles.StartOccupancy); {
	case !w.IsHeapAtMax:
		r = remediation.New(remediation.RaiseInitialHeap(w).Fix, "Raise the initial heap, because the threshold is a fraction of the committed size.")
	case occupancy > 0 && occupancy < lowCycleOccupancy:
		r = setInitiatingOccupancy(w, raisedInitiatingPercent).With(remediation.Manual("If they still run continuously, metaspace or the permanent generation is full."))
	}
	return r.Warn("CMS cycles run continuously", "%s", measured).
		WithCost(w.GC.Kind(gclog.InitialMark).Total + w.GC.Kind(gclog.Remark).Total)
}
