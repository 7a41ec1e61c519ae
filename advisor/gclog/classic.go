package gclog

import (
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// classicParser parses the -verbosegc lines of Sun's and IBM's Classic VM.
type classicParser struct{ *logState }

// parseLine reports whether line is a Classic VM line, and parses it if so. Sun's form is that of JDK 1.1 to 1.3.
func (p *classicParser) parseLine(line []byte) bool {
	const sunPrefix = "<gc:"
	switch isContinuation := hasPrefix(p.unclosedTag, sunPrefix); {
	case hasPrefix(line, "<gc("):
		p.parseIBMLine(cursor{text: line})
		return true
	case hasPrefix(line, sunPrefix):
		if isContinuation {
			p.handler.UnparsedLine(p.line.number - 1)
		}
	case isContinuation && len(p.unclosedTag) < maxPendingLength:
		line = append(append(p.unclosedTag, ' '), line...)
	default:
		return false
	}
	if p.unclosedTag = p.unclosedTag[:0]; !hasSuffix(line, ">") {
		p.unclosedTag = append(p.unclosedTag, line...)
		return true
	}
	p.jvm.setCollector(jvm.Classic)
	p.isRecognized = true
	c := cursor{text: line, offset: len(sunPrefix)}
	switch {
	case c.skipPhrase("freed"):
		p.parsePause(c)
	case c.skipPhrase("synchronously running"):
		p.emitAuxEvent(AuxEvent{Kind: Finalizers, Count: int(c.readInteger())})
	case c.skipPhrase("managing allocation failure"):
		// The VM logs each action that it tries. Action 1 is the collection itself.
		if containsText(line, "type=2") && containsText(line, "action=2") {
			p.emitAuxEvent(AuxEvent{Kind: HandleFailure})
		}
	case c.skipPhrase("expanded handle space by"):
		p.emitAuxEvent(parseExpansion(c, HandleExpansion))
	case c.skipPhrase("expanded object space by"):
		p.emitAuxEvent(parseExpansion(c, ObjectSpaceExpansion))
	case c.skipPast("scan handles:"):
		p.emitAuxEvent(AuxEvent{Kind: HandleScan, Duration: units.Seconds(c.readInteger()) / 1000})
	case c.skipPhrase("out of"), c.skipPhrase("totally out of"):
		p.emitOutOfMemory()
	}
	return true
}

// parseIBMLine parses a line of IBM's Classic VM (JDK 1.2 to 1.4), which numbers its collections.
func (p *classicParser) parseIBMLine(c cursor) {
	c.skipPast(":")
	if c.skipPhrase("gc cycle started") {
		p.advanceClockToPause(parseTrailingDate(c.rest()))
	} else if c.skipPhrase("freed") {
		p.jvm.setCollector(jvm.Classic)
		p.parsePause(c)
	}
}

// parsePause parses "900 objects, 40000 bytes in 12 ms, 50% free (50000/100000)", or IBM's "40000 bytes, 50% free
// (50000/100000), in 12 ms".
func (p *classicParser) parsePause(c cursor) {
	c.skipPast("objects,")
	freed, lookahead := units.Bytes(c.readInteger()), c
	duration, hasDuration := lookahead.readNumberAfter("in")
	if !hasDuration || !lookahead.skipPhrase("ms") {
		p.handler.UnparsedLine(p.line.number)
		return
	}
	pause := Pause{Kind: Full}
	if c.skipPast("(") {
		free := units.Bytes(c.readInteger())
		c.skipByte('/')
		if total := units.Bytes(c.readInteger()); free <= total && total < maxSize && freed < maxSize {
			pause.Heap = Change{Before: total - free + freed, After: total - free, Capacity: total}
		}
	}
	p.advanceClockToPause(timestamp{})
	p.pauses.open = pause
	p.endPause(p.clock.now, duration.asMilliseconds())
	p.flushPause()
}

// parseExpansion parses "598016 to 11293488 bytes, 25% free". The percentage overflows in a large heap, so it may be
// negative.
func parseExpansion(c cursor, kind AuxKind) AuxEvent {
	event := AuxEvent{Kind: kind, Size: units.Bytes(c.readInteger())}
	c.skipPhrase("to")
	event.Capacity = units.Bytes(c.readInteger())
	c.skipPast(",")
	sign := units.Ratio(1)
	if c.skipPhrase("-") {
		sign = -1
	}
	event.Free = sign * units.Ratio(c.readInteger()) / 100
	return event
}
