package gclog

import (
	"bytes"
	"cmp"

	"jvet/flagdb/jvm"
)

// unifiedParser parses the -Xlog format of JDK 9 and later.
type unifiedParser struct {
	*logState
	standalone *standaloneParser
	legacy     *legacyParser // queried only: a line without decorations may be part of a legacy event
	zgc        zgcParser

	decorationsWidth int   // of the previous line's decorations, which the JVM pads to a constant width
	gcID             int64 // the n of the current line's GC(n), or noID
	// incompletePause is the text of a "Pause" line without a duration: a start line, or the first part of a wrapped
	// line.
	incompletePause []byte
	incompleteLine  int
	truncatedLine   int      // the number of such a line if it has sizes, and so is not a start line
	previousSuffix  [16]byte // the end of the previous line

	regions regionCounts
}

func (p *unifiedParser) reset() { p.incompleteLine, p.truncatedLine = 0, 0 }

func (p *unifiedParser) endFile() {
	if p.truncatedLine < p.line.number { // a truncated last line is not an error
		p.reportTruncatedLine()
	}
	p.reset()
}

const noID = -1

// parseFastPath handles a GC(n) line whose decorations have the width of the previous line's, and reports whether line
// is one.
func (p *unifiedParser) parseFastPath(line []byte) bool {
	width := p.decorationsWidth
	if width == 0 || len(line) < width || line[0] != '[' || !hasPrefix(line[width-1:], "] gc(") {
		return false
	}
	p.line.decorations, p.isRecognized = line[:width], true
	return p.parseNumberedMessage(cursor{text: line, offset: width + len(" gc(")})
}

// parseLine reports whether line belongs to a unified log, and parses it if so.
func (p *unifiedParser) parseLine(line []byte) bool {
	width := measureDecorations(line)
	if width == 0 && p.legacy.hasPauses && !hasPrefix(line, "gc(") && !hasPrefix(line, "using ") {
		return false
	}
	p.line.decorations, p.gcID = line[:width], noID
	c := cursor{text: line, offset: width}
	c.skipSpaces()
	if numbered := c; numbered.skipText("gc(") && isDigit(numbered.peek()) {
		p.decorationsWidth, p.isRecognized = cmp.Or(width, p.decorationsWidth), p.isRecognized || width > 0
		return p.parseNumberedMessage(numbered)
	}
	if width > 0 && p.parseUnnumberedMessage(c) {
		return true
	}
	// The message may follow application output or an unknown prefix.
	if index := bytes.Index(line, []byte("gc(")); index > 0 && index+3 < len(line) && isDigit(line[index+3]) && line[index-1] != '<' {
		p.line.decorations = findTrailingDecorations(line[:index])
		return p.parseNumberedMessage(cursor{text: line, offset: index + len("gc(")})
	}
	if width > 0 {
		return hasPrefix(line[width:], "[") || !containsEventFragment(line[width:]) // otherwise the brackets are the prefix of a legacy line
	}
	switch {
	case p.incompleteLine == p.line.number-1 && p.line.number > 1 && p.parseContinuation(line):
	case p.parseWrappedPrefix(line):
	case !p.legacy.isIdle() || containsEventFragment(line):
		return false
	case p.parseUnnumberedMessage(c):
	case hasSuffix(line, "ms") && containsText(line, "m->"):
		p.handler.UnparsedLine(p.line.number) // the end of an event whose start is missing
	default:
		return false
	}
	return true
}

// measureDecorations returns the length of a leading "[0.1s][info ][gc,heap]". It stops at a legacy bracket, which
// contains several words or nested brackets.
func measureDecorations(line []byte) int {
	c := cursor{text: line}
	for c.peek() == '[' {
		start := c.offset
		content, closed := c.readUntil(']')
		if !closed || hasPrefix(content, "[cms") || hasSuffix(content, "secs") {
			return start
		}
		for i := 1; i < len(content); i++ {
			if b := content[i]; b == '(' || b == '[' || b != ' ' && content[i-1] == ' ' {
				return start
			}
		}
	}
	return c.offset
}

// findTrailingDecorations returns the decorations at the end of text.
func findTrailingDecorations(text []byte) []byte {
	text = bytes.TrimRight(text, " ")
	start := len(text)
	for start > 0 && text[start-1] == ']' {
		open := bytes.LastIndexByte(text[:start], '[')
		if open < 0 {
			break
		}
		start = open
	}
	return text[start:]
}

// parseNumberedMessage parses a message with a GC id. c is positioned after "GC(".
func (p *unifiedParser) parseNumberedMessage(c cursor) bool {
	id, count := c.readDigits(0)
	if count == 0 || !c.skipByte(')') {
		return false
	}
	p.gcID = id
	c.skipSpaces()
	var generation zgcGeneration
	if rest := c.rest(); len(rest) > 2 && rest[1] == ':' && (rest[0] == 'y' || rest[0] == 'o') {
		generation = zgcGeneration(p.line.raw[len(p.line.lower)-len(rest)])
		p.jvm.variant = VariantGenerational
		c.offset += len("y:")
		c.skipSpaces()
	}
	p.parseMessage(c, generation)
	return true
}

func (p *unifiedParser) parseMessage(c cursor, generation zgcGeneration) {
	switch c.peek() {
	case 'p':
		if c.skipText("pause") {
			p.parsePause(c)
			return
		}
	case 'c':
		if c.skipText("concurrent ") {
			p.parseConcurrentPhase(c)
			return
		}
	case 'u':
		if c.skipText("user=") {
			p.parseCPUTimesLine(c)
			return
		}
	case 'g':
		if c.skipText("garbage collection (") {
			c.offset--
			p.zgc.parseCycle(c, false)
			return
		}
	case 'm':
		if minor := c.skipText("minor collection"); minor || c.skipText("major collection") {
			p.jvm.variant = VariantGenerational
			p.zgc.parseCycle(c, minor)
			return
		}
	}
	if !p.parseDetail(c) && p.jvm.collector == jvm.ZGC {
		p.zgc.parseTableRow(c, generation)
	}
}

// parseUnnumberedMessage parses a message without a GC id, and reports whether it was recognized.
func (p *unifiedParser) parseUnnumberedMessage(c cursor) bool {
	_ = c.skipText("y: ") || c.skipText("o: ")
	switch {
	case c.skipText("pause "), len(c.rest()) == len("pause") && c.skipText("pause"):
		if _, _, hasDuration := cutMillisSuffix(c.text); !hasDuration && p.jvm.collector == jvm.Shenandoah {
			return true // a row of Shenandoah's statistics table
		}
		if name := c; len(p.line.decorations) == 0 {
			if kind, _ := readPauseKind(&name); kind == "" && !c.isAtEnd() {
				return false // application output
			}
		}
		p.parsePause(c)
	case c.skipText("metaspace: "):
		p.parseMetaspace(c)
	case c.skipText("promotion failed") && c.isAtEnd():
		p.pauses.open.Failures |= PromotionFailure
	case len(p.line.decorations) > 0 && (c.skipText("trigger: ") || c.skipText("cancelling gc: ")):
		p.jvm.setCollectorIfUnknown(jvm.Shenandoah)
	case p.standalone.parseLine(c, nil):
	case p.parseHeaderLine(c):
		p.advanceClockToLine()
	default:
		return false
	}
	return true
}

func (p *unifiedParser) parseCPUTimesLine(c cursor) {
	if ended := &p.pauses.ended; p.pauses.hasEnded && p.pauses.endedID == p.gcID {
		if ended.parseCPUTimes(&c); ended.Cause != CauseCMSFinalRemark {
			p.flushPause()
		}
	}
}
