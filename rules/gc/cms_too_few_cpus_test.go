package gc

import (
	"testing"

	"jvet/advisor"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestCMSTooFewCPUs(t *testing.T) {
	r := ruletest.NewTester(t, CMSTooFewCPUs(), 8, jvm.CMS, func(f *ruletest.Fixture) { f.GC.Cycles = stats.Cycles{Count: 900, Total: units.Hour} })
	r.AssertBoundary("CPUs", 1, 1.5, "^warning.*UseSerialGC", func(f *ruletest.Fixture, x float64) { f.Target.Machine.CPUQuota = x })
	r.Assert("latency goal", ruletest.Info, func(f *ruletest.Fixture) { f.Target.Machine.CPUQuota, f.Goal = 1, advisor.Latency })
}
