package sizing

import (
	"slices"

	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

// Evidence is the measurements behind a Recommendation.
type Evidence struct {
	RunCount int           `json:"run_count"`
	Elapsed  units.Seconds `json:"elapsed_s"`
	// LongestRun equals Elapsed for one run. Many short runs do not show what one long run does.
	LongestRun units.Seconds `json:"longest_run_s"`
	// CollectionCount excludes the collections during start-up.
	CollectionCount int `json:"collection_count"`

	LiveSet units.Bytes `json:"live_set_bytes,omitempty"` // an upper estimate of its peak
	// MinLiveSet is the live set that whole-heap collections confirmed; 0 if there was none.
	MinLiveSet units.Bytes `json:"confirmed_live_set_bytes,omitempty"`
	// LiveSetGrowth is the increase if the trend of the last quarter continues for as long as the run has lasted.
	LiveSetGrowth  units.Bytes   `json:"live_set_growth_bytes,omitempty"`
	Humongous      units.Bytes   `json:"humongous_bytes,omitempty"`
	AllocationRate stats.Rate    `json:"allocation_bytes_per_s,omitempty"` // in the busiest period
	YoungPause     units.Seconds `json:"young_pause_s,omitempty"`
	LongestCycle   units.Seconds `json:"longest_cycle_s,omitempty"`
	// NonHeap is the peak outside the heap, with the application's mapped files and without the collector's overhead.
	NonHeap units.Bytes `json:"non_heap_bytes,omitempty"`
	// PageCache is the container's reclaimable file cache, which the limit does not provide for.
	PageCache units.Bytes `json:"page_cache_bytes,omitempty"`
	PeakCPU   float64     `json:"peak_cpus,omitempty"` // in the busiest period
}

// Confidence rates the amount of evidence.
type Confidence string

// The levels of confidence.
const (
	None   Confidence = "none"
	Low    Confidence = "low"
	Medium Confidence = "medium"
	High   Confidence = "high"
)

// All are heuristics.
const (
	// MinElapsed is the run time below which a run is sized only if it exhausted its memory.
	MinElapsed = 3 * units.Second
	// minCollectionCount is the fewest collections after start-up that show the live set under load.
	minCollectionCount = 3
	// maxIdleCPU is the CPU usage below which a JVM is idle. Its own timers use about 0.002.
	maxIdleCPU = 0.01
	// Medium confidence requires a run that is past its warm-up, and high confidence a daily load cycle.
	MediumConfidenceElapsed    = 10 * units.Minute
	HighConfidenceElapsed      = 24 * units.Hour
	minMediumCollectionCount   = 20
	minHighCollectionCount     = 200
	minSteadyWholeHeapGCCount  = 3
	growthStartRatio           = 0.75
	youngPauseQuantile         = 0.25 // slower pauses are mostly those of a larger eden, or of a busy host
	busiestPeriodRatio         = 0.1
	minBusiestPeriod           = units.Minute
	maxBusiestPeriod           = units.Hour
	maxStartupRatio            = 0.5
	minProjectedGrowthFraction = 0.05 // of the live set; less is noise
)

// findShortfall returns why e supports no sizing, or "".
func (e Evidence) findShortfall() string {
	switch {
	case e.Elapsed < MinElapsed:
		return "the run was too short"
	case e.PeakCPU > 0 && e.PeakCPU < maxIdleCPU:
		return "the application was idle"
	case e.CollectionCount < minCollectionCount || e.LiveSet == 0:
		return "there were too few collections after start-up to show the live set under load"
	case e.NonHeap == 0:
		return "non-heap memory was not measured"
	}
	return ""
}

// RateConfidence returns the confidence in a measured recommendation.
func (e Evidence) RateConfidence() Confidence {
	switch {
	case e.LongestRun >= HighConfidenceElapsed && e.CollectionCount >= minHighCollectionCount:
		return High
	case e.LongestRun >= MediumConfidenceElapsed && e.CollectionCount >= minMediumCollectionCount:
		return Medium
	}
	return Low
}

// Point is the value of a cumulative counter at one uptime.
type Point struct {
	Uptime units.Seconds
	Total  float64
}

// FindPeakRate returns the counter's highest rate over a tenth of the time that points cover, which is at least
// a minute and at most an hour. points are in ascending order. It returns 0 for fewer than two.
func FindPeakRate(points []Point) float64 {
	if len(points) < 2 {
		return 0
	}
	span := points[len(points)-1].Uptime - points[0].Uptime
	period := min(span, max(minBusiestPeriod, min(span*busiestPeriodRatio, maxBusiestPeriod)))
	var peak float64
	for start, end := 0, 1; end < len(points); end++ {
		for start+1 < end && points[end].Uptime-points[start+1].Uptime >= period {
			start++
		}
		if duration := points[end].Uptime - points[start].Uptime; duration >= period && duration > 0 {
			peak = max(peak, (points[end].Total-points[start].Total)/float64(duration))
		}
	}
	return peak
}

// ClampStartup returns the uptime from which a run of the given length counts as started.
func ClampStartup(startup, elapsed units.Seconds) units.Seconds {
	return min(startup, elapsed*maxStartupRatio)
}

// MeasureHeap returns the evidence in gc about a run that lasted elapsed and had started at the uptime startup.
func MeasureHeap(gc *stats.Summary, startup, elapsed units.Seconds) Evidence {
	e := Evidence{RunCount: 1, Elapsed: elapsed, LongestRun: elapsed}
	if gc == nil {
		return e
	}
	e.LiveSet, e.Humongous, e.LongestCycle = estimatePeakLiveSet(gc), max(0, gc.Humongous.Peak-gc.Humongous.PeakAfter), gc.Cycles.Max
	if !gc.LiveSetBound {
		e.MinLiveSet = min(gc.LiveSet, findFloorSince(gc.Timeline, gc.End()*growthStartRatio))
	}
	if growth := projectGrowth(gc); growth > e.LiveSet.Times(minProjectedGrowthFraction) {
		e.LiveSetGrowth = growth
	}
	var allocated []Point
	var pauses []units.Seconds
	var pauseCount int
	for _, bucket := range gc.Timeline {
		if pauseCount += bucket.PauseCount; bucket.End < startup || bucket.PauseCount == 0 {
			continue
		}
		allocated = append(allocated, Point{bucket.End, float64(gc.Allocated) * float64(pauseCount) / float64(max(1, gc.PauseCount))})
		if bucket.MinHeapAfterGC > 0 {
			e.CollectionCount += max(1, bucket.PauseCount)
			if bucket.End >= gc.End()/2 && bucket.FullGCCount < bucket.PauseCount {
				pauses = append(pauses, bucket.PauseTotal/units.Seconds(bucket.PauseCount))
			}
		}
	}
	if e.CollectionCount == 0 { // ZGC and Shenandoah log their sizes with cycles, not with pauses
		e.CollectionCount = len(slices.DeleteFunc(slices.Clone(gc.Live), func(s stats.Sample) bool { return s.Uptime < startup }))
	}
	e.AllocationRate = max(gc.AllocationRate, stats.Rate(FindPeakRate(allocated)))
	if slices.Sort(pauses); len(pauses) > 0 {
		e.YoungPause = pauses[int(float64(len(pauses))*youngPauseQuantile)]
	}
	return e
}

// estimatePeakLiveSet uses whole-heap collections if they recur through the run. Otherwise only the highest
// usage after any collection is certain to cover the peak.
func estimatePeakLiveSet(gc *stats.Summary) units.Bytes {
	if !hasSteadyWholeHeapGCs(gc) {
		return max(gc.LiveSet, gc.Heap.PeakAfter)
	}
	return max(gc.LiveSet, gc.AfterFull.PeakHeap, gc.AfterCycle.PeakHeap, findFloorSince(gc.Timeline, gc.End()*growthStartRatio))
}

func hasSteadyWholeHeapGCs(gc *stats.Summary) bool {
	return len(gc.Live) >= minSteadyWholeHeapGCCount && gc.Live[len(gc.Live)-minSteadyWholeHeapGCCount].Uptime >= gc.End()/2
}

// findFloorSince returns the lowest usage after a collection from uptime since on or, if there is none, the last one.
func findFloorSince(timeline []stats.Bucket, since units.Seconds) (floor units.Bytes) {
	for _, bucket := range slices.Backward(timeline) {
		if floor > 0 && bucket.End < since {
			break
		}
		if bucket.MinHeapAfterGC > 0 && (floor == 0 || bucket.MinHeapAfterGC < floor) {
			floor = bucket.MinHeapAfterGC
		}
	}
	return floor
}

// projectGrowth returns Evidence.LiveSetGrowth.
func projectGrowth(gc *stats.Summary) units.Bytes {
	if hasSteadyWholeHeapGCs(gc) {
		return max(0, gc.LiveTrend.Over(gc.Elapsed))
	}
	growth := findFloorSince(gc.Timeline, gc.End()) - findFloorSince(gc.Timeline, gc.End()*growthStartRatio)
	return growth.Times(1 / (1 - growthStartRatio))
}
