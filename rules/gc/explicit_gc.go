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

// ExplicitGC returns the rule explicit-gc.
func ExplicitGC() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ExplicitGC,
		Title: "The application calls System.gc()",
		Explanation: "Each call is a full GC, whatever the heap's occupancy. The caller is the application, a library, or RMI, which " +
			"calls it once an hour. The JDK also calls it to free direct buffers, in which case DisableExplicitGC causes an " +
			"OutOfMemoryError. The patch therefore disables the calls only if the measured non-heap memory rules that out; " +
			"otherwise it makes them concurrent, if the collector supports that.",
		Subsumes: []ruleid.ID{ruleid.HeapResizing, ruleid.GCOverhead, ruleid.SerialPauses},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkExplicitGC),
	}
}

const (
	// Frequent calls are a warning from this count, with their time weighted because all of it is avoidable. Heuristics.
	minFrequentCallCount = 4
	explicitTimeWeight   = 1.5
	// Repeated full GCs are a warning if the longest reaches JVET_MAX_PAUSE or longExplicitPause. Heuristics.
	minLongCallCount  = 2
	longExplicitPause = units.Second
	// veryLongExplicitPause is a warning even once: it exceeds the timeouts of most clients and health checks. Heuristic.
	veryLongExplicitPause = 5 * units.Second
	// Other calls are an Info finding from this count and total. Heuristics.
	minReportedFullGCCount = 3
	minReportedCallTotal   = units.Second
	// rmiInterval is the JDK's default sun.rmi.dgc.server.gcInterval. The tolerance allows for a partial last interval.
	rmiInterval          = units.Hour
	rmiIntervalTolerance = 15 * units.Minute
)

func checkExplicitGC(w *window.Window) *advisor.Finding {
	calls := w.SumCauses(window.SystemGCCauses()...)
	if calls.Count == 1 && w.GC.Cause(gclog.CausePeriodic).Count == 1 { // one interval may be a coincidence
		return nil
	}
	isSevere := calls.Count >= minFrequentCallCount && w.ExceedsOverhead(window.TotalExcludingMax(calls)*explicitTimeWeight) ||
		calls.FullGCCount >= minLongCallCount && calls.Max >= cmp.Or(w.MaxPause, longExplicitPause) ||
		calls.FullGCCount > 0 && calls.Max >= max(w.MaxPause, veryLongExplicitPause)
	if !isSevere && (calls.FullGCCount < minReportedFullGCCount || calls.Total < minReportedCallTotal) {
		return nil
	}
	r := remediation.Manual("Remove the calls. -XX:+DisableExplicitGC ignores them, but is safe only if the application uses few direct buffers.")
	switch {
	case w.NonHeap > 0 && !w.ReachesDirectMemoryLimit():
		r = remediation.New(w.Editor.Set("-XX:+DisableExplicitGC"), "Remove the calls, or ignore them with -XX:+DisableExplicitGC.")
	case w.Uses(jvm.G1, jvm.CMS) && calls.FullGCCount > 0:
		r = remediation.New(w.Editor.Set("-XX:+ExplicitGCInvokesConcurrent"), "Remove the calls, or make them concurrent with -XX:+ExplicitGCInvokesConcurrent.")
	}
	if deviation := w.Elapsed/units.Seconds(max(1, calls.FullGCCount)) - rmiInterval; max(deviation, -deviation) < rmiIntervalTolerance {
		r = r.With(remediation.Manual("An hourly call probably comes from RMI; sun.rmi.dgc.server.gcInterval and sun.rmi.dgc.client.gcInterval set its interval."))
	}
	measured := window.DescribeGroup(w, "explicit_gc", calls, "System.gc() pause")
	if inferred := w.GC.Cause(gclog.CausePeriodic); inferred.Count > 0 {
		measured = evidence.Format("%s The log has no cause for %s of them, but their interval is that of a timer.", measured, evidence.Count("periodic_gc", inferred.Count, ""))
	}
	finding := r.WarnIf(isSevere, "calls to System.gc() pause the application", "%s", measured).WithCost(calls.Total)
	finding.SubsumesNothing = w.IsPastWarmup && !w.IsMajorCost(calls.Total)
	return finding
}
