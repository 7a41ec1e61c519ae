package gc

import (
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// ForcedPromotion returns the rule forced-promotion.
func ForcedPromotion() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ForcedPromotion,
		Title: "Options force the promotion of short-lived objects",
		Explanation: "An object that survives a young collection should age in a survivor space, where it may still die. Options that " +
			"shrink those spaces or lower the tenuring threshold promote it immediately, and only a full GC or a concurrent " +
			"cycle reclaims it then. The rule requires such an option, high pause overhead, and either survivor spaces that " +
			"mostly overflow or a promoted volume of twice the live set.",
		Subsumes: []ruleid.ID{ruleid.SurvivorOverflow, ruleid.PrematurePromotion, ruleid.GCOverhead},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkForcedPromotion),
	}
}

const (
	// defaultSurvivorRatio is HotSpot's default -XX:SurvivorRatio.
	defaultSurvivorRatio = 8
	// maxForcingTenuringThreshold is the highest -XX:MaxTenuringThreshold at which objects do not age.
	maxForcingTenuringThreshold = 1
	// minForcedPromotionFactor is the promoted volume, as a multiple of the live set, at which half of it has died. Heuristic.
	minForcedPromotionFactor = 2
)

func checkForcedPromotion(w *window.Window) *advisor.Finding {
	flags := findPromotionForcingFlags(w)
	if len(flags) == 0 || !w.HasHighPauseOverhead() || !hasSurvivorOverflow(w) && w.GC.Promoted < minForcedPromotionFactor*w.LiveSet {
		return nil
	}
	r := remediation.New(w.Editor.Unset(flags...), "Remove %s to use the JVM's default.", strings.Join(flags, " and "))
	if hasPrematurePromotion(w) {
		r = r.With(lengthenYoungInterval(w))
	}
	finding := r.Warn("options force the promotion of short-lived objects", "Young collections promoted %s for a live set of about %s, and pauses took %s.",
		evidence.Bytes("promoted", w.GC.Promoted), window.LiveSetItem(w), window.DescribePauseTime(w))
	finding.Option = w.Editor.FindLastSetter(flags...)
	return finding.WithCost(w.GC.PauseTotal)
}

// findPromotionForcingFlags returns the flags whose explicit values keep objects from aging in the survivor spaces.
func findPromotionForcingFlags(w *window.Window) (flags []string) {
	if ratio := w.Outcome.Setting("SurvivorRatio"); ratio.Explicit() && ratio.Int() > defaultSurvivorRatio {
		flags = append(flags, "SurvivorRatio")
	}
	if threshold := w.Outcome.Setting("MaxTenuringThreshold"); threshold.Explicit() && threshold.Int() <= maxForcingTenuringThreshold {
		flags = append(flags, "MaxTenuringThreshold")
	}
	if always := w.Outcome.Setting("AlwaysTenure"); always.Explicit() && always.Bool() {
		flags = append(flags, "AlwaysTenure")
	}
	return flags
}
