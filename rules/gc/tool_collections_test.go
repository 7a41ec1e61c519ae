package gc

import (
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestToolCollections(t *testing.T) {
	r := ruletest.NewTester(t, ToolCollections(), 21, jvm.G1, func(f *ruletest.Fixture) { f.SetElapsed(10) })
	r.AssertBoundary("pause count", 3, 2, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddPauses(gclog.Full, gclog.CauseHeapInspection, x, 2) })
	r.Assert("one heap dump", "^info.*Heap Dump", func(f *ruletest.Fixture) { f.AddPauses(gclog.Full, gclog.CauseHeapDump, 1, 2) })
}
