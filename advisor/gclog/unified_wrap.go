package gclog

import "bytes"

// recordPauseStart records a "Pause" line that has no duration.
func (p *unifiedParser) recordPauseStart(c cursor) {
	p.incompletePause, p.incompleteLine = append(p.incompletePause[:0], c.rest()...), p.line.number
	if p.pauses.openID = p.gcID; bytes.IndexByte(p.incompletePause, '>') >= 0 {
		p.truncatedLine = p.line.number
	}
	if !p.clock.isKnown {
		p.advanceClockToLine()
	}
}

// parseContinuation tries to parse an undecorated line as the rest of the preceding incomplete pause. A web page wraps
// between words and a terminal at any byte, so the parts are joined without a space; names match either way.
func (p *unifiedParser) parseContinuation(line []byte) bool {
	if len(p.incompletePause)+len(line) > maxPendingLength || bytes.IndexByte(line, '[') >= 0 {
		return false
	}
	if p.incompletePause = append(p.incompletePause, line...); !isCompletePause(p.incompletePause) {
		p.incompleteLine = p.line.number // it may be the second of three parts, or application output
		return false
	}
	p.gcID, p.truncatedLine = p.pauses.openID, 0
	p.parsePause(cursor{text: p.incompletePause})
	return true
}

// isCompletePause reports whether the text after "Pause" has a name, a duration and no unexpected tokens.
func isCompletePause(text []byte) bool {
	text, _, hasDuration := cutMillisSuffix(text)
	c := cursor{text: text}
	c.skipSpaces()
	kind, _ := readPauseKind(&c)
	for more := true; more; _, more = c.readParenthesized() {
		c.skipSpaces()
	}
	c.readChange()
	c.skipSpaces()
	return hasDuration && kind != "" && c.isAtEnd()
}

// reportTruncatedLine reports the last line with sizes but no duration as unparsed. Call it when no continuation can
// follow.
func (p *unifiedParser) reportTruncatedLine() {
	if p.truncatedLine > 0 {
		p.handler.UnparsedLine(p.truncatedLine)
		p.truncatedLine = 0
	}
}

func (p *unifiedParser) saveLineSuffix(line []byte) {
	if len(line) >= len(p.previousSuffix) {
		p.previousSuffix = [16]byte(line[len(line)-len(p.previousSuffix):])
	} else {
		p.previousSuffix = [16]byte{}
	}
}

// parseWrappedPrefix parses a pause that a terminal wrapped within its "GC(12) Pause" prefix.
func (p *unifiedParser) parseWrappedPrefix(line []byte) bool {
	var buffer [3 * len(p.previousSuffix)]byte
	joined := append(append(buffer[:0], p.previousSuffix[:]...), line[:min(len(line), len(buffer)-len(p.previousSuffix))]...)
	c := cursor{text: joined}
	if !c.skipPast("gc(") || c.offset-len("gc(") >= len(p.previousSuffix) {
		return false
	}
	id := c.readInteger()
	if !c.skipByte(')') || !c.skipPhrase("pause") && !c.skipPhrase("y: pause") && !c.skipPhrase("o: pause") || c.offset <= len(p.previousSuffix) {
		return false
	}
	p.gcID = id
	p.parsePause(cursor{text: line, offset: c.offset - len(p.previousSuffix)})
	return true
}
