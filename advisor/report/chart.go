package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

// chart plots series against time in a 100 by 100 viewBox that the page scales.
// Its labels are outside the SVG, so that they keep their size at any width.
type chart struct {
	Title, Note    string
	Series         []series
	XTicks, YTicks []tick
	units          []axisUnit
}

type series struct {
	Name, Color string
	Shape       shape
	Path        string
	points      []point
}

type shape string

const (
	lineShape shape = "line"
	stemShape shape = "stems"
	dotShape  shape = "dots"
	areaShape shape = "area"
)

type point struct {
	uptime units.Seconds
	value  float64
}

type tick struct {
	Percent float64 // in percent
	Label   string
}

// newSeries returns the series of the timeline buckets for which value is positive.
func newSeries(gc *stats.Summary, name, color string, shape shape, value func(stats.Bucket) float64) series {
	s := series{Name: name, Color: color, Shape: shape}
	for _, bucket := range gc.Timeline {
		if v := value(bucket); v > 0 {
			s.points = append(s.points, point{(bucket.Start + bucket.End) / 2, v})
		}
	}
	return s
}

func newHeapChart(gc *stats.Summary) chart {
	return newChart("Heap over time", describeMissingTimestamps(gc), byteUnits,
		newSeries(gc, "committed", "grey", lineShape, func(s stats.Bucket) float64 { return float64(s.Committed) }),
		newSeries(gc, "before GC", "pale", lineShape, func(s stats.Bucket) float64 { return float64(s.HeapPeak) }),
		newSeries(gc, "after GC", "blue", lineShape, func(s stats.Bucket) float64 { return float64(s.MinHeapAfterGC) }))
}

func newPauseChart(gc *stats.Summary) chart {
	note := joinNonEmpty(" ", describeMissingTimestamps(gc), formatIf(gc.PauseCount > len(gc.Timeline), "Each line is the longest pause of its interval."))
	return newChart("Pauses over time", note, timeUnits,
		newSeries(gc, "pause", "blue", stemShape, func(s stats.Bucket) float64 { return float64(s.PauseMax) }),
		newSeries(gc, "with a full collection", "red", dotShape, func(s stats.Bucket) float64 { return float64(s.PauseMax) * boolToFloat(s.FullGCCount > 0) }))
}

func newStallChart(gc *stats.Summary) chart {
	return newChart("Allocation stalls over time", "Summed over threads.", timeUnits,
		newSeries(gc, "stalled", "red", stemShape, func(s stats.Bucket) float64 { return float64(s.StallTotal) }))
}

func newMemoryChart(run *advisor.Run, limit units.Bytes) chart {
	resident, limitSeries := series{Name: "resident", Color: "blue", Shape: lineShape}, series{Name: "limit", Color: "red", Shape: lineShape}
	for _, sample := range run.Memory {
		resident.points = append(resident.points, point{sample.Uptime, float64(sample.Footprint())})
	}
	if limit > 0 && len(run.Memory) > 0 {
		limitSeries.points = []point{{0, float64(limit)}, {run.Elapsed, float64(limit)}}
	}
	if run.NativeMemory != nil && len(run.NativeMemory.Samples) > 1 {
		return newChart("Memory over time", "Reclaimable files are not shown.", byteUnits, append([]series{limitSeries}, newBreakdownSeries(run.NativeMemory)...)...)
	}
	return newChart("Process memory over time", "", byteUnits, limitSeries, resident)
}

func describeMissingTimestamps(gc *stats.Summary) string {
	return formatIf(gc.Elapsed == 0, "The log has no timestamps, so the axis shows cumulative pause time.")
}

func newChart(title, note string, axisUnits []axisUnit, all ...series) chart {
	return chart{Title: title, Note: note, units: axisUnits, Series: slices.DeleteFunc(all, func(s series) bool { return len(s.points) == 0 })}
}

// layoutCharts returns the charts that have points, with a common time axis so that they can be compared.
func layoutCharts(charts []chart) []chart {
	charts = slices.DeleteFunc(charts, func(c chart) bool { return len(c.Series) == 0 })
	first, last := math.Inf(1), 0.0
	for _, c := range charts {
		for _, s := range c.Series {
			for _, p := range s.points {
				first, last = min(first, float64(p.uptime)), max(last, float64(p.uptime))
			}
		}
	}
	if first < last/4 || first == last {
		first = 0
	}
	last = max(last+(last-first)/50, first+0.001) // padding for the last point
	for i := range charts {
		charts[i].computePaths(first, last)
	}
	return charts
}

func (c *chart) computePaths(first, last float64) {
	maxValue := 1e-9
	for _, s := range c.Series {
		for _, p := range s.points {
			maxValue = max(maxValue, 1.08*p.value)
		}
	}
	c.XTicks, c.YTicks = computeTicks(first, last, timeUnits), computeTicks(0, maxValue, c.units)
	for n, s := range c.Series {
		var path strings.Builder
		for i, p := range s.points {
			x, y := 100*(float64(p.uptime)-first)/(last-first), 100-100*p.value/maxValue
			switch {
			case s.Shape == stemShape:
				fmt.Fprintf(&path, "M%.2f 100V%.1f", x, y)
			case s.Shape == areaShape && i == 0:
				fmt.Fprintf(&path, "M%.2f 100V%.1f", x, y)
			case s.Shape == dotShape || i == 0:
				fmt.Fprintf(&path, "M%.2f %.1fh0", x, y) // a zero-length line, drawn as its round cap
			default:
				fmt.Fprintf(&path, "L%.2f %.1f", x, y)
			}
		}
		if s.Shape == areaShape {
			path.WriteString("V100z")
		}
		c.Series[n].Path = path.String()
	}
}

type axisUnit struct {
	name string
	size float64
}

var (
	byteUnits = []axisUnit{{"KB", float64(units.KB)}, {"MB", float64(units.MB)}, {"GB", float64(units.GB)}}
	timeUnits = []axisUnit{{"ms", 0.001}, {"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}}
)

// computeTicks returns at most five round values between low and high.
func computeTicks(low, high float64, axisUnits []axisUnit) []tick {
	u := axisUnits[0]
	for _, larger := range axisUnits {
		if high-low >= 2*larger.size {
			u = larger
		}
	}
	low, high = low/u.size, high/u.size
	step := math.Pow(10, math.Floor(math.Log10((high-low)/5)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step >= 5 {
			step *= factor
		}
	}
	var ticks []tick
	for n := math.Ceil(low / step); n*step <= high && len(ticks) < 5; n++ {
		ticks = append(ticks, tick{math.Round(1000*(n*step-low)/(high-low)) / 10, fmt.Sprintf("%.9g %s", n*step, u.name)})
	}
	return ticks
}
