package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"jvet/advisor"
)

// Format is an output format of a report.
type Format string

// The formats.
const (
	Text       Format = "text"
	JSON       Format = "json"
	JSONLine   Format = "jsonl" // one line without the series, for log pipelines
	HTML       Format = "html"
	Prometheus Format = "prom"
	SARIF      Format = "sarif"
	GitHub     Format = "github"
)

// FormatOf returns the format for the extension of path. If the extension is not known, it returns Text.
func FormatOf(path string) (format Format, known bool) {
	switch format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))); format {
	case JSON, HTML, Prometheus, SARIF:
		return format, true
	case "htm":
		return HTML, true
	default:
		return Text, format == "txt"
	}
}

// Writable is a command's result.
type Writable interface {
	Write(io.Writer, Format) error
}

// Document is a result with findings.
type Document interface {
	Writable
	MaxSeverity() advisor.Severity
}

// Write renders the report. Text is colored if w is a terminal.
func (r Report) Write(w io.Writer, format Format) error {
	switch format {
	case Text:
		return r.writeText(w)
	case JSON:
		return WriteJSON(w, r)
	case JSONLine:
		return writeJSONLine(w, r)
	case HTML:
		return r.writeHTML(w)
	case Prometheus:
		return r.writePrometheus(w)
	case SARIF:
		return r.writeSARIF(w)
	case GitHub:
		return r.writeGitHub(w)
	default:
		return fmt.Errorf("a report cannot be written as %s", format)
	}
}
