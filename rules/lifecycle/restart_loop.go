// Package lifecycle contains the rules about a run's start-up and its relation to earlier runs.
package lifecycle

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/units"
)

// minLoopFailureCount is the number of consecutive failures that make a loop. Two may be a failure and one manual retry.
const minLoopFailureCount = 3

// minRecoveryFactor is the multiple of the previous run's duration, or of one minute, after which a running JVM has left the loop.
const minRecoveryFactor = 3

// RestartLoop reports an application that fails each time it is restarted.
func RestartLoop() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.RestartLoop,
		Title: "The application fails and is restarted repeatedly",
		Explanation: `At least three runs in a row failed or were killed, and each started within 10 minutes of the previous one's end.
			Kubernetes shows this as CrashLoopBackOff. "jvet history" lists the runs and their causes.

			An exit status for which jvet knows no cause counts only if jvet is the main process of a container or a systemd unit.`,
		Requires:   advisor.Process | advisor.EarlierRuns,
		ReportLive: true,
		Check:      checkRestartLoop,
	}
}

func checkRestartLoop(facts *advisor.Facts) []advisor.Finding {
	failureCount, previous := facts.History.FailureCount, facts.History.Previous
	switch {
	case facts.Run.Failed() || facts.Run.EndedBy != "":
		failureCount++
	case facts.Run.Ended, facts.Run.Elapsed > minRecoveryFactor*max(previous.Elapsed, units.Minute):
		return nil
	}
	if failureCount < minLoopFailureCount {
		return nil
	}
	detail := evidence.Format("The previous run %s.", evidence.Name("previous_outcome", previous.DescribeOutcome()))
	if previous.Cause != "" {
		detail = evidence.Join(detail, evidence.Format("Its first finding was: %s.", evidence.Name("previous_cause", previous.Cause)))
	}
	return []advisor.Finding{{
		Severity: advisor.Warning,
		Message:  evidence.Format("restart loop: the last %s failed", evidence.Count("failure", failureCount, "run")),
		Detail:   evidence.Join(detail, evidence.Literal(`"jvet history" lists them.`)),
	}}
}
