package memory

import (
	"cmp"
	"slices"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// GCDeathSpiral returns the rule gc-death-spiral.
func GCDeathSpiral() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.GCDeathSpiral,
		Title: "GC thrashing: the JVM spends most of its time collecting a full heap",
		Explanation: "When the live set fills the heap, each full GC reclaims just enough for the next to follow immediately. The JVM " +
			"can remain in this state for hours without an OutOfMemoryError, alive to its supervisor but unresponsive to its " +
			"clients. The rule requires that 80% of at least the last 20 seconds went to pauses or allocation stalls, with " +
			"the heap still full afterwards. In a saved log or a finished run, a minute or more of earlier thrashing is a warning.",
		Subsumes: []ruleid.ID{
			ruleid.HeapLeak, ruleid.HeapTooSmall, ruleid.AllocationStalls, ruleid.ShenandoahDegenerated, ruleid.G1FullGC,
			ruleid.G1EvacuationFailure, ruleid.CMSConcurrentModeFailure, ruleid.CMSBackToBack, ruleid.GCOverhead,
			ruleid.SerialPauses, ruleid.SerialChosen, ruleid.CMSLongRemark, ruleid.CMSPromotionFailure,
		},
		ReportLive: true,
		Requires:   advisor.GCLog,
		Check:      window.CheckWholeRun(checkGCDeathSpiral),
	}
}

// All are heuristics. They are strict because JVET_END_SPIRAL terminates the JVM on this finding.
const (
	minThrashingDuration    = 20 * units.Second
	minThrashingFullGCCount = 3
	minThrashingTimeRatio   = 0.8
	minThrashingOccupancy   = 0.85 // of the old generation, after every collection
	// maxSafepointFactor caps the correction for safepoint time outside a pause's timer, which is large under a CPU quota.
	maxSafepointFactor = 1.5
)

// Both are heuristics.
const (
	// minPastThrashingDuration is the least duration of thrashing that is reported after it has ended.
	minPastThrashingDuration = units.Minute
	// minFinalThrashingRatio is the overhead of the last bucket of such a range, so that it omits the recovery.
	minFinalThrashingRatio = 0.5
)

// thrashing is a time range of a timeline.
type thrashing struct {
	stats.Episode  // PauseTotal includes allocation stalls
	minHeapAfterGC units.Bytes
}

func checkGCDeathSpiral(w *window.Window) *advisor.Finding {
	longest, hasThrashed := findLongestThrashing(w)
	current, isThrashing := findCurrentThrashing(w)
	// JVET_END_SPIRAL must not terminate a JVM that has recovered; heap-too-small reports its episode.
	if !isThrashing && (!hasThrashed || w.IsRunning) {
		return nil
	}
	r, message := growHeapToRuleOutLeak(w).With(investigateHeapLeak(w)), "GC thrashing: the heap is too small, or the application leaks"
	if growth, isLeak := findCertainHeapLeak(w); isLeak {
		r, message = remediation.Manual("The live set had grown %s.", describeGrowth(growth)).With(investigateHeapLeak(w)), "GC thrashing from a probable heap leak"
	}
	reported, period := current, evidence.Format("the last %s", evidence.Seconds("thrashing_duration", current.End-current.Start))
	if hasThrashed && longest.PauseTotal > current.PauseTotal {
		reported, period = longest, window.DescribeEpisode(longest.Episode)
	}
	finding := r.Warn(message, "Collections took %s of %s, and none left less than %s in a heap of %s.", evidence.Ratio("gc_time", reported.PauseRatio()),
		period, evidence.Bytes("min_heap_after_gc", reported.minHeapAfterGC), window.MaxHeapItem(w))
	if isThrashing {
		finding.Severity = advisor.Error
	}
	return finding.WithCost(reported.PauseTotal)
}

// findCurrentThrashing returns the shortest final range of the log that can show thrashing, and whether it does.
func findCurrentThrashing(w *window.Window) (thrashing, bool) {
	gc := cmp.Or(w.GC.Recent, w.GC) // the recent timeline has a finer resolution
	if hasRecovered := w.Run.Elapsed-gc.End() > minThrashingDuration+gc.PauseMax || w.Run.Succeeded(); hasRecovered {
		return thrashing{}, false
	}
	t := thrashing{End: gc.End()}
	for _, bucket := range slices.Backward(gc.Timeline) {
		t.Start = bucket.Start
		if t.addBucket(gc, bucket); t.isSustained(w, minThrashingDuration) {
			if t.isSevere(w) {
				return t, true
			}
			break
		}
	}
	return thrashing{}, false
}

// findLongestThrashing returns the costliest range of thrashing anywhere in the log.
func findLongestThrashing(w *window.Window) (longest thrashing, found bool) {
	summaries := []*stats.Summary{w.GC}
	for _, episode := range w.GC.Episodes { // their timelines have a finer resolution
		summaries = append(summaries, cmp.Or(episode.Metrics, w.GC))
	}
	for _, gc := range summaries {
		var t thrashing
		for _, bucket := range gc.Timeline {
			// A range that no longer qualifies cannot be the start of one that does.
			if t.End = bucket.Start; t.PauseTotal == 0 || !t.isSevere(w) {
				t = thrashing{Start: bucket.Start}
			}
			t.End = bucket.End
			isContinuing := bucket.PauseTotal+bucket.StallTotal >= (bucket.End-bucket.Start)*minFinalThrashingRatio
			if t.addBucket(gc, bucket); isContinuing && t.isSustained(w, minPastThrashingDuration) && t.isSevere(w) && t.PauseTotal > longest.PauseTotal {
				longest, found = t, true
			}
		}
	}
	return longest, found
}

func (t *thrashing) addBucket(gc *stats.Summary, bucket stats.Bucket) {
	safepointFactor := units.Seconds(min(max(gc.Safepoints.Total.RatioTo(gc.PauseTotal), 1), maxSafepointFactor))
	t.PauseTotal += bucket.PauseTotal*safepointFactor + bucket.StallTotal
	t.FullGCCount += bucket.FullGCCount
	if heap := bucket.MinHeapAfterGC; heap > 0 {
		t.minHeapAfterGC = min(heap, cmp.Or(t.minHeapAfterGC, heap))
	}
}

func (t *thrashing) isSustained(w *window.Window, minDuration units.Seconds) bool {
	return t.End-t.Start >= minDuration && (t.FullGCCount >= minThrashingFullGCCount || w.Uses(jvm.ZGC))
}

func (t *thrashing) isSevere(w *window.Window) bool {
	return t.PauseRatio() >= minThrashingTimeRatio && t.minHeapAfterGC >= w.OldLimit.Times(minThrashingOccupancy)
}
