package gc

import (
	"fmt"

	"jvet/advisor"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// pauseGoalRatio is G1's pause goal as a fraction of the user's limit. Heuristic: G1 often exceeds its goal.
const pauseGoalRatio = 2.0 / 3

// minLiveSetForG1 is the live set from which a single-threaded full GC takes about 100 ms. Heuristic.
const minLiveSetForG1 = 160 * units.MB

func prefersShortPauses(w *window.Window) bool { return w.MaxPause > 0 || w.Goal == advisor.Latency }

// setPauseGoal returns the patch that sets MaxGCPauseMillis to goal, and to at least 1.
func setPauseGoal(w *window.Window, goal units.Seconds) jvm.Patch {
	return w.Editor.Set(fmt.Sprintf("-XX:MaxGCPauseMillis=%.0f", max(1, float64(goal/units.Millisecond))))
}

func switchToG1(w *window.Window) remediation.Remediation {
	return remediation.New(w.Editor.SwitchCollector(jvm.G1), "G1 collects incrementally, in short pauses.")
}
