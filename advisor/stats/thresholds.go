package stats

import "jvet/flagdb/units"

// This file has the thresholds that affect a metric. A constant with no HotSpot source is jvet's own choice,
// and its comment states the reason. thresholds_test.go tests both sides of each.

// A new window starts when the newest one has reached both minima. Summary.Recent covers one to two windows.
const (
	// minWindowSpan averages out bursts, and still shows a degradation within minutes of its start.
	minWindowSpan = 5 * units.Minute
	// minWindowPauses keeps a window of a mostly idle JVM from consisting of a single outlier.
	minWindowPauses = 20
)

// HotSpot prints the CPU times of a pause with two decimals.
const (
	cpuTimeResolution = 10 * units.Millisecond
	// minMeasurablePause is two ticks, because a pause of any length can span one.
	minMeasurablePause = 2 * cpuTimeResolution
	// minTotalRealTime is the sum of real times from which the rounding errors of short pauses average out.
	minTotalRealTime = 20 * cpuTimeResolution
	// minCPUAnomaly is the shortest real or sys time at which rounding cannot make a normal pause look starved or sys-bound.
	minCPUAnomaly = 5 * cpuTimeResolution
	// starvationFactor bounds real / (user + sys). That ratio is at most 1 while any GC thread has a CPU;
	// the factor leaves a margin for rounding and thread wake-up.
	starvationFactor = 2
)

const (
	// highOccupancy is the occupancy after a collection at which G1's reserve (G1ReservePercent=10) is in use.
	// CMS starts its next cycle slightly above it, at 92%.
	highOccupancy units.Ratio = 0.9
	// lowReclaim is the default of GCHeapFreeLimit, the 2% of HotSpot's "GC overhead limit exceeded".
	lowReclaim units.Ratio = 0.02
	// lowHandleSpace is the free fraction below which an expansion of handle space is too small to delay the next one.
	lowHandleSpace units.Ratio = 0.05
)

const (
	// cmsPollInterval is the default of CMSWaitDuration (2 s), after which CMS checks whether to start a cycle, plus 5% for jitter.
	cmsPollInterval = 2.1 * units.Second
	// maxAge is the number of ages that fit in the four age bits of HotSpot's object header.
	maxAge = 16
	// survivorToDesiredRatio is 100 / TargetSurvivorRatio, whose default is 50.
	survivorToDesiredRatio = 2
)

const (
	// minForecastYoungGCs ensures that the two promotion intervals contain at least one time between young collections.
	minForecastYoungGCs = 3
	// fullyCommittedRatio is the fraction of -Xmx from which a heap is assumed not to grow further. It is below 1
	// because the logged capacity excludes a survivor space.
	fullyCommittedRatio = 0.9
)

const (
	// minTrendSamples leaves the regression two degrees of freedom for estimating the noise.
	minTrendSamples = 4
	// minTrendTStatistic is the conventional two standard errors: about 95% confidence for many samples.
	minTrendTStatistic = 2
	// recentLivePeriod is longer than minWindowSpan, because whole-heap collections are much rarer than pauses.
	recentLivePeriod = units.Hour
)

// The excess of a time range is its pause time above episodeOverhead.
const (
	// episodeOverhead is the fraction of time in pauses from which the rule gc-overhead reports a service.
	episodeOverhead = 0.075
	// minEpisodeExcess excludes the longest pause. It takes 20 minutes at 10% overhead, and 70 s at 50%.
	minEpisodeExcess = 30 * units.Second
	// minOpeningExcess keeps the ordinary pauses of a healthy JVM from being accumulated twice.
	minOpeningExcess = units.Second
	// maxEpisodeGap is the time without pauses that separates two episodes.
	maxEpisodeGap = 5 * units.Minute
	// maxEpisodeTail is the healthy time that an episode may include at either end. It limits the rate of snapshots.
	maxEpisodeTail = 30 * units.Second
	// maxEpisodeRatio is the fraction of the log from which an episode adds nothing to the log's totals.
	maxEpisodeRatio = 0.8
)

const (
	// rmiPeriod is the default of sun.rmi.dgc.server.gcInterval since JDK 6.
	rmiPeriod = units.Hour
	// A timer's collection is late by a safepoint and a young collection: at most this time and this fraction of the period.
	maxTimerDelay      = 3 * units.Second
	maxTimerDelayRatio = 0.01
	// maxPeriodicOccupancy excludes the regular full GCs of an old generation that fills at a constant rate.
	maxPeriodicOccupancy units.Ratio = 0.7
)
