package lifecycle

import (
	"testing"

	"jvet/advisor/history"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestRestartLoop(t *testing.T) {
	r := ruletest.NewTester(t, RestartLoop(), 21, jvm.G1, func(f *ruletest.Fixture) {
		f.History = &history.Summary{FailureCount: 3, Previous: &history.Run{Outcome: history.OOMKilled, Elapsed: 100}}
	})
	r.AssertBoundary("earlier failures", 2, 1, "^warning.*last 3 runs.*OOM-killed", func(f *ruletest.Fixture, x float64) { f.SetExitCode(1); f.History.FailureCount = int(x) })
	r.AssertBoundary("uptime", 300, 301, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetElapsed(x) })
	r.Assert("success", ruletest.NoFinding, func(f *ruletest.Fixture) { f.SetElapsed(10); f.SetExitCode(0) })
}
