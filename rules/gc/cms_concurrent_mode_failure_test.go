package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestCMSConcurrentModeFailure(t *testing.T) {
	r := ruletest.NewTester(t, CMSConcurrentModeFailure(), 8, jvm.CMS, func(f *ruletest.Fixture) {
		f.GC.Failures.ConcurrentMode, f.GC.Old.PeakCapacity = ruletest.NewGroup(1, 2), ruletest.MB(1000)
	})
	r.AssertBoundary("failure time", 0.15, 0.14, "^warning.*Fraction=60 ", func(f *ruletest.Fixture, x float64) { f.GC.Failures.ConcurrentMode.Total = units.Seconds(x) })
	r.AssertBoundary("live set", 501, 500, "-Xmx", func(f *ruletest.Fixture, x float64) { f.GC.LiveSet = ruletest.MB(x) })
	for live, expected := range map[float64]string{540: "Fraction=65 ", 560: "Fraction=70 ", 740: "Fraction=85 ", 760: `add\[\]`} {
		r.Assert("heap that cannot grow", expected, func(f *ruletest.Fixture) {
			f.Target.Machine.MemoryLimit, f.GC.LiveSet = ruletest.MB(2400), ruletest.MB(live)
		})
	}
	r.AssertBoundary("observed start", 0.6, 0.62, "already start early", func(f *ruletest.Fixture, x float64) { f.GC.Cycles.StartOccupancy = units.Ratio(x) })
}
