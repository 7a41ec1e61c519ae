package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// SurvivorOverflow returns the rule survivor-overflow.
func SurvivorOverflow() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.SurvivorOverflow,
		Title: "The survivor spaces overflow",
		Explanation: "Objects that survive a young collection should age in a survivor space, where they may still die. If they exceed " +
			"half of that space, the JVM lowers the tenuring threshold to 1 and promotes them at the next collection. That is " +
			"harmful only if they are short-lived, so the finding is informational, and requires high pause overhead.",
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkSurvivorOverflow),
	}
}

// minOverflowRatio is the fraction of young collections that must overflow. Heuristic: half.
const minOverflowRatio = 0.5

func checkSurvivorOverflow(w *window.Window) *advisor.Finding {
	if !hasSurvivorOverflow(w) || !w.HasHighPauseOverhead() {
		return nil
	}
	return remediation.Manual("If those objects are short-lived, a larger young generation or -XX:SurvivorRatio=4 avoids their promotion.").
		Inform("the survivor spaces overflow", "The tenuring threshold was 1 in %s of %s, which promoted %s each.",
			evidence.Count("overflow", w.GC.Tenuring.Overflows, ""), evidence.Count("young_gc", w.GC.Tenuring.Collections, "young collection"),
			evidence.Bytes("promoted_per_young_gc", w.GC.PromotedPerYoung))
}

func hasSurvivorOverflow(w *window.Window) bool {
	tenuring := w.GC.Tenuring
	return w.HasFixedGenerations() && tenuring.Collections >= minYoungGCCount && tenuring.Overflows >= window.Scale(tenuring.Collections, minOverflowRatio)
}
