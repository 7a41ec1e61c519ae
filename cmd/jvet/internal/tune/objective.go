package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"jvet/advisor"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

// Objective selects the metric that the winner minimizes.
type Objective struct {
	Goal      advisor.Goal
	MaxPause  units.Seconds // 0 for none
	IsService bool          // the run time is fixed, so CPU time replaces it
}

const (
	// MinRunCount is the number of runs per candidate that is needed to estimate the noise.
	MinRunCount = 3
	// minGainRatio is the lower bound of the noise, for runs that agree by chance.
	minGainRatio = 0.03
)

// metric is a value to minimize, with its name and formatter.
type metric struct {
	name   string
	read   func(Sample) float64
	format func(float64) string
}

func (a Objective) selectMetric() metric {
	work := metric{"run time", func(s Sample) float64 { return float64(s.Elapsed) }, formatSeconds}
	if a.IsService {
		work = metric{"CPU time", func(s Sample) float64 { return float64(s.CPU) }, formatSeconds}
	}
	switch a.Goal {
	case advisor.Latency:
		return metric{"longest pause", readLongestPause, formatSeconds}
	case advisor.Footprint:
		return metric{"peak memory", readPeakRSS, func(v float64) string { return units.Bytes(v).String() }}
	case advisor.Throughput:
		return work
	default:
		return metric{work.name + " plus time paused", func(s Sample) float64 { return work.read(s) + float64(s.PauseTotal) }, formatSeconds}
	}
}

func readPeakRSS(s Sample) float64 { return float64(s.PeakRSS) }

func readLongestPause(s Sample) float64 { return float64(s.PauseMax) }

// computeBounds returns the minimum and the maximum of a metric over the candidate's runs.
func (c *Candidate) computeBounds(readMetric func(Sample) float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, sample := range c.Samples {
		low, high = min(low, readMetric(sample)), max(high, readMetric(sample))
	}
	return low, high
}

func (c *Candidate) computeMedian(readMetric func(Sample) float64) float64 {
	return stats.ComputeMedian(c.Samples, readMetric)
}

// Decide returns the winner, if any, and the conclusion. The first candidate is the baseline.
//
// The noise is the range of the baseline's runs plus that of the candidate's, so a winner's
// worst run always beats the baseline's best.
func (a Objective) Decide(candidates []*Candidate) (*Candidate, string) {
	metric, base := a.selectMetric(), candidates[0]
	isIneligible := func(c *Candidate) bool {
		return c.Failure != "" || a.MaxPause > 0 && len(c.Samples) > 0 && c.computeMedian(readLongestPause) > float64(a.MaxPause)
	}
	eligible := slices.DeleteFunc(slices.Clone(candidates), isIneligible)
	measured := slices.DeleteFunc(slices.Clone(eligible), func(c *Candidate) bool { return len(c.Samples) < MinRunCount })
	switch {
	case len(eligible) == 0 && a.MaxPause > 0:
		return nil, fmt.Sprintf("No winner: no candidate succeeded with pauses within %s.", a.MaxPause)
	case len(eligible) == 0:
		return nil, "No winner: every candidate failed. tune discards the program's output, so run it once by itself to see why."
	case len(measured) == 0 || !isIneligible(base) && (measured[0] != base || len(measured) == 1 && len(eligible) > 1):
		return nil, fmt.Sprintf("No winner: each candidate needs %d runs to distinguish a gain from noise.", MinRunCount)
	}
	metric.sortCandidates(measured)
	best := measured[0]
	switch {
	case base.Failure != "":
		return metric.chooseReplacement(measured, "The baseline failed")
	case isIneligible(base):
		return metric.chooseReplacement(measured, "The baseline pauses for more than "+a.MaxPause.String())
	case best == base:
		return nil, fmt.Sprintf("No winner: the baseline has the lowest %s. Keep your options.", metric.name)
	}
	if winner := metric.findSignificantWinner(base, measured); winner != nil {
		gain, noise := metric.computeGain(base, winner)
		return winner, fmt.Sprintf("Winner: %s. Its %s is %s against %s, a gain of %s where the noise is %s.",
			winner.Name, metric.name, metric.format(winner.computeMedian(metric.read)), metric.format(base.computeMedian(metric.read)), metric.format(gain), metric.format(noise))
	}
	gain, noise := metric.computeGain(base, best)
	return nil, fmt.Sprintf("No winner: %s lowers %s by %s, which is within the noise of %s. Keep your options.",
		best.Name, metric.name, metric.format(gain), metric.format(noise))
}

func (m metric) sortCandidates(candidates []*Candidate) {
	slices.SortStableFunc(candidates, func(x, y *Candidate) int { return cmp.Compare(x.computeMedian(m.read), y.computeMedian(m.read)) })
}

// chooseReplacement selects the winner when the baseline is ineligible. The advice is then the reference, because it is the smallest change.
func (m metric) chooseReplacement(ranked []*Candidate, reason string) (*Candidate, string) {
	winner := ranked[0]
	if i := slices.IndexFunc(ranked, func(other *Candidate) bool { return other.Name == Advice }); i >= 0 {
		winner = cmp.Or(m.findSignificantWinner(ranked[i], ranked), ranked[i])
	}
	return winner, fmt.Sprintf("Winner: %s. %s, and no other that qualifies has a clearly lower %s.", winner.Name, reason, m.name)
}

// findSignificantWinner returns the first ranked candidate whose gain over base exceeds the noise, or nil.
func (m metric) findSignificantWinner(base *Candidate, ranked []*Candidate) *Candidate {
	for _, other := range ranked {
		if gain, noise := m.computeGain(base, other); gain > noise {
			return other
		}
	}
	return nil
}

func (m metric) computeGain(base, other *Candidate) (gain, noise float64) {
	for _, candidate := range []*Candidate{base, other} {
		low, high := candidate.computeBounds(m.read)
		noise += high - low
	}
	before := base.computeMedian(m.read)
	return before - other.computeMedian(m.read), max(noise, minGainRatio*before)
}
