package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestForcedPromotion(t *testing.T) {
	r := ruletest.NewTester(t, ForcedPromotion(), 17, jvm.Parallel, func(f *ruletest.Fixture) { f.GC.Promoted = 10 * units.GB; f.AddHighOverhead() })
	r.AssertBoundary("SurvivorRatio", 9, 8, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddOptionf("-XX:SurvivorRatio=%g", x) })
	r.AssertBoundary("MaxTenuringThreshold", 1, 2, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddOptionf("-XX:MaxTenuringThreshold=%g", x) })
	r.AssertBoundary("promoted volume", 600, 599, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.AddOptions("-XX:+AlwaysTenure")
		f.GC.Promoted = ruletest.MB(x)
	})
}
