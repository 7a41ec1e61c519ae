package tune

import (
	"context"
	"fmt"
	"math"
	"slices"

	"jvet/advisor"
	"jvet/advisor/patch"
	"jvet/advisor/sizing"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// All are heuristics.
const (
	// The search ends when the smallest heap that passed is within searchPrecision of the largest that did not.
	searchPrecision = 1.3
	// A smaller heap than minSearchLiveSetFactor times the live set may pass a short test, and fail in production.
	minSearchLiveSetFactor = 1.6
	minSearchHeap          = 32 * units.MB
)

// Search finds the options with the least memory that pass a load test.
type Search struct {
	Criteria
	Base       *advisor.Facts // of a first run of the baseline
	Advice     advisor.Advice // for Base
	RoundCount int
	// Measure adds up to roundCount samples to each candidate, as Runner.Measure does.
	Measure func(ctx context.Context, candidates []*Candidate, roundCount int) error
}

// Run measures initial, which come from ListCandidates, and smaller heaps. It returns all the candidates that it ran.
// When ctx is done it returns early.
func (s Search) Run(ctx context.Context, initial []*Candidate) ([]*Candidate, error) {
	candidates := initial
	if !s.prefersSpeed() && initial[0].Failure == "" { // the collectors are compared later, at the smallest heap
		candidates = slices.DeleteFunc(slices.Clone(initial), func(c *Candidate) bool { return c.Name != Baseline && c.Name != Advice })
	}
	if err := s.Measure(ctx, candidates, s.RoundCount); err != nil {
		return nil, err
	}
	reference := s.selectReference(candidates)
	if reference == nil {
		return candidates, nil
	}
	facts := advisor.NewFacts(advisor.Input{Target: s.Base.Target, CommandLine: reference.Line})
	var err error
	passes := func(collector jvm.Collector, heap units.Bytes) bool {
		probe := s.newProbe(facts, collector, heap)
		if probe == nil || err != nil || ctx.Err() != nil {
			return false
		}
		candidates = append(candidates, probe)
		err = s.measureProbe(ctx, probe, reference)
		return s.findViolation(probe, reference) == ""
	}
	heap := s.bisectHeap(facts.MaxHeap, func(heap units.Bytes) bool { return passes(facts.Collector, heap) })
	if !s.prefersSpeed() && facts.Collector != jvm.Serial && patch.SupportsCollector(s.Base.Target, jvm.Serial) {
		passes(jvm.Serial, heap) // it has the least native memory
	}
	return candidates, err
}

// measureProbe measures probe. If it is slower than reference, which ran earlier, it measures both again in alternation,
// because the machine's speed may have changed and one false failure misdirects the whole search.
func (s Search) measureProbe(ctx context.Context, probe, reference *Candidate) error {
	err := s.Measure(ctx, []*Candidate{probe}, s.RoundCount)
	if err == nil && s.findAbsoluteViolation(probe) == "" && s.findSlowdown(probe, reference) != "" {
		return s.Measure(ctx, []*Candidate{reference, probe}, s.RoundCount)
	}
	return err
}

// bisectHeap returns the smallest heap that passes, or maxHeap. It tries the heap of the sizing first.
func (s Search) bisectHeap(maxHeap units.Bytes, passes func(heap units.Bytes) bool) units.Bytes {
	liveSet := sizing.MeasureHeap(s.Base.GC, 0, s.Base.Run.Elapsed).LiveSet
	low, high := sizing.RoundUp(max(minSearchHeap, liveSet.Times(minSearchLiveSetFactor))), maxHeap
	var next units.Bytes
	if s.Advice.Sizing != nil {
		next = s.Advice.Sizing.Heap
	}
	for ; high > low.Times(searchPrecision); next = 0 {
		if next < low || next >= high {
			next = sizing.RoundUp(units.Bytes(math.Sqrt(float64(low) * float64(high))))
		}
		if passes(next) {
			high = next
		} else {
			low = next
		}
	}
	return high
}

// newProbe returns the candidate that is facts with collector and a fixed heap, or nil if the JVM would reject it.
// It names the collector, because the JVM's own choice depends on the memory limit.
func (s Search) newProbe(facts *advisor.Facts, collector jvm.Collector, heap units.Bytes) *Candidate {
	editor := facts.Editor
	fix := patch.Join(editor.SetFixedHeap(heap), editor.Unset(patch.YoungFlags()...), editor.Unset("InitialRAMPercentage"))
	if collector != facts.Collector || !editor.IsSet(jvm.CollectorFlags()...) {
		fix = patch.Join(editor.SwitchCollector(collector), fix)
	}
	if patch.AddsDiagnostic(facts.Outcome, editor.Apply(fix).Outcome) {
		return nil
	}
	line := facts.CommandLine.WithPatch(fix)
	return &Candidate{Name: fmt.Sprintf("%s %s", collector, heap.FormatOption()), Line: line, Patch: diffOptions(s.Base.CommandLine, line), heap: heap, collector: collector}
}

// ComputeMemoryLimit returns the limit for a candidate of the heap search, or 0 for another one or without a measurement.
// The candidate did not run under that limit, which only a privileged process could enforce. The limit therefore also
// exceeds the peak RSS of each run by the margin.
func (c *Candidate) ComputeMemoryLimit() units.Bytes {
	budget := sizing.Budget{Collector: c.collector}
	for _, sample := range c.Samples {
		budget.NonHeap = max(budget.NonHeap, sample.nonHeap)
	}
	if c.heap == 0 || budget.NonHeap == 0 {
		return 0
	}
	if c.collector != jvm.ZGC { // which may map its heap three times
		_, peak := c.computeBounds(readPeakRSS)
		budget.NonHeap = max(budget.NonHeap, units.Bytes(peak)-c.heap)
	}
	return budget.LimitFor(c.heap)
}
