package stats

import (
	"math"
	"slices"

	"jvet/flagdb/units"
)

const maxSamples = 128

// series stores every sample until it has maxSamples, and then the minimum of each time interval. Intervals keep
// a burst of collections from displacing the rest of the run.
type series struct {
	samples []Sample
	width   units.Seconds // of an interval
}

func (s *series) add(sample Sample) {
	if s.samples = s.appendSample(s.samples, sample); len(s.samples) <= maxSamples {
		return
	}
	span := max(0, sample.Uptime-s.samples[0].Uptime)
	for s.width = max(s.width, span/maxSamples, units.Millisecond) / 2; len(s.samples) > maxSamples*3/4; {
		s.width *= 2
		merged := s.samples[:0]
		for _, sample := range s.samples {
			merged = s.appendSample(merged, sample)
		}
		s.samples = merged
	}
}

// appendSample appends sample, or merges it into the last of samples if that is not from an earlier interval.
func (s *series) appendSample(samples []Sample, sample Sample) []Sample {
	n := len(samples)
	if n == 0 || s.width == 0 || math.Floor(float64(sample.Uptime/s.width)) > math.Floor(float64(samples[n-1].Uptime/s.width)) {
		return append(samples, sample)
	}
	if sample.Heap <= samples[n-1].Heap {
		samples[n-1] = sample
	}
	return samples
}

func (s *series) cloneSamples() []Sample {
	if len(s.samples) == 0 {
		return nil
	}
	return slices.Clone(s.samples)
}

// liveSeries contains the samples of the whole run, and those of two overlapping recent periods. The latter keep a leak
// in the last hour of a month-long run visible.
type liveSeries struct {
	wholeRun    series
	periods     [2]series
	periodStart units.Seconds
}

func (l *liveSeries) add(sample Sample) {
	if sample.Uptime-l.periodStart >= recentLivePeriod {
		l.periods[0], l.periods[1] = l.periods[1], series{samples: l.periods[0].samples[:0]}
		l.periodStart = sample.Uptime
	}
	l.wholeRun.add(sample)
	l.periods[0].add(sample)
	l.periods[1].add(sample)
}

func (l *liveSeries) recentSeries() *series { return &l.periods[0] }
