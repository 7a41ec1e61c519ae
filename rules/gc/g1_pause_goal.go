package gc

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// G1PauseGoal returns the rule g1-pause-goal.
func G1PauseGoal() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.G1PauseGoal,
		Title: "G1 cannot meet its pause goal",
		Explanation: "G1 meets MaxGCPauseMillis by shrinking the young generation. A pause has a fixed cost that no size reduces, so a " +
			"goal below it keeps the young generation at its minimum: pauses are barely shorter, and much more frequent.",
		Subsumes: []ruleid.ID{ruleid.HeapResizing, ruleid.GCOverhead, ruleid.PrematurePromotion},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkG1PauseGoal),
	}
}

const (
	// defaultG1PauseGoal is HotSpot's default -XX:MaxGCPauseMillis for G1.
	defaultG1PauseGoal = 200 * units.Millisecond
	// minGoalUtilization is the mean pause, as a fraction of the goal, from which the goal limits eden. Heuristic.
	minGoalUtilization = 0.5
)

func checkG1PauseGoal(w *window.Window) *advisor.Finding {
	setting, young := w.Outcome.Setting("MaxGCPauseMillis"), w.GC.Kind(gclog.Young)
	goal := units.Seconds(setting.Int()) * units.Millisecond
	if !w.Uses(jvm.G1) || !setting.Explicit() || goal >= defaultG1PauseGoal || !isYoungUndersized(w, w.GC.Eden.MeanCapacity) {
		return nil
	}
	// A goal that the mean pause misses has no benefit, so a lower overhead suffices.
	isHarmful := young.Mean() >= goal*minGoalUtilization && w.HasHighPauseOverhead() ||
		young.Mean() > goal && w.ExceedsAttributedOverhead(window.TotalExcludingMax(young))
	if isRequired := w.MaxPause > 0 && w.MaxPause <= goal; isRequired || !isHarmful { // collector-for-goal covers a required goal
		return nil
	}
	r := remediation.New(w.Editor.Unset("MaxGCPauseMillis", "GCPauseIntervalMillis"), "With its default goal of %s, G1 collects much less often.", defaultG1PauseGoal)
	if w.MaxPause > goal {
		r = remediation.New(setPauseGoal(w, w.MaxPause), "Raise the goal to your pause limit of %s.", evidence.Seconds("pause_limit", w.MaxPause))
	}
	finding := r.WithFix(remediation.RaiseInitialHeap(w).Fix).Warn("G1's pause goal is too low to meet",
		"With a goal of %s, G1 kept eden at %s. Its %s still averaged %s, and took %s.",
		evidence.Seconds("pause_goal", goal), evidence.Bytes("eden", w.GC.Eden.MeanCapacity), evidence.Count("young_gc", young.Count, "young pause"),
		evidence.Seconds("young_gc_mean", young.Mean()), window.DescribeTime(w, "young_gc", young.Total))
	finding.Option = w.Editor.FindLastSetter("MaxGCPauseMillis")
	return finding.WithCost(young.Total)
}
