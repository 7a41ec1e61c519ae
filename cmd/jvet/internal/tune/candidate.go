// Package tune measures candidate options on the real workload, and selects a winner only if its gain exceeds the noise.
package tune

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/patch"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
)

// Candidate is one set of options, with its measurements.
type Candidate struct {
	Name    string    `json:"name"`
	Patch   jvm.Patch `json:"patch,omitzero"` // against the baseline, masked
	Samples []Sample  `json:"samples,omitempty"`
	Failure string    `json:"failure,omitempty"` // reason a run failed; the candidate is not run again
	// Violation is the reason why a candidate that ran does not pass the load test.
	Violation string `json:"violation,omitempty"`

	Line cmdline.CommandLine `json:"-"`

	// These are set for a candidate of the heap search.
	heap      units.Bytes
	collector jvm.Collector
}

// Baseline names the candidate with the user's own options. It is always the first.
const Baseline = "baseline"

// Advice names the candidate with jvet's advice applied, if there is any.
const Advice = "advice"

// ListCandidates returns the baseline, the advice, and the advice with each other collector of the JDK.
// Epsilon is excluded, because it never collects.
func ListCandidates(base *advisor.Facts, advice jvm.Patch) []*Candidate {
	candidates := []*Candidate{{Name: Baseline, Line: base.CommandLine}}
	add := func(name string, line cmdline.CommandLine) {
		candidates = append(candidates, &Candidate{Name: name, Line: line, Patch: diffOptions(base.CommandLine, line)})
	}
	advised := base
	if !advice.IsZero() {
		advised = advisor.NewFacts(advisor.Input{Target: base.Target, CommandLine: base.CommandLine.WithPatch(advice)})
		add(Advice, advised.CommandLine)
	}
	for _, collector := range []jvm.Collector{jvm.Serial, jvm.Parallel, jvm.CMS, jvm.G1, jvm.ZGC, jvm.Shenandoah} {
		if collector == advised.Outcome.Ergonomics.Collector || !patch.SupportsCollector(base.Target, collector) {
			continue
		}
		add(string(collector), advised.CommandLine.WithPatch(advised.Editor.SwitchCollector(collector)))
	}
	return candidates
}

// diffOptions returns the masked patch between two command lines.
func diffOptions(from, to cmdline.CommandLine) jvm.Patch {
	diff := patch.Diff(from.Options, to.Options)
	return jvm.Patch{Remove: jvm.MaskAll(diff.Remove), Add: jvm.MaskAll(diff.Add)}
}

// FormatArgFile returns the unmasked options of the candidate's command line as an @argfile.
// A -XX:VMOptionsFile is replaced by its content, because keeping both would load an agent twice.
func (c *Candidate) FormatArgFile() []byte {
	var text strings.Builder
	for _, option := range c.Line.Options {
		if option.Origin.Source == jvm.CommandLine && option.FlagName() != "VMOptionsFile" {
			text.WriteString(cmdline.JoinArgFile([]string{option.Text}) + "\n")
		}
	}
	return []byte(text.String())
}

// FindConflicts returns the baseline options that the candidate removes from sources that the @argfile does not replace.
func (c *Candidate) FindConflicts(baseline cmdline.CommandLine) []string {
	var conflicts []string
	for _, option := range baseline.Options {
		if option.Origin.Source != jvm.CommandLine && slices.Contains(c.Patch.Remove, option.String()) {
			conflicts = append(conflicts, option.String()+" from "+option.Origin.String())
		}
	}
	return conflicts
}
