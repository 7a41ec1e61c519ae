package stats

import (
	"cmp"
	"slices"

	"jvet/advisor/gclog"
	"jvet/flagdb/units"
)

// maxEpisodes is the number of episodes that a Summary retains.
const maxEpisodes = 4

// Episode is a time range in which pauses took more than episodeOverhead of the time.
type Episode struct {
	Start       units.Seconds `json:"start_s"`
	End         units.Seconds `json:"end_s"`
	PauseTotal  units.Seconds `json:"pause_total_s"`
	FullGCCount int           `json:"full_gcs,omitempty"`
	// Metrics describes the episode alone. It is nil in a report that was read from JSON.
	Metrics *Summary `json:"-"`
}

// PauseRatio returns the fraction of the episode spent in pauses.
func (e Episode) PauseRatio() units.Ratio { return min(1, e.PauseTotal.RatioTo(e.End-e.Start)) }

// episodeTracker finds episodes in one pass, as maximum subarrays of the excess: the pause time above episodeOverhead.
type episodeTracker struct {
	excess, peakExcess units.Seconds
	lastEnd, peakEnd   units.Seconds // of the last pause, and of the one that reached peakExcess

	isOpen bool // accumulator and live receive events
	// accumulator is own or, for an episode that starts with the log, that of the whole log, which saves the second update.
	accumulator *accumulator
	own         accumulator
	live        series
	// snapshot is the open episode up to its peak. It is taken only if no new peak follows within maxEpisodeTail.
	snapshot *Summary

	costliest []Episode // by descending PauseTotal
	count     int
}

// trackEpisode opens, extends or closes the episode. It must precede the accumulation of p.
func (e *aggregator) trackEpisode(p *gclog.Pause) {
	t := &e.episodes
	start, _, hasTimestamps := e.parser.Span()
	if !hasTimestamps {
		return
	}
	if t.isOpen && t.snapshot == nil && p.Uptime-t.peakEnd > maxEpisodeTail {
		t.snapshot = e.summarizeEpisode()
	}
	end := max(t.lastEnd, p.Uptime+p.Duration)
	t.excess -= max(0, p.Uptime-t.lastEnd) * episodeOverhead
	if t.excess <= 0 || t.excess < t.peakExcess-maxEpisodeGap*episodeOverhead {
		e.closeEpisode()
	}
	t.excess, t.lastEnd = t.excess+p.Duration*(1-episodeOverhead), end
	if t.excess > t.peakExcess {
		t.peakExcess, t.peakEnd, t.snapshot = t.excess, end, nil
	}
	if !t.isOpen && t.excess >= minOpeningExcess {
		if t.accumulator = e.accumulators[0]; p.Uptime-start > maxEpisodeTail || e.restartCount > 0 {
			t.accumulator = &t.own
			t.own.reset(p.Uptime)
		}
		t.isOpen, t.live = true, series{samples: t.live.samples[:0]}
		e.selectReceivers()
	}
}

// summarizeEpisode returns the metrics of the open episode, or nil if there is none that is significant.
func (e *aggregator) summarizeEpisode() *Summary {
	t := &e.episodes
	if !t.isOpen || t.snapshot != nil || t.peakExcess-t.accumulator.pauses.Max < minEpisodeExcess {
		return t.snapshot
	}
	return e.buildSummary(t.accumulator, &t.live, t.lastEnd)
}

func (e *aggregator) closeEpisode() {
	t := &e.episodes
	if t.isOpen {
		t.costliest, t.count = e.listEpisodes()
		t.isOpen, t.snapshot = false, nil
		e.selectReceivers()
	}
	t.excess, t.peakExcess = 0, 0
}

// listEpisodes returns the costliest episodes and the number of all, including the open one.
func (e *aggregator) listEpisodes() (costliest []Episode, count int) {
	t, s := &e.episodes, e.summarizeEpisode()
	if s == nil {
		return t.costliest, t.count
	}
	costliest = append(slices.Clone(t.costliest), Episode{roundToNanos(s.Start), roundToNanos(s.End()), s.PauseTotal, s.FullGCCount, s})
	slices.SortStableFunc(costliest, func(a, b Episode) int { return cmp.Compare(b.PauseTotal, a.PauseTotal) })
	return costliest[:min(len(costliest), maxEpisodes)], t.count + 1
}
