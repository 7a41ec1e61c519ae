package memory

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/nativemem"
	"jvet/advisor/ruleid"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/trend"
	"jvet/rules/internal/window"
)

// ThreadLeak returns the rule thread-leak.
func ThreadLeak() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ThreadLeak,
		Title: "The thread count keeps rising",
		Explanation: "Each thread needs a stack and kernel memory, and counts toward pids.max. The rule requires a steady rise that is " +
			"larger than a thread pool: 1,000 threads, or 300 over at least 10 minutes. The usual cause is an executor, timer or " +
			"client that is created for each request and never closed.",
		ReportLive: true,
		Requires:   advisor.Process,
		Check:      window.CheckWholeRun(checkThreadLeak),
	}
}

// All are heuristics. The default pools of Tomcat, Jetty and Undertow have at most 256 threads.
const (
	minFastThreadGrowth         = 1000
	minSlowThreadGrowth         = 300
	minSlowThreadGrowthDuration = 10 * units.Minute
)

func checkThreadLeak(w *window.Window) *advisor.Finding {
	growth, isLeak := findThreadLeak(w)
	if !isLeak {
		return nil
	}
	// A job that finished may have needed its threads.
	isSevere := !w.Run.Succeeded() || growth.Duration() >= minSlowThreadGrowthDuration
	return boundThreads(w).WarnIf(isSevere, "thread leak: the thread count keeps rising", "%s", describeThreadGrowth(w, growth))
}

// findThreadLeak returns the growth of the thread count, with one MB for each thread.
func findThreadLeak(w *window.Window) (trend.Growth, bool) {
	growth, isGrowing := findPartGrowth(w, func(sample nativemem.Sample) units.Bytes { return units.Bytes(sample.ThreadCount) * units.MB })
	added := growth.Size() / units.MB
	return growth, isGrowing && (added >= minFastThreadGrowth || added >= minSlowThreadGrowth && growth.Duration() >= minSlowThreadGrowthDuration)
}

func describeThreadGrowth(w *window.Window, growth trend.Growth) evidence.Text {
	last := w.Run.NativeMemory.Last
	return evidence.Join(evidence.Format("The count rose from %s to %s in %s, and their stacks and kernel memory use %s.",
		evidence.Count("initial_thread", int(growth.From.Size/units.MB), ""), evidence.Count("thread", last.ThreadCount, "thread"),
		evidence.Seconds("growth_duration", last.Uptime-growth.From.Uptime), evidence.Bytes("thread_memory", last.ThreadStacks+last.Kernel)),
		window.DescribeThreadNames(w))
}

func boundThreads(w *window.Window) remediation.Remediation {
	return remediation.Manual("No JVM option fixes this: bound the pool, or close what starts the threads. \"jcmd %s Thread.print\" shows their stacks.", formatPID(w))
}
