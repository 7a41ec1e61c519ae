package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestClassicHandleThrashing(t *testing.T) {
	r := ruletest.NewTester(t, ClassicHandleThrashing(), 8, jvm.Serial)
	r.AssertBoundary("expansion count", 1, 0, "^warning.*-ms4g", func(f *ruletest.Fixture, x float64) { f.GC.Classic.LowFreeExpansions = int(x) })
}
