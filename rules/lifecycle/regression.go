package lifecycle

import (
	"slices"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/history"
	"jvet/advisor/ruleid"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

// A metric has regressed if it exceeds the earlier median by both the factor and the difference.
// The factors are above the spread of repeated runs of one workload, and the differences are the smallest that matter to a service.
const (
	pauseFactor                      = 2
	minPauseIncrease   units.Ratio   = 0.02
	memoryFactor                     = 1.3
	minMemoryIncrease                = 64 * units.MB
	startupFactor                    = 1.5
	minStartupIncrease units.Seconds = 1

	// minReferenceCount runs define what is usual. After a JDK change, one run is enough.
	minReferenceCount = 3
	// maxDurationFactor bounds the durations of comparable runs, because memory and pauses depend on warm-up.
	maxDurationFactor = 4
)

// Regression reports a run that is clearly worse than the earlier ones.
func Regression() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.Regression,
		Title: "The run is worse than earlier runs of the application",
		Explanation: `Compared with the median of earlier runs with the same arguments and a similar duration, the time in GC pauses
			has doubled, the peak memory usage has grown by 30%, or the start-up time by 50%.

			The finding names a change of JDK. jvet cannot see a change of load or of the application's code.`,
		Requires: advisor.Process | advisor.EarlierRuns,
		Check:    checkRegression,
	}
}

func checkRegression(facts *advisor.Facts) []advisor.Finding {
	run := facts.Run
	earlier := slices.DeleteFunc(slices.Clone(facts.History.Comparable), func(other history.Run) bool {
		return other.Elapsed > maxDurationFactor*run.Elapsed || run.Elapsed > maxDurationFactor*other.Elapsed
	})
	if len(earlier) == 0 {
		return nil
	}
	previousJDK := earlier[len(earlier)-1].JDK
	earlier = slices.DeleteFunc(earlier, func(other history.Run) bool { return other.JDK != previousJDK })
	hasNewJDK := previousJDK != facts.Target.Release
	if !hasNewJDK && len(earlier) < minReferenceCount {
		return nil
	}

	var increases []evidence.Text
	usualPauses := stats.ComputeMedian(earlier, func(other history.Run) units.Ratio { return other.PauseRatio })
	if pauses := facts.StallRatio; pauses >= max(pauseFactor*usualPauses, usualPauses+minPauseIncrease) {
		increases = append(increases, evidence.Format("Time in GC pauses rose from %s to %s.", evidence.Ratio("earlier_pause", usualPauses), evidence.Ratio("pause", pauses)))
	}
	usualMemory := stats.ComputeMedian(earlier, func(other history.Run) units.Bytes { return other.PeakMemory })
	if memory := run.PeakFootprint(); usualMemory > 0 && memory >= max(usualMemory.Times(memoryFactor), usualMemory+minMemoryIncrease) {
		increases = append(increases, evidence.Format("Peak memory rose from %s to %s.", evidence.Bytes("earlier_memory", usualMemory), evidence.Bytes("memory", memory)))
	}
	usualStartup := stats.ComputeMedian(earlier, func(other history.Run) units.Seconds { return other.Startup })
	if usualStartup > 0 && run.Startup >= max(startupFactor*usualStartup, usualStartup+minStartupIncrease) {
		increases = append(increases, evidence.Format("Start-up time rose from %s to %s.", evidence.Seconds("earlier_startup", usualStartup), evidence.Seconds("startup", run.Startup)))
	}
	if len(increases) == 0 {
		return nil
	}
	message := evidence.Format("regression against %s", evidence.Count("earlier_run", len(earlier), "earlier run"))
	if hasNewJDK {
		message = evidence.Format("regression after the change from JDK %s to %s", evidence.Name("earlier_jdk", previousJDK.String()), facts.Target.Release)
	}
	return []advisor.Finding{{Severity: advisor.Info, Message: message, Detail: evidence.Join(increases...)}}
}
