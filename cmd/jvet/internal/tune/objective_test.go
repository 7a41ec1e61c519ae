package tune

import (
	"strings"
	"testing"

	"jvet/advisor"
	"jvet/flagdb/units"
)

func newTimedCandidate(name string, seconds ...units.Seconds) *Candidate {
	c := &Candidate{Name: name}
	for _, s := range seconds {
		c.Samples = append(c.Samples, Sample{Elapsed: s, CPU: 10 - s, PauseMax: 1 / s, PeakRSS: units.GB.Times(1 / float64(s))})
	}
	return c
}

func markFailed(c *Candidate) *Candidate {
	c.Failure = "exit 1"
	return c
}

func TestDecide(t *testing.T) {
	throughput := Objective{Goal: advisor.Throughput}
	for name, test := range map[string]struct {
		objective          Objective
		candidates         []*Candidate
		winner, conclusion string
	}{
		"a clear gain":                        {throughput, []*Candidate{newTimedCandidate(Baseline, 4, 4.1, 4.2), newTimedCandidate("a", 3, 3, 3.1), newTimedCandidate("b", 2, 2, 2.1)}, "b", "a gain of 2.1 s"},
		"a gain within the noise":             {throughput, []*Candidate{newTimedCandidate(Baseline, 4, 5, 6), newTimedCandidate("a", 3, 3.5, 4)}, "", "within the noise"},
		"a consistent gain below the minimum": {throughput, []*Candidate{newTimedCandidate(Baseline, 4, 4, 4), newTimedCandidate("a", 3.95, 3.95, 3.95)}, "", "within the noise"},
		"low variance wins":                   {throughput, []*Candidate{newTimedCandidate(Baseline, 4, 4, 4), newTimedCandidate("a", 1, 2, 9), newTimedCandidate("b", 3, 3, 3)}, "b", "Winner"},
		"too few runs":                        {throughput, []*Candidate{newTimedCandidate(Baseline, 4, 4), newTimedCandidate("a", 1, 1, 1)}, "", "needs 3 runs"},
		"too few of the others":               {throughput, []*Candidate{newTimedCandidate(Baseline, 4, 4, 4), newTimedCandidate("a", 1, 1)}, "", "needs 3 runs"},
		"a failure is not chosen":             {throughput, []*Candidate{newTimedCandidate(Baseline, 4, 4, 4), markFailed(newTimedCandidate("a", 1, 1, 1))}, "", "Keep your options"},
		"the baseline failed":                 {throughput, []*Candidate{markFailed(newTimedCandidate(Baseline)), newTimedCandidate("a", 5, 5, 5)}, "a", "baseline failed"},
		"the advice ties":                     {throughput, []*Candidate{markFailed(newTimedCandidate(Baseline)), newTimedCandidate(Advice, 5, 5.2, 5.4), newTimedCandidate("a", 5, 5, 5)}, Advice, "baseline failed"},
		"the advice loses":                    {throughput, []*Candidate{markFailed(newTimedCandidate(Baseline)), newTimedCandidate(Advice, 5, 5.2, 5.4), newTimedCandidate("a", 3, 3, 3)}, "a", "baseline failed"},
		"all failed":                          {throughput, []*Candidate{markFailed(newTimedCandidate(Baseline)), markFailed(newTimedCandidate("a"))}, "", "every candidate failed"},
		"latency":                             {Objective{Goal: advisor.Latency}, []*Candidate{newTimedCandidate(Baseline, 4, 4, 4), newTimedCandidate("a", 8, 8, 8)}, "a", "longest pause"},
		"footprint":                           {Objective{Goal: advisor.Footprint}, []*Candidate{newTimedCandidate(Baseline, 4, 4, 4), newTimedCandidate("a", 8, 8, 8)}, "a", "128 MB against 256 MB"},
		"a service":                           {Objective{Goal: advisor.Throughput, IsService: true}, []*Candidate{newTimedCandidate(Baseline, 4, 4, 4), newTimedCandidate("a", 8, 8, 8)}, "a", "CPU time"},
		"a pause limit": {
			Objective{Goal: advisor.Throughput, MaxPause: 0.2},
			[]*Candidate{newTimedCandidate(Baseline, 4, 4, 4), newTimedCandidate("a", 2, 2, 2), newTimedCandidate("b", 8, 8, 8)}, "b", "pauses for more than 200 ms",
		},
	} {
		t.Run(name, func(t *testing.T) {
			winner, conclusion := test.objective.Decide(test.candidates)
			if winner == nil {
				winner = &Candidate{}
			}
			if winner.Name != test.winner || !strings.Contains(conclusion, test.conclusion) {
				t.Errorf("got %q: %s", winner.Name, conclusion)
			}
		})
	}
}
