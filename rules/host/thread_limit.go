package host

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// ThreadLimit returns the rule thread-limit.
func ThreadLimit() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ThreadLimit,
		Title: "The JVM cannot start more threads",
		Explanation: "A cgroup's pids.max counts threads as well as processes. At the limit, Thread.start throws \"OutOfMemoryError: " +
			"unable to create native thread\", although memory is not the cause and a larger heap does not help. The cgroup " +
			"counts these rejections, and from JDK 11 the JVM logs failures of any cause. The rule also warns at 90% of pids.max.",
		Subsumes:   []ruleid.ID{ruleid.ThreadLeak},
		ReportLive: true,
		Requires:   advisor.Process,
		Check:      window.CheckWholeRun(checkThreadLimit),
	}
}

// nearTaskLimitRatio is the fraction of pids.max from which a running JVM gets a warning. Heuristic.
const nearTaskLimitRatio = 0.9

func checkThreadLimit(w *window.Window) *advisor.Finding {
	threads := w.Run.Threads
	usage := evidence.Text{}
	if threads.PeakCount > 0 {
		usage = evidence.Join(evidence.Format("The JVM had up to %s.", evidence.Count("thread", threads.PeakCount, "thread")), window.DescribeThreadNames(w))
	}
	limit := evidence.Count("pids_max", threads.TaskLimit, "")
	raise := remediation.Manual("Bound the thread pools, or raise the limit: --pids-limit in Docker, podPidsLimit in Kubernetes, TasksMax in systemd.")
	_, hasError := w.Run.FindOOMError(advisor.ThreadOOM)
	switch hasFailure := hasError || threads.StartFailureCount > 0; {
	case threads.RejectedTaskCount > 0 && hasFailure:
		return raise.Fail("OutOfMemoryError: threads cannot start, because the cgroup reached pids.max", "%s",
			evidence.Join(evidence.Format("pids.max is %s, and rejected %s.", limit, evidence.Count("rejected_task", threads.RejectedTaskCount, "new task")), usage))
	case threads.RejectedTaskCount > 0: // the cgroup also counts those of other processes
		return raise.Warn("the cgroup reached pids.max, so threads or processes could not start", "%s",
			evidence.Join(evidence.Format("pids.max is %s, and rejected %s.", limit, evidence.Count("rejected_task", threads.RejectedTaskCount, "new task")), usage))
	case hasFailure:
		return remediation.Manual("No pids.max that jvet can read rejected them. Check that of a parent cgroup, ulimit -u and -v, kernel.threads-max and vm.max_map_count.").
			Fail("OutOfMemoryError: the operating system rejected new threads", "%s", usage)
	case w.IsRunning && threads.TaskLimit > 0 && threads.PeakTaskCount >= window.Scale(threads.TaskLimit, nearTaskLimitRatio):
		return raise.Warn("the thread count is close to the cgroup's pids.max", "%s",
			evidence.Join(evidence.Format("The cgroup has had %s, and pids.max is %s.", evidence.Count("task", threads.PeakTaskCount, "task"), limit), usage))
	}
	return nil
}
