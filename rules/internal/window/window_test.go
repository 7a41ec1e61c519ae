package window_test

import (
	"strings"
	"testing"

	"jvet/advisor"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
	"jvet/rules/internal/window"
)

func newWindow(collector jvm.Collector, mutate func(*ruletest.Fixture)) *window.Window {
	f := ruletest.NewService(21, collector)
	mutate(f)
	return f.Window()
}

func TestOverheadThresholdByElapsedTime(t *testing.T) {
	for elapsed, expected := range map[float64]units.Ratio{29: 0.15, 30: 0.10, 239: 0.10, 240: 0.05} {
		w := newWindow(jvm.G1, func(f *ruletest.Fixture) { f.SetElapsed(elapsed) })
		if w.OverheadThreshold != expected || w.IsPastWarmup != (elapsed == 240) {
			t.Errorf("after %g s: threshold %s, IsPastWarmup %t", elapsed, w.OverheadThreshold, w.IsPastWarmup)
		}
	}
}

func TestOverheadBoundaries(t *testing.T) {
	short, long := newWindow(jvm.G1, func(f *ruletest.Fixture) { f.SetElapsed(0.5) }), newWindow(jvm.G1, func(f *ruletest.Fixture) { f.SetElapsed(1000) })
	ruletest.AssertBoundary(t, "lost time", 0.151, 0.149, func(x float64) bool { return short.ExceedsOverhead(units.Seconds(x)) })
	ruletest.AssertBoundary(t, "overhead", 51, 49, func(x float64) bool { return long.ExceedsOverhead(units.Seconds(x)) })
	ruletest.AssertBoundary(t, "attributed overhead", 26, 24, func(x float64) bool { return long.ExceedsAttributedOverhead(units.Seconds(x)) })
	ruletest.AssertBoundary(t, "displayed percentage", 5.1, 4.9, func(x float64) bool {
		return strings.Contains(window.DescribeTime(long, "pause", units.Seconds(x)).String(), "of the time")
	})
}

func TestHeapBoundaries(t *testing.T) {
	ruletest.AssertBoundary(t, "committed heap", 0.81, 0.79, func(x float64) bool {
		return newWindow(jvm.G1, func(f *ruletest.Fixture) { f.GC.Heap.PeakCapacity = ruletest.MB(2048 * x) }).IsHeapAtMax
	})
	ruletest.AssertBoundary(t, "committed old generation", 0.98, 0.96, func(x float64) bool {
		return newWindow(jvm.Parallel, func(f *ruletest.Fixture) {
			f.GC.Heap.PeakCapacity, f.GC.Old.PeakCapacity = ruletest.MB(1500), ruletest.MB(2048*x*2/3)
		}).IsHeapAtMax
	})
	ruletest.AssertBoundary(t, "logged old capacity is final", 0.86, 0.84, func(x float64) bool {
		return newWindow(jvm.Parallel, func(f *ruletest.Fixture) {
			f.GC.Heap.PeakCapacity, f.GC.Old.PeakCapacity = ruletest.MB(2048*x), ruletest.MB(1000)
		}).OldLimit == ruletest.MB(1000)
	})
	ruletest.AssertBoundary(t, "recent part of the timeline", 266, 265, func(x float64) bool {
		return newWindow(jvm.G1, func(f *ruletest.Fixture) { f.GC.Timeline[int(x)].MinHeapAfterGC = units.MB }).MinHeapAfterGC == units.MB
	})
	ruletest.AssertBoundary(t, "direct memory limit reached", 0.66, 0.64, func(x float64) bool {
		return newWindow(jvm.Serial, func(f *ruletest.Fixture) {
			f.AddOptions("-XX:MaxDirectMemorySize=1000m", "-XX:+DisableExplicitGC")
			f.SetRSS(ruletest.Constant(1200 + 12 + 80 + 36 + 1000*x)) // heap, collector, metaspace, JVM, buffers
		}).ReachesDirectMemoryLimit()
	})
}

func TestRecentWindowIsCheckedIfWholeLogHasNoFinding(t *testing.T) {
	f := ruletest.NewService(21, jvm.G1)
	f.GC.Recent = &stats.Summary{Elapsed: 10 * units.Minute}
	findings := window.CheckEachWindow(func(w *window.Window) *advisor.Finding {
		if w.GC != f.GC.Recent {
			return nil
		}
		return &advisor.Finding{}
	})(f.Facts())
	if len(findings) != 1 || !strings.Contains(findings[0].Detail.String(), "the last 10 min of 10.0 h") {
		t.Errorf("%+v", findings)
	}
}
