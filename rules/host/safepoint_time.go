package host

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// SafepointTime returns the rule safepoint-time.
func SafepointTime() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.SafepointTime,
		Title: "Safepoints other than GC pauses stop the application",
		Explanation: "The JVM also stops all threads for thread dumps, deoptimization and, before JDK 15, biased lock revocation, and " +
			"each safepoint first waits for the slowest thread. None of that is logged as a GC pause. The rule requires that " +
			"time to be significant, and at least twice the GC pause time.",
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkSafepointTime),
	}
}

// All are heuristics.
const (
	// Non-GC safepoint time must reach this total and this multiple of the pause time, each pause having some overhead itself.
	minNonGCTime   = 3 * units.Second
	minNonGCFactor = 2
	// dominantWaitRatio is the fraction of non-GC time above which the time to safepoint is the cause.
	dominantWaitRatio = 0.5
	// minOperationRatio is the fraction of non-GC time from which an operation is named as the cause.
	minOperationRatio = 0.2
)

func checkSafepointTime(w *window.Window) *advisor.Finding {
	safepoints := w.GC.Safepoints
	nonGCTime := safepoints.Total - w.GC.PauseTotal
	if nonGCTime < max(minNonGCFactor*w.GC.PauseTotal, minNonGCTime) || !w.ExceedsAttributedOverhead(nonGCTime) {
		return nil
	}
	r := remediation.Manual("Check for a profiler or monitoring agent that takes thread dumps. " +
		"-Xlog:safepoint, or -XX:+PrintSafepointStatistics on JDK 8, logs each operation.")
	longest := findLongestNonGCOperation(safepoints)
	switch {
	case safepoints.TimeToSafepoint > nonGCTime*dominantWaitRatio:
		r = remediation.Manual("The time to safepoint was %s in total and up to %s, which indicates a long loop or too little CPU time. "+
			"-XX:+SafepointTimeout logs the late threads.",
			evidence.Seconds("time_to_safepoint_total", safepoints.TimeToSafepoint), evidence.Seconds("time_to_safepoint_max", safepoints.MaxTimeToSafepoint))
	case len(safepoints.ByName) > 0 && longest.Total < nonGCTime*minOperationRatio:
		r = remediation.Manual("Other operations explain little of that. The time is lost as collections start and end, " +
			"which indicates too little CPU time or a slow disk under the GC log.")
	case len(safepoints.ByName) > 0:
		r = remediation.Manual("The operation %s accounts for %s, in %s. Find what requests it.", evidence.Name("operation", longest.Name),
			evidence.Seconds("operation_total", longest.Total), evidence.Count("operation", longest.Count, "safepoint"))
	}
	return r.Warn("safepoints stop the application for much longer than GC pauses", "%s took %s, and GC pauses only %s.",
		evidence.Count("safepoint", safepoints.Count, "safepoint"), window.DescribeTime(w, "safepoint", safepoints.Total), evidence.Seconds("pause_total", w.GC.PauseTotal))
}

func findLongestNonGCOperation(safepoints stats.Safepoints) (longest stats.Group) {
	for _, operation := range safepoints.ByName {
		if operation.Total > longest.Total && !isGCOperation(operation.Name) {
			longest = operation
		}
	}
	return longest
}

// isGCOperation reports whether the VM operation name is a GC pause, such as G1CollectForAllocation or ZMarkStart.
func isGCOperation(name string) bool {
	return slices.ContainsFunc([]string{"G1", "Gen", "Serial", "Parallel", "Shenandoah", "ZMark", "ZRelocate", "XMark", "XRelocate", "CMS", "CGC", "Collect"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
