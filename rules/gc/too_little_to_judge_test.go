package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestTooLittleToJudge(t *testing.T) {
	r := ruletest.NewTester(t, TooLittleToJudge(), 21, jvm.G1)
	r.AssertBoundary("elapsed time", 0.9, 1, "too short", func(f *ruletest.Fixture, x float64) { f.SetElapsed(x) })
	r.AssertBoundary("pause count", 2, 3, "too few", func(f *ruletest.Fixture, x float64) { f.GC.PauseCount = int(x) })
}
