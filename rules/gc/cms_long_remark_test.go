package gc

import (
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestCMSLongRemark(t *testing.T) {
	r := ruletest.NewTester(t, CMSLongRemark(), 8, jvm.CMS)
	r.AssertBoundary("remark count", 2, 1, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddPauses(gclog.Remark, "", x, 6) })
	r.AssertBoundary("remark total", 5, 4, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddPauses(gclog.Remark, "", x, 1) })
	r.AssertBoundary("remark time", 0.21, 0.19, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddPauses(gclog.Remark, "", 40, x) })
	r.AssertBoundary("young pause", 0.33, 0.34, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.ClearPauses()
		f.AddYoungGCs(10, x)
		f.AddPauses(gclog.Remark, "", 8, 1)
	})
}
