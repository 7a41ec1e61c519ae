package host

import (
	"math"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// CPUThrottled returns the rule cpu-throttled.
func CPUThrottled() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.CPUThrottled,
		Title: "The CPU quota throttles the JVM",
		Explanation: "A container that has used its CPU quota for a 100 ms period is suspended until the next period, even during a " +
			"request or a GC pause. Any CPU-bound program reaches its quota, as does a JVM during start-up, so this is a " +
			"warning only if the JVM waits much longer than it runs, or if throttling lasts for minutes and prolongs pauses.",
		Subsumes:   []ruleid.ID{ruleid.GCStarved, ruleid.SafepointTime},
		ReportLive: true,
		Requires:   advisor.Process,
		Check:      window.CheckWholeRun(checkCPUThrottled),
	}
}

// All are heuristics.
const (
	// Throttling is reported from this total and this fraction of the run; start-up alone causes less.
	minThrottledTime  = units.Second
	minThrottledRatio = 0.25
	// Throttling dominates from this total, this fraction of the run, and this fraction of the CPU time that the JVM requested.
	minDominantThrottledTime  = 5 * units.Second
	minDominantThrottledRatio = 0.5
	minDeniedCPURatio         = 0.6
	// minLiveThrottledElapsed exceeds a start-up, after which a service may be idle.
	minLiveThrottledElapsed = 2 * units.Minute
	// quotaGrowthFactor is a first step, because throttled time does not reveal the demand.
	quotaGrowthFactor = 1.5
)

func checkCPUThrottled(w *window.Window) *advisor.Finding {
	quota, run := w.Target.Machine.CPUQuota, *w.Run
	if resize := run.Resize; resize != nil && resize.AtLaunch.CPUQuota != quota { // only the time under the present quota counts
		run.Elapsed, run.CPU, run.Throttled = run.Elapsed-resize.Uptime, run.CPU-resize.CPU, run.Throttled-resize.Throttled
	}
	if quota == 0 || run.Throttled < minThrottledTime || run.Throttled.RatioTo(run.Elapsed) < minThrottledRatio {
		return nil
	}
	r := remediation.Manual("No JVM option adds CPU time: raise the quota, initially to %s.", evidence.CPUs("recommended_cpu_quota", math.Ceil(quota*quotaGrowthFactor)))
	return r.WarnIf(isThrottlingDominant(&run) || w.IsPastWarmup && isPersistent(w, w.GC.CPU.StarvedPauses), "the CPU quota throttles the JVM",
		"With a quota of %s, its threads were throttled for %s in a run of %s.",
		evidence.CPUs("cpu_quota", quota), evidence.Seconds("throttled", run.Throttled), evidence.Seconds("elapsed", run.Elapsed))
}

func isThrottlingDominant(run *advisor.Run) bool {
	return run.CPU > 0 && run.Throttled >= minDominantThrottledTime && run.Throttled.RatioTo(run.Elapsed) >= minDominantThrottledRatio &&
		run.Throttled.RatioTo(run.Throttled+run.CPU) >= minDeniedCPURatio && (run.Ended || run.Elapsed >= minLiveThrottledElapsed)
}
