package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestYoungTooSmall(t *testing.T) {
	r := ruletest.NewTester(t, YoungTooSmall(), 8, jvm.CMS, func(f *ruletest.Fixture) {
		f.AddOptions("-Xmn64m")
		f.GC.Young.PeakCapacity, f.Target.Machine.MemoryLimit = ruletest.MB(64), 32*units.GB
		f.ClearPauses()
		f.AddYoungGCs(36000, 0.1) // 10% of the time, so the target size is 10 times larger
	})
	r.AssertBoundary("young generation", 341, 342, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Young.PeakCapacity = ruletest.MB(x) })
	r.AssertBoundary("RSS", 1880, 1900, `^warning.*add\[-Xmn672m\]`, func(f *ruletest.Fixture, x float64) { f.SetRSS(ruletest.Constant(x)) })
	r.AssertBoundary("young generation that needs a larger heap", 86, 85, "-Xmx2688m", func(f *ruletest.Fixture, x float64) { f.GC.Young.PeakCapacity = ruletest.MB(x) })
	r.Assert("live set that needs a larger heap", "-Xmx3g", func(f *ruletest.Fixture) { f.GC.LiveSet = ruletest.MB(1200) })
	r.AssertBoundary("live set in a heap that cannot grow", 1024, 1025, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.Target.Machine.MemoryLimit, f.GC.LiveSet = ruletest.MB(2400), ruletest.MB(x)
	})
}

func TestDefaultYoungLimitOfCMS(t *testing.T) {
	for collector, expected := range map[jvm.Collector]string{jvm.CMS: `^warning.*add\[-Xmn672m\]`, jvm.Parallel: ruletest.NoFinding} {
		ruletest.NewTester(t, YoungTooSmall(), 8, collector, (*ruletest.Fixture).ClearPauses).Assert("no option", expected, func(f *ruletest.Fixture) {
			f.GC.Young.PeakCapacity = ruletest.MB(64)
			f.AddYoungGCs(36000, 0.1)
		})
	}
}
