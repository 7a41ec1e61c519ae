package report

import (
	"bufio"
	"io"

	"jvet/advisor/sizing"
	"jvet/flagdb/units"
)

// MergedSizing is the result of jvet size.
type MergedSizing struct {
	Schema      int                    `json:"schema"`
	Application string                 `json:"application,omitempty"`
	Sizing      *sizing.Recommendation `json:"sizing"`
	Runs        []RunSizing            `json:"runs"`
}

// RunSizing is the sizing of one report.
type RunSizing struct {
	Source string                 `json:"source"`
	Sizing *sizing.Recommendation `json:"sizing,omitempty"` // nil if the run supports no limit
}

// Write renders the result as text, JSON, metrics or one of the deployment formats.
func (s MergedSizing) Write(w io.Writer, format Format) error {
	p := NewPrinter(w)
	switch format {
	case JSON:
		return WriteJSON(w, s)
	case Prometheus:
		m := metricsWriter{out: bufio.NewWriter(w), commonLabels: []string{"app", s.Application}}
		m.writeSizing(s.Sizing)
		return m.out.Flush()
	case Kubernetes, Compose, Systemd:
		for _, line := range formatDeployment(s.Sizing, format) {
			p.Line(line)
		}
	default:
		p.printSizing("jvet: "+formatIf(s.Application != "", "%s: ", s.Application), s.Sizing)
		if len(s.Runs) > 1 {
			p.Line("")
			p.Table(s.buildTable())
		}
	}
	return p.Flush()
}

func (s MergedSizing) buildTable() Table {
	table := Table{Header: []string{"report", "run time", "limit", "live set", "non-heap", "sizing", "CPU", "basis"}}
	formatSize := func(size units.Bytes) string { return formatIf(size > 0, "%s", size) }
	for _, run := range s.Runs {
		row := []string{run.Source, "", "", "", "", "", "", string(sizing.Insufficient)}
		if r := run.Sizing; r != nil {
			row = []string{
				run.Source, r.Evidence.Elapsed.String(), formatSize(r.CurrentLimit), formatSize(r.Evidence.LiveSet), formatSize(r.Evidence.NonHeap),
				formatIf(r.HasSize(), "%s", r.MemoryLimit), formatIf(r.CPURequest > 0, "%g", r.CPURequest), string(r.Basis),
			}
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}
