package memory

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/nativemem"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// KernelOOMKill returns the rule kernel-oom-kill.
func KernelOOMKill() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.KernelOOMKill,
		Title: "The kernel OOM-killed the JVM",
		Explanation: "Exit code 137 alone is not proof, so this rule requires that the JVM's cgroup counted an OOM kill. It names " +
			"what filled the container from the memory breakdown. Unless that is a leak, the heap is the part that can shrink, " +
			"down to what the live set needs; below that, only a larger container helps.",
		Subsumes: []ruleid.ID{
			ruleid.HeapExceedsLimit, ruleid.ClassLoaderLeak, ruleid.MetaspaceCollections, ruleid.SurvivorOverflow,
			ruleid.MemoryNearLimit, ruleid.NativeMemoryGrowth, ruleid.HeapTooSmall, ruleid.HeapTooLarge, ruleid.HeapResizing,
			ruleid.YoungTooSmall, ruleid.GCOverhead, ruleid.DirectMemoryLimit, ruleid.G1EvacuationFailure, ruleid.G1Humongous,
			ruleid.SerialPauses, ruleid.PrematurePromotion, ruleid.SerialChosen, ruleid.ThreadLeak,
		},
		Requires: advisor.Process,
		Check:    window.CheckWholeRun(checkKernelOOMKill),
	}
}

func checkKernelOOMKill(w *window.Window) *advisor.Finding {
	const message = "the kernel OOM-killed the JVM"
	switch {
	case !w.Run.OOMKilled:
		return nil
	case w.Budget.Limit == 0 || w.MaxHeap == 0:
		return remediation.Manual("Add memory, or reduce the heap.").Fail(message, "Its peak RSS was %s.", evidence.Bytes("peak_rss", w.Run.PeakRSS))
	case w.NonHeap == 0:
		return reduceFootprint(w).Fail(message, "It exceeded the %s before the first logged collection, with a maximum heap of %s.",
			window.DescribeLimit(w), window.MaxHeapItem(w))
	}
	return reduceFootprint(w).Fail(message+": "+describeOOMKillCause(w), "It reached the %s. %s", window.DescribeLimit(w), describeMemoryUsage(w))
}

func describeOOMKillCause(w *window.Window) string {
	part, isMeasured := findDominantPart(w)
	_, isMetaspaceGrowing := findMetaspaceGrowth(w)
	_, isThreadLeak := findThreadLeak(w)
	switch {
	case isHeapDominant(w):
		return "the heap is too large for the container"
	case isMetaspaceGrowing && (!isMeasured || part == nativemem.Metaspace):
		return "class metadata filled the container, possibly through a class-loader leak"
	case !isMeasured:
		return "non-heap memory filled the container"
	case isThreadLeak && part == nativemem.ThreadStacks:
		return "a thread leak filled the container"
	}
	return describePart(part) + " filled the container"
}
