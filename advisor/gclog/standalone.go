package gclog

import (
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// standaloneParser parses the single-line events that legacy and unified logs have in common.
type standaloneParser struct {
	*logState
	legacy *legacyParser // queried only: a heap printout inside a legacy pause is not the one at exit
}

// parseLine parses a single-line event, and reports whether c is one. legacyTime is the timestamp of a legacy line, or
// nil for a unified line.
func (p *standaloneParser) parseLine(c cursor, legacyTime *timestamp) bool {
	switch c.peek() {
	case 't':
		if c.skipText("total time for which application threads were stopped:") {
			p.parseStoppedTime(c, legacyTime)
			return true
		}
		return c.skipText("terminating due to java.lang.outofmemoryerror") && p.emitOutOfMemory()
	case 's':
		return c.skipText(`safepoint "`) && p.parseSafepoint(c)
	case 'c':
		if c.skipText("collectable garbage: ") {
			p.parseCollectableGarbage(c)
			return true
		}
	case 'd':
		return c.skipText("desired survivor size ") && p.parseTenuringThreshold(c)
	case '-':
		if !c.skipText("- age") {
			return false
		}
		if age := c.readInteger(); c.skipByte(':') {
			if size := c.readInteger(); c.skipText(" bytes") {
				p.handler.Age(int(age), min(units.Bytes(size), maxSize))
			}
		}
		return true
	case 'a':
		if c.skipText("allocation stall (") {
			if _, duration, ok := cutMillisSuffix(c.text); ok {
				p.advanceClockToLine()
				p.emitStall(duration)
			}
			return true
		}
		return c.skipText("application time:")
	case 'h':
		return c.skipText("heap") && p.parseHeapLine(c)
	case 'o':
		return c.skipText("out of memory (") && p.emitOutOfMemory()
	case 'e', 'j':
		return (c.skipText("exception in thread ") && c.skipPast(`" `) || c.peek() == 'j') && c.skipText("java.lang.outofmemoryerror:") && p.emitOutOfMemory()
	case 'g':
		return (c.skipText("gc time is exceeding gctimelimit") || c.skipText("gc overhead limit exceeded too often")) && p.emitOutOfMemory()
	case 'f':
		if c.skipPhrase("from space") {
			if size, ok := c.readSize(); ok {
				p.handler.AuxEvent(AuxEvent{Kind: SurvivorSpace, Capacity: size})
			}
			return true
		}
	}
	return false
}

func (p *standaloneParser) parseStoppedTime(c cursor, legacyTime *timestamp) {
	c.skipSpaces()
	total, ok := c.readNumber()
	if !ok || !c.skipText(" seconds") {
		return
	}
	timeToSafepoint, _ := c.readNumberAfter("took:")
	if legacyTime != nil {
		p.clock.advanceTo(*legacyTime)
	} else {
		p.advanceClockToLine()
	}
	p.emitSafepoint(Safepoint{Total: total.asSeconds(), TimeToSafepoint: timeToSafepoint.asSeconds()})
}

func (p *standaloneParser) parseSafepoint(c cursor) bool {
	operation, _ := c.readUntil('"')
	timeToSafepoint, _ := c.readNumberAfter("reaching safepoint:")
	total, ok := c.readNumberAfter("total:")
	if ok && c.skipText(" ns") {
		p.advanceClockToLine()
		p.emitSafepoint(Safepoint{Operation: p.internName(operation), Total: total.asSeconds() / 1e9, TimeToSafepoint: timeToSafepoint.asSeconds() / 1e9})
	}
	return ok
}

func (p *standaloneParser) emitSafepoint(s Safepoint) {
	p.flushPause()
	p.isRecognized = true
	p.identifyEvent(p.clock.lastTimestamp, s.Total, false)
	p.handler.Safepoint(s)
}

func (p *standaloneParser) parseTenuringThreshold(c cursor) bool {
	desired := units.Bytes(c.readInteger())
	threshold, ok := c.readNumberAfter("threshold")
	if c.skipPast("(max") {
		c.skipText(" threshold")
		if maximum := c.readInteger(); ok && c.skipByte(')') {
			p.handler.Threshold(min(desired, maxSize), int(threshold.mantissa), int(maximum))
		}
	}
	return true
}

// parseHeapLine parses the "Heap" that starts the printout at exit, or Epsilon's "Heap: 64M reserved, 64M (100.00%)
// committed, 3311K (5.05%) used".
func (p *standaloneParser) parseHeapLine(c cursor) bool {
	if c.isAtEnd() {
		if (p.jvm.hasEvents || p.clock.hasLaunch) && p.legacy.isIdle() {
			p.advanceClockToLine()
			p.flushPause()
			p.endShenandoahCycle()
			p.emitAuxEvent(AuxEvent{Kind: Exit})
			p.jvm.hasEvents, p.isRecognized = true, true
		}
		return true
	}
	if !c.skipText(": ") {
		return false
	}
	reserved, _ := c.readSize()
	if !c.skipText(" reserved,") {
		return false
	}
	committed, _ := c.readSize()
	c.skipPast("committed,")
	if used, ok := c.readSize(); ok {
		p.jvm.setCollectorIfUnknown(jvm.Epsilon)
		p.jvm.MaxHeap, p.jvm.hasEvents, p.isRecognized = reserved, true, true
		p.advanceClockToLine()
		p.emitAuxEvent(AuxEvent{Kind: HeapUsage, Size: used, Capacity: committed})
	}
	return true
}
