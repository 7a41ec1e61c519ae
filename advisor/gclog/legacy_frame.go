package gclog

import "jvet/flagdb/jvm"

// openFrame pushes a frame. c is positioned after the opening bracket.
func (p *legacyParser) openFrame(c *cursor) {
	kind := readFrameKind(c)
	switch kind {
	case pauseFrame, fullGCFrame:
		kind = p.openPause(c, kind)
	case parNewFrame:
		if size := *c; !p.isInPause() && size.skipByte(' ') && isDigit(size.peek()) { // JDK 5 without details
			p.jvm.setCollectorIfUnknown(jvm.CMS)
			kind = p.openPause(c, pauseFrame)
		}
	case occupancyFrame:
		if p.depth == 1 && p.pauses.open.Kind == Young {
			p.pauses.open.Kind = Remark
		}
	case cmsConcurrentFrame, g1ConcurrentFrame:
		p.parseConcurrentPhase(c, kind)
	case g1SizesFrame, g1EarlySizesFrame, g1WorkersFrame, cpuTimesFrame:
		if p.pauses.hasEnded && !p.isInPause() {
			p.parseTrailer(c, kind)
		}
		if c.skipText(" secs]") {
			return
		}
		kind = phaseFrame
		c.skipToBracket()
	case shenandoahFrame:
		p.parseShenandoahFrame(c)
	case unknownFrame, phaseFrame:
		c.skipToBracket()
	}
	if p.depth == len(p.frames) {
		p.discardFrames()
	}
	p.frames[p.depth] = frame{kind: kind}
	p.depth++
}

// discardFrames discards the open brackets of an event that will never be completed.
func (p *legacyParser) discardFrames() {
	if p.isInPause() {
		p.handler.UnparsedLine(p.startLine)
	} else if p.depth > 0 && p.frames[0].kind == phaseFrame {
		p.isPhaseInterrupted = true
	}
	p.depth = 0
}

// mayScavenge reports whether the open pause may be a remark that has not yet run the young collection of
// CMSScavengeBeforeRemark. Without details or a cause, its prefix is identical to that of any other pause.
func (p *legacyParser) mayScavenge() bool {
	pause := &p.pauses.open
	if p.depth != 1 || !p.isInPause() || p.hasScavenged || p.jvm.collector == jvm.G1 {
		return false
	}
	expected := p.isAfterInitialMark || p.startLine == p.line.number
	return pause.Kind == Remark || expected && pause.Kind == Young && pause.Cause == "" && !pause.Young.Known() && !p.frames[0].sizes.Known()
}

func (p *legacyParser) openPause(c *cursor, kind frameKind) frameKind {
	pause := &p.pauses.open
	if p.mayScavenge() {
		p.hasScavenged = true
		return nestedPauseFrame
	}
	if p.isInPause() {
		p.nextTimestamp = timestamp{} // its digits may be concatenated with those of the truncated line
	}
	p.discardFrames()
	p.flushPause()
	*pause = Pause{Kind: Young}
	p.start, p.startLine, p.startsCycle, p.hasScavenged = p.nextTimestamp, p.line.number, false, false
	if !p.clock.isKnown { // so that a later timestamp of another thread does not become the log's start
		p.clock.advanceTo(p.start)
	}
	c.skipSpaces()
	switch {
	case kind == fullGCFrame:
		pause.Kind = Full
	case !isLetter(c.peek()):
	case c.skipText("pause"):
		p.jvm.setCollector(jvm.G1)
	case c.skipText("remark"):
		pause.Kind = Remark
		p.jvm.setCollector(jvm.G1)
	case c.skipText("cleanup"):
		pause.Kind = Cleanup
		p.jvm.setCollector(jvm.G1)
	}
	c.skipSpaces()
	cause := *c
	if causeText, ok := cause.readParenthesized(); ok && string(causeText) != "young" && string(causeText) != "mixed" && string(causeText) != "partial" {
		*c = cause
		if p.setCause(pause, causeText); pause.Cause == CauseCMSInitialMark {
			pause.Kind = InitialMark
		} else if pause.Cause == CauseCMSFinalRemark && kind != fullGCFrame {
			pause.Kind = Remark
		}
	}
	return pauseFrame
}

func (p *legacyParser) closeFrame() {
	if p.depth == 0 {
		return
	}
	top := &p.frames[p.depth-1]
	if (top.kind == pauseFrame || top.kind == nestedPauseFrame) && !top.hasDuration {
		return // an unmatched bracket
	}
	p.depth--
	switch {
	case top.kind == pauseFrame:
		p.closePause(top)
	case p.isInPause():
		p.closeInnerFrame(top, &p.pauses.open)
	case p.pauses.hasEnded && (top.kind == metaspaceFrame || top.kind == permGenFrame): // G1 prints these sizes after the pause
		p.closeInnerFrame(top, &p.pauses.ended)
	}
}

