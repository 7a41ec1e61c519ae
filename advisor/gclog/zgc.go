package gclog

import (
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// zgcParser parses the cycle summaries and heap tables of ZGC. unifiedParser parses its pauses.
type zgcParser struct {
	*logState
	heapCapacity units.Bytes // committed, from the last heap table
}

// zgcGeneration is the case-sensitive letter with which generational ZGC prefixes a message.
type zgcGeneration byte

const (
	zgcMinor zgcGeneration = 'y' // "Y" marks the young phase of a major cycle
	zgcOld   zgcGeneration = 'O'
)

// parseCycle parses the text after "Garbage Collection", "Major Collection" or "Minor Collection".
func (p *zgcParser) parseCycle(c cursor, minor bool) {
	p.jvm.setCollector(jvm.ZGC)
	p.advanceClockToLine()
	p.flushPause()
	c.skipSpaces()
	cause, _ := c.readParenthesized()
	state := &p.cycle
	if c.isAtEnd() {
		if !minor {
			state.isOpen, state.Start, state.Duration = true, p.clock.now, 0
		}
		return
	}
	heap, ok := c.readChange()
	aborted := c.skipPhrase("aborted")
	if !ok && !aborted {
		p.handler.UnparsedLine(p.line.number)
		return
	}
	ended := &state.Cycle
	start, phases := state.Start, state.Duration
	*ended = Cycle{Start: p.clock.now, End: p.clock.now, Cause: Cause(p.internName(cause)), Minor: minor, Aborted: aborted, Heap: heap}
	c.skipSpaces()
	if n, ok := c.readNumber(); ok {
		ended.Duration = n.asSeconds()
		ended.Start -= ended.Duration
	} else if state.isOpen {
		ended.Start, ended.Duration = start, phases
	}
	if minor {
		ended.AllocatedDuring = state.allocatedDuringMinor
	} else {
		ended.Live = state.youngLive + state.oldLive
		state.isOpen, state.youngLive, state.oldLive = false, 0, 0
	}
	ended.Freed, ended.Allocated, state.freed, state.allocated = state.freed, state.allocated, 0, 0
	ended.Metaspace, p.pauses.open.Metaspace = p.pauses.open.Metaspace, Change{}
	ended.Heap.Capacity = p.heapCapacity
	ended.Occupancy = heap.Before.RatioTo(p.jvm.MaxHeap)
	p.jvm.hasEvents, p.isRecognized = true, true
	p.identifyEvent(p.clock.lastTimestamp, 0, false)
	p.handler.Cycle(ended)
	state.Cycle = Cycle{Start: start}
}

// parseTableRow parses a row of ZGC's heap table or age table.
func (p *zgcParser) parseTableRow(c cursor, generation zgcGeneration) {
	switch {
	case c.skipText("max capacity:"):
		p.jvm.MaxHeap, _ = c.readSize()
	case c.skipText("capacity:"):
		p.heapCapacity = readSizeColumn(c, 4)
	case generation == 0 && c.skipText("reclaimed:"):
		// In generational ZGC this row also counts the unused tails of survivor pages, so it is ignored.
		p.cycle.freed += readSizeColumn(c, 2)
	case generation == zgcMinor && c.skipText("allocated:"):
		p.cycle.allocatedDuringMinor = readSizeColumn(c, 3)
	case c.skipText("eden "): // live and garbage
		p.cycle.allocated += readSizeColumn(c, 1) + readSizeColumn(c, 2)
	case c.skipText("live:"):
		if generation == zgcOld {
			p.cycle.oldLive = readSizeColumn(c, 1)
		} else if generation != zgcMinor {
			p.cycle.youngLive = readSizeColumn(c, 1)
		}
	}
}

// readSizeColumn returns the size in column, counted from 1, of a row such as "-  13M (14%)  5M (5%)".
func readSizeColumn(c cursor, column int) (size units.Bytes) {
	for range column {
		for c.peek() == ' ' || c.peek() == '-' {
			c.offset++
		}
		size, _ = c.readSize()
		c.readCapacity()
	}
	return size
}
