package gc

import (
	"cmp"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/window"
)

// SerialPauses returns the rule serial-pauses.
func SerialPauses() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.SerialPauses,
		Title: "The JVM selected Serial, and its pauses are long",
		Explanation: "Through JDK 26, a JVM that detects less than 1792 MB or two CPUs silently selects Serial. That suits a small " +
			"heap. With a large live set, each full GC pauses the application while one thread compacts all of it. G1 " +
			"collects in short pauses if it has a second CPU; on one CPU it is slower and does not help, and Parallel's " +
			"pauses remain long.",
		Subsumes: []ruleid.ID{
			ruleid.SerialChosen, ruleid.HeapResizing, ruleid.GCOverhead, ruleid.PrematurePromotion, ruleid.SurvivorOverflow,
		},
		Requires: advisor.GCLog | advisor.Process, // a saved log does not show who selected the collector
		Check:    window.CheckEachWindow(checkSerialPauses),
	}
}

// All are heuristics.
const (
	// longSerialPause is the pause that is reported without JVET_MAX_PAUSE.
	longSerialPause = 100 * units.Millisecond
	// If Serial's longest pause is below minPauseForDefaultGoal, G1's default goal would gain little, and loweredPauseGoal is set.
	minPauseForDefaultGoal = units.Second
	loweredPauseGoal       = 50 * units.Millisecond
)

func checkSerialPauses(w *window.Window) *advisor.Finding {
	if !w.Uses(jvm.Serial) || w.Editor.IsSet("UseSerialGC") || w.CPUs <= 1 || w.Goal == advisor.Footprint || w.Goal == advisor.Throughput {
		return nil
	}
	if w.LiveSet < minLiveSetForG1 || w.GC.PauseMax < cmp.Or(w.MaxPause, longSerialPause) || !patch.SupportsCollector(w.Target, jvm.G1) {
		return nil
	}
	r := switchToG1(w)
	switch {
	case w.MaxPause > 0:
		r = r.WithFix(setPauseGoal(w, w.MaxPause*pauseGoalRatio))
	case w.GC.PauseMax < minPauseForDefaultGoal:
		r = r.WithFix(setPauseGoal(w, loweredPauseGoal))
	}
	measured := evidence.Format("With a live set of %s, a single-threaded pause took up to %s.", window.LiveSetItem(w), window.PauseMaxItem(w))
	if reason := w.Outcome.Ergonomics.CollectorReason; reason != "" {
		measured = evidence.Format("%s Serial was selected because %s.", measured, reason)
	}
	return r.Warn("the JVM selected the Serial collector, and its pauses are long", "%s", measured).
		WithCost(w.GC.Kind(gclog.Full).Total)
}
