package trend

import (
	"slices"

	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

// Parameters of FindSustainedGrowth. All are heuristics.
const (
	// MinSustainedPointCount is two points for each of blockCount blocks.
	MinSustainedPointCount = 2 * blockCount
	// blockCount is the number of parts of a range whose medians must increase.
	blockCount = 4
	// Each increase must reach minStepRatio of the mean, and the last minLastStepRatio: a warm-up slows down.
	minStepRatio     = 1.0 / 3
	minLastStepRatio = 0.5
	// The last block is a plateau if its spread is below maxPlateauSpreadRatio of the mean increase.
	maxPlateauSpreadRatio = 0.2
	// minLateDuration is the least duration of growth that starts after the middle of the run. A change of load is faster.
	minLateDuration = 30 * units.Minute
	// earlierPeakQuantile selects the level that growth must exceed by minNewPeakFactor. It ignores a brief spike.
	earlierPeakQuantile = 0.9
	minNewPeakFactor    = 1.05
	// The load explains growth if the work rate rose by minLoadFactor, and by minLoadGrowthRatio of the relative growth.
	minLoadFactor      = 1.1
	minLoadGrowthRatio = 0.75
)

// FindSustainedGrowth returns the growth of the live set in samples, which are the results of whole-heap collections
// in a run that started at runStart. Unlike FindGrowth it compares medians, and excludes a rise that has reached
// a plateau, returns to an earlier level, or follows the load.
func FindSustainedGrowth(samples []Point, runStart units.Seconds) (growth Growth, found bool) {
	if len(samples) < MinSustainedPointCount {
		return Growth{}, false
	}
	first, end := samples[0].Uptime, samples[len(samples)-1].Uptime
	for _, offset := range listStartOffsets() {
		start := first + (end-first)*units.Seconds(offset)
		if end-start < min(minLateDuration, (end-runStart)/2) {
			break
		}
		earlier, points := SplitPoints(samples, start)
		if g, ok := measureSustainedGrowth(points); ok && ExceedsEarlierPeak(g.To.Size, earlier) {
			return g, true
		}
	}
	return Growth{}, false
}

// SplitPoints returns the points before uptime, and the rest.
func SplitPoints(points []Point, uptime units.Seconds) (earlier, rest []Point) {
	i := slices.IndexFunc(points, func(point Point) bool { return point.Uptime >= uptime })
	if i < 0 {
		return points, nil
	}
	return points[:i], points[i:]
}

// ExceedsEarlierPeak reports whether size is above the levels that earlier had reached, as a daily cycle is not.
func ExceedsEarlierPeak(size units.Bytes, earlier []Point) bool {
	return len(earlier) == 0 || size > findQuantile(earlier, earlierPeakQuantile).Times(minNewPeakFactor)
}

func measureSustainedGrowth(points []Point) (growth Growth, found bool) {
	if len(points) < MinSustainedPointCount {
		return Growth{}, false
	}
	first, last := points[0], points[len(points)-1]
	getUptime := func(point Point) float64 { return float64(point.Uptime) }
	byTime := splitBlocks(points, getUptime, float64(last.Uptime-first.Uptime)/blockCount)
	// A leak advances with the work, so idle nights do not interrupt it.
	blocks := splitBlocks(points, func(point Point) float64 { return point.Work }, (last.Work-first.Work)/blockCount)
	found = hasSteadySteps(blocks) && findQuantile(blocks[blockCount-1], 0.25) > findQuantile(blocks[0], 0.75) && !endsInPlateau(byTime)
	if days := int((last.Uptime - first.Uptime) / units.Day / blockCount); !found && days > 0 { // whole days cancel a daily cycle
		blocks = splitBlocks(points, getUptime, float64(units.Seconds(days)*units.Day))
		found = hasSteadySteps(blocks)
	}
	if !found {
		return Growth{}, false
	}
	from, to := findMedianPoint(blocks[0]), findMedianPoint(blocks[blockCount-1])
	if to.Uptime <= from.Uptime || followsLoad(blocks, float64(to.Size)/float64(max(1, from.Size))) {
		return Growth{}, false
	}
	rate := stats.Rate(float64(to.Size-from.Size) / float64(to.Uptime-from.Uptime))
	first = blocks[0][0]
	first.Size = max(findQuantile(blocks[0], 0), from.Size-rate.Over(from.Uptime-first.Uptime))
	last.Size = min(findQuantile(blocks[blockCount-1], 1), to.Size+rate.Over(last.Uptime-to.Uptime))
	return Growth{From: first, To: last, Rate: rate}, true
}

// splitBlocks returns the last blockCount ranges of points that have the given width in getPosition. Some may be empty.
func splitBlocks(points []Point, getPosition func(Point) float64, width float64) (blocks [blockCount][]Point) {
	const tolerance = 1e-9 // keeps the first point of an exact fit
	end := getPosition(points[len(points)-1])
	for _, point := range points {
		if age := (end-getPosition(point))/width - tolerance; age > -1 && age < blockCount {
			i := blockCount - 1 - int(age)
			blocks[i] = append(blocks[i], point)
		}
	}
	return blocks
}

func hasSteadySteps(blocks [blockCount][]Point) bool {
	var steps []units.Bytes
	for i := 1; i < blockCount; i++ {
		if len(blocks[i-1]) == 0 || len(blocks[i]) == 0 {
			return false
		}
		steps = append(steps, findQuantile(blocks[i], 0.5)-findQuantile(blocks[i-1], 0.5))
	}
	mean := computeMeanStep(blocks)
	return mean > 0 && slices.Min(steps) >= mean.Times(minStepRatio) && steps[len(steps)-1] >= mean.Times(minLastStepRatio)
}

// computeMeanStep requires points in the first and the last block.
func computeMeanStep(blocks [blockCount][]Point) units.Bytes {
	return (findQuantile(blocks[blockCount-1], 0.5) - findQuantile(blocks[0], 0.5)) / (blockCount - 1)
}

func endsInPlateau(byTime [blockCount][]Point) bool {
	tail := byTime[blockCount-1]
	return len(byTime[0]) > 0 && len(tail) >= minPointCount &&
		findQuantile(tail, 1)-findQuantile(tail, 0) < computeMeanStep(byTime).Times(maxPlateauSpreadRatio)
}

// followsLoad reports whether the work rate rose from the first block to the last by enough to explain sizeFactor.
func followsLoad(blocks [blockCount][]Point, sizeFactor float64) bool {
	computeRate := func(from, to Point) float64 { return (to.Work - from.Work) / float64(to.Uptime-from.Uptime) }
	previous, last := blocks[blockCount-2], blocks[blockCount-1]
	loadFactor := computeRate(previous[len(previous)-1], last[len(last)-1]) / computeRate(blocks[0][0], blocks[1][0])
	return loadFactor >= max(minLoadFactor, 1+(sizeFactor-1)*minLoadGrowthRatio)
}

func findMedianPoint(points []Point) Point {
	return Point{Uptime: points[(len(points)-1)/2].Uptime, Size: findQuantile(points, 0.5)}
}

// findQuantile returns a quantile of the sizes in points, which must not be empty.
func findQuantile(points []Point, quantile float64) units.Bytes {
	sizes := make([]units.Bytes, len(points))
	for i, point := range points {
		sizes[i] = point.Size
	}
	slices.Sort(sizes)
	return sizes[int(quantile*float64(len(sizes)-1))]
}
