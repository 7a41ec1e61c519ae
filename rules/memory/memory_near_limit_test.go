package memory

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestMemoryNearLimit(t *testing.T) {
	r := ruletest.NewTester(t, NearLimit(), 21, jvm.Serial, func(f *ruletest.Fixture) { f.GC.Heap.Peak = ruletest.MB(2048) })
	r.AssertBoundary("constant usage", 0.975, 0.965, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetRSS(ruletest.Constant(4096 * x)) })
	r.AssertBoundary("usage with a heap that can grow", 0.86, 0.84, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.GC.Heap.Peak = ruletest.MB(100)
		f.SetRSS(ruletest.Constant(4096 * x))
	})
	r.AssertBoundary("resident heap with 496 MB free", 1440, 1460, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.GC.Heap.Peak = ruletest.MB(x)
		f.SetRSS(ruletest.Constant(3600))
	})
	r.AssertBoundary("initial usage", 2050, 2150, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetRSS(ruletest.Linear(x, 3600)) })
}
