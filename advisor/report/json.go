package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"jvet/flagdb/units"
)

// WriteJSON writes any of jvet's JSON documents.
func WriteJSON[T any](w io.Writer, document T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// writeJSONLine omits the time series, because container runtimes split a line at 16 KB.
func writeJSONLine(w io.Writer, r Report) error {
	if r.GC != nil {
		gc := *r.GC
		gc.Timeline, gc.Live, gc.Last, gc.Histogram, gc.Recent = nil, nil, nil, nil, nil
		r.GC = &gc
	}
	if r.Run != nil {
		run := *r.Run
		run.Memory = nil
		if run.NativeMemory != nil {
			run.NativeMemory = new(*run.NativeMemory)
			run.NativeMemory.Samples = nil
		}
		r.Run = &run
	}
	return json.NewEncoder(w).Encode(r)
}

// ErrNotReport indicates a document that is not a JSON report of jvet, as opposed to a corrupt report.
var ErrNotReport = errors.New("not a jvet report")

// maxReportSize is far above the size of a report on thousands of files.
const maxReportSize = 64 * units.MB

// Read decodes a saved JSON report, whatever the order of its keys.
func Read(r io.Reader) (Report, error) {
	var consumed bytes.Buffer
	var report Report
	err := json.NewDecoder(io.TeeReader(io.LimitReader(r, int64(maxReportSize)), &consumed)).Decode(&report)
	switch {
	case report.Schema > Schema:
		return report, fmt.Errorf("the report has schema %d, from a newer jvet; this one reads up to %d", report.Schema, Schema)
	case consumed.Len() == int(maxReportSize):
		return report, fmt.Errorf("the JSON document is larger than %s", maxReportSize)
	case err != nil && (report.Schema > 0 || startsWithReportKey(consumed.Bytes())):
		return report, fmt.Errorf("the report is damaged: %w", err)
	case err != nil:
		return report, fmt.Errorf("%w: %w", ErrNotReport, err)
	case report.Schema < 1:
		return report, fmt.Errorf(`%w: it has no "schema"`, ErrNotReport)
	case report.GC != nil && report.GC.Recent != nil && report.GC.Recent.Recent != nil:
		return report, errors.New(`the report is damaged: "recent" is nested in "recent"`)
	}
	return report, nil
}

// startsWithReportKey reports whether text starts with a report's first key, in the original or in sorted order.
func startsWithReportKey(text []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	opening, _ := decoder.Token()
	key, _ := decoder.Token()
	return opening == json.Delim('{') && (key == "schema" || key == "ergonomics" || key == "findings")
}
