package gc

import (
	"cmp"
	"fmt"
	"math"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// TooManyGCThreads returns the rule too-many-gc-threads.
func TooManyGCThreads() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.TooManyGCThreads,
		Title: "The collector has more threads than CPUs",
		Explanation: "GC threads that outnumber the CPUs contend with each other, and under a quota they exhaust a period's CPU time " +
			"at once, so that the kernel throttles them during the pause. With one CPU or less, Serial does the same work " +
			"without that cost.",
		Subsumes: []ruleid.ID{ruleid.CPUThrottled, ruleid.GCStarved, ruleid.HeapResizing, ruleid.GCOverhead},
		Requires: advisor.GCLog,
		Check:    window.CheckEachWindow(checkTooManyGCThreads),
	}
}

// The thread count is excessive from excessThreadsPerCPU times the CPUs plus excessThreadMargin.
// Heuristics: moderate oversubscription is harmless.
const (
	excessThreadsPerCPU = 2
	excessThreadMargin  = 2
)

func checkTooManyGCThreads(w *window.Window) *advisor.Finding {
	threadCount := cmp.Or(w.GC.Header.ParallelWorkers, w.Outcome.Ergonomics.GCThreads, w.GC.CPU.Workers)
	cpuCount := int(math.Ceil(w.CPUs))
	if w.Uses(jvm.Serial) || cpuCount == 0 || threadCount < excessThreadsPerCPU*cpuCount+excessThreadMargin ||
		!w.ExceedsAttributedOverhead(w.GC.PauseTotal-w.GC.PauseMax) {
		return nil
	}
	unset := w.Editor.Unset("ParallelGCThreads", "ConcGCThreads")
	r := remediation.New(unset, "Use %s.", evidence.Count("recommended_thread", cpuCount, "thread"))
	switch {
	case cpuCount == 1 && w.LiveSet < minLiveSetForG1 && !prefersShortPauses(w):
		r = remediation.New(unset, "With one CPU or less, Serial has the lowest overhead.").WithFix(w.Editor.SwitchCollector(jvm.Serial), remediation.RaiseInitialHeap(w).Fix)
	case w.Outcome.Ergonomics.CPUs != cpuCount || unset.IsZero(): // this JVM's default is too high as well
		r = r.WithFix(w.Editor.Set(fmt.Sprint("-XX:ParallelGCThreads=", cpuCount)))
	}
	finding := r.Warn("the collector has too many threads for its CPUs", "%s share %s, and pauses took %s.",
		evidence.Count("gc_thread", threadCount, "GC thread"), evidence.CPUs("cpus", w.CPUs), window.DescribePauseTime(w))
	finding.Option = w.Editor.FindLastSetter("ParallelGCThreads")
	return finding
}
