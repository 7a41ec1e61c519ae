package gc

import (
	"fmt"

	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

const (
	// defaultMarkingPercent is HotSpot's default -XX:InitiatingHeapOccupancyPercent.
	defaultMarkingPercent = 45
	// maxAdaptiveYoungRatio is HotSpot's default -XX:G1MaxNewSizePercent, plus a margin for rounding to regions.
	maxAdaptiveYoungRatio = 0.62

	// The others are heuristics.

	// An explicit marking threshold above lateMarkingPercent is the cause if the live set is below maxLateMarkingLiveRatio of the heap.
	lateMarkingPercent      = 70
	maxLateMarkingLiveRatio = 0.5
	// maxSparseLiveRatio is the live fraction of the heap below which its size does not explain a failure.
	maxSparseLiveRatio = 0.25
	// raisedReservePercent doubles HotSpot's default -XX:G1ReservePercent.
	raisedReservePercent = 20
)

// addG1Headroom returns the remediation for a G1 heap that ran out of free regions. That is growHeap, unless the live
// set is too small to be the cause.
func addG1Headroom(w *window.Window, growHeap remediation.Remediation) remediation.Remediation {
	liveRatio, youngRatio := max(w.LiveSet, w.GC.AfterFull.PeakHeap).RatioTo(w.MaxHeap), w.GC.Young.PeakCapacity.RatioTo(w.MaxHeap)
	threshold := w.Outcome.Setting("InitiatingHeapOccupancyPercent")
	switch {
	case threshold.Explicit() && threshold.Int() > lateMarkingPercent && liveRatio < maxLateMarkingLiveRatio:
		return remediation.New(w.Editor.Unset("InitiatingHeapOccupancyPercent", "G1UseAdaptiveIHOP"),
			"Marking starts too late at %d%%: use G1's default threshold.", threshold.Int())
	case liveRatio == 0 || liveRatio >= maxSparseLiveRatio || !w.IsHeapAtMax || !w.IsPastWarmup:
		return growHeap
	case youngRatio > maxAdaptiveYoungRatio:
		r := remediation.New(w.Editor.Unset(patch.YoungFlags()...),
			"An option lets the young generation take %s of the heap, so the old regions run out before marking starts: remove -Xmn and similar options.",
			evidence.Ratio("young_to_heap", youngRatio))
		// Halfway from the live set to the space that the young generation leaves.
		if percent := int((liveRatio + 1 - youngRatio) / 2 * 100); r.Fix.IsZero() && youngRatio+liveRatio < 1 && percent < defaultMarkingPercent {
			r = r.With(remediation.New(w.Editor.Set(fmt.Sprint("-XX:InitiatingHeapOccupancyPercent=", percent)), "Otherwise, start marking at %d%%.", percent))
		}
		return r
	case w.GC.Failures.Evacuation.Count > 0 && w.Outcome.Setting("G1ReservePercent").Int() < raisedReservePercent:
		return remediation.New(w.Editor.Set(fmt.Sprint("-XX:G1ReservePercent=", raisedReservePercent)),
			"The heap is large enough for the live set, so reserve more of it for bursts of surviving objects.")
	}
	return remediation.Manual("The heap is large enough for the live set. Look for bursts of very large allocations or, in a log without causes, " +
		"for calls to System.gc() and a full permanent generation.")
}
