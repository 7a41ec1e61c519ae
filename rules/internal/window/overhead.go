package window

import (
	"slices"

	"jvet/advisor"
	"jvet/advisor/gclog"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

const (
	// shortRunDuration is the run time below which start-up dominates. Heuristic.
	shortRunDuration = 30 * units.Second

	// Thresholds of GC overhead. Measured: healthy runs of a few seconds lose up to 9%, mostly during start-up.
	// Heuristic: a service that keeps losing 5% has a problem.
	steadyOverheadThreshold   = 0.05
	warmupOverheadThreshold   = 0.10
	shortRunOverheadThreshold = 0.15

	// MinLostTime is the least total time that justifies a change of options, however short the run. Heuristic.
	MinLostTime = 150 * units.Millisecond
	// attributedTimeWeight lowers the threshold for time with one identified cause, which a fix removes entirely. Heuristic.
	attributedTimeWeight = 2
	// minMajorCostRatio is the fraction of all pause time from which one cause explains the overhead. Heuristic.
	minMajorCostRatio = 0.25
)

func selectOverheadThreshold(elapsed units.Seconds) units.Ratio {
	switch {
	case elapsed >= advisor.WarmupDuration:
		return steadyOverheadThreshold
	case elapsed >= shortRunDuration:
		return warmupOverheadThreshold
	}
	return shortRunOverheadThreshold
}

// TimeRatio returns duration as a fraction of the window, at most 1.
func (w *Window) TimeRatio(duration units.Seconds) units.Ratio {
	return min(1, duration.RatioTo(w.Elapsed))
}

// ExceedsOverhead reports whether lostTime reaches both MinLostTime and the overhead threshold.
func (w *Window) ExceedsOverhead(lostTime units.Seconds) bool {
	return lostTime >= MinLostTime && w.TimeRatio(lostTime) >= w.OverheadThreshold
}

// ExceedsAttributedOverhead is like ExceedsOverhead, with lower thresholds, for time that has one identified cause.
func (w *Window) ExceedsAttributedOverhead(lostTime units.Seconds) bool {
	return w.ExceedsOverhead(attributedTimeWeight * lostTime)
}

// HasHighPauseOverhead reports whether the pauses of all kinds, without the longest, exceed the overhead threshold.
func (w *Window) HasHighPauseOverhead() bool {
	return w.ExceedsOverhead(w.GC.PauseTotal - w.GC.PauseMax)
}

// IsMajorCost reports whether lostTime is a large enough part of all pause time to explain the overhead.
func (w *Window) IsMajorCost(lostTime units.Seconds) bool {
	return lostTime >= w.GC.PauseTotal*minMajorCostRatio
}

// TotalExcludingMax returns group's total without its longest event, which a busy host may have caused.
func TotalExcludingMax(group stats.Group) units.Seconds { return group.Total - group.Max }

// SumCauses returns the totals of the pauses that have any of causes.
func (w *Window) SumCauses(causes ...gclog.Cause) stats.Group {
	var sum stats.Group
	for _, cause := range causes {
		group := w.GC.Cause(cause)
		sum.Count, sum.Total, sum.Max = sum.Count+group.Count, sum.Total+group.Total, max(sum.Max, group.Max)
		sum.FullGCCount, sum.FullTotal = sum.FullGCCount+group.FullGCCount, sum.FullTotal+group.FullTotal
	}
	return sum
}

// NonHeapCauses returns the GC causes that are unrelated to heap occupancy.
func NonHeapCauses() []gclog.Cause {
	return slices.Concat(gclog.ToolCauses(), gclog.MetaspaceCauses(), gclog.IdleCauses(), SystemGCCauses())
}

// SystemGCCauses returns the logged and the inferred cause of a call to System.gc().
func SystemGCCauses() []gclog.Cause { return []gclog.Cause{gclog.CauseSystemGC, gclog.CausePeriodic} }

func sumForcedFullGCs(w *Window) stats.Group {
	full := w.GC.Kind(gclog.Full)
	if full.Count == 0 {
		return full
	}
	unrelated := w.SumCauses(NonHeapCauses()...)
	full.Count, full.Total = full.Count-unrelated.FullGCCount, max(0, full.Total-unrelated.FullTotal)
	full.Max = min(full.Max, full.Total)
	return full
}
