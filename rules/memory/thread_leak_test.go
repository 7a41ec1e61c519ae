package memory

import (
	"testing"

	"jvet/advisor/nativemem"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestThreadLeak(t *testing.T) {
	r := ruletest.NewTester(t, ThreadLeak(), 21, jvm.G1)
	setThreads := func(f *ruletest.Fixture, seconds float64, threads ruletest.Curve) {
		f.SetElapsed(seconds)
		f.SetBreakdown(threads, func(float64) nativemem.Breakdown { return nativemem.Breakdown{Heap: ruletest.MB(1200)} })
	}
	// The first fifth of a run counts as start-up.
	r.AssertBoundary("fast growth", 1260, 1240, ruletest.Warning, func(f *ruletest.Fixture, x float64) { setThreads(f, 60, ruletest.Linear(0, x)) })
	r.AssertBoundary("slow growth", 380, 370, ruletest.Warning, func(f *ruletest.Fixture, x float64) { setThreads(f, 3600, ruletest.Linear(0, x)) })
	r.AssertBoundary("duration of slow growth", 760, 740, ruletest.Warning, func(f *ruletest.Fixture, x float64) { setThreads(f, x, ruletest.Linear(0, 500)) })
	r.Assert("pool that has filled", ruletest.NoFinding, func(f *ruletest.Fixture) {
		setThreads(f, 3600, func(progress float64) float64 { return min(2000, 4000*progress) })
	})
	r.Assert("short successful job", ruletest.Info, func(f *ruletest.Fixture) { setThreads(f, 60, ruletest.Linear(0, 3000)); f.SetExitCode(0) })
	r.AssertBoundary("common name", 0.3, 0.29, "named Timer", func(f *ruletest.Fixture, x float64) {
		setThreads(f, 60, ruletest.Linear(0, 3000))
		f.Run.Threads.CommonName, f.Run.Threads.CommonNameRatio = "Timer-*", units.Ratio(x)
	})
}
