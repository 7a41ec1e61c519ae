package gclog

import (
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// cycleState is the concurrent cycle in progress.
type cycleState struct {
	Cycle
	isOpen bool
	// isFinishing is set after the last pause of a Shenandoah cycle that evacuates.
	isFinishing bool

	youngLive, oldLive   units.Bytes // the bytes that ZGC marked; non-generational ZGC sets only youngLive
	freed, allocated     units.Bytes // since the last cycle ended
	allocatedDuringMinor units.Bytes // allocated during the latest minor cycle

	// The result of Shenandoah's marking: all garbage, and the part selected for collection.
	hasGarbageSizes      bool
	garbage, collectable units.Bytes
}

func (s *logState) startCycle(start units.Seconds) {
	if !s.cycle.isOpen {
		s.cycle.isOpen, s.cycle.Start = true, start
	}
}

// endCycle emits the open cycle. It discards a cycle whose start is not in the log.
func (s *logState) endCycle() {
	c := &s.cycle
	if c.isOpen {
		c.End, c.Freed = max(c.End, c.Start), c.freed
		c.Live = min(c.Live, c.Heap.After)
		s.jvm.hasEvents = true
		s.handler.Cycle(&c.Cycle)
	}
	*c = cycleState{}
}

// finishCycle emits the buffered pause, and then ends the open cycle at the current time.
func (s *logState) finishCycle() {
	s.flushPause()
	s.cycle.End = s.clock.now
	s.endCycle()
}

// updateCycle applies pause to the state of a CMS, G1 or Shenandoah cycle.
func (s *logState) updateCycle(pause *Pause) {
	if pause.Kind == Young || s.jvm.collector == jvm.ZGC {
		return
	}
	c := &s.cycle
	switch pause.Kind {
	case InitialMark:
		if s.jvm.collector == jvm.CMS {
			s.endCycle() // without PrintGCDetails, the end of a cycle is not logged
			c.Occupancy = pause.Old.After.RatioTo(pause.Old.Capacity)
		}
		s.startCycle(pause.Uptime)
	case Remark:
		c.End = pause.Uptime + pause.Duration
	case Full, Degenerated:
		if c.isOpen {
			s.abortCycle(pause)
		}
	}
}

func (s *logState) abortCycle(pause *Pause) {
	// A unified log may have no line for a concurrent mode failure, so it is inferred.
	const concurrentModeBits = ConcurrentModeFailure | ConcurrentModeInterrupted
	if s.jvm.collector == jvm.CMS && pause.Failures&concurrentModeBits == 0 && s.cycle.Duration > 0 {
		if pause.Cause.IsExplicit() {
			pause.Failures |= ConcurrentModeInterrupted
		} else {
			pause.Failures |= ConcurrentModeFailure
		}
	}
	s.cycle.Aborted = s.jvm.collector != jvm.Shenandoah || !s.cycle.isFinishing
	s.cycle.End = pause.Uptime
	s.endCycle()
}

// startG1Cycle starts a cycle at the young pause that has just ended.
func (s *logState) startG1Cycle() {
	s.cycle = cycleState{}
	s.startCycle(s.clock.now)
	s.cycle.Occupancy = s.pauses.ended.Heap.After.RatioTo(s.pauses.ended.Heap.Capacity)
}
