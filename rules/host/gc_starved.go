package host

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// GCStarved returns the rule gc-starved.
func GCStarved() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.GCStarved,
		Title: "Pauses last much longer than their CPU time",
		Explanation: "The GC log records the CPU time and the wall-clock time of each pause. With several GC threads, wall-clock time " +
			"should be the smaller. If it is more than twice the CPU time, the GC threads were blocked: by CPU contention, by " +
			"swapping, or by a slow write to the GC log.",
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkGCStarved),
	}
}

func checkGCStarved(w *window.Window) *advisor.Finding {
	if !isPersistent(w, w.GC.CPU.StarvedPauses) {
		return nil
	}
	return remediation.Manual("The cause is in the host: check for swapping, CPU contention or throttling, and a slow disk under the GC log.").
		Warn("GC threads are blocked during pauses", "%s", describeAffectedPauses(w, w.GC.CPU.StarvedPauses, "took more than twice their CPU time")).
		WithCost(w.GC.CPU.StarvedPauses.Total)
}
