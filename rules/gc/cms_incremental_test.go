package gc

import (
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestCMSIncremental(t *testing.T) {
	r := ruletest.NewTester(t, CMSIncremental(), 7, jvm.CMS, func(f *ruletest.Fixture) { f.GC.Variant, f.Target.Machine.CPUQuota = gclog.VariantIncremental, 1 })
	r.AssertBoundary("CPUs", 3, 2, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.Target.Machine.CPUQuota = x })
	r.AssertBoundary("parallelism", 2.6, 2.5, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.CPU.Parallelism = x })
}
