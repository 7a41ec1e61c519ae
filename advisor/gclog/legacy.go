package gclog

import (
	"bytes"

	"jvet/flagdb/jvm"
)

// legacyParser parses the -Xloggc format of JDK 8 and earlier. That format is a tree of brackets in which
// line breaks are insignificant, and other threads may write into it at any offset.
type legacyParser struct {
	*logState
	standalone *standaloneParser
	unified    *unifiedParser // Shenandoah on JDK 8 writes unified messages in brackets

	frames [8]frame // the open brackets
	depth  int
	// pendingText is the text since the last bracket. It is parsed when the next bracket arrives.
	pendingText []byte

	nextTimestamp      timestamp // of the next bracket
	start              timestamp // of the open pause
	startLine          int
	startsCycle        bool
	hasScavenged       bool // the open remark has run its young collection
	hasPauses          bool // a complete pause has been parsed
	isAfterInitialMark bool // the last CMS pause was an initial mark
	isPhaseInterrupted bool // a pause interrupted the bracket of a concurrent phase, which is still open
}

func (p *legacyParser) reset() {
	*p = legacyParser{logState: p.logState, standalone: p.standalone, unified: p.unified, pendingText: p.pendingText[:0]}
}

// frame is an open bracket, with the last sizes and duration that it directly contains.
type frame struct {
	kind        frameKind
	sizes       Change
	hasArrow    bool // the sizes have the form "before->after"
	hasDuration bool
	duration    decimal // in seconds
}

// maxPendingLength bounds the text that is buffered across lines. Longer text is a printout between the parts of an
// event.
const maxPendingLength = 400

// isIdle reports whether the next line cannot be the continuation of a pause.
func (p *legacyParser) isIdle() bool {
	return !p.isInPause() && !hasPrefix(p.pendingText, "[gc") && !hasPrefix(p.pendingText, "[full")
}

func (p *legacyParser) isInPause() bool { return p.depth > 0 && p.frames[0].kind == pauseFrame }

// parseFastPath handles the most frequent lines of a legacy log, and reports whether line is one.
func (p *legacyParser) parseFastPath(line []byte) bool {
	switch {
	case !p.hasPauses:
		return false
	case hasLegacyDate(line):
		p.parseLine(line)
		return true
	default:
		return p.depth == 0 && len(p.pendingText) == 0 && p.pauses.hasEnded && p.jvm.collector == jvm.G1 && isG1PhaseRow(line)
	}
}

// isG1PhaseRow reports whether line consists of one row such as "   [Clear CT: 0.1 ms]". No metric uses these rows.
func isG1PhaseRow(line []byte) bool {
	if !hasPrefix(line, "   ") || !hasSuffix(line, "]") || !isDigit(line[len(line)-2]) && !hasSuffix(line, " ms]") {
		return false
	}
	_, row, _ := bytes.Cut(line, []byte("["))
	return bytes.IndexByte(row, '[') < 0 && !hasPrefix(row, "parallel time")
}

// isHeapRow reports whether the only bracket in line starts an address range, as in a heap printout.
func isHeapRow(line []byte) bool {
	if !hasSuffix(line, ")") {
		return false
	}
	addresses := line[bytes.IndexByte(line, '[')+1:]
	return hasPrefix(addresses, "0x") && bytes.IndexByte(addresses, '[') < 0
}

func (p *legacyParser) parseLine(line []byte) {
	p.line.decorations = nil
	if !hasSuffix(line, "secs]") && p.parseStandaloneLine(line) {
		return
	}
	if p.depth == 0 && len(p.pendingText) == 0 && isHeapRow(line) {
		return
	}
	line = p.prependPending(line)
	end := findParsableEnd(line)
	p.scanTokens(cursor{text: line[:end]})
	for p.depth > 0 && p.frames[p.depth-1].kind == unknownFrame {
		p.depth--
	}

	rest := line[end:]
	switch {
	case end > 0 && line[end-1] == '[', end > 0 && len(rest) > 0 && p.parseStandaloneLine(rest):
		rest = nil
	case p.depth == 0 && !hasPrefix(rest, "[") && !hasSuffix(rest, ":"):
		rest = nil // between events, only a timestamp needs to be buffered
	}
	p.pendingText = append(p.pendingText[:0], rest...)
}

