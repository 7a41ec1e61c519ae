package gc

import (
	"testing"

	"jvet/advisor/gclog"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestCMSBackToBack(t *testing.T) {
	r := ruletest.NewTester(t, CMSBackToBack(), 8, jvm.CMS, func(f *ruletest.Fixture) { f.GC.Cycles = stats.Cycles{Count: 90, BackToBack: 90} })
	r.AssertBoundary("cycle count", 12, 11, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Cycles.Count = int(x) })
	r.AssertBoundary("elapsed time", 20, 19, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetElapsed(x) })
	r.AssertBoundary("back-to-back count", 60, 59, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Cycles.BackToBack = int(x) })
	r.AssertBoundary("occupancy", 0.59, 0.6, "OccupancyFraction=75", func(f *ruletest.Fixture, x float64) { f.GC.Cycles.StartOccupancy = units.Ratio(x) })
	r.Assert("incremental mode", ruletest.NoFinding, func(f *ruletest.Fixture) { f.GC.Variant = gclog.VariantIncremental })
}
