package host

import (
	"fmt"
	"math"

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

// LimitsNotSeen returns the rule limits-not-seen.
func LimitsNotSeen() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.LimitsNotSeen,
		Title: "The JVM did not detect the container's limits",
		Explanation: "A JVM sizes its heap and thread pools from the memory and CPUs that it detects, and logs both in the header of " +
			"its GC log. Some JDKs miss the container's limits on some kernels. This rule compares the log with the cgroup, " +
			"to find the cases that the release alone does not predict.",
		Subsumes: []ruleid.ID{ruleid.ContainerUnseen},
		Requires: advisor.GCLog,
		Check:    window.CheckWholeRun(checkLimitsNotSeen),
	}
}

// Upper bounds of a default heap that the container's limit explains.
const (
	// maxDefaultHeapRatio is -XX:MinRAMPercentage=50, which HotSpot applies to small containers, plus alignment.
	maxDefaultHeapRatio = 0.55
	// minDefaultHeap is HotSpot's default MaxHeapSize before ergonomics, rounded up.
	minDefaultHeap = 128 * units.MB
	// predictedHeapTolerance allows for alignment of the predicted heap, which includes the effect of -Xms. Heuristic.
	predictedHeapTolerance = 1.1
)

func checkLimitsNotSeen(w *window.Window) *advisor.Finding {
	machine := w.Target.Machine
	if resize := w.Run.Resize; resize != nil { // the JVM reads its limits once, at start-up
		machine = resize.AtLaunch
	}
	var mismatches []evidence.Text
	var fix jvm.Patch
	// The header of a JDK 8 log always shows the host's memory, so only the heap size is evidence.
	maxExpected := max(machine.MemoryLimit.Times(maxDefaultHeapRatio), minDefaultHeap, w.Outcome.Ergonomics.MaxHeap.Times(predictedHeapTolerance))
	if machine.MemoryLimit > 0 && !w.HasExplicitHeap && w.GC.MaxHeap > maxExpected && w.Budget.MaxHeap() > 0 {
		mismatches = append(mismatches, evidence.Format("It selected a heap of %s for a container of %s.",
			evidence.Bytes("max_heap", w.GC.MaxHeap), evidence.Bytes("memory_limit", machine.MemoryLimit)))
		fix = w.Editor.SetHeap(min(w.Budget.MaxHeap(), sizing.RoundDown(w.GC.MaxHeap)))
	}
	if cpus := int(math.Ceil(machine.CPUs())); machine.CPUQuota > 0 && w.GC.Header.CPUs > cpus && !w.Outcome.Setting("ActiveProcessorCount").Explicit() {
		mismatches = append(mismatches, evidence.Format("It detected %s, and the quota is %s.",
			evidence.CPUs("detected_cpus", float64(w.GC.Header.CPUs)), evidence.CPUs("cpu_quota", machine.CPUQuota)))
		flag := "ActiveProcessorCount"
		if !w.Target.Flag(flag).HasEffect() {
			flag = "ParallelGCThreads"
		}
		fix = patch.Join(fix, w.Editor.Set(fmt.Sprintf("-XX:%s=%d", flag, cpus)))
	}
	if len(mismatches) == 0 {
		return nil
	}
	return remediation.New(fix, "Set the limits with options, or upgrade to a JDK that detects them.").
		Warn("the JVM did not detect the container's limits", "%s", evidence.Join(mismatches...))
}