// prependPending returns the buffered text followed by line.
func (p *legacyParser) prependPending(line []byte) []byte {
	if len(p.pendingText) == 0 {
		return line
	}
	// A terminal may wrap within a word, so a space is inserted only before indentation or a timestamp.
	if len(line) < len(p.line.lower) || p.readTimestamp(&cursor{text: line}, &timestamp{}) {
		p.pendingText = append(p.pendingText, ' ')
	}
	if len(p.pendingText)+len(line) > maxPendingLength && hasPrefix(p.pendingText, "[pause") {
		// Shenandoah prints statistics between the name of a pause and its sizes.
		p.pendingText = append(p.pendingText[:min(len(p.pendingText), maxNameLength)], ' ')
	}
	p.pendingText = append(p.pendingText, line...)
	return p.pendingText
}

// findParsableEnd returns the length of the prefix of line that can be parsed now. The rest may continue on the next
// line.
func findParsableEnd(line []byte) int {
	end := len(line)
	for end > 0 && line[end-1] != ']' && line[end-1] != '[' {
		end--
	}
	if end > 0 && line[end-1] == '[' {
		// An unknown, unclosed bracket is an address range, an array class name or application output.
		name := cursor{text: line, offset: end}
		if len(line)-end <= 1 && !endsInNumber(line[:end-1]) || readFrameKind(&name) != unknownFrame {
			end--
		}
	}
	if len(line)-end > maxPendingLength {
		return len(line)
	}
	return end
}

// endsInNumber distinguishes the "[C" in a class histogram row from a name that was wrapped after one letter.
func endsInNumber(text []byte) bool {
	text = bytes.TrimRight(text, " ")
	return len(text) > 0 && isDigit(text[len(text)-1])
}

// parseStandaloneLine parses a line that is not part of the bracket tree, and reports whether line is one.
func (p *legacyParser) parseStandaloneLine(line []byte) bool {
	c := cursor{text: line}
	var lineTime timestamp
	c.skipByte('\t')
	for isDigit(c.peek()) || c.peek() == ':' || c.peek() == ' ' {
		if !c.skipByte(' ') && !c.skipByte(':') && !p.readTimestamp(&c, &lineTime) {
			for isDigit(c.peek()) || c.peek() == '.' || c.peek() == '-' { // a corrupted timestamp, or a date without a time
				c.offset++
			}
		}
	}
	switch {
	case c.peek() == '[':
		return false
	case p.parseHeaderLine(c):
	case containsEventFragment(c.rest()):
		return false
	case p.standalone.parseLine(c, &lineTime):
	case c.skipText("metaspace ") && c.skipPhrase("used"):
		p.parseMetaspaceUsage(c)
	case (c.skipText("compacting perm gen") || c.skipText("concurrent-mark-sweep perm gen") || c.skipText("pspermgen ")) && c.skipPast("used"):
		p.jvm.hasPermGen = true
		p.parseMetaspaceUsage(c)
	case c.skipText("concurrent mark-sweep generation"):
		p.jvm.setCollector(jvm.CMS)
	case c.skipText("tenured generation "):
		p.jvm.recordTenuredGeneration()
	case c.skipText("psyounggen "):
		p.jvm.setCollector(jvm.Parallel)
	case c.skipText("garbage-first heap"):
		p.jvm.setCollector(jvm.G1)
	default:
		return false
	}
	return true
}

// containsEventFragment reports whether another thread wrote part of an event into line.
func containsEventFragment(line []byte) bool {
	open := bytes.IndexByte(line, '[')
	return open >= 0 && !isHeapRow(line) && (containsText(line[open:], "[gc") || containsText(line[open:], "[full")) || bytes.IndexByte(line, ']') >= 0
}

func (p *legacyParser) parseMetaspaceUsage(c cursor) {
	if used, ok := c.readSize(); ok {
		p.handler.AuxEvent(AuxEvent{Kind: MetaspaceUsage, Size: used})
	}
}

// readTimestamp reads "2019-12-22T00:00:31.865-0800:" or "1.067:" into result. It returns false for any other text,
// such as two interleaved timestamps.
func (p *legacyParser) readTimestamp(c *cursor, result *timestamp) bool {
	if rest := c.rest(); hasLegacyDate(rest) {
		if p.clock.source != uptimeSource || p.jvm.firstDate == 0 {
			*result = p.parseDateStamp(rest)
		}
		c.offset += dateLength + len(":")
		return true
	}
	start := c.offset
	if n, ok := c.readNumber(); ok && n.decimals == 3 && c.skipByte(':') {
		*result = timestamp{uptimeSource, n.asSeconds()}
		return true
	}
	c.offset = start
	return false
}
