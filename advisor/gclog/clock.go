package gclog

import (
	"time"

	"jvet/flagdb/units"
)

// timeSource is a kind of timestamp. A higher value takes precedence.
type timeSource int8

const (
	noSource     timeSource = iota
	prefixSource            // a date that a log collector prepended to the line
	dateSource              // a date, or another counter that does not start at JVM launch
	uptimeSource
)

// timestamp is a time value from the log, with its source.
type timestamp struct {
	source timeSource
	value  units.Seconds
}

// clock maps the timestamps of all runs onto one monotonic time axis.
type clock struct {
	start, now units.Seconds
	isKnown    bool

	// The state of the current run.
	source        timeSource
	offset        units.Seconds
	lastPause     units.Seconds // as printed, without offset
	lastTimestamp units.Seconds // of any line, as printed
	hasLaunch     bool          // the log contains the JVM's launch

	prefixDate units.Seconds // the last date in a line's prefix
}

// Span returns the time range that the log covers. isKnown is false if the log has no timestamps.
func (p *Parser) Span() (start, end units.Seconds, isKnown bool) {
	return p.state.clock.start, p.state.clock.now, p.state.clock.isKnown
}

// StartTime locates the start of a log within its JVM's run. Rotated files are sorted by it.
type StartTime struct {
	HasLaunch     bool          // the log contains the launch of the current run
	HasEvents     bool          // the current run has at least one event
	HasTimestamps bool          // at least one timestamp was parsed
	Start         units.Seconds // the first uptime
	Date          units.Seconds // the first date as Unix time; 0 if there is none
}

// StartTime returns the start of the text parsed so far.
func (p *Parser) StartTime() StartTime {
	return StartTime{HasLaunch: p.state.clock.hasLaunch, HasEvents: p.state.jvm.hasEvents, HasTimestamps: p.state.clock.isKnown, Start: p.state.clock.start, Date: p.state.jvm.firstDate}
}

// advanceTo advances the clock to t. It ignores a timestamp whose source has lower precedence than the current one.
func (c *clock) advanceTo(t timestamp) {
	if t.source == noSource && c.source == prefixSource {
		t = timestamp{prefixSource, c.prefixDate}
	}
	if t.source == noSource || t.source < c.source {
		return
	}
	if t.source > c.source {
		if t.source == uptimeSource && c.source == noSource && (c.hasLaunch || !c.isKnown) {
			if !c.hasLaunch {
				c.start = t.value
			}
			c.offset = c.now
		} else {
			c.offset = c.now - t.value
		}
		c.source, c.lastPause, c.isKnown = t.source, 0, true
	}
	c.now, c.lastTimestamp = max(c.now, t.value+c.offset), t.value
}

// advanceClockToPause advances the clock to the timestamp of a pause. Lines of other threads may be slightly out of
// order but pauses never are, so a decreasing uptime starts a new run.
func (s *logState) advanceClockToPause(t timestamp) {
	c := &s.clock
	if t.source == noSource && c.prefixDate > 0 { // only a pause proves that the JVM prints no timestamps
		t = timestamp{prefixSource, c.prefixDate}
	}
	if t.source == c.source && (t.value < c.lastPause-1 || t.value < c.lastPause/2) {
		if t.source == uptimeSource {
			s.flushPause()
			s.startNewRun(false)
		}
		c.source = noSource
	}
	if c.advanceTo(t); t.source == c.source {
		c.lastPause = t.value
	}
}

// dateLength is the length of "2019-12-22T00:00:31.865-0800".
const dateLength = 28

func isDate(text []byte) bool {
	return len(text) >= len("2006-01-02t15:04:05") && text[4] == '-' && text[7] == '-' && text[10] == 't' && isDigit(text[0])
}

func hasLegacyDate(text []byte) bool {
	return len(text) > dateLength && text[dateLength] == ':' && (text[23] == '+' || text[23] == '-') && isDate(text)
}

// readDate reads an ISO 8601 date with an optional zone offset, and returns it as Unix time.
func (c *cursor) readDate() (units.Seconds, bool) {
	start := c.offset
	var parts [5]int
	for i, separator := range [...]byte{'-', '-', 't', ':', ':'} {
		n, count := c.readDigits(0)
		if parts[i] = int(n); count == 0 || count > 4 || !c.skipByte(separator) {
			c.offset = start
			return 0, false
		}
	}
	seconds, _ := c.readNumber()
	minute := time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4], 0, 0, time.UTC).Unix()
	return units.Seconds(minute-c.readZoneOffset()) + seconds.asSeconds(), true
}

// readZoneOffset reads "Z", "+0100" or "+01:00", and returns the offset from UTC in seconds.
func (c *cursor) readZoneOffset() int64 {
	sign := int64(1)
	if c.skipByte('-') {
		sign = -1
	} else if !c.skipByte('+') {
		c.skipByte('z')
		return 0
	}
	zone, count := c.readDigits(0)
	if count == 2 && c.skipByte(':') {
		zone, _ = c.readDigits(zone)
	}
	return sign * (zone/100%100*3600 + zone%100*60)
}

// parseTrailingDate parses the "Jan 08 09:00:00 2008" at the end of text, as older IBM JVMs print it.
func parseTrailingDate(text []byte) timestamp {
	const layout = "Jan _2 15:04:05 2006"
	date, err := time.Parse(layout, string(text[max(0, len(text)-len(layout)):]))
	if err != nil {
		return timestamp{}
	}
	return timestamp{dateSource, units.Seconds(date.Unix())}
}

// parseDateStamp parses the date at the start of text, and records it if it is the first in the log.
func (s *logState) parseDateStamp(text []byte) timestamp {
	c := cursor{text: text}
	date, ok := c.readDate()
	if !ok {
		return timestamp{}
	}
	if s.jvm.firstDate == 0 {
		s.jvm.firstDate = date
	}
	return timestamp{dateSource, date}
}

// parseLineTimestamp returns the timestamp with the highest precedence among the line's decorations. The JVM prints
// them in a fixed order, so of two nanosecond values the second is the uptime.
func (s *logState) parseLineTimestamp() (selected timestamp) {
	const year1973 = 1e11 // Unix time in milliseconds; larger than any uptime
	var date []byte
	selected = s.line.legacyTimestamp
	for c := (cursor{text: s.line.decorations}); c.skipByte('['); c.readUntil(']') {
		if isDate(c.rest()) {
			if date = c.rest(); s.jvm.firstDate == 0 {
				s.parseDateStamp(date)
			}
			continue
		}
		n, ok := c.readNumber()
		switch {
		case !ok:
		case c.peek() == 's':
			return timestamp{uptimeSource, n.asSeconds()}
		case c.skipText("ms") && n.mantissa < year1973:
			return timestamp{uptimeSource, n.asMilliseconds()}
		case hasSuffix(c.text[:c.offset], "ms"):
			selected = timestamp{dateSource, n.asMilliseconds()}
		case c.skipText("ns"):
			selected = timestamp{dateSource, n.asSeconds() / 1e9}
		}
	}
	if selected.source == noSource && date != nil {
		return s.parseDateStamp(date)
	}
	return selected
}

func (s *logState) advanceClockToLine() { s.clock.advanceTo(s.parseLineTimestamp()) }
