package memory

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/advisor/sizing"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// HeapTooLarge returns the rule heap-too-large.
func HeapTooLarge() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.HeapTooLarge,
		Title: "The heap is much larger than the application needs",
		Explanation: "A large -Xms lets the young generation grow accordingly, and allocation then makes all of it resident. The rule " +
			"requires a resident heap of at least 384 MB and ten times the live set, and low GC overhead. It warns only if an " +
			"-Xms of 768 MB or more, or InitialRAMPercentage, forced that size, or if the goal is footprint: otherwise the " +
			"JVM used memory that was available to it. It evaluates only the observed load, so apply it after a run at peak " +
			"load.",
		Requires: advisor.GCLog,
		Check:    window.CheckWholeRun(checkHeapTooLarge),
	}
}

// All are heuristics.
const (
	// A resident heap is oversized from this size and this multiple of the live set; less is not worth the risk of a change.
	minOversizedHeap   = 384 * units.MB
	minOversizedFactor = 10
	// The same with the goal footprint.
	minFootprintOversizedHeap   = 96 * units.MB
	minFootprintOversizedFactor = 5
	// minOversizedPauseCount is the fewest collections that measure the live set.
	minOversizedPauseCount = 3
	// maxOversizedOverheadRatio is the pause overhead, as a fraction of the threshold, that leaves room for more collections.
	maxOversizedOverheadRatio = 0.5
	// The reduced heap is reducedHeapFactor times the live set, and at least minReducedHeap. ZGC and Shenandoah
	// also get cycleAllocationFactor times the allocation during their longest cycle.
	reducedHeapFactor     = 4
	minReducedHeap        = 64 * units.MB
	cycleAllocationFactor = 4
	// maxReducedHeapRatio is the largest reduced heap, as a fraction of the resident heap, that justifies a change.
	maxReducedHeapRatio = 2.0 / 3
	// An initial heap forces the size from minForcingInitialHeap and from forcingInitialHeapFactor times the reduced heap.
	minForcingInitialHeap    = 768 * units.MB
	forcingInitialHeapFactor = 4
	// maxDirectUsageRatio is the unattributed memory, as a fraction of the reduced heap, above which the direct memory limit is kept.
	maxDirectUsageRatio = 0.5
)

func checkHeapTooLarge(w *window.Window) *advisor.Finding {
	peakLive := max(w.LiveSet, w.PeakLiveSet, w.GC.AfterFull.PeakHeap, w.GC.AfterCycle.PeakHeap, w.GC.Young.PeakAfter)
	if !isHeapOversized(w, peakLive) {
		return nil
	}
	size := sizing.RoundUp(max(reducedHeapFactor*peakLive, minReducedHeap, w.MinSafeHeap))
	if w.Uses(jvm.ZGC, jvm.Shenandoah) {
		size = sizing.RoundUp(size + cycleAllocationFactor*w.GC.AllocationRate.Over(w.GC.Cycles.Max))
	}
	// A saved log shows the JVM's default as an option too, and may not cover the peak load.
	isSevere := w.Has(advisor.Process) && isSizeForcedByInitialHeap(w, size) || w.Goal == advisor.Footprint
	if size > w.ResidentHeap.Times(maxReducedHeapRatio) || !isSevere && !w.IsPastWarmup {
		return nil
	}
	r := remediation.New(w.Editor.SetHeap(size), "If this was the peak load, -Xmx%s is enough.", size.FormatOption()).
		WithFix(w.Editor.Unset("InitialRAMPercentage"), w.Editor.Unset(patch.YoungFlags()...))
	if w.UnattributedMemory() > size.Times(maxDirectUsageRatio) && !w.Outcome.Setting("MaxDirectMemorySize").Explicit() {
		r = r.With(remediation.KeepDirectMemoryLimit(w, sizing.RoundDown(w.MaxHeap)))
	}
	finding := r.WarnIf(isSevere, "the heap is much larger than the application needs", "%s of it was resident for a live set of at most %s, and pauses took %s.",
		evidence.Bytes("resident_heap", w.ResidentHeap), evidence.Bytes("peak_live_set", peakLive), window.DescribePauseTime(w))
	finding.Option = w.Editor.FindLastSetter("InitialHeapSize", "InitialRAMPercentage")
	return finding
}

func isHeapOversized(w *window.Window, peakLive units.Bytes) bool {
	minResident := max(minOversizedHeap, peakLive.Times(minOversizedFactor))
	switch w.Goal {
	case advisor.Throughput, advisor.Latency:
		return false
	case advisor.Footprint:
		minResident = max(minFootprintOversizedHeap, peakLive.Times(minFootprintOversizedFactor))
	}
	hasLowOverhead := w.TimeRatio(w.GC.PauseTotal-w.GC.PauseMax) <= w.OverheadThreshold*maxOversizedOverheadRatio && w.GC.Stalls.Count == 0
	return peakLive > 0 && w.GC.PauseCount >= minOversizedPauseCount && w.ResidentHeap >= minResident && hasLowOverhead && !w.Run.Failed()
}

func isSizeForcedByInitialHeap(w *window.Window, reducedHeap units.Bytes) bool {
	initial, minForcing := w.Outcome.Setting("InitialHeapSize"), forcingInitialHeapFactor*reducedHeap
	return initial.Explicit() && initial.Bytes() >= max(minForcingInitialHeap, minForcing) ||
		w.Editor.IsSet("InitialRAMPercentage") && w.GC.Heap.FirstCapacity >= minForcing
}
