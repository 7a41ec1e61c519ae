package sizing

import (
	"math"
	"testing"

	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

func TestRateConfidence(t *testing.T) {
	for _, c := range []struct {
		longestRun      units.Seconds
		collectionCount int
		expected        Confidence
	}{{599, 999, Low}, {600, 19, Low}, {600, 20, Medium}, {86399, 999, Medium}, {86400, 199, Medium}, {86400, 200, High}} {
		if got := (Evidence{Elapsed: 1e6, LongestRun: c.longestRun, CollectionCount: c.collectionCount}).RateConfidence(); got != c.expected {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestFindPeakRateWithDailyPeak(t *testing.T) {
	points := []Point{{}}
	for minute := 1; minute <= 24*60; minute++ {
		rate := 0.1
		if minute/60 == 12 {
			rate = 2
		}
		points = append(points, Point{units.Seconds(minute) * units.Minute, points[minute-1].Total + 60*rate})
	}
	if got := FindPeakRate(points); math.Abs(got-2) > 1e-6 {
		t.Errorf("got %g, want 2", got)
	}
}

// newSummary returns a log with one young collection of 10 ms every 10 s, which leaves the given megabytes in use.
func newSummary(afterMB ...units.Bytes) *stats.Summary {
	gc := &stats.Summary{PauseCount: len(afterMB), Elapsed: units.Seconds(10 * len(afterMB)), LiveSetBound: true}
	for i, size := range afterMB {
		uptime := units.Seconds(10 * (i + 1))
		gc.Timeline = append(gc.Timeline, stats.Bucket{Start: uptime, End: uptime, PauseCount: 1, PauseTotal: 0.01, MinHeapAfterGC: size * units.MB})
		gc.Heap.PeakAfter, gc.LiveSet = max(gc.Heap.PeakAfter, size*units.MB), size*units.MB
	}
	return gc
}

func TestMeasureHeap(t *testing.T) {
	if e := MeasureHeap(newSummary(10, 300, 50, 50), 25, 40); e.LiveSet != 300*units.MB || e.CollectionCount != 2 || e.MinLiveSet != 0 || e.YoungPause != 0.01 {
		t.Errorf("an early peak: %+v", e)
	}
	if e := MeasureHeap(newSummary(10, 20, 30, 40), 0, 40); e.LiveSetGrowth != 40*units.MB {
		t.Errorf("linear growth: %+v", e)
	}
	gc := newSummary(100, 500, 100, 500, 100, 500, 100, 500)
	gc.Live = []stats.Sample{{Uptime: 10}, {Uptime: 50}, {Uptime: 60}, {Uptime: 70}}
	gc.LiveSet, gc.LiveSetBound, gc.AfterFull.PeakHeap = 100*units.MB, false, 120*units.MB
	if e := MeasureHeap(gc, 0, 80); e.LiveSet != 120*units.MB || e.LiveSetGrowth != 0 {
		t.Errorf("promoted garbage between full GCs: %+v", e)
	}
}
