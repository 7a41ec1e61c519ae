package gclog

import (
	"bytes"
	"strconv"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// openJ9Parser parses the verbose GC XML of OpenJ9 and IBM J9. It parses each tag separately, because
// a file that was rotated or whose JVM was killed is not a well-formed document.
type openJ9Parser struct {
	*logState
	pauseState j9PauseState
}

// j9PauseState is the state between the start tag and the end tag of a pause.
type j9PauseState struct {
	isOpen      bool
	start       timestamp
	isBeforeGC  bool // the next sizes are those before the collection
	hasGCEnded  bool // a collection within this pause has ended
	isOldFormat bool // the format is that of J9 5 and 6
}

func (p *openJ9Parser) reset() { p.pauseState = j9PauseState{} }

// parseLine parses the tags in line, and reports whether line belongs to an OpenJ9 log.
func (p *openJ9Parser) parseLine(line []byte) (hasKnownTag bool) {
	unclosedTag := p.unclosedTag
	if p.unclosedTag = unclosedTag[:0]; len(unclosedTag) > 0 && line[0] != '<' {
		line = append(append(unclosedTag, ' '), line...)
	}
	if line[0] != '<' {
		return false
	}
	for c := (cursor{text: line}); c.skipPast("<"); {
		tag, closed := c.readUntil('>')
		if !closed {
			if len(c.rest()) < maxPendingLength && (p.jvm.collector == jvm.OpenJ9 || hasPrefix(c.rest(), "verbosegc")) {
				p.unclosedTag = append(p.unclosedTag, line[c.offset-1:]...)
				return true
			}
			break
		}
		name, _, _ := bytes.Cut(tag, []byte(" "))
		hasKnownTag = p.parseEventTag(name, tag) || p.parseSizeTag(name, tag) || p.parseHeaderTag(name, tag) || hasKnownTag
	}
	return hasKnownTag || p.jvm.collector == jvm.OpenJ9
}

func (p *openJ9Parser) recordOpenJ9() {
	p.jvm.collector, p.jvm.VM, p.isRecognized = jvm.OpenJ9, flagdb.OpenJ9VM, true
}

func findAttribute(tag []byte, name string) []byte {
	for c := (cursor{text: tag}); c.skipPast(name); {
		if start := c.offset - len(name); start > 0 && tag[start-1] == ' ' && c.skipText(`="`) {
			value, _ := c.readUntil('"')
			return value
		}
	}
	return nil
}

func parseNumericAttribute(tag []byte, name string) (decimal, bool) {
	c := cursor{text: findAttribute(tag, name)}
	return c.readNumber()
}

func (p *openJ9Parser) parseEventTag(name, tag []byte) bool {
	state, pause := &p.pauseState, &p.pauses.open
	switch string(name) {
	case "exclusive-start":
		p.openPause(tag)
	case "af", "sys", "con":
		if string(name) == "con" && string(findAttribute(tag, "event")) != "collection" {
			return true
		}
		p.openPause(tag)
		state.isOldFormat, state.isBeforeGC = true, true
		pause.Cause = classifyJ9Cause(tag)
	case "af-start", "sys-start", "concurrent-collection-start", "concurrent-global-final":
		pause.Cause = classifyJ9Cause(tag)
	case "gc-start", "gc":
		state.isBeforeGC = !state.hasGCEnded && !state.isOldFormat
		switch kind := findAttribute(tag, "type"); {
		case string(kind) == "global", string(kind) == "global garbage collect":
			pause.Kind = Full
		case pause.Kind == Full:
		case string(kind) == "global mark phase":
			pause.Kind = Remark
		default:
			pause.Kind = Young
		}
	case "gc-end":
		state.isBeforeGC, state.hasGCEnded = false, true
		if user, ok := parseNumericAttribute(tag, "usertimems"); ok {
			sys, _ := parseNumericAttribute(tag, "systemtimems")
			wallTime, _ := parseNumericAttribute(tag, "durationms")
			pause.User, pause.Sys, pause.Real = pause.User+user.asMilliseconds(), pause.Sys+sys.asMilliseconds(), pause.Real+wallTime.asMilliseconds()
			pause.HasCPUTimes = true
		}
	case "exclusive-end":
		p.closePause(tag, "durationms")
	case "time":
		if findAttribute(tag, "totalms") != nil {
			p.closePause(tag, "totalms")
		}
	case "percolate-collect":
		pause.Failures |= PromotionFailure
	case "allocation-unsatisfied":
		p.emitOutOfMemory()
	case "gc-op":
		if string(findAttribute(tag, "type")) == "heartbeat" {
			p.handler.UnparsedLine(p.line.number) // a Metronome heartbeat aggregates many pauses
		}
	default:
		return false
	}
	return true
}

func classifyJ9Cause(tag []byte) Cause {
	switch {
	case hasPrefix(tag, "af"):
		return CauseAllocationFailure
	case hasPrefix(tag, "sys") && string(findAttribute(tag, "reason")) == "vm idle":
		return CauseVMIdle
	case hasPrefix(tag, "sys") && string(findAttribute(tag, "reason")) == "rasdump":
		return CauseHeapDump
	case hasPrefix(tag, "sys"):
		return CauseSystemGC
	}
	return "Concurrent Collection"
}

func (p *openJ9Parser) openPause(tag []byte) {
	if p.pauseState.isOpen {
		p.handler.UnparsedLine(p.line.number)
	}
	p.recordOpenJ9()
	date := findAttribute(tag, "timestamp")
	p.pauseState = j9PauseState{isOpen: true, start: p.parseDateStamp(date)}
	if p.pauseState.start.source == noSource {
		p.pauseState.start = parseTrailingDate(date)
	}
	// A pause that contains no collection starts a concurrent cycle.
	p.pauses.open = Pause{Kind: InitialMark}
}

func (p *openJ9Parser) closePause(tag []byte, durationName string) {
	state := &p.pauseState
	duration, ok := parseNumericAttribute(tag, durationName)
	switch {
	case !state.isOpen:
	case !ok:
		p.handler.UnparsedLine(p.line.number)
	default:
		if pause := &p.pauses.open; state.isOldFormat {
			pause.Heap = pause.Young.add(pause.Old)
		}
		p.advanceClockToPause(state.start)
		p.endPause(p.clock.now, duration.asMilliseconds())
		p.flushPause()
	}
	*state = j9PauseState{}
}

func (p *openJ9Parser) parseSizeTag(name, tag []byte) bool {
	pause := &p.pauses.open
	free, total := "free", "total"
	var space *Change
	switch string(name) {
	case "mem-info":
		space = &pause.Heap
	case "mem":
		switch string(findAttribute(tag, "type")) {
		case "nursery", "eden":
			space = &pause.Young
		case "tenure":
			space = &pause.Old
		case "survivor":
			p.subtractSurvivorReserve(tag)
			return true
		default:
			return true
		}
	case "nursery":
		space, free, total = &pause.Young, "freebytes", "totalbytes"
	case "tenured":
		space, free, total = &pause.Old, "freebytes", "totalbytes"
	default:
		return false
	}
	freeBytes, _ := parseNumericAttribute(tag, free)
	capacity, ok := parseNumericAttribute(tag, total)
	if !ok || !p.pauseState.isOpen || freeBytes.mantissa > capacity.mantissa || units.Bytes(capacity.mantissa) > maxSize {
		return true
	}
	space.After, space.Capacity = units.Bytes(capacity.mantissa-freeBytes.mantissa), units.Bytes(capacity.mantissa)
	if p.pauseState.isBeforeGC {
		space.Before = space.After
	}
	return true
}

// subtractSurvivorReserve subtracts the empty survivor space, which OpenJ9 reports as used, from the heap and nursery
// sizes.
func (p *openJ9Parser) subtractSurvivorReserve(tag []byte) {
	total, _ := parseNumericAttribute(tag, "total")
	if !p.pauseState.isOpen || string(findAttribute(tag, "free")) != "0" {
		return
	}
	reserve := Change{After: units.Bytes(total.mantissa), Capacity: units.Bytes(total.mantissa)}
	if p.pauseState.isBeforeGC {
		reserve.Before = reserve.After
	}
	pause := &p.pauses.open
	pause.Heap, pause.Young = pause.Heap.subtract(reserve), pause.Young.subtract(reserve)
}

func (p *openJ9Parser) parseHeaderTag(name, tag []byte) bool {
	switch string(name) {
	case "verbosegc":
		p.recordOpenJ9()
	case "initialized":
		// Each rotated file repeats this tag with a higher id.
		if string(findAttribute(tag, "id")) == "1" {
			p.recordLaunch()
			p.recordOpenJ9()
			p.clock.advanceTo(p.parseDateStamp(findAttribute(tag, "timestamp")))
		}
	case "attribute":
		text := findAttribute(tag, "value")
		value, _ := strconv.ParseUint(string(text), 0, 48)
		switch string(findAttribute(tag, "name")) {
		case "gcpolicy":
			p.jvm.variant = p.internName(bytes.TrimPrefix(text, []byte("-xgcpolicy:")))
		case "maxheapsize":
			p.jvm.MaxHeap = units.Bytes(value)
		case "initialheapsize":
			p.jvm.InitialHeap = units.Bytes(value)
		case "gcthreads":
			p.jvm.ParallelWorkers = int(value)
		case "physicalmemory":
			p.jvm.Memory = units.Bytes(value)
		case "numcpus":
			p.jvm.TotalCPUs = int(value)
		case "numcpus active":
			p.jvm.CPUs = int(value)
		}
	default:
		return false
	}
	return true
}
