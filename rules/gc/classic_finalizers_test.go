package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestClassicFinalizers(t *testing.T) {
	r := ruletest.NewTester(t, ClassicFinalizers(), 8, jvm.Serial)
	r.AssertBoundary("finalizer count", 1, 0, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Classic.Finalizers = int(x) })
}
