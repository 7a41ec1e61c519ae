package host

import (
	"testing"

	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestSafepointTime(t *testing.T) {
	r := ruletest.NewTester(t, SafepointTime(), 21, jvm.G1, func(f *ruletest.Fixture) { f.SetElapsed(10) })
	r.AssertBoundary("non-GC time", 3, 2.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.PauseTotal, f.GC.Safepoints.Total = 0, units.Seconds(x) })
	r.AssertBoundary("total with 2 s of pauses", 6, 5.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.PauseTotal, f.GC.Safepoints.Total = 2, units.Seconds(x) })
	r.AssertBoundary("time to safepoint", 2.1, 2, "SafepointTimeout", func(f *ruletest.Fixture, x float64) {
		f.GC.PauseTotal, f.GC.Safepoints = 0, stats.Safepoints{Total: 4, TimeToSafepoint: units.Seconds(x)}
	})
}

func TestSafepointOperationName(t *testing.T) {
	r := ruletest.NewTester(t, SafepointTime(), 21, jvm.G1, func(f *ruletest.Fixture) { f.SetElapsed(20) })
	setOperations := func(f *ruletest.Fixture, dumpSeconds float64) {
		f.GC.PauseTotal, f.GC.Safepoints = 1, stats.Safepoints{Total: 11, ByName: []stats.Group{
			{Name: "G1CollectForAllocation", Total: units.Seconds(11 - dumpSeconds)}, {Name: "ThreadDump", Total: units.Seconds(dumpSeconds)},
		}}
	}
	r.AssertBoundary("time in thread dumps", 2.1, 1.9, "The operation ThreadDump", setOperations)
	r.Assert("only collections", "lost as collections start", func(f *ruletest.Fixture) { setOperations(f, 0) })
}
