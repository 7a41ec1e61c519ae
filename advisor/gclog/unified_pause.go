package gclog

import (
	"bytes"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// maxConcatenatedLines bounds the recursion on a line that consists of many truncated lines.
const maxConcatenatedLines = 8

// parsePause parses the text after "Pause " in a unified log or a JDK 8 Shenandoah log.
func (p *unifiedParser) parsePause(c cursor) {
	pauses := &p.pauses
	p.reportTruncatedLine()
	c.skipSpaces()
	if bracketIndex := bytes.IndexByte(c.rest(), '['); bracketIndex >= 0 { // truncated, and followed by the next line
		p.handler.UnparsedLine(p.line.number)
		if next := c.rest()[bracketIndex:]; measureDecorations(next) > 0 && bytes.Count(next, []byte("pause")) < maxConcatenatedLines {
			p.parseLine(next)
		}
		return
	}
	text, duration, hasDuration := cutMillisSuffix(c.text)
	if !hasDuration {
		p.recordPauseStart(c)
		return
	}
	p.incompleteLine = 0
	c.text = text
	kind, collector := readPauseKind(&c)
	if kind == "" {
		// At debug level, ZGC also logs the phases of a pause, such as "Pause Roots Setup (VM Thread)".
		if !hasSuffix(text, "thread) ") && !containsText(text, "(zworker") && !containsText(text, "roots") {
			p.handler.UnparsedLine(p.line.number)
		}
		return
	}
	if collector != "" {
		p.jvm.setCollector(collector)
	}
	end := p.parseLineTimestamp()
	if !p.clock.isKnown { // the log starts with this pause, and its timestamp is that of its end
		p.clock.advanceTo(timestamp{end.source, max(0, end.value-duration)})
	}
	p.advanceClockToPause(end)

	pause := &pauses.open
	pause.Kind = kind
	flags := p.parseQualifiers(&c, pause, collector)
	if heap, ok := c.readChange(); ok {
		p.setHeapSizes(pause, heap)
	}
	if kind == InitialMark && collector == "" {
		if pause.Cause == "" || pause.Cause == CauseCMSInitialMark {
			p.jvm.setCollector(jvm.CMS)
		} else { // G1 before JDK 11
			pause.Kind, flags.startsCycle = Young, true
		}
	}
	if pauses.hasEnded && pauses.endedID != p.gcID {
		p.mergeNestedPause(pause, duration)
	}
	if kind == InitialMark && collector == jvm.Shenandoah {
		p.flushPause()
		p.endShenandoahCycle()
		p.cycle.Minor = flags.isMinor
	}

	start := p.clock.now
	if p.clock.isKnown {
		start = max(p.clock.start, start-duration)
	}
	p.endPause(start, duration)
	pauses.endedID = p.gcID
	switch {
	case flags.startsCycle:
		p.jvm.setCollector(jvm.G1)
		p.startG1Cycle()
	case collector == jvm.Shenandoah && kind == Cleanup:
		p.cycle.isFinishing = true
		p.flushPause()
	case collector == jvm.Shenandoah && kind != Degenerated, collector == jvm.ZGC:
		p.flushPause()
	}
}

// readPauseKind reads the name of a pause. It also returns the collector if the name is specific to one.
func readPauseKind(c *cursor) (Kind, jvm.Collector) {
	switch {
	case c.skipText("young"):
		return Young, ""
	case c.skipText("full"):
		c.skipPhrase("gc")
		return Full, ""
	case c.skipText("remark"):
		return Remark, ""
	case c.skipText("cleanup"):
		return Cleanup, jvm.G1
	case c.skipText("mixed"):
		return Mixed, jvm.G1
	case c.skipPhrase("initial mark"):
		return InitialMark, ""
	case c.skipPhrase("mark start"):
		return InitialMark, jvm.ZGC
	case c.skipPhrase("mark end"):
		return Remark, jvm.ZGC
	case c.skipPhrase("relocate start"):
		return Relocate, jvm.ZGC
	case c.skipPhrase("init mark"):
		return InitialMark, jvm.Shenandoah
	case c.skipPhrase("final mark"):
		return Remark, jvm.Shenandoah
	case c.skipPhrase("init update refs"):
		return Relocate, jvm.Shenandoah
	case c.skipPhrase("final update refs"), c.skipPhrase("final roots"):
		return Cleanup, jvm.Shenandoah
	case c.skipText("init"), c.skipText("final"), c.skipText("verify"): // the pauses of modes that were later removed
		c.skipWords()
		return Cleanup, jvm.Shenandoah
	case c.skipPhrase("degenerated gc"):
		return Degenerated, jvm.Shenandoah
	}
	return "", ""
}

// cycleFlags contains the cycle properties that the qualifiers of a pause state.
type cycleFlags struct{ startsCycle, isMinor bool }

// parseQualifiers parses the parenthesized qualifiers after the name of a pause. For ZGC and Shenandoah they contain no
// cause.
func (p *unifiedParser) parseQualifiers(c *cursor, pause *Pause, collector jvm.Collector) (flags cycleFlags) {
	for {
		c.skipSpaces()
		qualifier, ok := c.readParenthesized()
		switch {
		case !ok:
			return flags
		case collector == jvm.ZGC:
		case collector == jvm.Shenandoah:
			if flags.isMinor = flags.isMinor || string(qualifier) == "young"; flags.isMinor {
				p.jvm.variant = VariantGenerational
			}
		case string(qualifier) == "normal", string(qualifier) == "prepare mixed":
			p.jvm.setCollector(jvm.G1)
		case string(qualifier) == "concurrent start":
			flags.startsCycle = true
		case string(qualifier) == "mixed":
			pause.Kind = Mixed
			p.jvm.setCollector(jvm.G1)
		case hasPrefix(qualifier, "evacuation failure"):
			pause.Failures |= EvacuationFailure
		case hasPrefix(qualifier, "promotion fail"):
			pause.Failures |= PromotionFailure
		case len(qualifier) > 0 && isLetter(qualifier[0]):
			p.setCause(pause, qualifier)
		}
	}
}

// mergeNestedPause merges pauses.ended into outer if it ran inside outer: a full collection within a young one before
// JDK 13, or the young collection of CMSScavengeBeforeRemark.
func (p *unifiedParser) mergeNestedPause(outer *Pause, duration units.Seconds) {
	inner := &p.pauses.ended
	switch {
	case duration < inner.Duration:
		return
	case inner.Kind == Full && outer.Kind == Young && p.gcID == p.pauses.endedID-1:
		outer.Kind = Full
	case inner.Cause == CauseCMSFinalRemark && outer.Kind == Remark:
		if inner.Kind == Full {
			outer.Kind = Full
		}
	default:
		return
	}
	outer.Failures |= inner.Failures
	p.pauses.hasEnded = false
}
