// Package trend detects sustained growth in a series of memory sizes.
package trend

import (
	"slices"

	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

// LongDuration exceeds the warm-up of most applications. Heuristic.
const LongDuration = 10 * units.Minute

// Parameters of the detection. All are heuristics.
const (
	// minPointCount is the shortest series, and the fewest local minima, that can show a trend.
	minPointCount = 4
	// warmupWorkRatio is the initial fraction of the work that is ignored as start-up.
	warmupWorkRatio = 0.2
	// segmentCount is the number of equal parts of a range, each of which must grow.
	segmentCount = 6
	// minSegmentGrowthRatio is the least growth of a segment, relative to the median. A warm-up flattens below it.
	minSegmentGrowthRatio = 1.0 / 3
	// maxTotalGrowthFactor caps the total growth, relative to the median's: the last segment includes uncollected garbage.
	maxTotalGrowthFactor = 1.2
	// burstGrowthFactor is the growth, relative to the median, that two segments must exceed in a bursty trend.
	burstGrowthFactor = 2.5
	// maxLinearDeviationRatio is the largest deviation from the median growth of any segment but one in a linear trend.
	maxLinearDeviationRatio = 0.25
	// maxTrailingWorkRatio is the largest fraction of a range that may follow its last local minimum.
	maxTrailingWorkRatio = 0.25
	// A trend needs a point up to earlyWorkRatio of its range and at most maxEarlyGrowthRatio of its growth,
	// and another between earlyWorkRatio and lateWorkRatio.
	earlyWorkRatio      = 0.35
	maxEarlyGrowthRatio = 0.5
	lateWorkRatio       = 0.98
	// A trend is extrapolated for at most a multiple of its duration, which rises between these two until LongDuration.
	shortHorizonFactor = 6
	longHorizonFactor  = 50
)

// Point is a memory size at one uptime.
type Point struct {
	Uptime units.Seconds
	Work   float64 // a monotonic measure of progress; unlike time, it is constant while the JVM is paused or idle
	Size   units.Bytes
}

// Growth is a steady increase that lasts until the end of a series.
type Growth struct {
	From, To Point
	Rate     stats.Rate
	IsBursty bool // some segments grew much faster than the others
	IsLinear bool // all segments grew at about the same rate
}

// Size returns the total increase.
func (g Growth) Size() units.Bytes { return g.To.Size - g.From.Size }

// Duration returns the time from g.From to g.To.
func (g Growth) Duration() units.Seconds { return g.To.Uptime - g.From.Uptime }

// TimeToExhaust returns the time in which g consumes headroom.
func (g Growth) TimeToExhaust(headroom units.Bytes) units.Seconds {
	return units.Seconds(float64(max(0, headroom)) / float64(g.Rate))
}

// ExhaustsWithinHorizon reports whether g consumes headroom within the time for which it can be extrapolated.
func (g Growth) ExhaustsWithinHorizon(headroom units.Bytes) bool {
	factor := min(max(shortHorizonFactor, longHorizonFactor*g.Duration()/LongDuration), longHorizonFactor)
	return g.TimeToExhaust(headroom) <= factor*g.Duration()
}

// FindGrowth returns the steady growth of the lower envelope of series, if there is any. A warm-up also grows, but
// then flattens, so every segment must grow, including the last. Later start offsets find growth that began late.
func FindGrowth(series []Point) (growth Growth, found bool) {
	if len(series) < minPointCount {
		return Growth{}, false
	}
	envelope, minima := findLowerEnvelope(series)
	first, end := series[0].Work, series[len(series)-1].Work
	for i, offset := range listStartOffsets() {
		start := first + offset*(end-first)
		if g, ok := measureGrowth(envelope, start, end); ok && isSupported(g, series) && (i == 0 || g.Duration() >= LongDuration) {
			return g, true
		}
		// Garbage that accumulates between old collections turns the envelope into steps, so try its minima alone.
		if n := len(minima); n >= minPointCount && minima[n-minPointCount].Work > start && minima[n-1].Work > end-(end-start)*maxTrailingWorkRatio {
			if g, ok := measureGrowth(minima, start, minima[n-1].Work); ok && isSupported(g, series) && g.Duration() >= LongDuration {
				return g, true
			}
		}
	}
	return Growth{}, false
}

// listStartOffsets returns the fractions of a series at which growth may start. Each roughly halves the range.
func listStartOffsets() []float64 { return []float64{warmupWorkRatio, 0.5, 0.7, 0.85, 0.93, 0.97} }

// findLowerEnvelope returns the points that no later point is below, and those among them that follow a decrease.
func findLowerEnvelope(series []Point) (envelope, minima []Point) {
	for i, point := range slices.Backward(series) {
		if len(envelope) > 0 && point.Size > envelope[len(envelope)-1].Size {
			continue
		}
		if envelope = append(envelope, point); i > 0 && point.Size < series[i-1].Size {
			minima = append(minima, point)
		}
	}
	slices.Reverse(envelope)
	slices.Reverse(minima)
	return envelope, minima
}

// measureGrowth returns the growth of envelope between the work values start and end, and whether it is steady.
func measureGrowth(envelope []Point, start, end float64) (growth Growth, isSteady bool) {
	var increases []units.Bytes
	from := interpolatePoint(envelope, start)
	to := from
	for segment := 1; segment <= segmentCount; segment++ {
		next := interpolatePoint(envelope, start+(end-start)*float64(segment)/segmentCount)
		increases, to = append(increases, next.Size-to.Size), next
	}
	slices.Sort(increases)
	median, secondLargest := increases[(segmentCount-1)/2], increases[segmentCount-2]
	if median <= 0 || increases[0] < median.Times(minSegmentGrowthRatio) || to.Uptime <= from.Uptime {
		return Growth{}, false
	}
	to.Size = min(to.Size, from.Size+(median*segmentCount).Times(maxTotalGrowthFactor))
	rate := stats.Rate(float64(to.Size-from.Size) / float64(to.Uptime-from.Uptime))
	isLinear := max(median-increases[0], secondLargest-median) <= median.Times(maxLinearDeviationRatio)
	return Growth{from, to, rate, secondLargest > median.Times(burstGrowthFactor), isLinear}, true
}

// isSupported reports whether points of series lie along g, which may otherwise be interpolated across a gap or below a peak.
func isSupported(g Growth, series []Point) bool {
	var hasEarly, hasLate bool
	for _, point := range series {
		position := (point.Work - g.From.Work) / (g.To.Work - g.From.Work)
		hasEarly = hasEarly || position >= 0 && position <= earlyWorkRatio && point.Size <= g.From.Size+g.Size().Times(maxEarlyGrowthRatio)
		hasLate = hasLate || position > earlyWorkRatio && position < lateWorkRatio
	}
	return hasEarly && hasLate
}

func interpolatePoint(series []Point, work float64) Point {
	i := slices.IndexFunc(series, func(point Point) bool { return point.Work >= work })
	switch i {
	case -1:
		return series[len(series)-1]
	case 0:
		return series[0]
	}
	before, after := series[i-1], series[i]
	position := (work - before.Work) / (after.Work - before.Work)
	return Point{before.Uptime + (after.Uptime-before.Uptime)*units.Seconds(position), work, before.Size + (after.Size - before.Size).Times(position)}
}
