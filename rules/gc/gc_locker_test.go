package gc

import (
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestGCLocker(t *testing.T) {
	r := ruletest.NewTester(t, Locker(), 21, jvm.G1)
	r.AssertBoundary("pause count", 10, 9, ruletest.Info, func(f *ruletest.Fixture, x float64) {
		f.ClearPauses()
		f.AddPauses(gclog.Young, gclog.CauseGCLocker, x, 0.01)
	})
	r.AssertBoundary("pause count with 2000 others", 500, 490, ruletest.Info, func(f *ruletest.Fixture, x float64) { f.AddPauses(gclog.Young, gclog.CauseGCLocker, x, 0.01) })
	r.Assert("high overhead", ruletest.Warning, func(f *ruletest.Fixture) { f.AddPauses(gclog.Young, gclog.CauseGCLocker, 4000, 1) })
}
