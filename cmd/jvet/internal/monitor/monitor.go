// Package monitor samples a running JVM, in either launch mode, and reports during and after the run.
// It runs in its own goroutine, and its failures do not affect the JVM.
package monitor

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"jvet/advisor"
	"jvet/advisor/crashlog"
	"jvet/advisor/history"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher"
	"jvet/launcher/capture"
	"jvet/launcher/cmdline"
	"jvet/launcher/hostfs"
	"jvet/launcher/jdk"
	"jvet/launcher/limits"
)

// JVM identifies the process to monitor.
type JVM struct {
	PID       int
	LaunchPID int // the pid that the caller started: jvet's under supervise, else the JVM's
	Launched  time.Time
	Files     capture.Run
	Capture   capture.Plan
	Applied   jvm.Patch // for advisor.Input
}

// Config contains the goals of the advice and the destinations of the report.
type Config struct {
	Goal     advisor.Goal
	MaxPause units.Seconds

	ReportPaths          []string // %p is the JVM's pid, here and in LogCopyPath
	LogCopyPath          string
	TerminationLog       string
	TerminateOnThrashing bool
	Diagnose             bool // take the measurements that cost the application time
}

// Job is the input of a monitor.
type Job struct {
	JVM
	Config
	JDK         jdk.JDK
	CommandLine cmdline.CommandLine // without jvet's own logging options
	Rules       func() []advisor.Rule
	Console     *Console
	Recorder    Recorder // nil without history
}

// Recorder connects a run to the earlier runs of its application.
type Recorder interface {
	// Summarize reads the earlier runs.
	Summarize() history.Summary
	// Record is called after each evaluation of the rules, including the final one.
	Record(*advisor.Facts, advisor.Advice)
}

// Monitor samples one JVM.
type Monitor struct {
	Job
	exit chan launcher.Exit
	done chan struct{}

	// Only the monitor's goroutine uses the remaining fields.
	facts  *advisor.Facts
	rules  []advisor.Rule
	cgroup limits.Cgroup
	// The cgroup's counters cover all its processes, from its creation.
	rejectedTasksAtLaunch int
	throttledAtLaunch     units.Seconds
	survivedOOMKills      int             // the count when the JVM was last seen alive
	statusRequests        <-chan struct{} // nil in a short run
	reportFiles           []*reportFile
	stderrClosedCount     int // consecutive polls that found the JVM's stderr closed
	run                   advisor.Run
	log                   *gcLog
	counters              *capture.Counters
	lastCounters          capture.CounterSnapshot
	startup               startupDetector
	breakdown             breakdownSampler
	diagnoser             *diagnoser // nil unless Diagnose is set
	crashes               []crashlog.Crash
	namedThreadCount      int  // the thread count when names were last sampled
	hasIncident           bool // an event was recorded that the rules should report at once
	reportedLive          map[string]bool
	hasLimitWarning       bool // memory-near-limit has been reported
	hasTerminationText    bool // the termination log contains jvet's text
	hasChanged            bool // the log or the memory has grown since the last evaluation
	lastEvaluation        struct {
		uptime      time.Duration
		memoryUsage units.Bytes
	}
	// The uptimes of the last memory sample, the last removal of stale files, and jvet's SIGTERM (0 if none was sent).
	sampledAt, cleanedAt, terminatedAt time.Duration
	limitsReadAt                       time.Duration
}

// Start starts the monitor's goroutine.
func Start(job Job) *Monitor {
	m := &Monitor{Job: job, exit: make(chan launcher.Exit, 1), done: make(chan struct{}), reportedLive: map[string]bool{}}
	go func() {
		defer close(m.done)
		if m.runStep("initialize", m.initialize) {
			m.runStep("prefault", m.prefaultFinalReport)
			exit := m.pollUntilExit()
			m.runStep("final report", func() { m.reportExit(exit) })
		} else {
			<-m.exit // the JVM still writes its files
		}
		m.Files.Close()
	}()
	return m
}

