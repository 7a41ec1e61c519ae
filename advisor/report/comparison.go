package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"

	"jvet/advisor"
	"jvet/advisor/nativemem"
)

// Comparison shows reports of GC logs side by side.
type Comparison struct {
	Schema  int      `json:"schema"`
	Reports []Report `json:"reports"` // each has a GC summary
}

// MaxSeverity returns the highest severity of any finding in the reports.
func (c Comparison) MaxSeverity() advisor.Severity {
	var highest advisor.Severity
	for _, r := range c.Reports {
		highest = max(highest, r.MaxSeverity())
	}
	return highest
}

// Write renders the comparison as JSON, or as text with a column for each report.
func (c Comparison) Write(w io.Writer, format Format) error {
	if format == JSON {
		return WriteJSON(w, c)
	}
	p := NewPrinter(w)
	table := Table{Header: []string{""}}
	for i, r := range c.Reports {
		table.Header = append(table.Header, strconv.Itoa(i+1))
		p.Paragraph(fmt.Sprintf("%d: ", i+1), "   ", protectPhrases(r.Source+": "+joinCommas(formatIf(r.JDK.Release.Known(), "%s", r.formatJDK()), r.formatConfiguration(), r.formatFindingCounts())))
	}
	add := func(label string, metric func(Report) (value float64, text string)) {
		row, known := []string{label}, false
		base, _ := metric(c.Reports[0])
		for i, r := range c.Reports {
			value, text := metric(r)
			row = append(row, text+formatIf(i > 0 && base > 0 && text != "-", " (%+d%%)", int(math.Round(100*(value/base-1)))))
			known = known || text != "-"
		}
		if known {
			table.Rows = append(table.Rows, row)
		}
	}
	add("time covered", func(r Report) (float64, string) { return formatQuantity(r.GC.Elapsed) })
	add("pauses", func(r Report) (float64, string) { return float64(r.GC.PauseCount), strconv.Itoa(r.GC.PauseCount) })
	add("full collections", func(r Report) (float64, string) { return float64(r.GC.FullGCCount), strconv.Itoa(r.GC.FullGCCount) })
	add("p99 pause", func(r Report) (float64, string) { return formatQuantity(r.GC.PauseP99) })
	add("longest pause", func(r Report) (float64, string) { return formatQuantity(r.GC.PauseMax) })
	add("total paused", func(r Report) (float64, string) { return float64(r.GC.PauseTotal), r.GC.PauseTotal.String() })
	add("allocation stalls", func(r Report) (float64, string) { return formatQuantity(r.GC.Stalls.Total) })
	add("time outside GC", func(r Report) (float64, string) { return 0, formatCell(r.GC.Throughput) }) // already a percentage
	add("live set", func(r Report) (float64, string) { return formatQuantity(r.GC.LiveSet) })
	add("peak heap in use", func(r Report) (float64, string) { return formatQuantity(r.GC.Heap.Peak) })
	add("peak heap committed", func(r Report) (float64, string) { return formatQuantity(r.GC.Heap.PeakCapacity) })
	addRunMetric := func(label string, metric func(*advisor.Run) (value float64, text string)) {
		add(label, func(r Report) (float64, string) { return metric(cmp.Or(r.Run, &advisor.Run{})) })
	}
	addRunMetric("exit status", func(run *advisor.Run) (float64, string) { return 0, formatShortExitStatus(run) })
	addRunMetric("CPU time", func(run *advisor.Run) (float64, string) { return formatQuantity(run.CPU) })
	addRunMetric("CPU throttled", func(run *advisor.Run) (float64, string) { return formatQuantity(run.Throttled) })
	addRunMetric("peak RSS", func(run *advisor.Run) (float64, string) { return formatQuantity(run.PeakRSS) })
	for _, part := range nativemem.ListParts() {
		addRunMetric(formatPart(part)+" at peak memory", func(run *advisor.Run) (float64, string) {
			return formatQuantity(cmp.Or(run.NativeMemory, &nativemem.Usage{}).Peak.Sum(part))
		})
	}
	p.Line("")
	p.Table(table)
	return p.Flush()
}

func formatShortExitStatus(run *advisor.Run) string {
	switch {
	case run.OOMKilled:
		return "OOM-killed"
	case run.Signal != "":
		return run.Signal
	case run.ExitCode != nil:
		return strconv.Itoa(*run.ExitCode)
	case run.PID > 0 && !run.Ended:
		return "running"
	}
	return "-"
}

func formatQuantity[T quantity](metric T) (float64, string) {
	return float64(metric), formatCell(metric)
}
