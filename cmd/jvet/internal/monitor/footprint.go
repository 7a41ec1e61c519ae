package monitor

import (
	"io"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/advisor/stats"
	"jvet/launcher"
)

const (
	// minEvaluationAge is the uptime from which the rules can run live. A shorter run gets only the final report.
	minEvaluationAge = 200 * time.Millisecond
	// A JVM that uses less than maxStartupUsageRatio of the memory limit is not evaluated until startupPeriod has passed.
	startupPeriod        = time.Second
	maxStartupUsageRatio = 0.25
)

// isStartingUp reports whether the rules and the memory breakdown must wait, because they would slow down a short run.
func (m *Monitor) isStartingUp(now time.Duration) bool {
	isAtRisk := m.hasIncident || m.getMemoryUsage().RatioTo(m.facts.Target.Machine.UsableMemory()) >= maxStartupUsageRatio
	return now < minEvaluationAge || now < startupPeriod && !isAtRisk
}

// prefaultFinalReport unmaps the code of the launch, and maps that of the final report by building one that it discards.
// Both overlap with the JVM's start-up, and would otherwise delay the exit of a short run.
func (m *Monitor) prefaultFinalReport() {
	launcher.ReleaseStartupPages()
	log := stats.NewLog()
	_, _ = io.WriteString(log, "[0.003s][info][gc] Using G1\n")
	_ = log.Close()
	input := m.facts.Input
	input.Run, input.LaunchOutcome, input.GC = &advisor.Run{Ended: true, ExitCode: new(0)}, &m.facts.Outcome, log.Summary()
	facts := advisor.NewFacts(input)
	_ = report.New(facts, advisor.Advise(facts, m.rules)).Write(io.Discard, report.Text)
}

// reduceFootprint configures the Go runtime for a long-running process with a small RSS.
var reduceFootprint = sync.OnceFunc(func() {
	launcher.ReleaseMappedPages()
	debug.SetGCPercent(25)
})

// releaseMemory runs a GC and unmaps the binary's pages, so that rule evaluation and rendering do not both count toward peak RSS.
// Near the limit it keeps the freed heap pages for reuse, because the kernel may be unable to supply new ones.
func (m *Monitor) releaseMemory() {
	if m.isNearLimit() {
		runtime.GC()
	} else {
		debug.FreeOSMemory()
	}
	launcher.ReleaseMappedPages()
}