// reportTimeout limits how long a blocked monitor, as on an unresponsive file server, can delay the exit.
const reportTimeout = 10 * time.Second

// Finish writes the final report, waiting for at most reportTimeout.
func (m *Monitor) Finish(exit launcher.Exit) {
	m.exit <- exit
	select {
	case <-m.done:
	case <-time.After(reportTimeout):
		m.Console.Warn(fmt.Sprintf("final report for pid %d timed out after %s", m.PID, reportTimeout))
	}
	m.Console.Flush()
}

// runStep runs step, and reports whether it completed without a panic.
func (m *Monitor) runStep(name string, step func()) bool {
	return m.Console.RunWithRecover(name, fmt.Sprintf("the JVM (pid %d) is unaffected", m.PID), step)
}

// initialize evaluates the options while the JVM starts.
func (m *Monitor) initialize() {
	machine, cgroup := limits.Read()
	m.cgroup, m.survivedOOMKills, m.throttledAtLaunch = cgroup, cgroup.OOMKillCount(), cgroup.ThrottledTime()
	m.run = advisor.Run{PID: m.PID}
	m.run.Host, _ = os.Hostname()
	m.reportFiles = m.openReportFiles()
	m.counters = capture.NewCounters(m.PID, m.Launched)
	m.log = openLog(m.Job, m.counters)
	m.log.warnings = lineFilter{marker: warningMarker, handleLine: m.recordWarning}
	tasks := cgroup.ReadTasks()
	m.run.Threads.TaskLimit, m.rejectedTasksAtLaunch = tasks.Limit, tasks.RejectedCount
	if m.Diagnose && m.Capture.HotSpot {
		m.diagnoser, m.run.Diagnosis = m.newDiagnoser(), &advisor.Diagnosis{}
	}
	m.facts = advisor.NewFacts(advisor.Input{
		Target: hotspot.Target{Build: m.JDK.Build, Machine: machine, Host: hostfs.Local{}}, CommandLine: m.CommandLine,
		Applied: m.Applied, Goal: m.Goal, MaxPause: m.MaxPause,
	})
	m.rules = m.Rules()
	if m.Recorder != nil {
		m.runStep("read history", func() { m.facts.History = new(m.Recorder.Summarize()) })
	}
	m.Files.RemoveStaleFiles(m.PID)
}

// pollUntilExit returns when the JVM has exited.
func (m *Monitor) pollUntilExit() launcher.Exit {
	timer := time.NewTimer(3 * minPollInterval) // no JVM fills a log file sooner, and it needs the CPU to start
	for interval := minPollInterval; ; timer.Reset(interval) {
		select {
		case exit := <-m.exit:
			return exit
		case <-timer.C:
		case <-m.statusRequests:
		}
		now, lastInterval := time.Since(m.Launched), interval
		interval = maxPollInterval // applies if poll panics
		m.runStep("poll", func() { interval = m.poll(now, lastInterval) })
		m.runStep("periodic tasks", func() { m.runPeriodicTasks(now) })
	}
}

const (
	minPollInterval = 20 * time.Millisecond
	maxPollInterval = time.Second
	limitsInterval  = 5 * time.Second
)

