package gc

import (
	"testing"

	"jvet/advisor"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestCollectorForGoal(t *testing.T) {
	r := ruletest.NewTester(t, CollectorForGoal(), 21, jvm.G1)
	r.AssertBoundary("pause with latency goal", 0.051, 0.05, "^warning: pauses are longer than 50 ms", func(f *ruletest.Fixture, x float64) { f.Goal, f.GC.PauseMax = advisor.Latency, units.Seconds(x) })
	r.AssertBoundary("pause limit", 0.021, 0.019, "MaxGCPauseMillis=14]", func(f *ruletest.Fixture, x float64) { f.MaxPause, f.GC.PauseMax = units.Seconds(x), 1 })
	r.Assert("limit below G1's range", "UseZGC", func(f *ruletest.Fixture) { f.MaxPause = 0.019 })
	r.AssertBoundary("live set with throughput goal", 1020, 1030, "UseParallelGC", func(f *ruletest.Fixture, x float64) {
		f.Goal, f.GC.LiveSet = advisor.Throughput, ruletest.MB(x)
		f.AddHighOverhead()
	})
	r.AssertBoundary("live set with footprint goal", 159, 160, "UseSerialGC", func(f *ruletest.Fixture, x float64) { f.Goal = advisor.Footprint; f.SetLiveSet(ruletest.Constant(x)) })
	r = ruletest.NewTester(t, CollectorForGoal(), 21, jvm.Parallel)
	r.AssertBoundary("pause with default goal", 2.1, 2, ruletest.Info, func(f *ruletest.Fixture, x float64) { f.GC.PauseMax = units.Seconds(x) })
}
