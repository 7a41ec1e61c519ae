package gclog

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"slices"
	"strings"
)

// maxEnvelopeDepth bounds the unwrapping of a record that is the text of another, as when Docker wraps a JSON logger.
const maxEnvelopeDepth = 3

// envelopeReader extracts the log text from the JSON records of a container runtime, log shipper or log service.
type envelopeReader struct {
	// textKeys contains, for each depth, the key that last contained a GC line. Detail lines are recognized only by it.
	textKeys [maxEnvelopeDepth]string
	depth    int
	decoder  *jsontext.Decoder
}

// findEnvelope returns the JSON object in line, or nil. It accepts an element of an array, and one member of
// an indented object.
func findEnvelope(line []byte) []byte {
	if len(line) == 0 || line[0] != '{' && line[0] != '"' && !hasPrefix(line, `[{"`) {
		return nil
	}
	if line = bytes.TrimRight(line, ", \r"); line[0] == '"' && containsText(line, `": "`) {
		return slices.Concat([]byte("{"), line, []byte("}"))
	}
	if !hasPrefix(bytes.TrimLeft(line, "[{ "), `"`) || line[0] == '"' {
		return nil
	}
	return line
}

// The priorities of a string value as the text of a record.
const (
	conventionalKey = iota + 1
	previousKey
	containsGCLine
)

// extractTexts returns the log text in record: every value that contains a GC line, or else the most probable value.
// It returns false if record ends or is malformed before any such value.
func (r *envelopeReader) extractTexts(record []byte) (texts []string, ok bool) {
	if r.decoder == nil {
		r.decoder = new(jsontext.Decoder)
	}
	r.decoder.Reset(bytes.NewBuffer(record), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	var key, selectedKey string
	var selectedPriority int
	for {
		token, err := r.decoder.ReadToken()
		if err != nil {
			return texts, errors.Is(err, io.EOF) || len(texts) > 0
		}
		if token.Kind() != '"' {
			continue
		}
		text := token.String()
		if container, length := r.decoder.StackIndex(r.decoder.StackDepth()); container == '{' && length%2 == 1 {
			key = text
			continue
		}
		switch priority := r.rankValue(key, text); {
		case priority > 0 && key == selectedKey: // a batch of records
			texts = append(texts, text)
		case priority > selectedPriority:
			texts, selectedKey, selectedPriority = append(texts[:0], text), key, priority
			if priority == containsGCLine {
				r.textKeys[r.depth] = key
			}
		}
	}
}

func (r *envelopeReader) rankValue(key, text string) int {
	switch {
	case resemblesGCLine(text):
		return containsGCLine
	case key != "" && key == r.textKeys[r.depth]:
		return previousKey
	case slices.Contains([]string{"log", "message", "@message", "msg", "textpayload", "text", "line", "body", "content", "_raw"}, strings.ToLower(key)):
		return conventionalKey
	}
	return 0
}

// resemblesGCLine reports whether text has a marker that options, names and paths in a record's metadata do not have.
func resemblesGCLine(text string) bool {
	if !strings.ContainsAny(text, "[(<:") {
		return false
	}
	markers := []string{"[gc", "] GC(", "[GC", "[Full GC", ") Pause ", "<verbosegc", "<exclusive-start", "<GC(", "CommandLine flags: ", " VM ("}
	return slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(text, marker) })
}

// parseEnvelope reports whether raw is a JSON record, and parses the log lines in it if so.
func (p *Parser) parseEnvelope(raw []byte) bool {
	record := findEnvelope(raw)
	if record == nil || p.envelope.depth == maxEnvelopeDepth {
		return false
	}
	texts, ok := p.envelope.extractTexts(record)
	p.envelope.depth++
	for _, text := range texts {
		for line := range strings.Lines(text) {
			p.parseText(normalizeText(line))
		}
	}
	p.envelope.depth--
	return ok
}
