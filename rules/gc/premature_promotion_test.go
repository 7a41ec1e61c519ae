package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestPrematurePromotion(t *testing.T) {
	r := ruletest.NewTester(t, PrematurePromotion(), 21, jvm.G1, func(f *ruletest.Fixture) {
		f.GC.Promoted, f.GC.Cycles.Count = f.GC.Allocated/2, 100
		f.AddHighOverhead()
	})
	r.AssertBoundary("promoted fraction", 0.11, 0.09, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Promoted = f.GC.Allocated.Times(x) })
	r.AssertBoundary("promoted volume", 900, 899, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.GC.Allocated, f.GC.Promoted = ruletest.MB(2000), ruletest.MB(x)
	})
	r.AssertBoundary("cycle count", 4, 3, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Cycles.Count = int(x) })
}
