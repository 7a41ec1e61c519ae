package gclog

import (
	"bytes"

	"jvet/flagdb/units"
)

// logState is the state that the parsers of all formats share. Its methods emit the events.
type logState struct {
	handler Handler
	hooks   Hooks
	// resetParsers discards the incomplete event of each format's parser.
	resetParsers func()

	line        logLine
	unclosedTag []byte // an OpenJ9 or Classic VM line whose closing ">" is on a later line

	isRecognized bool // the current file contains a GC log
	jvm          jvmState
	clock        clock
	names        []internedName
	pauses       pauseBuffer
	cycle        cycleState
}

// logLine is the line being parsed.
type logLine struct {
	number          int // from 1 in each file
	raw, lower      []byte
	decorations     []byte    // the "[0.1s][info][gc]" of a unified line
	legacyTimestamp timestamp // replaces decorations for Shenandoah on JDK 8
}

// restoreCase returns part, a substring of l.lower, in its original letter case.
func (l *logLine) restoreCase(part []byte) string {
	if i := bytes.Index(l.lower, part); i >= 0 {
		return string(l.raw[i : i+len(part)])
	}
	return string(part)
}

func (s *logState) emitAuxEvent(event AuxEvent) {
	s.flushPause()
	s.handler.AuxEvent(event)
}

func (s *logState) emitStall(duration units.Seconds) {
	s.flushPause()
	s.handler.Stall(duration)
}

// discardIncomplete emits the buffered pause and discards every incomplete event.
func (s *logState) discardIncomplete() {
	s.flushPause()
	s.endShenandoahCycle()
	s.pauses.open, s.cycle, s.unclosedTag = Pause{}, cycleState{}, s.unclosedTag[:0]
	s.resetParsers()
}

func (s *logState) emitOutOfMemory() bool {
	s.handler.AuxEvent(AuxEvent{Kind: OutOfMemory})
	return true
}

// startNewRun starts another run. A run without a header keeps the JVM properties of the previous one.
func (s *logState) startNewRun(withHeader bool) {
	if withHeader {
		s.jvm = jvmState{firstDate: s.jvm.firstDate}
	}
	s.cycle, s.jvm.isCollectorInHeader = cycleState{}, false
	s.clock.source, s.clock.hasLaunch = noSource, withHeader
	s.handler.Restart()
}

// recordLaunch records a line that a JVM prints only at startup.
func (s *logState) recordLaunch() {
	if s.jvm.hasEvents {
		s.discardIncomplete()
		s.startNewRun(true)
	}
	s.clock.hasLaunch, s.isRecognized = true, true
}
