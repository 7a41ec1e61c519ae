package host

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// GCSystemTime returns the rule gc-system-time.
func GCSystemTime() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.GCSystemTime,
		Title: "Pauses have high system CPU time",
		Explanation: "Garbage collection runs in user mode. More system time than user time means that the kernel is handling the " +
			"heap's pages: first-touch page faults, compaction for transparent huge pages, or swapping.",
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkGCSystemTime),
	}
}

func checkGCSystemTime(w *window.Window) *advisor.Finding {
	if !isPersistent(w, w.GC.CPU.HighSysPauses) {
		return nil
	}
	return remediation.Manual("Check for swapping, and for transparent huge pages set to \"always\". If it occurs only during heap expansion, "+
		"an -Xms equal to -Xmx with -XX:+AlwaysPreTouch moves the page faults to start-up.").
		Warn("pauses have high system CPU time", "%s", describeAffectedPauses(w, w.GC.CPU.HighSysPauses, "had more system time than user time")).
		WithCost(w.GC.CPU.HighSysPauses.Total)
}
