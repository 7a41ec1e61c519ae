package tune

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
)

// Result is the output of jvet tune.
type Result struct {
	Schema     int          `json:"schema"`
	JDK        flagdb.Build `json:"jdk"`
	Goal       advisor.Goal `json:"goal"`
	Candidates []*Candidate `json:"candidates"`
	Winner     string       `json:"winner,omitempty"`
	Conclusion string       `json:"conclusion"`
	Patch      jvm.Patch    `json:"patch,omitzero"` // the winner's
	// MemoryLimit is the limit for a winner of the heap search.
	MemoryLimit units.Bytes `json:"memory_limit_bytes,omitempty"`
	HasLoad     bool        `json:"-"`
}

// Write renders the result as JSON, or as text with the median of each metric.
func (r Result) Write(w io.Writer, format report.Format) error {
	if format == report.JSON {
		return report.WriteJSON(w, r)
	}
	p := report.NewPrinter(w)
	p.Paragraph("", "", r.Conclusion)
	p.Line("")
	table := report.Table{Header: []string{"medians", "runs", "pauses", "longest", "total paused", "run time", "CPU", "peak memory"}}
	if r.HasLoad {
		table.Header = []string{"medians", "runs", "throughput", "p99", "load time", "longest pause", "CPU", "peak memory"}
	}
	var details []report.Metric
	for _, c := range r.Candidates {
		table.Rows = append(table.Rows, c.formatRow(r.HasLoad))
		if !c.Patch.IsZero() {
			details = append(details, report.Metric{Label: c.Name, Value: describePatch(c.Patch)})
		}
		if c.Failure != "" {
			details = append(details, report.Metric{Label: c.Name, Value: "failed: " + c.Failure})
		}
		if c.Violation != "" {
			details = append(details, report.Metric{Label: c.Name, Value: "does not pass: " + c.Violation})
		}
	}
	p.Table(table)
	if len(details) > 0 {
		p.Line("")
		p.Metrics(details)
	}
	p.Patch(r.Patch, true)
	return p.Flush()
}

func (c *Candidate) formatRow(hasLoad bool) []string {
	if c.Failure != "" {
		return []string{c.Name, "failed"}
	}
	if len(c.Samples) == 0 {
		return []string{c.Name, "0"}
	}
	format := func(formatValue func(float64) string, readMetric func(Sample) float64) string {
		return formatValue(c.computeMedian(readMetric))
	}
	columns := []string{
		fmt.Sprintf("%.0f", c.computeMedian(func(s Sample) float64 { return float64(s.PauseCount) })),
		format(formatSeconds, readLongestPause),
		format(formatSeconds, func(s Sample) float64 { return float64(s.PauseTotal) }),
		format(formatSeconds, func(s Sample) float64 { return float64(s.Elapsed) }),
	}
	if hasLoad {
		columns = []string{"", "", format(formatSeconds, func(s Sample) float64 { return float64(s.LoadTime) }), format(formatSeconds, readLongestPause)}
		if c.Samples[0].Throughput > 0 {
			columns[0] = format(formatThroughput, func(s Sample) float64 { return s.Throughput })
		}
		if c.Samples[0].HasP99 {
			columns[1] = format(formatSeconds, newLatencyMetric().read)
		}
	}
	return slices.Concat([]string{c.Name, strconv.Itoa(len(c.Samples))}, columns, []string{
		format(formatSeconds, func(s Sample) float64 { return float64(s.CPU) }),
		units.Bytes(c.computeMedian(readPeakRSS)).String(),
	})
}

func describePatch(patch jvm.Patch) string {
	text := cmdline.ShellQuote(patch.Add)
	if len(patch.Remove) > 0 {
		text += " without " + cmdline.ShellQuote(patch.Remove)
	}
	return strings.TrimSpace(text)
}
