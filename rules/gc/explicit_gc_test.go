package gc

import (
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func addSystemGCs(f *ruletest.Fixture, count, seconds float64) {
	f.AddPauses(gclog.Full, gclog.CauseSystemGC, count, seconds)
}

func TestExplicitGC(t *testing.T) {
	r := ruletest.NewTester(t, ExplicitGC(), 21, jvm.G1)
	r.AssertBoundary("call count in a short run", 4, 3, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetElapsed(5); addSystemGCs(f, x, 0.9) })
	r.AssertBoundary("call count in a long run", 2410, 2390, ruletest.Warning, func(f *ruletest.Fixture, x float64) { addSystemGCs(f, x, 0.5) })
	r.AssertBoundary("count of long calls", 2, 1, "^warning.*add.*DisableExplicitGC", func(f *ruletest.Fixture, x float64) { addSystemGCs(f, x, 2) })
	r.AssertBoundary("one call", 5, 4.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { addSystemGCs(f, 1, x) })
	r.AssertBoundary("inferred calls", 2, 1, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddPauses(gclog.Full, gclog.CausePeriodic, x, 6) })
	r.AssertBoundary("pause time", 1, 0.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { addSystemGCs(f, 2, x) })
	r.AssertBoundary("count of short calls", 3, 2, ruletest.Info, func(f *ruletest.Fixture, x float64) { addSystemGCs(f, x, 0.9) })
	r.AssertBoundary("total of short calls", 1, 0.9, ruletest.Info, func(f *ruletest.Fixture, x float64) { addSystemGCs(f, 4, x/4) })
	r.AssertBoundary("calls in 10 h, lower bound", 9, 8, "RMI", func(f *ruletest.Fixture, x float64) { addSystemGCs(f, x, 2) })
	r.AssertBoundary("calls in 10 h, upper bound", 13, 14, "RMI", func(f *ruletest.Fixture, x float64) { addSystemGCs(f, x, 2) })
}
