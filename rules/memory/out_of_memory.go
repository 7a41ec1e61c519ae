package memory

import (
	"cmp"
	"slices"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/ruleid"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// OutOfMemory returns the rule out-of-memory.
func OutOfMemory() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.OutOfMemory,
		Title: "The heap was exhausted, probably with an OutOfMemoryError",
		Explanation: "With JVET_DIAGNOSE=1, every OutOfMemoryError is recorded. A GC log rarely shows one, so otherwise the rule infers it: " +
			"the JVM failed or wrote a heap dump immediately after full GCs that left the heap full, or it continued after two " +
			"consecutive full GCs that could not satisfy an allocation. One short run cannot distinguish a leak from a heap " +
			"that is smaller than the live set. The patch tries a larger heap; if that also fills, it is a leak. After long, " +
			"steady growth there is no patch.",
		Subsumes: []ruleid.ID{
			ruleid.JVMCrash, ruleid.HeapLeak, ruleid.HeapTooSmall, ruleid.GCDeathSpiral, ruleid.AllocationStalls,
			ruleid.ShenandoahDegenerated, ruleid.G1FullGC, ruleid.G1EvacuationFailure, ruleid.G1Humongous,
			ruleid.CMSConcurrentModeFailure, ruleid.HeapResizing, ruleid.YoungTooSmall, ruleid.GCOverhead, ruleid.SerialPauses,
			ruleid.PrematurePromotion, ruleid.SerialChosen,
		},
		ReportLive: true,
		Requires:   advisor.RuntimeData,
		Check:      window.CheckWholeRun(checkOutOfMemory),
	}
}

const (
	// minIneffectiveFullGCCount comes from HotSpot, which repeats a full GC with soft references cleared before it throws.
	minIneffectiveFullGCCount = 2

	// The others are heuristics.

	// maxIneffectiveReclaimRatio is the reclaimed fraction of the heap below which a full GC is ineffective.
	maxIneffectiveReclaimRatio = 0.05
	// minSavedLogFullGCCount is the number of ineffective full GCs that is required without an exit code.
	minSavedLogFullGCCount = 3
	// maxRetryAllocation is the allocation between two full GCs below which the second is a retry.
	maxRetryAllocation = units.MB
	// maxExitDelay is the time for a heap dump and shutdown hooks between the last full GC and the exit.
	maxExitDelay = units.Minute
)

func checkOutOfMemory(w *window.Window) *advisor.Finding {
	thrown, hasError := w.Run.FindOOMError(advisor.HeapOOM)
	if w.Uses(jvm.Epsilon) || w.Run.OOMKilled || !hasError && (isMetaspaceExhausted(w) || isDirectMemoryExhausted(w)) { // other rules report these
		return nil
	}
	fullGCCount, heapAfterGC := countIneffectiveFullGCs(w)
	failed, isFatal := w.GC.Failures.Allocations, indicatesOutOfMemoryError(w, fullGCCount, heapAfterGC)
	var timing evidence.Text
	switch {
	case hasError:
		timing = evidence.Format("The JVM threw it %s.", describeErrorTimes(thrown.First, thrown.Last))
	case isFatal:
	case failed.Count > 0 && w.Has(advisor.Process) && !hasCompleteExceptionLog(w):
		timing = evidence.Format("Two full GCs in a row could not satisfy an allocation %s, and the JVM continued.", describeErrorTimes(failed.First, failed.Last))
	default:
		return checkOtherOOMError(w)
	}
	finding := diagnoseHeapExhaustion(w, cmp.Or(heapAfterGC, failed.HeapAfter, w.LiveSet))
	finding.Detail = evidence.Join(timing, finding.Detail)
	if !isFatal {
		finding.Detail = evidence.Join(finding.Detail, confirmOOMError(w, advisor.HeapOOM).Text)
	}
	if !isFatal && (!hasError || w.Run.Succeeded()) {
		finding.Severity = advisor.Warning
	}
	return finding
}

func describeErrorTimes(first, last units.Seconds) evidence.Text {
	if last-first < units.Second {
		return evidence.Format("after %s", evidence.Seconds("first_error", first))
	}
	return evidence.Format("first after %s and last after %s", evidence.Seconds("first_error", first), evidence.Seconds("last_error", last))
}

// checkOtherOOMError reports a recorded error that is not about a memory area.
func checkOtherOOMError(w *window.Window) *advisor.Finding {
	if thrown, hasError := w.Run.FindOOMError(advisor.ArraySizeOOM); hasError {
		return remediation.Manual("No heap size allows that: the application must split the data.").
			Warn("OutOfMemoryError: an array or string exceeded the maximum length", "The JVM threw it %s.", describeErrorTimes(thrown.First, thrown.Last))
	}
	if thrown, hasError := w.Run.FindOOMError(advisor.OtherOOM); hasError {
		return remediation.Manual("Its message, which jvet does not store, is in the application's log.").
			Warn("OutOfMemoryError from a library or a native allocation", "It was thrown %s.", describeErrorTimes(thrown.First, thrown.Last))
	}
	return nil
}

