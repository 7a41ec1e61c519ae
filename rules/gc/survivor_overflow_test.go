package gc

import (
	"testing"

	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestSurvivorOverflow(t *testing.T) {
	r := ruletest.NewTester(t, SurvivorOverflow(), 17, jvm.Parallel, (*ruletest.Fixture).AddHighOverhead)
	r.AssertBoundary("collection count", 20, 19, ruletest.Info, func(f *ruletest.Fixture, x float64) {
		f.GC.Tenuring = stats.Tenuring{Collections: int(x), Overflows: int(x)}
	})
	r.AssertBoundary("overflow count", 50, 49, ruletest.Info, func(f *ruletest.Fixture, x float64) {
		f.GC.Tenuring = stats.Tenuring{Collections: 100, Overflows: int(x)}
	})
}
