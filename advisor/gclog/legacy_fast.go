package gclog

import "jvet/flagdb/units"

// maxFrequentLength bounds a number on the fast path, so that neither it nor its size in bytes overflows.
const maxFrequentLength = 12

// parseFrequentToken is the fast path of parseNumericToken for the tokens of nearly every line, in exactly the form that
// HotSpot prints. It returns the offset after the token, or start if the token has another form.
func (p *legacyParser) parseFrequentToken(text []byte, start int) int {
	offset := start
	if hasLegacyDate(text[start:]) {
		if p.clock.source != uptimeSource || p.jvm.firstDate == 0 || !hasPrefix(text[start+dateLength:], ": ") {
			return start
		}
		offset += dateLength + len(": ")
	} else if start > 0 && text[start-1] != ' ' {
		return start
	}
	integer, end := scanDigits(text, offset, 0)
	switch rest := text[end:]; {
	case end == offset || end-offset >= maxFrequentLength:
	case len(rest) > 4 && rest[0] == '.' && rest[4] == ':': // 12.345:
		if milliseconds, colon := scanDigits(text, end+1, integer); colon == end+4 {
			p.nextTimestamp = timestamp{uptimeSource, decimal{milliseconds, 3}.asSeconds()}
			return colon + 1
		}
	case len(rest) > 8 && rest[0] == '.' && hasPrefix(rest[8:], " secs]"): // 0.0012345 secs]
		if mantissa, space := scanDigits(text, end+1, integer); space == end+8 {
			p.recordDuration(decimal{mantissa, 7})
			return space + len(" secs")
		}
	case hasPrefix(rest, "k->") && p.depth > 0: // 9K->3K(16K)
		after, afterEnd := scanDigits(text, end+len("k->"), 0)
		if afterEnd == end+len("k->") || afterEnd-end >= maxFrequentLength || !hasPrefix(text[afterEnd:], "k(") {
			break
		}
		if capacity, unit := scanDigits(text, afterEnd+len("k("), 0); unit-afterEnd < maxFrequentLength && hasPrefix(text[unit:], "k)") {
			top := &p.frames[p.depth-1]
			top.sizes.Before, top.sizes.After, top.sizes.Capacity = units.Bytes(integer)*units.KB, units.Bytes(after)*units.KB, units.Bytes(capacity)*units.KB
			top.hasArrow = true
			return unit + len("k)")
		}
	}
	return start
}
