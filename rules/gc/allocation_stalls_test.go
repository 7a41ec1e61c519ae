package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestAllocationStalls(t *testing.T) {
	r := ruletest.NewTester(t, AllocationStalls(), 21, jvm.ZGC)
	r.AssertBoundary("stall count", 5, 4, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Stalls = ruletest.NewGroup(x, 10) })
	r.AssertBoundary("stall total", 5, 4.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Stalls = ruletest.NewGroup(10, x/10) })
	r.Assert("non-generational", `add\[.*\+ZGenerational`, func(f *ruletest.Fixture) { f.AddOptions("-XX:-ZGenerational"); f.GC.Stalls = ruletest.NewGroup(10, 1) })
}
