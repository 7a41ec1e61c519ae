package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/nativemem"
	"jvet/flagdb/units"
)

// This file renders the memory breakdown.

func formatPart(part nativemem.Part) string { return strings.ReplaceAll(string(part), "_", " ") }

// minListedPartRatio is the fraction of the total below which a part is summed as "rest" in one line of text.
const minListedPartRatio = 0.02

// formatBreakdown returns "memory at the last sample: 381 MB = thread stacks 158 + kernel 112 + ...", with the parts in MB.
func formatBreakdown(usage *nativemem.Usage) string {
	last, parts := usage.Last, nativemem.ListParts()
	slices.SortStableFunc(parts, func(a, b nativemem.Part) int { return cmp.Compare(last.Sum(b), last.Sum(a)) })
	toMB := func(size units.Bytes) int64 { return int64((size + units.MB/2) / units.MB) }
	var terms []string
	remainingMB := toMB(last.Total())
	for _, part := range parts {
		if size := last.Sum(part); size >= max(last.Total().Times(minListedPartRatio), units.MB) {
			terms, remainingMB = append(terms, fmt.Sprintf("%s %d", formatPart(part), toMB(size))), remainingMB-toMB(size)
		}
	}
	return fmt.Sprintf("memory at the last sample: %d MB = %s", toMB(last.Total()), joinNonEmpty(" + ", append(terms, formatIf(remainingMB > 0, "rest %d", remainingMB))...))
}

func formatGrowth(usage *nativemem.Usage) string {
	var parts []string
	for _, growth := range usage.Growth {
		parts = append(parts, fmt.Sprintf("%s by %s (%s)", formatPart(growth.Part), growth.Size, evidence.Rate("", growth.Rate)))
	}
	return formatIf(len(parts) > 0, "grew in the second half of the run: %s", joinCommas(parts...))
}

// minGrowthElapsed is the run time below which growth is start-up, unless the run has a problem.
const minGrowthElapsed = units.Minute

// formatMemoryLines returns the overview's lines about r.Run, which must not be nil.
func (r Report) formatMemoryLines() []string {
	lines := []string{formatDiagnosis(r.Run.Diagnosis)}
	if usage := r.Run.NativeMemory; usage != nil {
		isGrowthRelevant := r.Run.Elapsed >= minGrowthElapsed || r.MaxSeverity() > advisor.Info
		lines = slices.Insert(lines, 0, formatBreakdown(usage), formatIf(isGrowthRelevant, "%s", formatGrowth(usage)))
	}
	return lines
}

// formatDiagnosis returns what JVET_DIAGNOSE cost the application or could not measure.
func formatDiagnosis(diagnosis *advisor.Diagnosis) string {
	if diagnosis == nil {
		return ""
	}
	notes := joinNonEmpty("; ", formatIf(diagnosis.Failure != "", "cannot attach to the JVM (%s)", diagnosis.Failure),
		formatIf(diagnosis.HistogramCount > 0, "took %s, with a full GC each", units.FormatCount(diagnosis.HistogramCount, "class histogram")),
		formatIf(diagnosis.ExceptionLogPauseCount > 0, "suspended the exception log %s for its cost, so errors may be missing", units.FormatCount(diagnosis.ExceptionLogPauseCount, "time")))
	return formatIf(notes != "", "JVET_DIAGNOSE: %s", notes)
}

func buildBreakdownTable(usage *nativemem.Usage) Table {
	table := Table{Header: []string{"resident memory", "at the peak", "last sample"}}
	add := func(label string, peak, last units.Bytes) {
		if peak > 0 || last > 0 {
			table.Rows = append(table.Rows, []string{label, formatCell(peak), formatCell(last)})
		}
	}
	for _, part := range nativemem.ListParts() {
		add(formatPart(part), usage.Peak.Sum(part), usage.Last.Sum(part))
	}
	add("total", usage.Peak.Total(), usage.Last.Total())
	add("reclaimable files, not in the total", usage.Peak.ReclaimableFiles, usage.Last.ReclaimableFiles)
	return table
}

// newBreakdownSeries returns a filled series for each part, on top of the preceding parts. The highest comes first, so that the others cover it.
func newBreakdownSeries(usage *nativemem.Usage) []series {
	var stack []series
	parts := nativemem.ListParts()
	for i, part := range slices.Backward(parts) {
		if !slices.ContainsFunc(usage.Samples, func(sample nativemem.Sample) bool { return sample.Sum(part) >= units.MB }) {
			continue
		}
		s := series{Name: formatPart(part), Color: string(part), Shape: areaShape}
		for _, sample := range usage.Samples {
			s.points = append(s.points, point{sample.Uptime, float64(sample.Sum(parts[:i+1]...))})
		}
		stack = append(stack, s)
	}
	return stack
}
