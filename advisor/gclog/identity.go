package gclog

import (
	"bytes"
	"hash/crc32"
	"math"
	"math/bits"

	"jvet/flagdb/units"
)

// Hooks let a caller find the events that several files share, and parse only one copy. Either may be nil.
type Hooks struct {
	// OnEvent is called at the last line that a pause, a ZGC cycle or a safepoint needs.
	OnEvent func(Identity)
	// SkipLine reports whether the line with this number, counted from 1 in each file, is to be ignored.
	SkipLine func(line int) bool
}

// Identity contains the fields that are equal in two copies of an event, regardless of line prefixes and log level.
type Identity struct {
	Fingerprint uint64        // of the timestamp, the duration, and the message or the heap size
	Date        units.Seconds // Unix time; 0 if the line has no date
	Line        int
	IsPause     bool
}

// SetHooks replaces the parser's hooks.
func (p *Parser) SetHooks(hooks Hooks) { p.state.hooks = hooks }

// identifyEvent calls Hooks.OnEvent for the event that ends on the current line.
func (s *logState) identifyEvent(eventTime, duration units.Seconds, isPause bool) {
	if s.hooks.OnEvent == nil {
		return
	}
	// Consecutive pauses of ZGC may agree in timestamp and duration, and a log may have no timestamps.
	var message []byte
	if start := bytes.Index(s.line.lower, []byte("gc(")); start >= 0 && !hasPrefix(s.line.lower[start:], "gc()") || !s.clock.isKnown {
		message = s.line.lower[max(start, 0):]
	}
	var fingerprint uint64
	if isPause && message == nil { // two short pauses of a legacy log may also agree in both
		fingerprint = uint64(s.pauses.ended.Heap.Before)
	}
	for _, field := range [...]uint64{math.Float64bits(float64(eventTime)), math.Float64bits(float64(duration)), uint64(crc32.ChecksumIEEE(message))} {
		const goldenRatio = 0x9e3779b97f4a7c15
		high, low := bits.Mul64(fingerprint^field, goldenRatio)
		fingerprint = high ^ low
	}
	c := cursor{text: bytes.TrimPrefix(s.line.lower, []byte("["))}
	date, _ := c.readDate()
	s.hooks.OnEvent(Identity{Fingerprint: fingerprint, Date: date, Line: s.line.number, IsPause: isPause})
}
