package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestTooManyGCThreads(t *testing.T) {
	r := ruletest.NewTester(t, TooManyGCThreads(), 21, jvm.G1, (*ruletest.Fixture).AddHighOverhead)
	r.AssertBoundary("threads on 4 CPUs", 10, 9, "^warning.*ParallelGCThreads=4", func(f *ruletest.Fixture, x float64) { f.GC.Header.ParallelWorkers = int(x) })
	r.Assert("one CPU and a small live set", "UseSerialGC", func(f *ruletest.Fixture) {
		f.Target.Machine.CPUQuota, f.GC.Header.ParallelWorkers = 1, 8
		f.SetLiveSet(ruletest.Constant(50))
	})
}
