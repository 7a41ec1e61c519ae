package stats

import (
	"jvet/advisor/gclog"
	"jvet/flagdb/units"
)

// spaceAccumulator computes a Space. Its sums are floating-point, because a month of sizes could overflow int64.
type spaceAccumulator struct {
	Space
	count, capacityCount    int
	before, after, capacity float64
	hasSampleInRun          bool // Last and Capacity belong to the current run
}

func (t *spaceAccumulator) add(c gclog.Change) {
	if !c.Known() {
		return
	}
	if !t.hasSampleInRun {
		t.First, t.FirstCapacity, t.Capacity, t.hasSampleInRun = c.After, c.Capacity, c.Capacity, true
	}
	t.count++
	t.before += float64(c.Before)
	t.after += float64(c.After)
	t.Peak, t.PeakAfter, t.Last = max(t.Peak, c.Before, c.After), max(t.PeakAfter, c.After), c.After
	if c.Capacity == 0 {
		return
	}
	if c.Capacity > t.Capacity && t.Capacity > 0 {
		t.GrowCount++
	} else if c.Capacity < t.Capacity {
		t.ShrinkCount++
	}
	t.capacityCount++
	t.capacity += float64(c.Capacity)
	t.Capacity, t.PeakCapacity = c.Capacity, max(t.PeakCapacity, c.Capacity)
}

// addMetaspace is like add, and also counts decreases between collections.
func (t *spaceAccumulator) addMetaspace(c gclog.Change) {
	if c.Known() && t.hasSampleInRun && c.After < t.Last {
		t.DecreaseCount++
	}
	t.add(c)
}

func (t *spaceAccumulator) buildSpace() Space {
	s := t.Space
	s.MeanBefore, s.MeanAfter, s.MeanCapacity = computeMean(t.before, t.count), computeMean(t.after, t.count), computeMean(t.capacity, t.capacityCount)
	return s
}

func computeMean(sum float64, count int) units.Bytes {
	return units.Bytes(sum / float64(max(1, count)))
}

type reclaimAccumulator struct {
	ReclaimStats
	freed     float64
	occupancy units.Ratio
}

func (t *reclaimAccumulator) add(r reclaimResult) {
	freed, occupancy := max(0, r.heap.Before-r.heap.After), r.triggerSpace.After.RatioTo(r.triggerSpace.Capacity)
	t.Count++
	if occupancy >= highOccupancy {
		t.HighOccupancyCount++
	}
	if r.heap.Capacity > 0 && freed.RatioTo(r.heap.Capacity) < lowReclaim {
		t.LowReclaimCount++
	}
	t.freed += float64(freed)
	t.occupancy += occupancy
	t.PeakOccupancy, t.PeakHeap = max(t.PeakOccupancy, occupancy), max(t.PeakHeap, r.heap.After)
	t.Last, t.LastCapacity = r.triggerSpace.After, r.triggerSpace.Capacity
}

func (t *reclaimAccumulator) buildStats() ReclaimStats {
	r := t.ReclaimStats
	r.MeanFreed, r.MeanOccupancy = computeMean(t.freed, t.Count), t.occupancy/units.Ratio(max(1, t.Count))
	return r
}
