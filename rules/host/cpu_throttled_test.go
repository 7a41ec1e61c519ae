package host

import (
	"testing"

	"jvet/advisor"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestCPUThrottled(t *testing.T) {
	r := ruletest.NewTester(t, CPUThrottled(), 21, jvm.G1)
	r.AssertBoundary("throttled time", 1, 0.99, ruletest.Info, func(f *ruletest.Fixture, x float64) { f.SetElapsed(2); f.Run.Throttled = units.Seconds(x) })
	r.AssertBoundary("throttled fraction", 0.26, 0.24, ruletest.Info, func(f *ruletest.Fixture, x float64) { f.Run.Throttled = f.Run.Elapsed * units.Seconds(x) })
	r.Assert("prolonged pauses", "^warning.*initially to 6 CPUs", func(f *ruletest.Fixture) {
		f.Run.Throttled, f.GC.CPU.StarvedPauses = 4*units.Hour, ruletest.NewGroup(20, 1)
	})
}

func TestDominantCPUThrottling(t *testing.T) {
	r := ruletest.NewTester(t, CPUThrottled(), 21, jvm.G1, func(f *ruletest.Fixture) {
		f.SetElapsed(20)
		f.SetExitCode(0)
		f.Run.Throttled, f.Run.CPU = 14, 3
	})
	r.AssertBoundary("CPU time", 9, 10, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.Run.CPU = units.Seconds(x) })
	r.AssertBoundary("elapsed time", 28, 29, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetElapsed(x) })
	r.AssertBoundary("throttled time", 5, 4.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.SetElapsed(8); f.Run.Throttled = units.Seconds(x) })
	r.AssertBoundary("uptime of a running JVM", 120, 119, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.SetElapsed(x)
		f.Run.Ended, f.Run.ExitCode, f.Run.Throttled = false, nil, 90
	})
}

func TestCPUThrottledAfterResize(t *testing.T) {
	r := ruletest.NewTester(t, CPUThrottled(), 21, jvm.G1, func(f *ruletest.Fixture) {
		f.SetElapsed(100)
		f.Run.Throttled, f.Run.Resize = 50, &advisor.Resize{Uptime: 60, AtLaunch: f.Target.Machine, Throttled: 50}
	})
	r.Assert("same quota", "throttled for 50.0 s", func(*ruletest.Fixture) {})
	r.AssertBoundary("throttled time under the new quota", 11, 9, "throttled for 11.0 s", func(f *ruletest.Fixture, x float64) {
		f.Run.Resize.AtLaunch.CPUQuota = 0.5
		f.Run.Throttled += units.Seconds(x)
	})
}
