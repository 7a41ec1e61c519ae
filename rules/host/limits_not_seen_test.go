package host

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestLimitsNotSeen(t *testing.T) {
	r := ruletest.NewTester(t, LimitsNotSeen(), 21, jvm.G1, func(f *ruletest.Fixture) { f.CommandLine.Options = nil })
	r.AssertBoundary("heap in 4 GB", 2260, 2240, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.MaxHeap = ruletest.MB(x) })
	r.AssertBoundary("heap in 160 MB", 129, 128, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.Target.Machine.MemoryLimit, f.GC.MaxHeap, f.Run, f.GC.Metaspace.Peak = ruletest.MB(160), ruletest.MB(x), nil, 0
	})
	r.AssertBoundary("heap with -Xms3g", 3400, 3360, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddOptions("-Xms3g"); f.GC.MaxHeap = ruletest.MB(x) })
	r.AssertBoundary("logged CPUs", 5, 4, "ActiveProcessorCount=4", func(f *ruletest.Fixture, x float64) { f.GC.Header.CPUs = int(x) })
}
