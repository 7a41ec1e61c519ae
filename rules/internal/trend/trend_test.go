package trend

import (
	"math"
	"testing"

	"jvet/advisor/stats"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

// newSeries returns count points, evenly spaced over seconds, whose work equals their uptime.
func newSeries(count int, seconds float64, curve ruletest.Curve) []Point {
	var series []Point
	for i := range count {
		progress := float64(i) / float64(count-1)
		series = append(series, Point{units.Seconds(progress * seconds), progress * seconds, ruletest.MB(curve(progress))})
	}
	return series
}

func hasGrowth(series []Point) bool {
	_, found := FindGrowth(series)
	return found
}

func TestFindGrowthBoundaries(t *testing.T) {
	ruletest.AssertBoundary(t, "point count", 4, 3, func(x float64) bool { return hasGrowth(newSeries(int(x), 60, ruletest.Linear(0, 100))) })
	ruletest.AssertBoundary(t, "duration of late growth", 1220, 1180, func(x float64) bool {
		return hasGrowth(newSeries(101, x, func(progress float64) float64 { return 100 + 100*max(0, progress-0.5) }))
	})
	if growth, _ := FindGrowth(newSeries(101, 100, ruletest.Linear(0, 100))); growth.From.Uptime != 20 {
		t.Errorf("growth starts at %s, want after the first fifth", growth.From.Uptime)
	}
	ruletest.AssertBoundary(t, "local minimum count", 4, 3, func(x float64) bool {
		// The series decreases at x evenly spaced points, and the envelope ends with a flat segment.
		series := newSeries(101, 1100, func(progress float64) float64 { return 100 + 100*min(progress, 0.85) })
		for i := 25; i <= 85; i += 60 / (int(x) - 1) {
			series[i-1].Size += ruletest.MB(50)
		}
		return hasGrowth(series)
	})
	ruletest.AssertBoundary(t, "work after the last minimum", 0.83, 0.79, func(lastMinimum float64) bool {
		// The minima grow steadily, while the envelope after the last one is flat.
		series := newSeries(101, 1000, func(progress float64) float64 { return 100 + 100*min(progress, lastMinimum) })
		for i := range series[:int(math.Round(lastMinimum*100))] {
			series[i].Size += ruletest.MB(float64(50 * (1 - i%2)))
		}
		for i := range series {
			series[i].Uptime *= 1.1
		}
		return hasGrowth(series)
	})
}

func TestFindGrowthThatStartsLate(t *testing.T) {
	for _, start := range []float64{0.5, 0.7, 0.85, 0.93, 0.97} {
		growth, found := FindGrowth(newSeries(1001, 100000, func(progress float64) float64 { return 100 + 1000*max(0, progress-start) }))
		if !found || math.Abs(growth.From.Work-start*100000) > 1 {
			t.Errorf("growth from %g of the run: got %+v, %t", start, growth, found)
		}
	}
}

// measureSegments returns the growth of an envelope whose equal segments grow by increases, in MB.
func measureSegments(increases ...float64) (Growth, bool) {
	envelope := []Point{{}}
	for i, increase := range increases {
		envelope = append(envelope, Point{units.Seconds(i + 1), float64(i + 1), envelope[i].Size + ruletest.MB(increase)})
	}
	return measureGrowth(envelope, 0, float64(len(increases)))
}

func TestMeasureGrowthBoundaries(t *testing.T) {
	ruletest.AssertBoundary(t, "slowest segment", 34, 32, func(x float64) bool {
		_, isSteady := measureSegments(100, 100, 100, 100, 100, x)
		return isSteady
	})
	ruletest.AssertBoundary(t, "two fastest segments", 251, 249, func(x float64) bool {
		growth, _ := measureSegments(100, 100, 100, 100, x, x)
		return growth.IsBursty
	})
	if _, isSteady := measureSegments(50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 100, 0); !isSteady {
		t.Error("a flat twelfth of the range ends the growth")
	}
	if growth, _ := measureSegments(100, 100, 100, 100, 100, 900); growth.Size() != ruletest.MB(720) {
		t.Errorf("growth with garbage in the last segment is %s, want 720 MB", growth.Size())
	}
}

func TestIsSupportedBoundaries(t *testing.T) {
	growth := Growth{To: Point{Work: 100, Size: ruletest.MB(100)}}
	ruletest.AssertBoundary(t, "early position", 34, 36, func(x float64) bool { return isSupported(growth, []Point{{Work: x}, {Work: 90}}) })
	ruletest.AssertBoundary(t, "early size", 49, 51, func(x float64) bool { return isSupported(growth, []Point{{Size: ruletest.MB(x)}, {Work: 90}}) })
	ruletest.AssertBoundary(t, "late position", 97, 99, func(x float64) bool { return isSupported(growth, []Point{{}, {Work: x}}) })
}

func TestForecastHorizon(t *testing.T) {
	for duration, factor := range map[units.Seconds]float64{10: 6, 72: 6, 300: 25, 600: 50, 6000: 50} {
		growth := Growth{To: Point{Uptime: duration}, Rate: stats.Rate(units.MB)}
		ruletest.AssertBoundary(t, "headroom", factor-0.1, factor+0.1, func(x float64) bool { return growth.ExhaustsWithinHorizon(ruletest.MB(x * float64(duration))) })
	}
}
