package host

import (
	"jvet/advisor/evidence"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
	"jvet/rules/internal/window"
)

// Minimums that distinguish a persistent problem of the host from a transient one. All are heuristics.
const (
	minPersistentElapsed    = units.Minute
	minPersistentPauseCount = 3
	minPersistentPauseTotal = 3 * units.Second
	minPersistentPauseRatio = 0.2 // of all pause time
)

// isPersistent reports whether pauses are too many and too long to result from a transient disturbance.
func isPersistent(w *window.Window, pauses stats.Group) bool {
	return w.Elapsed >= minPersistentElapsed && pauses.Count >= minPersistentPauseCount &&
		pauses.Total >= max(minPersistentPauseTotal, w.GC.PauseTotal*minPersistentPauseRatio)
}

// describeAffectedPauses returns a sentence about pauses, which all meet condition.
func describeAffectedPauses(w *window.Window, pauses stats.Group, condition string) evidence.Text {
	return evidence.Format("%s %s: %s of the total pause time of %s, and up to %s each.", evidence.Count("affected_pause", pauses.Count, "pause"), condition,
		evidence.Seconds("affected_pause_total", pauses.Total), evidence.Seconds("pause_total", w.GC.PauseTotal), evidence.Seconds("affected_pause_max", pauses.Max))
}
