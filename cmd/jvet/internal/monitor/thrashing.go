package monitor

import (
	"os"
	"slices"
	"syscall"
	"time"

	"jvet/advisor"
	"jvet/advisor/ruleid"
)

const (
	// terminationGracePeriod is the time for shutdown hooks. A JVM with a full heap may fail to start them.
	terminationGracePeriod = 10 * time.Second
)

// terminateOnThrashing sends SIGTERM to a JVM in GC thrashing, so that its supervisor can restart it.
func (m *Monitor) terminateOnThrashing(now time.Duration) {
	// The rule is evaluated directly, because the finding for its cause may subsume it in the report.
	i := slices.IndexFunc(m.rules, func(rule advisor.Rule) bool { return rule.ID == ruleid.GCDeathSpiral })
	if m.terminatedAt > 0 || i < 0 || len(m.rules[i].Evaluate(m.facts)) == 0 {
		return
	}
	m.terminatedAt, m.run.EndedBy = now, ruleid.GCDeathSpiral
	m.Console.Info("terminating the JVM for GC thrashing (a GC death spiral), because JVET_END_SPIRAL is set")
	if m.sendSignal(syscall.SIGTERM) != nil { // Windows has no SIGTERM
		_ = m.sendSignal(os.Kill)
	}
}

func (m *Monitor) killAfterGracePeriod(now time.Duration) {
	if m.hasGracePeriodExpired(now) {
		_ = m.sendSignal(os.Kill)
	}
}

// hasGracePeriodExpired reports whether jvet itself has sent SIGKILL by uptime now.
func (m *Monitor) hasGracePeriodExpired(now time.Duration) bool {
	return m.terminatedAt > 0 && now > m.terminatedAt+terminationGracePeriod
}

func (m *Monitor) sendSignal(sig os.Signal) error {
	process, err := os.FindProcess(m.PID)
	if err != nil {
		return err
	}
	defer func() { _ = process.Release() }()
	return process.Signal(sig)
}
