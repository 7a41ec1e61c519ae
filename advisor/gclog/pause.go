package gclog

import (
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// pauseBuffer contains the two pauses that a detail line can refer to: details precede the duration in some formats and
// follow it in others.
type pauseBuffer struct {
	open     Pause // its duration has not been parsed yet
	ended    Pause // complete except for trailing details
	hasEnded bool
	// The n of their GC(n), in a unified log.
	openID, endedID int64
}

// endPause moves the open pause to pauses.ended. The caller has already advanced the clock to it.
func (s *logState) endPause(start, duration units.Seconds) {
	s.flushPause()
	pauses := &s.pauses
	pauses.ended = pauses.open // a tuple assignment would copy through a temporary
	pauses.open, pauses.hasEnded = Pause{}, true
	pauses.ended.Uptime, pauses.ended.Duration = start, duration
	s.clock.now = max(s.clock.now, start+duration)
	s.jvm.hasEvents, s.isRecognized = true, true
	s.identifyEvent(s.clock.lastPause, duration, true)
}

// flushPause emits pauses.ended, if there is one.
func (s *logState) flushPause() {
	if !s.pauses.hasEnded {
		return
	}
	s.pauses.hasEnded = false
	pause := &s.pauses.ended
	pause.deriveSizes()
	s.updateCycle(pause)
	s.handler.Pause(pause)
}

// parseCPUTimes parses "User=0.01s Sys=0.00s Real=0.01s" or "user=0.01 sys=0.00, real=0.01 secs".
func (pause *Pause) parseCPUTimes(c *cursor) {
	const frequentForm = ": user=0.00 sys=0.00, real=0.00 "
	if text := c.rest(); len(text) >= len(frequentForm) && hasPrefix(text, ": user=") && hasPrefix(text[11:], " sys=") && hasPrefix(text[20:], ", real=") && text[31] == ' ' {
		user, isUserValid := parseHundredths([4]byte(text[7:]))
		sys, isSysValid := parseHundredths([4]byte(text[16:]))
		if wall, isWallValid := parseHundredths([4]byte(text[27:])); isUserValid && isSysValid && isWallValid {
			pause.User, pause.Sys, pause.Real, pause.HasCPUTimes = user, sys, wall, true
			c.offset += len(frequentForm) - len(" ")
			return
		}
	}
	var times [3]units.Seconds
	for i := range times {
		for !c.isAtEnd() && !isDigit(c.peek()) && c.peek() != ']' {
			c.offset++
		}
		n, ok := c.readNumber()
		if !ok {
			return
		}
		times[i] = n.asSeconds()
	}
	pause.User, pause.Sys, pause.Real, pause.HasCPUTimes = times[0], times[1], times[2], true
}

// deriveSizes computes the sizes of the generation that the log omits.
func (pause *Pause) deriveSizes() {
	if !pause.Young.Known() && pause.Eden.Known() {
		pause.Young = pause.Eden.add(pause.Survivor)
	}
	switch {
	case !pause.Heap.Known():
	case pause.Young.Known() && !pause.Old.Known():
		pause.Old = pause.Heap.subtract(pause.Young)
	case pause.Old.Known() && !pause.Young.Known():
		pause.Young = pause.Heap.subtract(pause.Old)
	}
}

func (s *logState) setCause(pause *Pause, causeText []byte) {
	pause.Cause = Cause(s.internName(causeText))
	switch {
	case hasPrefix(causeText, "g1"):
		s.jvm.setCollector(jvm.G1)
	case hasPrefix(causeText, "cms"):
		s.jvm.setCollector(jvm.CMS)
	case hasPrefix(causeText, "ergonomics"):
		s.jvm.setCollectorIfUnknown(jvm.Parallel)
	}
}
