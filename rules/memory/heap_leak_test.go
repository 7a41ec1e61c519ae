package memory

import (
	"testing"

	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
	"jvet/rules/internal/trend"
)

// growLiveSet sets a run whose live set grows from fromMB to toMB in its last four fifths, which last seconds.
func growLiveSet(f *ruletest.Fixture, seconds, fromMB, toMB float64) {
	f.SetElapsed(seconds / 0.8)
	f.SetLiveSet(ruletest.Linear(fromMB-(toMB-fromMB)/4, toMB))
}

func TestHeapLeak(t *testing.T) {
	r := ruletest.NewTester(t, HeapLeak(), 21, jvm.G1)
	r.AssertBoundary("headroom of 2% of the heap", 2010, 2004, "no headroom left", func(f *ruletest.Fixture, x float64) {
		f.GC.Timeline, f.GC.AllocationRate = nil, stats.Rate(units.GB)
		setLiveSamples(f, 10, x)
	})
	r.AssertBoundary("sample count", 8, 7, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		f.GC.Timeline, f.GC.AllocationRate = nil, stats.Rate(units.GB)
		setLiveSamples(f, int(x), 1500)
	})
	r.AssertBoundary("duration of linear growth in a running JVM", 125, 115, ruletest.Warning, func(f *ruletest.Fixture, x float64) {
		growLiveSet(f, x, 300, 600)
		for i := range f.GC.Timeline {
			f.GC.Timeline[i].MinHeapAfterGC -= ruletest.MB(float64(i % 10 * 20))
		}
	})
	r.AssertBoundary("final size of a job", 1060, 1020, ruletest.AnyFinding, func(f *ruletest.Fixture, x float64) { growLiveSet(f, 900, 300, x); f.SetExitCode(0) })
	r.Assert("long run that exits with heap to spare", ruletest.Info, func(f *ruletest.Fixture) { growLiveSet(f, 7200, 300, 900); f.SetExitCode(0) })
	r.AssertBoundary("growth in 1 h", 670, 640, ruletest.Warning, func(f *ruletest.Fixture, x float64) { growLiveSet(f, 3600, 500, x) })
	r.AssertBoundary("duration of 20% growth", 11400, 10700, ruletest.Warning, func(f *ruletest.Fixture, x float64) { growLiveSet(f, x, 500, 600) })
	r.AssertBoundary("occupancy with high overhead", 1600, 1500, "or a heap that is too small", func(f *ruletest.Fixture, x float64) {
		growLiveSet(f, 900, 500, x)
		f.GC.PauseTotal, f.GC.LiveSet = 200, 0
	})
	r.AssertBoundary("heap after the failure", 740, 760, "to 1[45]\\d\\d MB", func(f *ruletest.Fixture, x float64) {
		growLiveSet(f, 400, 1000, 1500)
		f.SetExitCode(1)
		f.GC.Heap.PeakAfter, f.GC.Timeline[len(f.GC.Timeline)-1].MinHeapAfterGC = ruletest.MB(1500), ruletest.MB(x)
	})
}

// setLiveSamples sets count samples that grow linearly to finalMB over the whole run.
func setLiveSamples(f *ruletest.Fixture, count int, finalMB float64) {
	f.GC.Live = nil
	for i := range count {
		progress := float64(i) / float64(count-1)
		f.GC.Live = append(f.GC.Live, stats.Sample{Uptime: f.GC.Elapsed * units.Seconds(progress), Heap: ruletest.MB(ruletest.Linear(300, finalMB)(progress))})
	}
}

// newGrowth returns growth over the first seconds of a run that allocates 1 TB.
func newGrowth(seconds, fromMB, toMB float64) trend.Growth {
	return trend.Growth{From: trend.Point{Size: ruletest.MB(fromMB)}, To: trend.Point{Uptime: units.Seconds(seconds), Work: float64(units.TB), Size: ruletest.MB(toMB)}}
}

func TestIndicatesLeakBoundaries(t *testing.T) {
	f := ruletest.NewService(21, jvm.G1)
	f.GC.Live = []stats.Sample{{Uptime: 100, Heap: 2 * units.GB}}
	w := f.Window()
	ruletest.AssertBoundary(t, "growth", 16, 15, func(x float64) bool { return indicatesLeak(w, newGrowth(100, 10, 10+x)) })
	ruletest.AssertBoundary(t, "growth from 1000 MB", 101, 99, func(x float64) bool { return indicatesLeak(w, newGrowth(100, 1000, 1000+x)) })
	ruletest.AssertBoundary(t, "allocation for 100 MB of growth", 201, 199, func(x float64) bool {
		growth := newGrowth(100, 0, 100)
		growth.To.Work = float64(ruletest.MB(x))
		return indicatesLeak(w, growth)
	})

	f.SetElapsed(100)
	f.SetExitCode(0)
	w = f.Window()
	ruletest.AssertBoundary(t, "initial size of a batch job", 399, 401, func(x float64) bool { return indicatesLeak(w, newGrowth(100, x, 1000)) })
	f.GC.Live = nil
	ruletest.AssertBoundary(t, "unconfirmed final size", 512, 511, func(x float64) bool { return indicatesLeak(w, newGrowth(100, 0, x)) })
	ruletest.AssertBoundary(t, "unconfirmed initial size", 299, 301, func(x float64) bool { return indicatesLeak(w, newGrowth(100, x, 1000)) })
}

func TestGrowthConfirmationBoundaries(t *testing.T) {
	isConfirmed := func(uptime, heapMB float64) bool {
		f := ruletest.NewService(21, jvm.G1)
		f.GC.Live = []stats.Sample{{Uptime: units.Seconds(uptime), Heap: ruletest.MB(heapMB)}}
		return isConfirmedByCollection(f.Window(), newGrowth(800, 0, 1000))
	}
	ruletest.AssertBoundary(t, "uptime", 101, 99, func(x float64) bool { return isConfirmed(x, 1000) })
	ruletest.AssertBoundary(t, "retained size", 201, 199, func(x float64) bool { return isConfirmed(800, x) })
}

func TestSampledGrowthBoundaries(t *testing.T) {
	f := ruletest.NewService(25, jvm.ZGC)
	f.SetElapsed(100)
	ruletest.AssertBoundary(t, "duration", 51, 49, func(x float64) bool {
		return isSampledGrowthReliable(f.Window(), trend.Growth{From: trend.Point{Uptime: units.Seconds(100 - x)}, To: trend.Point{Uptime: 100}})
	})
	ruletest.AssertBoundary(t, "last sample", 81, 79, func(x float64) bool { return isSampledGrowthReliable(f.Window(), newGrowth(x, 0, 100)) })
}
