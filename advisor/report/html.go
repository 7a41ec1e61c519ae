package report

import (
	_ "embed" // for the page
	"html/template"
	"io"
	"slices"
	"strings"

	"jvet/advisor/stats"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
)

//go:embed page.html
var pageTemplate string

// page is the data of the HTML template. The page has no script and loads no resources.
type page struct {
	Summary, Options string
	Overview         []string
	Findings         []locatedFinding
	Steps, Metrics   []Metric
	Charts           []chart
	Bars             []barChart
	Tables           []Table
	Sizing           *sizingSection
}

type locatedFinding struct {
	Finding
	Location string
}

type barChart struct {
	Title string
	Bars  []bar
}

type bar struct {
	Label, Value string
	Size         float64 // in percent of the longest
}

func (r Report) writeHTML(w io.Writer) error {
	p := page{Summary: r.formatSummaryLine(), Overview: r.formatOverview(r.formatMemory()), Steps: formatPatchSteps(r.Patch, r.hasRuntimeData()), Options: cmdline.ShellQuote(r.Options)}
	for _, finding := range r.Findings {
		p.Findings = append(p.Findings, locatedFinding{finding, finding.formatLocation()})
	}
	if gc := r.GC; gc != nil {
		p.Charts = []chart{newHeapChart(gc), newPauseChart(gc), newStallChart(gc)}
		p.Bars = slices.DeleteFunc([]barChart{newPauseHistogram(gc), newCauseChart(gc)}, func(c barChart) bool { return len(c.Bars) == 0 })
		p.Tables, p.Metrics = buildGCTables(gc), buildGCMetrics(gc)
	}
	if r.Run != nil {
		p.Charts = append(p.Charts, newMemoryChart(r.Run, r.Machine.MemoryLimit))
	}
	p.Charts, p.Sizing = layoutCharts(p.Charts), newSizingSection(r.Sizing)
	if r.Run != nil && r.Run.NativeMemory != nil {
		p.Tables = slices.Insert(p.Tables, 0, buildBreakdownTable(r.Run.NativeMemory))
	}
	var html strings.Builder
	if err := template.Must(template.New("page").Parse(pageTemplate)).Execute(&html, p); err != nil {
		return err
	}
	out := NewPrinter(w) // the template escapes markup, but not invisible or bidirectional characters
	for line := range strings.Lines(html.String()) {
		out.Line(strings.TrimRight(line, "\r\n"))
	}
	return out.Flush()
}

func newPauseHistogram(gc *stats.Summary) barChart {
	c := barChart{Title: "Pause distribution"}
	for _, bin := range gc.Histogram {
		c.Bars = append(c.Bars, bar{"up to " + bin.UpperBound.String(), units.FormatCount(bin.Count, "pause"), float64(bin.Count)})
	}
	return c.scaleToPercent()
}

// newCauseChart falls back to the concurrent cycles, because ZGC's pauses have no cause.
func newCauseChart(gc *stats.Summary) barChart {
	c, groups := barChart{Title: "Time paused, by cause"}, gc.ByCause
	switch {
	case len(groups) > 0:
	case len(gc.Cycles.ByCause) > 0:
		c.Title, groups = "Time in concurrent cycles, by cause", gc.Cycles.ByCause
	default:
		c.Title, groups = "Time paused, by kind", gc.ByKind
	}
	for _, group := range groups {
		c.Bars = append(c.Bars, bar{group.Name, group.Total.String(), float64(group.Total)})
	}
	return c.scaleToPercent()
}

func (c barChart) scaleToPercent() barChart {
	var longest float64
	for _, b := range c.Bars {
		longest = max(longest, b.Size)
	}
	for i, b := range c.Bars {
		if b.Size > 0 {
			c.Bars[i].Size = max(1, 100*b.Size/longest) // keeps a rare outlier visible
		}
	}
	return c
}
