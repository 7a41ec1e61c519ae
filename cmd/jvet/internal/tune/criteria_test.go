package tune

import (
	"context"
	"strings"
	"testing"

	"jvet/advisor"
	"jvet/advisor/sizing"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

func newLoadedCandidate(name string, throughput float64, p99 units.Seconds, rssMB units.Bytes, warnings ...string) *Candidate {
	c := &Candidate{Name: name}
	for range MinRunCount {
		c.Samples = append(c.Samples, Sample{Throughput: throughput, P99: p99, PeakRSS: rssMB * units.MB, Warnings: warnings})
	}
	return c
}

func TestCriteriaDecide(t *testing.T) {
	relative := Criteria{Tolerance: 0.1}
	for name, test := range map[string]struct {
		criteria          Criteria
		other             *Candidate
		winner, violation string
	}{
		"less memory":          {relative, newLoadedCandidate("other", 910, 0.0109, 200), "other", ""},
		"lower throughput":     {relative, newLoadedCandidate("other", 900, 0.01, 200), "", "throughput is 900/s against 1000/s"},
		"higher latency":       {relative, newLoadedCandidate("other", 1000, 0.0111, 200), "", "p99 latency"},
		"new warning":          {relative, newLoadedCandidate("other", 1000, 0.01, 200, "gc-overhead"), "", "gc-overhead"},
		"memory within noise":  {relative, newLoadedCandidate("other", 1000, 0.01, 490), "", ""},
		"faster and larger":    {relative, newLoadedCandidate("other", 2000, 0.01, 600), "", ""},
		"goal throughput":      {Criteria{Goal: advisor.Throughput}, newLoadedCandidate("other", 2000, 0.01, 600), "other", ""},
		"goal latency":         {Criteria{Goal: advisor.Latency}, newLoadedCandidate("other", 1000, 0.002, 600), "other", ""},
		"minimum throughput":   {Criteria{MinThroughput: 500}, newLoadedCandidate("other", 500, 1, 200), "other", ""},
		"below the minimum":    {Criteria{MinThroughput: 500}, newLoadedCandidate("other", 499, 1, 200), "", "below 500/s"},
		"baseline too slow":    {Criteria{MaxLatency: 0.005}, newLoadedCandidate("other", 500, 0.005, 900), "other", ""},
		"no candidate passes":  {Criteria{MaxLatency: 0.001}, newLoadedCandidate("other", 500, 0.005, 900), "", "exceeds"},
		"interrupted":          {relative, &Candidate{Name: "other"}, "", "fewer than 3 runs"},
		"failed with less RSS": {relative, markFailed(newLoadedCandidate("other", 1000, 0.01, 200)), "", ""},
	} {
		winner, conclusion := test.criteria.Decide([]*Candidate{newLoadedCandidate(Baseline, 1000, 0.01, 500), test.other})
		if (winner != nil) != (test.winner != "") || (test.other.Violation == "") != (test.violation == "") || !strings.Contains(test.other.Violation, test.violation) {
			t.Errorf("%s: %s The violation is %q", name, conclusion, test.other.Violation)
		}
	}
}

func TestMemoryLimitCoversPeakRSS(t *testing.T) {
	winner := newLoadedCandidate("other", 1000, 0.01, 200)
	winner.heap, winner.Samples[0].nonHeap, winner.Samples[1].PeakRSS = 100*units.MB, 100*units.MB, 300*units.MB
	_, conclusion := Criteria{Tolerance: 0.1}.Decide([]*Candidate{newLoadedCandidate(Baseline, 1000, 0.01, 500), winner})
	for _, expected := range []string{"limit of 336 MB", "not enforced", "peak RSS of its 3 runs was 300 MB"} {
		if !strings.Contains(conclusion, expected) {
			t.Errorf("%q is not in %q", expected, conclusion)
		}
	}
}

func TestBisectHeap(t *testing.T) {
	search := Search{
		Base:   &advisor.Facts{GC: &stats.Summary{LiveSet: 50 * units.MB}, Run: &advisor.Run{}},
		Advice: advisor.Advice{Sizing: &sizing.Recommendation{Heap: 100 * units.MB}},
	}
	for required := 10 * units.MB; required < 6*units.GB; required = required.Times(1.2) {
		probeCount := 0
		heap := search.bisectHeap(4*units.GB, func(heap units.Bytes) bool { probeCount++; return heap >= required })
		expected := min(max(required, 80*units.MB), 4*units.GB)
		if heap < expected || heap > expected.Times(searchPrecision) || probeCount > 6 {
			t.Errorf("got %s after %d probes, where %s is required", heap, probeCount, required)
		}
	}
}

func TestProbeRemeasurement(t *testing.T) {
	for name, test := range map[string]struct {
		probeThroughput, laterReferenceThroughput float64
		expectedSampleCount                       int
		isPassExpected                            bool
	}{
		"as fast":             {950, 1000, 3, true},
		"machine slowed down": {800, 800, 6, true},
		"slower":              {800, 1000, 6, false},
	} {
		reference, probe := newLoadedCandidate(Baseline, 1000, 0.01, 500), &Candidate{Name: "probe"}
		throughputs := map[*Candidate]float64{reference: test.laterReferenceThroughput, probe: test.probeThroughput}
		search := Search{Tolerance: 0.1, Measure: func(_ context.Context, candidates []*Candidate, _ int) error {
			for _, c := range candidates {
				c.Samples = append(c.Samples, newLoadedCandidate(c.Name, throughputs[c], 0.01, 500).Samples...)
			}
			return nil
		}}
		err := search.measureProbe(t.Context(), probe, reference)
		if violation := search.findViolation(probe, reference); err != nil || len(probe.Samples) != test.expectedSampleCount || (violation == "") != test.isPassExpected {
			t.Errorf("%s: %d samples, violation %q, error %v", name, len(probe.Samples), violation, err)
		}
	}
}
