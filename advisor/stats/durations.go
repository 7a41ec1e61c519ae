package stats

import (
	"cmp"
	"math"
	"slices"

	"jvet/advisor/gclog"
	"jvet/flagdb/units"
)

func (g *Group) add(duration units.Seconds) {
	g.Count++
	g.Total += duration
	if duration > g.Max {
		g.Max = duration
	}
}

// roundToNanos removes floating-point error from a sum. No log has a resolution finer than 1 ns.
func roundToNanos(s units.Seconds) units.Seconds {
	return units.Seconds(math.Round(float64(s)*1e9) / 1e9)
}

func (g Group) roundTotals() Group {
	g.Total, g.FullTotal = roundToNanos(g.Total), roundToNanos(g.FullTotal)
	return g
}

// A distribution has 16 buckets per power of two, from 1 µs to over an hour, so a percentile is at most 6.25% too high.
const (
	bucketBits  = 4
	bucketCount = 32 << bucketBits
	firstBucket = (1023 - 20) << bucketBits // the exponent bits of 2^-20
)

// distribution is a Group with a logarithmic histogram for percentiles.
type distribution struct {
	Group
	counts [bucketCount]uint32
	maxima [bucketCount]float32
}

func computeBucketIndex(duration units.Seconds) int {
	return min(max(0, int(math.Float64bits(float64(duration))>>(52-bucketBits))-firstBucket), bucketCount-1)
}

func (d *distribution) add(duration units.Seconds) {
	d.Group.add(duration)
	bucket := computeBucketIndex(duration)
	d.counts[bucket]++
	if float32(duration) > d.maxima[bucket] {
		d.maxima[bucket] = float32(duration)
	}
}

// estimatePercentile returns the longest duration in the bucket that contains the percentile's rank. The result is
// exact if the bucket has one event.
func (d *distribution) estimatePercentile(percent int) units.Seconds {
	rank := (d.Count*percent + 99) / 100
	for bucket, count := range d.counts {
		if rank -= int(count); rank <= 0 && bucket != computeBucketIndex(d.Max) {
			return units.Seconds(math.Round(float64(d.maxima[bucket])*1e7) / 1e7)
		} else if rank <= 0 {
			break
		}
	}
	return d.Max
}

func (d *distribution) buildGroup() Group {
	g := d.roundTotals()
	g.P50, g.P99 = d.estimatePercentile(50), d.estimatePercentile(99)
	return g
}

// maxGroups exceeds the number of causes of any JVM. Further names, as from a corrupted log, are grouped under
// gclog.OtherName.
const maxGroups = 32

// distributionSet contains one distribution per name.
type distributionSet []*distribution

func (g *distributionSet) findOrAdd(name string) *distribution {
	for _, d := range *g {
		if d.Name == name {
			return d
		}
	}
	if len(*g) >= maxGroups && name != gclog.OtherName {
		return g.findOrAdd(gclog.OtherName)
	}
	d := &distribution{Name: name}
	*g = append(*g, d)
	return d
}

// resetAll zeroes each distribution and returns g, so that its memory is reused.
func (g distributionSet) resetAll() distributionSet {
	for _, d := range g {
		*d = distribution{Name: d.Name}
	}
	return g
}

func (g distributionSet) listGroups() (list []Group) {
	for _, d := range g {
		if d.Count > 0 {
			list = append(list, d.buildGroup())
		}
	}
	slices.SortStableFunc(list, func(a, b Group) int { return cmp.Compare(b.Total, a.Total) })
	return list
}

// binEdges is the 1-2-5 series from 1 µs to 1000 s.
var binEdges = [...]units.Seconds{
	1e-6, 2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5,
	1, 2, 5, 10, 20, 50, 100, 200, 500, 1000,
}

// histogram counts pauses by binEdges. Its last bin has no upper bound.
type histogram [len(binEdges) + 1]int

func (h *histogram) add(duration units.Seconds) {
	bin := 0
	for bin < len(binEdges) && duration > binEdges[bin] {
		bin++
	}
	h[bin]++
}

// listBins returns the bins from the first non-empty one to the one that contains longest.
func (h *histogram) listBins(longest units.Seconds) (bins []Bin) {
	for i, count := range h {
		edge := longest
		if i < len(binEdges) {
			edge = binEdges[i]
		}
		if count > 0 || len(bins) > 0 {
			bins = append(bins, Bin{UpperBound: edge, Count: count})
		}
		if edge >= longest {
			break
		}
	}
	return bins
}
