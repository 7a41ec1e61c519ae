package gclog

import (
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// endShenandoahCycle ends a cycle that had nothing to evacuate. No log line marks the end of such a cycle.
func (s *logState) endShenandoahCycle() {
	if s.jvm.collector == jvm.Shenandoah && s.cycle.End > 0 {
		s.endCycle()
	}
}

func (p *unifiedParser) parseShenandoahPhase(c cursor) {
	isCleanup, isLastPhase := hasPrefix(c.rest(), "cleanup"), hasPrefix(c.rest(), "final roots")
	cycle := &p.cycle
	if heap, ok := findChange(c); ok {
		p.jvm.setCollectorIfUnknown(jvm.Shenandoah)
		if cycle.Occupancy == 0 {
			cycle.Occupancy = heap.Before.RatioTo(heap.Capacity)
		}
		switch {
		case !isCleanup || !cycle.hasGarbageSizes:
		case cycle.isFinishing: // the heap sizes also include the objects copied out of the freed regions
			cycle.freed = cycle.collectable
		case cycle.Live == 0:
			cycle.Live, cycle.freed = max(0, heap.Before-cycle.garbage), max(0, heap.Before-heap.After)
		}
		if heap.Before = max(heap.Before, cycle.Heap.Before); isCleanup {
			cycle.Heap, cycle.End = heap, p.clock.now
		}
	}
	if isCleanup && cycle.isFinishing || isLastPhase {
		p.finishCycle()
	}
}

// parseCollectableGarbage parses Shenandoah's "139M (88%)": the garbage to collect, and its percentage of all garbage.
func (p *standaloneParser) parseCollectableGarbage(c cursor) {
	size, _ := c.readSize()
	if percent, ok := c.readNumberAfter("("); ok && c.skipText("%)") { // the older format omits regions without live objects
		p.cycle.hasGarbageSizes, p.cycle.collectable = true, size
		p.cycle.garbage = size * 100 / units.Bytes(min(percent.mantissa+1, 100)) // the JVM rounds the percentage down
	}
}

// findChange parses the first size change after an event's name.
func findChange(c cursor) (Change, bool) {
	for !c.isAtEnd() && !isDigit(c.peek()) {
		c.offset++
	}
	return c.readChange()
}

// parseShenandoahFrame parses a bracket of Shenandoah on JDK 8, which contains a message in the unified format.
func (p *legacyParser) parseShenandoahFrame(c *cursor) {
	start := c.offset
	c.skipToBracket()
	message := cursor{text: c.text[:c.offset], offset: start}
	if _, _, hasDuration := cutMillisSuffix(message.text); !hasDuration {
		p.clock.advanceTo(p.nextTimestamp)
		return
	}
	p.unified.gcID, p.line.legacyTimestamp = noID, p.nextTimestamp
	if message.skipText("pause") {
		p.jvm.setCollectorIfUnknown(jvm.Shenandoah)
		p.unified.parsePause(message)
	} else if message.skipText("concurrent ") {
		p.jvm.setCollectorIfUnknown(jvm.Shenandoah)
		p.unified.parseConcurrentPhase(message)
	}
	p.line.legacyTimestamp = timestamp{}
}