// poll reads the log and the memory usage, and returns the next poll interval. The interval is short
// early in a run, while the log or the memory grows, and near the memory limit.
func (m *Monitor) poll(now, lastInterval time.Duration) time.Duration {
	maxLogDelay, previousUsage := m.log.readNewText(lastInterval), m.getMemoryUsage()
	if now-m.sampledAt >= min(now/40, maxPollInterval) || m.needsLimitWarning() {
		m.sampleCounters(now)
		m.sampleMemory(now)
	}
	interval := min(max(now/4, minPollInterval), 2*lastInterval, maxPollInterval)
	isGrowing := (m.getMemoryUsage() - previousUsage).RatioTo(previousUsage) > 0.005
	isBusy := maxLogDelay > 0 || isGrowing
	m.hasChanged = m.hasChanged || isBusy
	switch {
	case isGrowing && m.needsLimitWarning():
		interval = minPollInterval
	case m.isThrottledNearLimit():
		interval = maxPollInterval
	case isBusy:
		interval = min(interval, max(now/32, minPollInterval))
	}
	if m.diagnoser != nil {
		m.followExceptions(now)
		m.takeHistogramIfDue(now)
		if m.diagnoser.isExceptionLogEnabled {
			interval = min(interval, exceptionPollInterval)
		}
	}
	return min(interval, cmp.Or(maxLogDelay, interval))
}

func (m *Monitor) runPeriodicTasks(now time.Duration) {
	m.restoreRunFiles()
	m.followStderr()
	if m.Files.HasStatusRequest() {
		m.writeStatusResponse(now)
	}
	if now >= minEvaluationAge {
		reduceFootprint()
	}
	if m.isStartingUp(now) {
		return
	}
	if m.lastEvaluation.uptime == 0 {
		m.statusRequests = m.Files.WatchStatusRequests()
		for _, file := range m.reportFiles {
			file.markKilledRuns()
		}
	}
	if now-m.limitsReadAt > limitsInterval {
		m.refreshLimits(now)
	}
	if m.isEvaluationDue(now) {
		m.evaluateRules(now)
	}
	m.killAfterGracePeriod(now)
	if now-m.cleanedAt > time.Minute {
		m.cleanedAt = now
		m.Files.RemoveStaleFiles(m.PID)
	}
}

// restoreRunFiles records a gap if the log directory was deleted: the JVM stops logging when it cannot rotate.
func (m *Monitor) restoreRunFiles() {
	if m.Files.Restore(m.LaunchPID, m.PID) && len(m.Capture.Options) > 0 {
		m.log.MarkGap()
		m.Console.Warn("the GC log directory was deleted during the run, so the report may miss collections")
	}
}

// followStderr releases stderr once the JVM has closed it, so that a daemon can detach from its caller.
// It waits for a second poll, so that an application that closes stderr as it exits still gets its report.
func (m *Monitor) followStderr() {
	if !launcher.HasClosedStderr(m.PID) {
		m.stderrClosedCount = 0
	} else if m.stderrClosedCount++; m.stderrClosedCount > 1 {
		m.Console.Flush()
		launcher.ReleaseStderr()
	}
}

func (m *Monitor) reportExit(exit launcher.Exit) {
	now := time.Since(m.Launched)
	m.restoreRunFiles()
	m.runStep("close GC log", m.log.close)
	m.closeCounters(now)
	m.run.Ended, m.run.Signal = true, exit.SignalName()
	m.run.CPU = max(m.run.CPU, exit.CPU)
	m.recordPeakRSS(exit.RSS)
	if exit.Known {
		m.run.ExitCode = &exit.Code
	}
	if m.run.Signal == "SIGKILL" && !m.hasGracePeriodExpired(now) || !exit.Known {
		m.run.OOMKilled = m.cgroup.OOMKillCount() > m.survivedOOMKills
	}
	if m.diagnoser != nil {
		m.closeDiagnoser()
	}
	if m.run.Threads.TaskLimit > 0 && (m.sampledAt > 0 || !m.run.Succeeded()) {
		m.sampleTasks()
	}
	m.runStep("read crash log", m.readCrashLog)
	final, advice := m.buildReport(now)
	m.Console.PrintReport(final)
	m.recordExit(final)
	m.saveReport(final, now) // these two come last, because a file server may hang
	m.recordHistory(advice)
}

func (m *Monitor) recordHistory(advice advisor.Advice) {
	if m.Recorder != nil {
		m.Recorder.Record(m.facts, advice)
	}
}
