package gc

import (
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestGCOverhead(t *testing.T) {
	r := ruletest.NewTester(t, Overhead(), 21, jvm.G1, (*ruletest.Fixture).ClearPauses)
	r.AssertBoundary("elapsed time", 1, 0.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetElapsed(x); f.AddYoungGCs(20, 0.04) })
	r.AssertBoundary("pause count", 10, 9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetElapsed(2); f.AddYoungGCs(x, 0.1) })
	r.AssertBoundary("pause total", 2, 1.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetElapsed(3); f.AddYoungGCs(4, x/4) })
	r.AssertBoundary("overhead", 0.076, 0.074, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddYoungGCs(36000, x) })
}

func TestGCOverheadInIBMLogs(t *testing.T) {
	for _, collector := range []jvm.Collector{jvm.Classic, jvm.OpenJ9} {
		r := ruletest.NewTester(t, Overhead(), 8, jvm.G1, func(f *ruletest.Fixture) { f.GC.Collector = collector })
		r.Assert("allocation failures", ruletest.Warning, func(f *ruletest.Fixture) { f.AddFullGCs(4000, 1) })
		r.Assert("idle collections", ruletest.NoFinding, func(f *ruletest.Fixture) { f.AddPauses(gclog.Full, gclog.CauseVMIdle, 4000, 1) })
	}
}
