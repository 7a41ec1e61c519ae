package tune

import (
	"fmt"
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/flagdb/units"
)

// Criteria is what a candidate must achieve under load.
type Criteria struct {
	Objective
	// MinThroughput and MaxLatency are 0 if not set. If neither is set, Tolerance applies.
	MinThroughput float64
	MaxLatency    units.Seconds
	Tolerance     units.Ratio // of a loss against the reference
}

func (c Criteria) prefersSpeed() bool {
	return c.Goal == advisor.Throughput || c.Goal == advisor.Latency
}

func formatSeconds(value float64) string { return units.Seconds(value).String() }

// newCostMetric returns the time per request or, if the load generator prints no throughput, its run time.
func newCostMetric(reference *Candidate) metric {
	if reference.Samples[0].Throughput == 0 {
		return metric{"load time", func(s Sample) float64 { return float64(s.LoadTime) }, formatSeconds}
	}
	return metric{"throughput", func(s Sample) float64 { return 1 / s.Throughput }, func(v float64) string { return formatThroughput(1 / v) }}
}

func formatThroughput(perSecond float64) string {
	if perSecond < 100 {
		return fmt.Sprintf("%.3g/s", perSecond)
	}
	return fmt.Sprintf("%.0f/s", perSecond)
}

func newLatencyMetric() metric {
	return metric{"p99 latency", func(s Sample) float64 { return float64(s.P99) }, formatSeconds}
}

// findAbsoluteViolation returns why candidate is unacceptable whatever the others achieve, or "".
func (c Criteria) findAbsoluteViolation(candidate *Candidate) string {
	switch {
	case candidate.Failure != "":
		return candidate.Failure
	case len(candidate.Samples) < MinRunCount:
		return fmt.Sprintf("it has fewer than %d runs", MinRunCount)
	case c.MaxPause > 0 && candidate.computeMedian(readLongestPause) > float64(c.MaxPause):
		return "its longest pause exceeds " + c.MaxPause.String()
	case candidate.computeMedian(func(s Sample) float64 { return s.Throughput }) < c.MinThroughput:
		return "its throughput is below " + formatThroughput(c.MinThroughput)
	case c.MaxLatency > 0 && candidate.computeMedian(newLatencyMetric().read) > float64(c.MaxLatency):
		return "its p99 latency exceeds " + c.MaxLatency.String()
	}
	return ""
}

// findViolation returns why candidate does not pass, or "".
func (c Criteria) findViolation(candidate, reference *Candidate) string {
	if violation := c.findAbsoluteViolation(candidate); violation != "" {
		return violation
	}
	if rule := findNewWarning(candidate, reference); rule != "" {
		return "it has the warning " + rule
	}
	return c.findSlowdown(candidate, reference)
}

// findSlowdown returns how candidate exceeds the tolerance, or "". A median within the range of reference's runs passes.
func (c Criteria) findSlowdown(candidate, reference *Candidate) string {
	if c.MinThroughput > 0 || c.MaxLatency > 0 {
		return ""
	}
	for _, m := range []metric{newCostMetric(reference), newLatencyMetric()} {
		expected, actual := reference.computeMedian(m.read), candidate.computeMedian(m.read)
		isWithinRange := slices.ContainsFunc(reference.Samples, func(s Sample) bool { return m.read(s) >= actual })
		if expected > 0 && actual > expected*float64(1+c.Tolerance) && !isWithinRange {
			return fmt.Sprintf("its %s is %s against %s", m.name, m.format(actual), m.format(expected))
		}
	}
	return ""
}

// findNewWarning returns a rule that warns in most runs of candidate and in none of reference, or "".
func findNewWarning(candidate, reference *Candidate) string {
	counts := map[string]int{}
	for _, sample := range candidate.Samples {
		for _, rule := range sample.Warnings {
			counts[rule]++
			if 2*counts[rule] > len(candidate.Samples) && !slices.ContainsFunc(reference.Samples, func(s Sample) bool { return slices.Contains(s.Warnings, rule) }) {
				return rule
			}
		}
	}
	return ""
}

// selectReference returns the candidate whose performance the others must match, or nil if none is acceptable.
// That is the first acceptable one or, if the goal is speed, the one that beats it by more than the noise.
func (c Criteria) selectReference(candidates []*Candidate) *Candidate {
	acceptable := slices.DeleteFunc(slices.Clone(candidates), func(x *Candidate) bool { return x.heap > 0 || c.findAbsoluteViolation(x) != "" })
	if len(acceptable) == 0 {
		return nil
	}
	first := acceptable[0]
	if !c.prefersSpeed() {
		return first
	}
	m := c.selectSpeedMetric(first)
	m.sortCandidates(acceptable)
	if faster := m.findSignificantWinner(first, acceptable); faster != nil {
		return faster
	}
	return first
}

func (c Criteria) selectSpeedMetric(reference *Candidate) metric {
	if c.Goal == advisor.Latency && reference.Samples[0].P99 > 0 {
		return newLatencyMetric()
	}
	return newCostMetric(reference)
}

// Decide returns the winner of a search, if any, and the conclusion. It sets each candidate's Violation.
// The winner has the lowest peak RSS of the candidates that pass, if that is significantly below the reference's.
func (c Criteria) Decide(candidates []*Candidate) (*Candidate, string) {
	base, reference := candidates[0], c.selectReference(candidates)
	var passing []*Candidate
	for _, candidate := range candidates {
		violation := c.findAbsoluteViolation(candidate)
		if reference != nil {
			violation = c.findViolation(candidate, reference)
		}
		if violation == "" {
			passing = append(passing, candidate)
		} else if candidate.Failure == "" {
			candidate.Violation = violation
		}
	}
	if reference == nil {
		return nil, "No winner: no candidate passed the load test."
	}
	memory := Objective{Goal: advisor.Footprint}.selectMetric()
	memory.sortCandidates(passing)
	winner := memory.findSignificantWinner(reference, passing)
	if winner == nil {
		winner = reference
	}
	if winner == base {
		return nil, "No winner: nothing that passed the load test is clearly better than the baseline. Keep your options."
	}
	var phrases []string
	for _, m := range []metric{newCostMetric(winner), newLatencyMetric(), memory} {
		if value := winner.computeMedian(m.read); value > 0 {
			if phrases = append(phrases, m.name+" "+m.format(value)); len(base.Samples) > 0 {
				phrases[len(phrases)-1] += " against " + m.format(base.computeMedian(m.read))
			}
		}
	}
	conclusion := fmt.Sprintf("Winner: %s, with %s.", winner.Name, strings.Join(phrases, ", "))
	if limit := winner.ComputeMemoryLimit(); limit > 0 {
		_, peak := winner.computeBounds(readPeakRSS)
		conclusion += fmt.Sprintf(" Use a memory limit of %d MB. That limit is calculated, and was not enforced: the highest peak RSS of its %d runs was %s. "+
			"Its heap was tested only for this load.", limit/units.MB, len(winner.Samples), units.Bytes(peak))
	}
	return winner, conclusion
}
