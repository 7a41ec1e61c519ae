package gc

import (
	"cmp"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/advisor/sizing"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// CollectorForGoal returns the rule collector-for-goal.
func CollectorForGoal() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.CollectorForGoal,
		Title: "The collector does not match the goal",
		Explanation: "JVET_GOAL and JVET_MAX_PAUSE set the objective. For short pauses, the steps are G1, a lower pause goal, and then " +
			"ZGC, which needs a second CPU and a heap of three times the live set. For throughput, Parallel uses no CPU time " +
			"concurrently with the application. For footprint, Serial has the least native memory overhead. With the default " +
			"goal, the rule reports only pauses of several seconds.",
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkCollectorForGoal),
	}
}

// All are heuristics.
const (
	// The pause limits that apply without JVET_MAX_PAUSE.
	latencyPauseLimit = 50 * units.Millisecond
	defaultPauseLimit = 2 * units.Second
	// minG1PauseLimit is the lowest limit that G1 can meet.
	minG1PauseLimit = 20 * units.Millisecond
	// maxParallelLiveRatio is the live fraction of the heap that fits in Parallel's old generation with headroom.
	maxParallelLiveRatio = 0.5
)

func checkCollectorForGoal(w *window.Window) *advisor.Finding {
	collector := evidence.Name("collector", w.Collector)
	if limit := getPauseLimit(w); w.GC.PauseMax > limit && w.Uses(jvm.Serial, jvm.Parallel, jvm.CMS, jvm.G1) {
		if prefersShortPauses(w) {
			finding := shortenPauses(w, limit).Warn("", "With %s the longest pause took %s, and the 99th percentile is %s.",
				collector, window.PauseMaxItem(w), evidence.Seconds("pause_p99", w.GC.PauseP99))
			finding.Message = evidence.Format("pauses are longer than %s", evidence.Seconds("pause_limit", limit))
			return finding
		}
		if w.Uses(jvm.Serial, jvm.Parallel) && w.Goal != advisor.Throughput {
			return remediation.Manual("If latency matters, -XX:+UseG1GC collects in short pauses.").
				Inform("pauses last for seconds", "With %s the longest pause took %s.", collector, window.PauseMaxItem(w))
		}
	}
	switch gcTime := w.GC.PauseTotal + w.GC.Cycles.Total; {
	case prefersShortPauses(w):
	case w.Goal == advisor.Throughput && w.ExceedsOverhead(gcTime) && suitsParallel(w):
		return remediation.New(w.Editor.SwitchCollector(jvm.Parallel), "Parallel usually does the same work in less time; \"jvet tune\" measures it.").
			Warn("the collector does not maximize throughput", "The pauses and concurrent work of %s took %s.", collector, window.DescribeTime(w, "gc", gcTime))
	case w.Goal == advisor.Footprint && suitsSerial(w):
		return remediation.New(w.Editor.SwitchCollector(jvm.Serial), "Serial needs the least native memory, and is fast enough for that size.").
			Warn("the collector does not minimize the footprint", "%s manages a live set of only %s.", collector, window.LiveSetItem(w))
	}
	return nil
}

func suitsParallel(w *window.Window) bool {
	return !w.Uses(jvm.Parallel, jvm.Epsilon) && w.CPUs > 1 && w.LiveSet < w.MaxHeap.Times(maxParallelLiveRatio) &&
		patch.SupportsCollector(w.Target, jvm.Parallel)
}

func suitsSerial(w *window.Window) bool {
	return !w.Uses(jvm.Serial, jvm.Epsilon) && w.LiveSet > 0 && w.LiveSet < minLiveSetForG1 && patch.SupportsCollector(w.Target, jvm.Serial)
}

// getPauseLimit returns the longest pause that the user accepts.
func getPauseLimit(w *window.Window) units.Seconds {
	if w.Goal == advisor.Latency {
		return cmp.Or(w.MaxPause, latencyPauseLimit)
	}
	return cmp.Or(w.MaxPause, defaultPauseLimit)
}

func shortenPauses(w *window.Window, limit units.Seconds) remediation.Remediation {
	goal := w.Outcome.Setting("MaxGCPauseMillis")
	hasG1MissedGoal := w.Uses(jvm.G1) && goal.Explicit() && units.Seconds(goal.Int())*units.Millisecond <= limit
	canG1MeetLimit := !hasG1MissedGoal && limit >= minG1PauseLimit
	switch {
	case w.HasSingleCPU():
		return remediation.Manual("A concurrent collector needs a second CPU.")
	case canG1MeetLimit && w.Uses(jvm.G1):
		return remediation.New(setPauseGoal(w, limit*pauseGoalRatio), "Set G1's pause goal.")
	case canG1MeetLimit:
		return switchToG1(w).WithFix(setPauseGoal(w, limit*pauseGoalRatio))
	case !w.Target.Release.AtLeast(15, 0) || !patch.SupportsCollector(w.Target, jvm.ZGC):
		return remediation.Manual("Pauses that short require ZGC, on JDK 15 or later.")
	}
	r := remediation.New(w.Editor.SwitchCollector(jvm.ZGC), "ZGC pauses for about a millisecond.").WithFix(w.Editor.Unset("MaxGCPauseMillis"))
	switch required := remediation.TargetHeapFactor * w.LiveSet; {
	case w.MaxHeap >= required:
		return r
	case remediation.ClampToBudget(w, required) >= required && remediation.CanGrowHeap(w):
		return r.With(remediation.GrowHeap(w))
	case w.Sizing != nil: // which keeps the collector
		return remediation.Manual("ZGC pauses for about a millisecond, but needs a heap of %s, for which the limit is too low.",
			evidence.Bytes("required_heap", sizing.RoundUp(required)))
	default:
		return remediation.Manual("ZGC pauses for about a millisecond, but %s", remediation.DescribeRequiredLimit(w, required))
	}
}
