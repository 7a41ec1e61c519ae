package trend

import (
	"testing"

	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

// newBlocks returns one point for each size in MB, with a constant work rate.
func newBlocks(sizesMB ...float64) (blocks [blockCount][]Point) {
	for i, size := range sizesMB {
		blocks[i] = []Point{{units.Seconds(i), float64(i), ruletest.MB(size)}}
	}
	return blocks
}

func TestSustainedGrowthBoundaries(t *testing.T) {
	isSustained := func(series []Point) bool {
		_, found := FindSustainedGrowth(series, 0)
		return found
	}
	ruletest.AssertBoundary(t, "point count after the warm-up", 10, 9, func(x float64) bool { return isSustained(newSeries(int(x), 3600, ruletest.Linear(100, 200))) })
	ruletest.AssertBoundary(t, "duration of late growth", 12100, 11900, func(x float64) bool {
		return isSustained(newSeries(128, x, func(progress float64) float64 { return 100 + 1000*max(0, progress-0.85) }))
	})
	ruletest.AssertBoundary(t, "first step", 34, 32, func(x float64) bool { return hasSteadySteps(newBlocks(0, x, 200, 300)) })
	ruletest.AssertBoundary(t, "last step", 51, 49, func(x float64) bool { return hasSteadySteps(newBlocks(0, 100, 300-x, 300)) })
	ruletest.AssertBoundary(t, "spread of a plateau", 19, 21, func(x float64) bool {
		blocks := newBlocks(0, 100, 200, 300)
		blocks[3] = append(blocks[3], blocks[3][0], blocks[3][0], Point{Size: ruletest.MB(300 + x)})
		return endsInPlateau(blocks)
	})
	ruletest.AssertBoundary(t, "earlier peak", 95, 94, func(x float64) bool {
		return ExceedsEarlierPeak(ruletest.MB(x), newSeries(11, 1, ruletest.Linear(0, 100)))
	})
	for sizeFactor, loadFactor := range map[float64]float64{1.1: 1.1, 3: 2.5} {
		ruletest.AssertBoundary(t, "load factor", loadFactor+0.01, loadFactor-0.01, func(x float64) bool {
			blocks := newBlocks(0, 0, 0, 0)
			blocks[3][0].Work = 2 + x
			return followsLoad(blocks, sizeFactor)
		})
	}
}

func TestLinearGrowthBoundary(t *testing.T) {
	ruletest.AssertBoundary(t, "slowest segment", 76, 74, func(x float64) bool {
		growth, _ := measureSegments(100, 100, 100, 100, 100, x)
		return growth.IsLinear
	})
}
