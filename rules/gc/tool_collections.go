package gc

import (
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// ToolCollections returns the rule tool-collections.
func ToolCollections() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ToolCollections,
		Title: "A diagnostic tool triggered full GCs",
		Explanation: "A heap dump, a class histogram, jcmd GC.run and some profilers each pause the application for a full GC. That is " +
			"harmless once, and expensive if a monitoring script does it periodically.",
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkToolCollections),
	}
}

// minPeriodicToolPauseCount distinguishes a script from manual use. Heuristic.
const minPeriodicToolPauseCount = 3

func checkToolCollections(w *window.Window) *advisor.Finding {
	pauses := w.SumCauses(gclog.ToolCauses()...)
	// Each of jvet's own histograms is a full GC, which Parallel may precede with a young one.
	if pauses.Count == 0 || w.Run.Diagnosis != nil && pauses.Count <= 2*w.Run.Diagnosis.HistogramCount {
		return nil
	}
	var causes []string
	for _, cause := range gclog.ToolCauses() {
		if w.GC.Cause(cause).Count > 0 {
			causes = append(causes, string(cause))
		}
	}
	isSevere := pauses.Count >= minPeriodicToolPauseCount && w.ExceedsAttributedOverhead(window.TotalExcludingMax(pauses))
	return remediation.Manual("No option prevents them. If a script runs jmap or jcmd periodically, run it less often, or with -all, which needs no collection.").
		WarnIf(isSevere, "a diagnostic tool paused the application", "%s Logged causes: %s.",
			window.DescribeGroup(w, "tool_gc", pauses, "tool-initiated pause"), evidence.Name("causes", strings.Join(causes, ", "))).
		WithCost(pauses.Total)
}