// diagnoseHeapExhaustion returns the finding for an error at which heapAfterGC was live, which is 0 if unknown.
func diagnoseHeapExhaustion(w *window.Window, heapAfterGC units.Bytes) *advisor.Finding {
	message := describeOOMError(w, advisor.HeapOOM)
	if _, hasError := w.Run.FindOOMError(advisor.HeapOOM); heapAfterGC == 0 && hasError {
		return remediation.GrowHeap(w).Fail(message+": the heap was exhausted", "The maximum heap is %s.", window.MaxHeapItem(w))
	} else if heapAfterGC == 0 {
		return remediation.Manual("The error's message, on the application's standard error or output, names the memory area.").
			Fail(message, "The JVM exited as it does after one, but the log shows no full heap.")
	}
	measured := evidence.Join(evidence.Format("The last collections left %s in a heap of %s.", evidence.Bytes("heap_after_gc", heapAfterGC), window.MaxHeapItem(w)), describeDefaultHeap(w))
	if heapAfterGC < w.OldLimit.Times(highOccupancy) {
		return remediation.GrowHeap(w).Fail(message+": one large allocation did not fit in the heap", "%s", measured)
	}
	if growth, isLeak := findCertainHeapLeak(w); isLeak {
		return investigateHeapLeak(w).Fail(message+" from a heap leak", "%s The live set had grown %s.", measured, describeGrowth(growth))
	}
	return growHeapToRuleOutLeak(w).With(investigateHeapLeak(w)).Fail(message+": the heap is too small, or the application leaks", "%s", measured)
}

// indicatesOutOfMemoryError takes the results of countIneffectiveFullGCs.
func indicatesOutOfMemoryError(w *window.Window, fullGCCount int, heapAfterGC units.Bytes) bool {
	switch {
	case w.GC.Failures.OutOfMemory > 0, w.Run.HeapDump != "" && fullGCCount > 0,
		w.Run.ExitedWith(outOfMemoryExitCode) && w.Outcome.Setting("ExitOnOutOfMemoryError").Bool():
		return true
	case w.Has(advisor.Process):
		isFull := heapAfterGC >= w.OldLimit.Times(fullOccupancy) && w.IsHeapAtMax
		return w.Run.Failed() && (fullGCCount >= minIneffectiveFullGCCount || fullGCCount > 0 && isFull) && hasExitedAfterFullGC(w)
	}
	return w.GC.Exited && fullGCCount >= minSavedLogFullGCCount && heapAfterGC >= w.MaxHeap.Times(fullOccupancy) && w.IsHeapAtMax
}

// countIneffectiveFullGCs returns the number of full GCs at the end of the log that reclaimed almost nothing, and the
// highest occupancy that one left. They need not be the last collections: the error unwinds the stack that
// referenced the data, so a full GC that empties the heap and a few young collections may follow.
func countIneffectiveFullGCs(w *window.Window) (count int, heapAfterGC units.Bytes) {
	for _, collection := range w.GC.Last {
		if isForcedFullGC(collection) && collection.Heap.Before-collection.Heap.After < w.MaxHeap.Times(maxIneffectiveReclaimRatio) {
			count, heapAfterGC = count+1, max(heapAfterGC, collection.Heap.After)
		}
	}
	if count < minIneffectiveFullGCCount && heapAfterGC < w.OldLimit.Times(fullOccupancy) { // an expanding heap also has such collections
		return 0, 0
	}
	return count, heapAfterGC
}

func isForcedFullGC(collection stats.Collection) bool {
	return collection.Kind == gclog.Full && collection.Heap.Before > 0 && !slices.Contains(window.NonHeapCauses(), collection.Cause)
}

// hasExitedAfterFullGC reports whether the JVM exited soon after a full GC that was a retry or left the heap full.
func hasExitedAfterFullGC(w *window.Window) bool {
	for i, collection := range slices.Backward(w.GC.Last) {
		if !isForcedFullGC(collection) {
			continue
		}
		isRetry := i > 0 && isForcedFullGC(w.GC.Last[i-1]) && collection.Heap.Before-w.GC.Last[i-1].Heap.After < maxRetryAllocation
		if isRetry || collection.Heap.After >= w.OldLimit.Times(fullOccupancy) {
			return w.Run.Elapsed-collection.Uptime < maxExitDelay+collection.Duration
		}
	}
	return false
}
