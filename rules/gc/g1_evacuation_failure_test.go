package gc

import (
	"testing"

	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestG1EvacuationFailure(t *testing.T) {
	r := ruletest.NewTester(t, G1EvacuationFailure(), 21, jvm.G1, func(f *ruletest.Fixture) { f.SetElapsed(300) })
	r.AssertBoundary("failure count", 5, 4, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Failures.Evacuation = stats.Group{Count: int(x), Total: 10} })
	r.AssertBoundary("failure total in 40 s of pauses", 4.1, 3.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Failures.Evacuation = ruletest.NewGroup(10, x/10) })
	r.AssertBoundary("single failure", 1, 0.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Failures.Evacuation = ruletest.NewGroup(1, x) })
}
