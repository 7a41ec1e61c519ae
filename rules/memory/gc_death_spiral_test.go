package memory

import (
	"testing"

	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestGCDeathSpiral(t *testing.T) {
	r := ruletest.NewTester(t, GCDeathSpiral(), 21, jvm.G1)
	r.AssertBoundary("intervals of 2 s", 10, 9, ruletest.Error, func(f *ruletest.Fixture, x float64) { f.AddThrashing(int(x), 1.95, 2000) })
	r.AssertBoundary("pause in each interval", 1.61, 1.59, ruletest.Error, func(f *ruletest.Fixture, x float64) { f.AddThrashing(30, x, 2000) })
	r.AssertBoundary("occupancy", 0.86, 0.84, ruletest.Error, func(f *ruletest.Fixture, x float64) { f.AddThrashing(30, 1.95, 2048*x) })
	r.AssertBoundary("pause with long safepoints", 1.08, 1.05, ruletest.Error, func(f *ruletest.Fixture, x float64) {
		f.AddThrashing(30, x, 2000)
		f.GC.Safepoints.Total = 10 * f.GC.PauseTotal
	})
	r.AssertBoundary("idle time afterwards", 19, 21, ruletest.Error, func(f *ruletest.Fixture, x float64) {
		f.AddThrashing(30, 1.95, 2000)
		f.Run.Elapsed += units.Seconds(x)
	})
	r.AssertBoundary("intervals before a normal exit", 30, 29, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.AddThrashing(int(x), 1.95, 2000)
		f.SetExitCode(0)
	})
	r.AssertBoundary("full GC count", 3, 2, ruletest.Error, func(f *ruletest.Fixture, x float64) {
		f.GC.Timeline = []stats.Bucket{{Start: f.GC.Elapsed - 30, FullGCCount: int(x), PauseTotal: 29, MinHeapAfterGC: ruletest.MB(2000)}}
	})
}
