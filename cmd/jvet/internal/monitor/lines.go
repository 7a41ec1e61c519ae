package monitor

import (
	"bytes"
	"strconv"
	"strings"

	"jvet/flagdb/units"
)

// maxLineLength exceeds the part of a log line that the monitor inspects.
const maxLineLength = 512

// lineFilter is a capture.Sink that passes each line that contains marker to handleLine.
type lineFilter struct {
	marker      string
	handleLine  func(line []byte)
	partialLine []byte
}

func (f *lineFilter) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		isComplete := line[len(line)-1] == '\n'
		if len(f.partialLine) > 0 || !isComplete {
			f.partialLine = append(f.partialLine, line[:min(len(line), maxLineLength-len(f.partialLine))]...)
			line = f.partialLine
		}
		if !isComplete {
			break
		}
		if bytes.Contains(line, []byte(f.marker)) {
			f.handleLine(line)
		}
		f.partialLine = f.partialLine[:0]
	}
	return len(text), nil
}

// MarkGap discards the line that the gap interrupted.
func (f *lineFilter) MarkGap() { f.partialLine = f.partialLine[:0] }

// parseUptime returns the uptime in a line that starts with "[1.234s]", or 0.
func parseUptime(line []byte) units.Seconds {
	digits, _, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("[")), []byte("s"))
	seconds, _ := strconv.ParseFloat(strings.Replace(string(digits), ",", ".", 1), 64)
	return units.Seconds(seconds)
}
