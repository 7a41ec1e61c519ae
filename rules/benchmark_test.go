package rules

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"jvet/advisor/report"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// BenchmarkAdvice runs each scenario that has a metric, applies jvet's own patch, runs it again, and prints
// the table of docs/advice.md. A run that still fails gets a second round of advice.
func BenchmarkAdvice(b *testing.B) {
	table := "| Workload | JDK, limits | Finding | Patch | Metric | Before | After |\n|---|---|---|---|---|--:|--:|\n"
	for _, s := range loadScenarios(b) {
		if s.Metric == "" {
			continue
		}
		b.Run(s.Name, func(b *testing.B) {
			before, first := s.measureMedian(b, s.parseOptions())
			options := first.Patch.Apply(s.parseOptions())
			after, second := s.measureMedian(b, options)
			if math.IsInf(after, 1) {
				options = second.Patch.Apply(options)
				after, _ = s.measureMedian(b, options)
			}
			if after >= before || len(first.Findings) == 0 {
				b.Fatalf("%s went from %s to %s with %v", s.Metric, s.formatMetric(before), s.formatMetric(after), options)
			}
			table += fmt.Sprintf("| %s | %d, %d MB, %s | `%s` | %s | %s | %s | %s |\n", s.Name, s.JDK, s.MemoryMB, units.FormatCPUs(s.CPUs),
				first.Findings[0].Rule, describeDifference(s.parseOptions(), options), s.Metric, s.formatMetric(before), s.formatMetric(after))
		})
	}
	fmt.Print("\n", table, "\n")
}

// measureMedian returns the median metric of three runs, or +Inf if one failed, and the first run's report.
func (s scenario) measureMedian(b *testing.B, options []jvm.Option) (float64, report.Report) {
	b.Helper()
	var values []float64
	var first report.Report
	for run := range 3 {
		r := s.launch(b, options)
		if run == 0 {
			first = r
		}
		if *r.Run.ExitCode != 0 {
			return math.Inf(1), r
		}
		values = append(values, map[string]float64{
			"paused": float64(r.GC.PauseTotal + r.GC.Stalls.Total), "longest pause": float64(r.GC.PauseMax), "memory": float64(r.Run.PeakRSS),
		}[s.Metric])
	}
	slices.Sort(values)
	return values[1], first
}

func (s scenario) formatMetric(value float64) string {
	switch {
	case math.IsInf(value, 1):
		return "fails"
	case s.Metric == "survival":
		return "finishes"
	case s.Metric == "memory":
		return units.Bytes(value).String()
	}
	return units.Seconds(value).String()
}

// describeDifference returns the options that after adds to and removes from before, as Markdown.
func describeDifference(before, after []jvm.Option) string {
	var added, removed []string
	var addedFlags []string
	for _, option := range after {
		if !slices.Contains(before, option) {
			added, addedFlags = append(added, option.Text), append(addedFlags, option.Flags()...)
		}
	}
	for _, option := range before {
		if !slices.Contains(after, option) && !slices.Contains(addedFlags, option.Flags()[0]) {
			removed = append(removed, option.Text)
		}
	}
	var parts []string
	if len(added) > 0 {
		parts = append(parts, "`"+strings.Join(added, " ")+"`")
	}
	if len(removed) > 0 {
		parts = append(parts, "without `"+strings.Join(removed, " ")+"`")
	}
	return strings.Join(parts, ", ")
}
