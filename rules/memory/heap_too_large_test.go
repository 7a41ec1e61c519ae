package memory

import (
	"testing"

	"jvet/advisor"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

// setOversizedHeap sets a fully resident heap, and a constant live set.
func setOversizedHeap(f *ruletest.Fixture, heapMB, liveMB float64) {
	f.SetHeap(heapMB)
	f.GC.Heap.Peak = ruletest.MB(heapMB)
	f.SetLiveSet(ruletest.Constant(liveMB))
	f.SetRSS(ruletest.Constant(heapMB + 100))
}

func TestHeapTooLargeDetection(t *testing.T) {
	r := ruletest.NewTester(t, HeapTooLarge(), 21, jvm.Serial, func(f *ruletest.Fixture) { setOversizedHeap(f, 2048, 50) })
	r.AssertBoundary("resident heap", 384, 380, "^info.*-Xmx64m", func(f *ruletest.Fixture, x float64) { setOversizedHeap(f, x, 10) })
	r.AssertBoundary("live set", 204, 205, "^info.*-Xmx832m", func(f *ruletest.Fixture, x float64) { setOversizedHeap(f, 2048, x) })
	r.AssertBoundary("pause count", 3, 2, ruletest.Info, func(f *ruletest.Fixture, x float64) { f.GC.PauseCount = int(x) })
	r.AssertBoundary("pause total", 890, 910, ruletest.Info, func(f *ruletest.Fixture, x float64) { f.GC.PauseTotal = units.Seconds(x) })
	r.AssertBoundary("-Xms", 768, 760, ruletest.Warning, func(f *ruletest.Fixture, x float64) { setOversizedHeap(f, 2048, 10); f.AddOptionf("-Xms%gm", x) })
	r.AssertBoundary("-Xms with a reduced heap of 400 MB", 1600, 1590, ruletest.Warning, func(f *ruletest.Fixture, x float64) { setOversizedHeap(f, 2048, 100); f.AddOptionf("-Xms%gm", x) })
	r.AssertBoundary("RSS", 2290, 2280, "MaxDirectMemorySize", func(f *ruletest.Fixture, x float64) { f.SetRSS(ruletest.Constant(x)) })

	r = ruletest.NewTester(t, HeapTooLarge(), 25, jvm.Shenandoah, func(f *ruletest.Fixture) {
		setOversizedHeap(f, 2048, 10)
		f.GC.AllocationRate = stats.Rate(16 * units.MB)
	})
	r.Assert("allocation during a cycle", "-Xmx128m", func(f *ruletest.Fixture) { f.GC.Cycles.Max = 1 })
	r.AssertBoundary("cycle time", 20, 21, ruletest.Info, func(f *ruletest.Fixture, x float64) { f.GC.Cycles.Max = units.Seconds(x) })
}

func TestHeapTooLargeWithFootprintGoal(t *testing.T) {
	r := ruletest.NewTester(t, HeapTooLarge(), 21, jvm.Serial, func(f *ruletest.Fixture) { f.Goal = advisor.Footprint })
	r.AssertBoundary("resident heap", 96, 94, ruletest.Warning, func(f *ruletest.Fixture, x float64) { setOversizedHeap(f, x, 5) })
	// The reduction's minimum would mask these limits in the rule's result.
	isOversized := func(heapMB, liveMB float64) bool {
		f := ruletest.NewService(21, jvm.Serial)
		f.Goal = advisor.Footprint
		setOversizedHeap(f, heapMB, liveMB)
		return isHeapOversized(f.Window(), ruletest.MB(liveMB))
	}
	ruletest.AssertBoundary(t, "resident heap", 96, 94, func(x float64) bool { return isOversized(x, 5) })
	ruletest.AssertBoundary(t, "live set", 200, 201, func(x float64) bool { return isOversized(1000, x) })
}
