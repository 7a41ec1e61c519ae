package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// PrematurePromotion returns the rule premature-promotion.
func PrematurePromotion() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.PrematurePromotion,
		Title: "Short-lived objects are promoted to the old generation",
		Explanation: "Objects that live slightly longer than the interval between young collections are promoted to the old " +
			"generation, where only a full GC or a concurrent cycle reclaims them. The rule requires a promoted volume of " +
			"several times the live set, and high pause overhead. A larger heap lengthens the interval, so that such objects " +
			"die in the young generation.",
		Subsumes: []ruleid.ID{ruleid.SurvivorOverflow, ruleid.GCOverhead, ruleid.HeapResizing},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkPrematurePromotion),
	}
}

// All are heuristics.
const (
	// minPromotionRatio is the promoted fraction of all allocation; most applications promote a few percent.
	minPromotionRatio = 0.1
	// minPrematurePromotionFactor is the promoted volume, as a multiple of the live set, at which most of it has died.
	minPrematurePromotionFactor = 3
	// minOldCollectionCount shows that the old generation fills repeatedly.
	minOldCollectionCount = 4
)

func checkPrematurePromotion(w *window.Window) *advisor.Finding {
	if !hasPrematurePromotion(w) {
		return nil
	}
	return lengthenYoungInterval(w).Warn("premature promotion: short-lived objects reach the old generation",
		"%s of all allocation was promoted, %s, for a live set of about %s. Pauses took %s.",
		evidence.Ratio("promotion", w.GC.Promoted.RatioTo(w.GC.Allocated)), evidence.Bytes("promoted", w.GC.Promoted), window.LiveSetItem(w), window.DescribePauseTime(w)).
		WithCost(w.GC.PauseTotal)
}

func hasPrematurePromotion(w *window.Window) bool {
	return w.GC.Promoted.RatioTo(w.GC.Allocated) >= minPromotionRatio && w.GC.Promoted >= minPrematurePromotionFactor*w.LiveSet &&
		w.ForcedFullGCs.Count+w.GC.Cycles.Count >= minOldCollectionCount && w.HasHighPauseOverhead()
}

// lengthenYoungInterval returns the remediation that makes young collections less frequent.
func lengthenYoungInterval(w *window.Window) remediation.Remediation {
	if !w.IsHeapAtMax {
		return remediation.RaiseInitialHeap(w)
	}
	return remediation.GrowHeap(w)
}
