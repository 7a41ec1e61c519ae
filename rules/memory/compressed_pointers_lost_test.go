package memory

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestCompressedPointersLost(t *testing.T) {
	r := ruletest.NewTester(t, CompressedPointersLost(), 21, jvm.Parallel, func(f *ruletest.Fixture) { f.Target.Machine.MemoryLimit = 0 })
	r.AssertBoundary("heap, lower bound", 32, 31, "^warning.*-Xmx31g", func(f *ruletest.Fixture, x float64) { f.AddOptionf("-Xmx%gg", x) })
	r.AssertBoundary("heap, upper bound", 47, 48, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddOptionf("-Xmx%gg", x) })
	r.AssertBoundary("live set", 15, 16, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddOptions("-Xmx33g"); f.GC.LiveSet = units.GB.Times(x) })
}
