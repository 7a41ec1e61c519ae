package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/window"
)

// TooLittleToJudge returns the rule too-little-to-judge.
func TooLittleToJudge() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.TooLittleToJudge,
		Title: "The run was too short or too idle to evaluate",
		Explanation: "With less than a second of run time or fewer than three collections, the absence of findings says nothing about " +
			"how the options perform under load.",
		OnlyIfNoWarnings: true,
		Requires:         advisor.GCLog,
		Check:            window.CheckWholeRun(checkTooLittleToJudge),
	}
}

// The least data from which the absence of findings is meaningful. Heuristics.
const (
	minEvaluatedElapsed    = units.Second
	minEvaluatedPauseCount = 3
)

func checkTooLittleToJudge(w *window.Window) *advisor.Finding {
	switch {
	case w.Run.Failed() || w.Uses(jvm.Epsilon):
	case w.Elapsed > 0 && w.Elapsed < minEvaluatedElapsed:
		return &advisor.Finding{Severity: advisor.Info, Message: evidence.Literal("the run was too short to evaluate")}
	case w.GC.PauseCount < minEvaluatedPauseCount:
		return &advisor.Finding{Severity: advisor.Info, Message: evidence.Literal("there were too few collections to evaluate")}
	}
	return nil
}
