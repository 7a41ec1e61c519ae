package memory

import (
	"cmp"
	"slices"

	"jvet/advisor"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/trend"
	"jvet/rules/internal/window"
)

// All are heuristics.
const (
	// A leak needs this many samples, and this growth relative to the initial size.
	minLeakSampleCount = 8
	minLeakGrowthRatio = 0.1
	// unwoundHeapRatio is the fraction of the peak below which a failed JVM's last samples follow the OutOfMemoryError.
	unwoundHeapRatio = 0.5
	// Growth in ZGC's or Shenandoah's marking results counts if it spans this fraction of the log.
	minMarkedDurationRatio = 0.5
	// maxSampleAgeRatio is the age of the last live sample, relative to the growth's duration, up to which the growth is current.
	maxSampleAgeRatio = 0.25
	// maxLeakRetentionRatio is the retained fraction of all allocation above which the application is loading data.
	maxLeakRetentionRatio = 0.5
	// Without confirmation, a short run must fill minUnconfirmedOccupancy of the old generation,
	// starting from at most maxUnconfirmedInitialRatio of the final size.
	minUnconfirmedOccupancy    = 0.25
	maxUnconfirmedInitialRatio = 0.3
	// maxJobInitialRatio is the initial fraction of the final size above which a finished short job merely retains results.
	maxJobInitialRatio = 0.4
	// A whole-heap collection confirms growth if it is this far into its duration and retains this fraction of it.
	minConfirmationTimeRatio   = 0.125
	minConfirmationGrowthRatio = 0.2
	// minSparseSampleCount is the fewest increasing samples that confirm growth in a long run with heap to spare.
	minSparseSampleCount = 3
	// With heap to spare, growth below this duration and this fraction of the initial size is a warm-up.
	maxWarmupDuration    = 3 * units.Hour
	maxWarmupGrowthRatio = 0.3
)

// findCertainHeapLeak returns growth of the live set that has lasted too long for a larger heap to help.
func findCertainHeapLeak(w *window.Window) (growth trend.Growth, found bool) {
	growth, found = findHeapGrowth(w)
	return growth, found && growth.Duration() >= certainLeakDuration
}

// findHeapGrowth returns the steady growth of the live set, unless it has a benign explanation.
func findHeapGrowth(w *window.Window) (growth trend.Growth, found bool) {
	if w.GC.Elapsed < trend.LongDuration {
		return findEnvelopeGrowth(w)
	}
	for _, gc := range []*stats.Summary{w.GC, cmp.Or(w.GC.Recent, w.GC)} {
		samples, isFull := trimSaturatedSamples(w, trend.FromLiveSamples(w.GC, gc.Live))
		if growth, found = trend.FindSustainedGrowth(samples, w.GC.Start); found && (isFull || isCurrent(w, growth)) && indicatesLeak(w, growth) && !isLateWarmup(w, growth) {
			return growth, true
		}
	}
	growth, found = findEnvelopeGrowth(w)
	return growth, found && isConfirmedBySparseSamples(w, growth) && !isLateWarmup(w, growth)
}

// isLateWarmup reports whether g is small and short enough for caches, pools and sessions that are still filling.
func isLateWarmup(w *window.Window, g trend.Growth) bool {
	return g.Duration() < maxWarmupDuration && g.Size() < g.From.Size.Times(maxWarmupGrowthRatio) && g.To.Size < w.OldLimit.Times(maxSpareOccupancy)
}

// trimSaturatedSamples returns samples without the final ones that show a full heap, in which a leak cannot grow.
// It keeps the first of those.
func trimSaturatedSamples(w *window.Window, samples []trend.Point) (trimmed []trend.Point, isFull bool) {
	samples = trimUnwoundSamples(w, samples)
	count := len(samples)
	for w.IsHeapAtMax && count > 0 && samples[count-1].Size >= w.OldLimit.Times(fullOccupancy) {
		count--
	}
	return samples[:min(count+1, len(samples))], count < len(samples)
}

// trimUnwoundSamples returns series without the points that follow an OutOfMemoryError.
func trimUnwoundSamples(w *window.Window, series []trend.Point) []trend.Point {
	for len(series) > 1 && w.Run.Failed() && series[len(series)-1].Size < w.GC.Heap.PeakAfter.Times(unwoundHeapRatio) {
		series = series[:len(series)-1]
	}
	return series
}

