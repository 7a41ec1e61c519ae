package memory

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

func TestHeapExceedsLimit(t *testing.T) {
	r := ruletest.NewTester(t, HeapExceedsLimit(), 21, jvm.Serial, func(f *ruletest.Fixture) { f.Run, f.GC = nil, nil })
	r.AssertBoundary("memory limit", 2090, 2095, `^warning.*OOM-kill.*add\[-Xmx`, func(f *ruletest.Fixture, x float64) { f.Target.Machine.MemoryLimit = ruletest.MB(x) })
	r.Assert("memory.high", "throttle", func(f *ruletest.Fixture) { f.Target.Machine.MemoryHigh = units.GB })
}
