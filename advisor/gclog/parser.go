package gclog

import (
	"bytes"
	"slices"

	"jvet/flagdb/jvm"
)

// maxLineLength is the length at which a line is split. No JVM writes a line this long.
const maxLineLength = 32 << 10

// Parser parses a GC log of any format from chunks that may be split at any byte. It selects the format for each
// line, so application output and other runs may be interleaved with the log.
//
// A pause is emitted once no later line can add to it: at its CPU times, at the next event, or on Close.
type Parser struct {
	raw, lower  []byte // the buffered incomplete line, as written and in lower case
	hasNonASCII bool   // raw contains a byte above 0x7f

	state      logState
	unified    unifiedParser
	legacy     legacyParser
	standalone standaloneParser
	openJ9     openJ9Parser
	classic    classicParser
	envelope   envelopeReader
}

// NewParser returns a parser that emits events to handler.
func NewParser(handler Handler) *Parser {
	p := &Parser{}
	state := &p.state
	state.handler, state.resetParsers = handler, p.resetParsers
	p.unified = unifiedParser{logState: state, standalone: &p.standalone, legacy: &p.legacy, zgc: zgcParser{logState: state}}
	p.legacy = legacyParser{logState: state, standalone: &p.standalone, unified: &p.unified}
	p.standalone = standaloneParser{logState: state, legacy: &p.legacy}
	p.openJ9 = openJ9Parser{logState: state}
	p.classic = classicParser{logState: state}
	return p
}

func (p *Parser) resetParsers() {
	p.unified.reset()
	p.legacy.reset()
	p.openJ9.reset()
}

// Write parses the next chunk of the log. It never returns an error.
func (p *Parser) Write(text []byte) (int, error) {
	for rest := text; len(rest) > 0; {
		n, bufferedLength := min(len(rest), maxLineLength-len(p.raw)), len(p.raw)
		p.raw = append(p.raw, rest[:n]...)
		p.lower = slices.Grow(p.lower, n)[:len(p.raw)]
		p.hasNonASCII = copyLowercase(p.lower[bufferedLength:], p.raw[bufferedLength:]) || p.hasNonASCII
		rest = rest[n:]

		p.parseLines('\n', bufferedLength)
		if len(p.raw) == maxLineLength {
			p.splitLongLine()
		}
	}
	return len(text), nil
}

// EndFile ends one file of the log, and reports whether any of its text was a GC log.
func (p *Parser) EndFile() (isRecognized bool) {
	p.parseLines('\r', 0)
	if len(p.raw) > 0 {
		p.parseLine(p.raw, p.lower)
		p.discardBuffered(len(p.raw))
	}
	p.unified.endFile()
	isRecognized, p.state.isRecognized, p.state.line.number = p.state.isRecognized, false, 0
	return isRecognized
}

// MarkGap records that input was lost, so the following text does not continue the open event.
func (p *Parser) MarkGap() {
	p.discardBuffered(len(p.raw))
	p.state.discardIncomplete()
}

// Close parses a final unterminated line and emits the buffered event.
func (p *Parser) Close() error {
	p.EndFile()
	p.state.discardIncomplete()
	return nil
}

// parseLines parses and discards the complete lines in the buffer. The search for terminator starts at searchOffset.
func (p *Parser) parseLines(terminator byte, searchOffset int) {
	start := 0
	for {
		i := bytes.IndexByte(p.raw[searchOffset:], terminator)
		if i < 0 {
			break
		}
		p.parseLine(p.raw[start:searchOffset+i], p.lower[start:searchOffset+i])
		searchOffset += i + 1
		start = searchOffset
	}
	p.discardBuffered(start)
}

func (p *Parser) discardBuffered(n int) {
	if n > 0 {
		p.raw = p.raw[:copy(p.raw, p.raw[n:])]
		p.lower = p.lower[:copy(p.lower, p.lower[n:])]
		p.hasNonASCII = p.hasNonASCII && slices.ContainsFunc(p.raw, func(b byte) bool { return b >= 0x80 })
	}
}

// splitLongLine frees space in a full buffer. Such a line is the NUL bytes of a file that was truncated while the JVM
// had it open, many lines that end in a bare CR, or application output.
func (p *Parser) splitLongLine() {
	p.discardBuffered(len(p.raw) - len(bytes.TrimLeft(p.raw, "\x00")))
	p.parseLines('\r', 0)
	if len(p.raw) == maxLineLength {
		p.parseLine(p.raw, p.lower)
		p.state.line.number--
		p.discardBuffered(maxLineLength)
	}
}

func (p *Parser) parseLine(raw, line []byte) {
	if p.state.line.number++; p.state.hooks.SkipLine != nil && p.state.hooks.SkipLine(p.state.line.number) {
		return
	}
	if p.hasNonASCII || hasPrefix(line, ansiEscape) || hasSuffix(line, ansiReset) {
		raw, line = normalizeText(string(raw))
	}
	p.parseText(raw, line)
}

// parseText parses a line of the input, or of a JSON record in it.
func (p *Parser) parseText(raw, line []byte) {
	for len(line) > 0 && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	p.state.line.raw, p.state.line.lower = raw, line
	if p.dispatchLine(raw, line) {
		p.unified.saveLineSuffix(line)
	}
}

// dispatchLine passes line to the parser of its format. It returns false for a JSON record.
func (p *Parser) dispatchLine(raw, line []byte) (isText bool) {
	if p.unified.parseFastPath(line) || p.legacy.parseFastPath(line) {
		return true
	}
	end := len(line)
	switch line = p.stripPrefix(line); {
	case len(line) == 0:
	case p.parseEnvelope(raw[end-len(line) : end]):
		return false
	case p.parseTagLine(line):
	case p.unified.parseLine(line):
	default:
		p.legacy.parseLine(line)
	}
	return true
}

// parseTagLine parses a line of OpenJ9 or the Classic VM, and reports whether line is one.
func (p *Parser) parseTagLine(line []byte) bool {
	if line[0] != '<' && len(p.state.unclosedTag) == 0 {
		// After an unknown prefix, only a tag that is specific to GC logs can start a log.
		if !hasSuffix(line, ">") {
			return false
		}
		line = line[max(0, bytes.IndexByte(line, '<')):]
		if p.state.jvm.collector != jvm.OpenJ9 && !hasPrefix(line, "<gc:") && !hasPrefix(line, "<verbosegc") && !hasPrefix(line, "<exclusive-start") {
			return false
		}
	}
	return p.classic.parseLine(line) || p.openJ9.parseLine(line)
}
