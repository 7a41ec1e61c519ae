package memory

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestEpsilonExhausted(t *testing.T) {
	r := ruletest.NewTester(t, EpsilonExhausted(), 21, jvm.Epsilon)
	r.AssertBoundary("occupancy", 0.91, 0.89, "^warning.*UseG1GC", func(f *ruletest.Fixture, x float64) { f.GC.Heap.Last = ruletest.MB(2048 * x) })
	r.AssertBoundary("exit code", 3, 1, ruletest.Error, func(f *ruletest.Fixture, x float64) { f.SetExitCode(int(x)) })
}
