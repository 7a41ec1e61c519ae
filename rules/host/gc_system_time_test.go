package host

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestGCSystemTime(t *testing.T) {
	r := ruletest.NewTester(t, GCSystemTime(), 21, jvm.G1)
	r.AssertBoundary("pause count", 3, 2, "^warning.*3 pauses had more system time", func(f *ruletest.Fixture, x float64) { f.GC.CPU.HighSysPauses = ruletest.NewGroup(x, 5) })
}
