package host

import (
	"testing"

	"jvet/advisor"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestThreadLimit(t *testing.T) {
	r := ruletest.NewTester(t, ThreadLimit(), 21, jvm.G1, func(f *ruletest.Fixture) { f.Run.Threads = advisor.Threads{PeakCount: 50, TaskLimit: 100} })
	r.AssertBoundary("task count", 90, 89, "^warning.*close to", func(f *ruletest.Fixture, x float64) { f.Run.Threads.PeakTaskCount = int(x) })
	r.Assert("ended below the limit", ruletest.NoFinding, func(f *ruletest.Fixture) { f.Run.Threads.PeakTaskCount = 99; f.SetExitCode(0) })
	r.Assert("rejection in the cgroup", "^warning.*pids.max is 100", func(f *ruletest.Fixture) { f.Run.Threads.RejectedTaskCount = 1 })
	r.Assert("rejection in the JVM", "^error.*reached pids.max", func(f *ruletest.Fixture) { f.Run.Threads.RejectedTaskCount, f.Run.Threads.StartFailureCount = 1, 1 })
	r.Assert("another limit", "^error.*ulimit -u", func(f *ruletest.Fixture) { f.Run.Threads.StartFailureCount = 1 })
}
