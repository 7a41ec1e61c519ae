package memory

import (
	"testing"

	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

// setOccupancy sets an old generation of 1000 ruletest.MB, for fixed generations, and the live fraction of the old limit.
func setOccupancy(f *ruletest.Fixture, occupancy float64) {
	f.GC.Old.PeakCapacity = ruletest.MB(1000)
	f.GC.LiveSet = f.Window().OldLimit.Times(occupancy)
}

func TestHeapTooSmallWithFixedGenerations(t *testing.T) {
	r := ruletest.NewTester(t, HeapTooSmall(), 17, jvm.Parallel, func(f *ruletest.Fixture) { setOccupancy(f, 0.92) })
	r.AssertBoundary("full GCs that leave it full", 2, 1, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddFullGCs(x, 1); f.GC.AfterFull.HighOccupancyCount = int(x) })
	r.AssertBoundary("expensive full GCs", 3, 2, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddFullGCs(x, 2000) })
	r.AssertBoundary("occupancy", 0.71, 0.69, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.AddFullGCs(10, 500); setOccupancy(f, x) })
	r.AssertBoundary("occupancy that suggests a leak", 0.96, 0.94, "leaks", func(f *ruletest.Fixture, x float64) {
		f.AddFullGCs(10, 500)
		f.GC.AfterFull.LowReclaimCount = 2
		setOccupancy(f, x)
	})
	r.AssertBoundary("old generation", 1020, 1030, "young generation leaves too little", func(f *ruletest.Fixture, x float64) {
		f.AddOptions("-Xmn1g")
		f.AddFullGCs(10, 500)
		f.SetHeap(2048)
		f.GC.Old.PeakCapacity, f.GC.LiveSet, f.GC.AfterCycle.MeanOccupancy = ruletest.MB(x), ruletest.MB(600), 0.9
		f.GC.Collector = jvm.CMS
	})
}

func TestHeapTooSmallWithConcurrentCollectors(t *testing.T) {
	r := ruletest.NewTester(t, HeapTooSmall(), 8, jvm.CMS)
	r.AssertBoundary("occupancy after CMS cycles", 0.8, 0.79, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.AfterCycle.MeanOccupancy = units.Ratio(x) })

	setCycles := func(f *ruletest.Fixture) {
		setOccupancy(f, 0.65)
		f.GC.Cycles = stats.Cycles{Count: 100, Total: 9 * units.Hour}
	}
	r = ruletest.NewTester(t, HeapTooSmall(), 21, jvm.G1, setCycles, (*ruletest.Fixture).AddHighOverhead)
	r.AssertBoundary("G1 occupancy", 0.61, 0.59, ruletest.Warning, setOccupancy)
	r.AssertBoundary("G1 cycle count", 4, 3, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Cycles.Count = int(x) })

	r = ruletest.NewTester(t, HeapTooSmall(), 21, jvm.Shenandoah, setCycles)
	r.AssertBoundary("Shenandoah cycle count", 10, 9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Cycles.Count = int(x) })
	r.AssertBoundary("Shenandoah cycle hours", 7.1, 6.9, ruletest.Warning, func(f *ruletest.Fixture, x float64) { f.GC.Cycles.Total = units.Seconds(x) * units.Hour })
}
