package gclog

import "jvet/flagdb/jvm"

// parseConcurrentPhase parses the text after "Concurrent " in a unified log or a JDK 8 Shenandoah log.
func (p *unifiedParser) parseConcurrentPhase(c cursor) {
	if p.jvm.collector == jvm.G1 || hasPrefix(c.rest(), "cycle") || hasPrefix(c.rest(), "mark cycle") {
		p.parseG1ConcurrentPhase(c)
		return
	}
	if c.skipText("mode failure") {
		p.pauses.open.Failures |= ConcurrentModeFailure
		return
	}
	text, duration, hasDuration := cutMillisSuffix(c.text)
	if !hasDuration {
		return
	}
	p.advanceClockToLine()
	if p.pauses.ended.Cause != CauseCMSFinalRemark {
		p.flushPause()
	}
	p.cycle.Duration += duration
	switch c.text = text; {
	case p.jvm.collector == jvm.CMS && c.skipText("reset"):
		p.finishCycle()
	case p.jvm.collector == jvm.Shenandoah, hasPrefix(c.rest(), "cleanup"):
		p.parseShenandoahPhase(c)
	}
}

func (p *unifiedParser) parseG1ConcurrentPhase(c cursor) {
	switch {
	case c.skipText("mark cycle"), c.skipText("cycle"):
		p.jvm.setCollector(jvm.G1)
		if _, duration, hasDuration := cutMillisSuffix(c.text); hasDuration {
			p.advanceClockToLine()
			p.flushPause()
			p.cycle.Duration = duration
			p.finishCycle()
		}
	case c.skipText("undo cycle"): // the pause freed enough memory, so G1 skips marking
		p.cycle = cycleState{}
	}
}
