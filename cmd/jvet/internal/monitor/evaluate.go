package monitor

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/units"
)

// isEvaluationDue limits how often the rules run: often early in a run and near the memory limit, rarely while the JVM is idle.
func (m *Monitor) isEvaluationDue(now time.Duration) bool {
	usage, limit := m.getMemoryUsage(), m.facts.Target.Machine.UsableMemory()
	interval := time.Minute
	switch {
	case m.lastEvaluation.uptime == 0, m.hasIncident, m.needsLimitWarning() && (usage-m.lastEvaluation.memoryUsage).RatioTo(limit) > 0.01:
		interval = 0
	case m.hasChanged:
		interval = min(m.lastEvaluation.uptime, 5*time.Second)
	case len(m.ReportPaths) > 0:
		interval = min(m.lastEvaluation.uptime, 30*time.Second)
	}
	if now-m.lastEvaluation.uptime < interval {
		return false
	}
	m.lastEvaluation.uptime, m.lastEvaluation.memoryUsage, m.hasChanged, m.hasIncident = now, usage, false, false
	return true
}

// evaluateRules runs the rules on a JVM that is still running.
func (m *Monitor) evaluateRules(now time.Duration) {
	current, advice := m.buildReport(now)
	var liveFindings []advisor.Finding
	for _, finding := range advice.Findings {
		m.hasLimitWarning = m.hasLimitWarning || finding.Rule == ruleid.MemoryNearLimit
		key := string(finding.Rule) + " " + finding.Option.Text
		if finding.ReportLive && finding.Severity > advisor.Info && !m.reportedLive[key] {
			m.reportedLive[key] = true
			liveFindings = append(liveFindings, finding)
		}
	}
	if len(liveFindings) > 0 {
		m.Console.PrintFindings(report.ConvertFindings(liveFindings))
		m.recordLiveFindings(current)
	}
	if m.TerminateOnThrashing {
		m.terminateOnThrashing(now)
	}
	m.recordHistory(advice)
	m.releaseMemory()
	if len(m.ReportPaths) > 0 {
		m.saveReport(current, now)
		m.releaseMemory()
	}
}

// buildReport evaluates the rules on the run so far.
func (m *Monitor) buildReport(now time.Duration) (report.Report, advisor.Advice) {
	m.refreshLimits(now)
	run := m.run
	run.Elapsed, run.Memory = units.SecondsOf(now), slices.Clone(run.Memory)
	run.Throttled = m.cgroup.ThrottledTime() - m.throttledAtLaunch
	run.NativeMemory = m.breakdown.usage.Snapshot()
	run.OOMErrors = slices.Clone(run.OOMErrors)
	run.HeapDump = m.findHeapDump()
	input := m.facts.Input
	if m.diagnoser != nil {
		input.Exceptions = m.diagnoser.exceptions.List(m.JDK.Release)
	}
	input.Run, input.LaunchOutcome, input.Crashes = &run, &m.facts.Outcome, m.crashes
	input.GC, run.NoLogReason = m.log.buildSummary(m.facts.Outcome.Ergonomics.Collector, run.Elapsed)
	run.LogGapCount = m.log.gapCount
	m.facts = advisor.NewFacts(input)
	switch started := m.facts.HasStarted; {
	case started && m.facts.Outcome.Verdict == flagdb.Fails:
		dropPredictedRejection(&m.facts.Outcome)
	case !started && run.Ended && run.Signal == "":
		// Listing the JDK's flags starts a second JVM, which fits in the container only after the first has exited.
		input.Target, input.LaunchOutcome = m.JDK.RefineTarget(input.Target, m.CommandLine.Options), nil
		m.facts = advisor.NewFacts(input)
	}
	m.runStep("scan jars", func() { m.facts.Code = m.explainStartupFailure(m.facts) })
	advice := advisor.Advise(m.facts, m.rules)
	return report.New(m.facts, advice), advice
}

// dropPredictedRejection removes a predicted failure, because the JVM has started.
func dropPredictedRejection(outcome *hotspot.Outcome) {
	outcome.Diagnostics = slices.DeleteFunc(outcome.Diagnostics, func(f hotspot.Diagnostic) bool { return f.Verdict == flagdb.Fails })
	outcome.Verdict = flagdb.Starts
	if slices.ContainsFunc(outcome.Diagnostics, func(f hotspot.Diagnostic) bool { return f.Verdict == flagdb.Warns }) {
		outcome.Verdict = flagdb.Warns
	}
}

// findHeapDump returns the path of the dump that the JVM wrote on an OutOfMemoryError, or "".
func (m *Monitor) findHeapDump() string {
	if !m.facts.Outcome.Setting("HeapDumpOnOutOfMemoryError").Bool() {
		return ""
	}
	path := m.expandPID(m.facts.Outcome.Setting("HeapDumpPath").Value)
	defaultPath := filepath.Join(path, fmt.Sprintf("java_pid%d.hprof", m.PID))
	for _, dump := range []string{defaultPath, defaultPath + ".gz", path} {
		if m.isNewFile(dump) {
			return dump
		}
	}
	return ""
}

// expandPID replaces %p in path with the JVM's pid.
func (j Job) expandPID(path string) string {
	return strings.ReplaceAll(path, "%p", strconv.Itoa(j.PID))
}

// writeStatusResponse serves "jvet status".
func (m *Monitor) writeStatusResponse(now time.Duration) {
	current, _ := m.buildReport(now)
	var text bytes.Buffer
	_ = current.Write(&text, report.JSON) // the client reports an empty response
	m.Files.WriteStatusResponse(text.Bytes())
}