func (p *legacyParser) closeInnerFrame(part *frame, pause *Pause) {
	switch part.kind {
	case defNewFrame:
		pause.Young = part.sizes
		p.jvm.setCollectorIfUnknown(jvm.Serial)
	case parNewFrame:
		pause.Young = part.sizes
		p.jvm.setCollectorIfUnknown(jvm.CMS)
	case scavengeFrame:
		pause.Young = part.sizes
		p.jvm.setCollector(jvm.Parallel)
	case parallelOldFrame:
		pause.Old = part.sizes
	case tenuredFrame:
		pause.Old, pause.Kind = part.sizes, Full
		p.jvm.recordTenuredGeneration()
	case cmsFrame:
		pause.Old, pause.Kind = part.sizes, Full
		p.jvm.setCollector(jvm.CMS)
	case initialMarkFrame:
		pause.Old, pause.Kind = part.sizes, InitialMark
		p.jvm.setCollector(jvm.CMS)
	case remarkFrame:
		if pause.Old, pause.Young = part.sizes, (Change{}); pause.Kind != Full {
			pause.Kind = Remark
		}
		p.jvm.setCollector(jvm.CMS)
	case permGenFrame:
		pause.Metaspace, p.jvm.hasPermGen = part.sizes, true
	case metaspaceFrame: // the third size is reserved address space, not capacity
		pause.Metaspace = Change{Before: part.sizes.Before, After: part.sizes.After}
	}
}

func (p *legacyParser) closePause(top *frame) {
	pause := &p.pauses.open
	pause.Heap = top.sizes
	if pause.Kind == Young && top.sizes.Known() && !top.hasArrow {
		// Without PrintGCDetails, initial mark and remark have the same format.
		if pause.Kind = InitialMark; p.isAfterInitialMark || p.hasScavenged {
			pause.Kind = Remark
		}
		p.jvm.setCollector(jvm.CMS)
	}
	if pause.Kind != Young {
		p.isAfterInitialMark = pause.Kind == InitialMark
	}
	if pause.Kind == Full && pause.Old.Known() && pause.Heap.Known() && pause.Young.Known() {
		// If a young collection ran first, the young sizes do not include the full collection.
		pause.Young.After = max(0, pause.Heap.After-pause.Old.After)
	}
	p.advanceClockToPause(p.start)
	start := p.clock.now
	if p.start.source == p.clock.source && p.clock.isKnown {
		start = p.start.value + p.clock.offset
	}
	p.endPause(start, top.duration.asSeconds())
	p.hasPauses = true
	if p.startsCycle {
		p.startG1Cycle()
	} else if p.pauses.ended.Kind == Cleanup { // the last event of a G1 cycle that is always logged
		p.finishCycle()
	}
}

// parseConcurrentPhase parses "mark: 0.079/0.082 secs" from CMS or "mark-end, 1.8097155 secs" from G1.
func (p *legacyParser) parseConcurrentPhase(c *cursor, kind frameKind) {
	start := c.offset
	c.skipToBracket()
	phase := cursor{text: c.text[:c.offset], offset: start}
	p.clock.advanceTo(p.nextTimestamp)
	p.isRecognized = p.isRecognized || p.clock.isKnown
	if kind == g1ConcurrentFrame {
		p.jvm.setCollector(jvm.G1)
		if wallTime, ok := phase.readNumberAfter("-end,"); ok {
			p.cycle.Duration += wallTime.asSeconds()
		}
		return
	}
	p.jvm.setCollector(jvm.CMS)
	reset := hasPrefix(phase.rest(), "reset")
	if _, hasDuration := phase.readUntil('/'); hasDuration {
		p.flushPause() // the next CPU times belong to this phase, not to the pause
		wallTime, _ := phase.readNumber()
		if p.cycle.Duration += wallTime.asSeconds(); reset {
			p.finishCycle()
		}
	}
}

// parseTrailer parses a bracket with details of the preceding pause.
func (p *legacyParser) parseTrailer(c *cursor, kind frameKind) {
	pause := &p.pauses.ended
	switch kind {
	case cpuTimesFrame:
		pause.parseCPUTimes(c)
		p.flushPause()
	case g1WorkersFrame:
		workers, _ := c.readNumberAfter("workers:")
		pause.Workers = int(workers.mantissa)
	case g1EarlySizesFrame:
		pause.Heap, _ = c.readChange()
	case g1SizesFrame:
		p.jvm.setCollector(jvm.G1)
		pause.Eden, _ = c.readChange()
		if c.skipPhrase("survivors:") {
			pause.Survivor, _ = c.readChange()
		}
		if c.skipPhrase("heap:") {
			pause.Heap, _ = c.readChange()
		}
	}
}
