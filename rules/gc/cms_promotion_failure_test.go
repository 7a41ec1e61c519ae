package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestCMSPromotionFailure(t *testing.T) {
	r := ruletest.NewTester(t, CMSPromotionFailure(), 8, jvm.CMS, func(f *ruletest.Fixture) { f.GC.Failures.Promotion = ruletest.NewGroup(10, 1) })
	r.AssertBoundary("fragmented count", 6, 5, `fragmented.*add\[-XX:\+UseG1GC`, func(f *ruletest.Fixture, x float64) { f.GC.Failures.Fragmented = int(x) })
	r.AssertBoundary("failure time", 0.15, 0.14, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Failures.Promotion.Total = units.Seconds(x) })
}