// isConfirmedBySparseSamples reports whether the whole-heap collections during g, which are too few for
// trend.FindSustainedGrowth, reached a new peak, and either increased each time or left the heap nearly full.
func isConfirmedBySparseSamples(w *window.Window, g trend.Growth) bool {
	all, _ := trimSaturatedSamples(w, trend.FromLiveSamples(w.GC, w.GC.Live))
	earlier, during := trend.SplitPoints(all, g.From.Uptime)
	if len(during) == 0 || len(during) >= 2*trend.MinSustainedPointCount {
		return false
	}
	last := during[len(during)-1].Size
	isIncreasing := len(during) >= minSparseSampleCount && slices.IsSortedFunc(during, func(a, b trend.Point) int { return cmp.Compare(a.Size, b.Size) }) &&
		last-during[0].Size >= g.Size().Times(minConfirmationGrowthRatio)
	isFilled := len(during) < trend.MinSustainedPointCount && min(last, g.To.Size) >= w.OldLimit.Times(highOccupancy)
	return (isIncreasing || isFilled) && trend.ExceedsEarlierPeak(last, earlier)
}

// findEnvelopeGrowth returns the growth of the lowest occupancy after any collection.
func findEnvelopeGrowth(w *window.Window) (growth trend.Growth, found bool) {
	series := trimUnwoundSamples(w, trend.FromTimeline(w.GC, func(bucket stats.Bucket) units.Bytes { return bucket.MinHeapAfterGC }))
	if growth, found = trend.FindGrowth(series); !found {
		series = trend.FromLiveSamples(w.GC, cmp.Or(w.GC.Recent, w.GC).Live)
		growth, found = trend.FindGrowth(series)
		found = found && isSampledGrowthReliable(w, growth)
	}
	return growth, found && len(series) >= minLeakSampleCount && indicatesLeak(w, growth)
}

func isCurrent(w *window.Window, g trend.Growth) bool {
	return w.GC.End()-g.To.Uptime <= g.Duration()*maxSampleAgeRatio
}

// isSampledGrowthReliable reports whether growth in the live samples alone is long enough and still current.
func isSampledGrowthReliable(w *window.Window, g trend.Growth) bool {
	spansMarkedRun := w.Uses(jvm.ZGC, jvm.Shenandoah) && g.Duration() >= w.GC.Elapsed*minMarkedDurationRatio
	return (spansMarkedRun || g.Duration() >= trend.LongDuration) && isCurrent(w, g)
}

func indicatesLeak(w *window.Window, g trend.Growth) bool {
	isLarge := g.Size() >= max(minLeakSize, g.From.Size.Times(minLeakGrowthRatio))
	isLoadingData := float64(g.Size()) > (g.To.Work-g.From.Work)*maxLeakRetentionRatio
	fillsShortRun := w.Run.Ended && !w.IsPastWarmup &&
		g.To.Size >= w.OldLimit.Times(minUnconfirmedOccupancy) && g.From.Size <= g.To.Size.Times(maxUnconfirmedInitialRatio)
	// A job that retains its results grows in phases, while a leak grows uniformly and from the start.
	// The samples of ZGC and Shenandoah contain too much floating garbage to show the difference.
	isBatchJob := hasExitedNormally(w) && !w.IsPastWarmup && !w.Uses(jvm.ZGC, jvm.Shenandoah) &&
		(g.IsBursty || g.From.Size > g.To.Size.Times(maxJobInitialRatio))
	return isLarge && !isLoadingData && !isBatchJob && (isConfirmedByCollection(w, g) || fillsShortRun)
}

func hasExitedNormally(w *window.Window) bool {
	if w.Has(advisor.Process) {
		return w.Run.Succeeded()
	}
	return w.GC.Exited
}

// isConfirmedByCollection reports whether a whole-heap collection during g failed to reclaim it.
func isConfirmedByCollection(w *window.Window, g trend.Growth) bool {
	return slices.ContainsFunc(slices.Concat(w.GC.Live, cmp.Or(w.GC.Recent, w.GC).Live), func(sample stats.Sample) bool {
		return sample.Uptime > g.From.Uptime+g.Duration()*minConfirmationTimeRatio && sample.Heap >= g.From.Size+g.Size().Times(minConfirmationGrowthRatio)
	})
}
