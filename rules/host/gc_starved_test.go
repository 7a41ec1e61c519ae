package host

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestGCStarved(t *testing.T) {
	r := ruletest.NewTester(t, GCStarved(), 21, jvm.G1, func(f *ruletest.Fixture) { f.GC.CPU.StarvedPauses = ruletest.NewGroup(10, 1) })
	r.AssertBoundary("elapsed time", 60, 59, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetElapsed(x) })
	r.AssertBoundary("pause count", 3, 2, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.CPU.StarvedPauses = ruletest.NewGroup(x, 5) })
	r.AssertBoundary("pause total", 3, 2.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.GC.PauseTotal, f.GC.CPU.StarvedPauses.Total = 5, units.Seconds(x)
	})
	r.AssertBoundary("total of all pauses", 49, 51, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.PauseTotal = units.Seconds(x) })
}
