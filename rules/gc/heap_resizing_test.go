package gc

import (
	"testing"

	"jvet/flagdb/jvm"
	"jvet/rules/internal/ruletest"
)

func TestHeapResizing(t *testing.T) {
	r := ruletest.NewTester(t, HeapResizing(), 17, jvm.Parallel, func(f *ruletest.Fixture) { f.GC.Heap.FirstCapacity = ruletest.MB(64); f.AddHighOverhead() })
	r.AssertBoundary("mean committed fraction", 0.59, 0.61, "^warning.*-Xms2g", func(f *ruletest.Fixture, x float64) { f.GC.Heap.MeanCapacity = ruletest.MB(2048 * x) })
	r.Assert("fixed young generation", ruletest.NoFinding, func(f *ruletest.Fixture) { f.GC.Heap.MeanCapacity = ruletest.MB(500); f.AddOptions("-Xmn64m") })
}
