package trend

import (
	"slices"

	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

// FromTimeline returns the non-zero sizes that getSize selects from the timeline of the last JVM run in gc.
// The work is the number of bytes allocated.
func FromTimeline(gc *stats.Summary, getSize func(stats.Bucket) units.Bytes) []Point {
	var points []Point
	var work float64
	var previousHeap units.Bytes
	for _, bucket := range gc.Timeline {
		if gc.RunCount > 1 && len(gc.Live) > 0 && bucket.End < gc.Live[0].Uptime {
			continue
		}
		if bucket.MinHeapAfterGC > 0 || bucket.HeapPeak > 0 {
			allocatedPerPause := max(0, bucket.HeapPeak-previousHeap)
			if young := max(gc.Young.Peak, gc.Eden.Peak); bucket.PauseCount > 1 && young > 0 { // any excess is growth within the bucket
				allocatedPerPause = min(allocatedPerPause, young)
			}
			work += float64(allocatedPerPause) * float64(max(1, bucket.PauseCount))
			previousHeap = bucket.MinHeapAfterGC
		}
		if size := getSize(bucket); size > 0 {
			points = append(points, Point{bucket.End, work, size})
		}
	}
	return points
}

// FromLiveSamples returns samples, which are from gc or a part of it. Unlike the timeline, they exclude the garbage
// that accumulates between whole-heap collections. If there are enough full GCs, it omits the concurrent cycles,
// which leave floating garbage.
func FromLiveSamples(gc *stats.Summary, samples []stats.Sample) []Point {
	full := slices.DeleteFunc(slices.Clone(samples), func(sample stats.Sample) bool { return !sample.Full })
	if len(full) >= MinSustainedPointCount && 2*(full[len(full)-1].Uptime-full[0].Uptime) >= samples[len(samples)-1].Uptime-samples[0].Uptime {
		samples = full
	}
	hasAllocation := len(samples) > 0 && samples[len(samples)-1].Allocated > 0 // not in a report of an earlier release
	var points []Point
	for _, sample := range samples {
		work := float64(sample.Allocated)
		if !hasAllocation {
			work = float64(sample.Uptime) * float64(gc.AllocationRate)
		}
		points = append(points, Point{sample.Uptime, work, sample.Heap})
	}
	return points
}
