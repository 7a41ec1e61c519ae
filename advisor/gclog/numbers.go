package gclog

import (
	"jvet/flagdb/units"
)

// maxDigits is the number of decimal digits that always fit in an int64.
const maxDigits = 18

// readDigits appends a sequence of decimal digits to n. It returns the result and the digit count.
func (c *cursor) readDigits(n int64) (int64, int) {
	start := c.offset
	n, c.offset = scanDigits(c.text, start, n)
	return n, c.offset - start
}

// scanDigits appends the decimal digits at offset to n. It returns the result and the offset after them.
func scanDigits(text []byte, offset int, n int64) (int64, int) {
	for ; uint(offset) < uint(len(text)) && isDigit(text[offset]); offset++ {
		n = n*10 + int64(text[offset]-'0')
	}
	return n, offset
}

// readInteger skips spaces and reads an integer. It returns 0 if there is none or it is too long.
func (c *cursor) readInteger() int64 {
	c.skipSpaces()
	if n, count := c.readDigits(0); count <= maxDigits {
		return n
	}
	return 0
}

// decimal is a fixed-point number as printed. A number with more than maxDigits digits is read as zero.
type decimal struct {
	mantissa int64
	decimals int
}

var powersOfTen = [maxDigits + 1]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

func (n decimal) toFloat() float64 { return float64(n.mantissa) / powersOfTen[n.decimals] }

func (n decimal) asSeconds() units.Seconds { return units.Seconds(n.toFloat()) }

func (n decimal) asMilliseconds() units.Seconds {
	return units.Seconds(float64(n.mantissa) / (powersOfTen[n.decimals] * 1e3))
}

// readNumber reads a number with an optional decimal point or decimal comma.
func (c *cursor) readNumber() (decimal, bool) {
	text, start := c.text, c.offset
	mantissa, point := scanDigits(text, start, 0)
	end, integerDigits, decimals := point, point-start, 0
	if point+1 < len(text) && (text[point] == '.' || text[point] == ',') && integerDigits > 0 && isDigit(text[point+1]) {
		mantissa, end = scanDigits(text, point+1, mantissa)
		decimals = end - point - 1
	}
	if c.offset = end; integerDigits+decimals > maxDigits {
		return decimal{}, true
	}
	return decimal{mantissa, decimals}, integerDigits > 0
}

// parseHundredths parses seconds of the form "0.25".
func parseHundredths(text [4]byte) (units.Seconds, bool) {
	hundredths := int(text[0]-'0')*100 + int(text[2]-'0')*10 + int(text[3]-'0')
	return units.Seconds(hundredths) / 100, text[1] == '.' && isDigit(text[0]) && isDigit(text[2]) && isDigit(text[3])
}

// readNumberAfter skips past label and reads the number after it.
func (c *cursor) readNumberAfter(label string) (decimal, bool) {
	if !c.skipPast(label) {
		return decimal{}, false
	}
	c.skipSpaces()
	return c.readNumber()
}

// maxSize is larger than any heap, and small enough that sums of sizes do not overflow.
const maxSize = 256 * units.TB

// readUnit reads the suffix B, K, M, G or T, and returns n in bytes.
func (c *cursor) readUnit(n decimal) (units.Bytes, bool) {
	shift := 0
	switch c.peek() {
	case 'k':
		shift = 10
	case 'm':
		shift = 20
	case 'g':
		shift = 30
	case 't':
		shift = 40
	case 'b':
	default:
		return 0, false
	}
	c.offset++
	if n.decimals == 0 {
		return min(units.Bytes(n.mantissa), maxSize>>shift) << shift, true
	}
	return units.Bytes(min(n.toFloat()*float64(int64(1)<<shift), float64(maxSize))), true
}

// readSize reads "512K", "1.5G" or "512 K".
func (c *cursor) readSize() (units.Bytes, bool) {
	start := c.offset
	if n, count := c.readDigits(0); count > 0 && count < 12 && c.peek() == 'k' { // fast path for the most frequent form
		c.offset++
		return units.Bytes(n) * units.KB, true
	}
	c.offset = start
	c.skipSpaces()
	if n, ok := c.readNumber(); ok {
		c.skipSpaces()
		if size, ok := c.readUnit(n); ok {
			return size, true
		}
	}
	c.offset = start
	return 0, false
}

// readCapacity reads "(512K)". It skips ZGC's "(31%)" and returns 0.
func (c *cursor) readCapacity() units.Bytes {
	start := c.offset
	c.skipSpaces()
	if c.skipByte('(') && isDigit(c.peek()) {
		size, ok := c.readSize()
		if !ok {
			c.readInteger()
			c.skipByte('%')
		}
		if c.skipByte(')') {
			return size
		}
	}
	c.offset = start
	return 0
}

// readChange reads "9K->3K(16K)" or "9K(16K)->3K(16K)".
func (c *cursor) readChange() (Change, bool) {
	start := c.offset
	if before, ok := c.readSize(); ok {
		if change, hasArrow := c.readChangeFrom(before); hasArrow {
			return change, true
		}
	}
	c.offset = start
	return Change{}, false
}

// skipArrow skips "->" or its HTML-escaped form.
func (c *cursor) skipArrow() bool { return c.skipPhrase("->") || c.skipText("-&gt;") }

// readChangeFrom reads the part of a change that follows the size before. For "9K(16K)", which has no arrow, it returns
// equal Before and After.
func (c *cursor) readChangeFrom(before units.Bytes) (change Change, hasArrow bool) {
	if !c.skipText("->") {
		capacity := c.readCapacity()
		if !c.skipArrow() {
			return Change{before, before, capacity}, false
		}
	}
	after, ok := c.readSize()
	if !ok {
		return Change{}, false
	}
	return Change{before, after, c.readCapacity()}, true
}

// cutMillisSuffix removes the "2.443ms" or ", 2.443 ms" at the end of a unified or Shenandoah event, and returns its
// value.
func cutMillisSuffix(text []byte) (before []byte, duration units.Seconds, ok bool) {
	if !hasSuffix(text, "ms") {
		return text, 0, false
	}
	end := len(text) - len("ms")
	if end > 0 && text[end-1] == ' ' {
		end--
	}
	start := end
	for start > 0 && isDigit(text[start-1]) {
		start--
	}
	if start == end || start < 2 || text[start-1] != '.' && text[start-1] != ',' {
		return text, 0, false
	}
	for start--; start > 0 && isDigit(text[start-1]); {
		start--
	}
	c := cursor{text: text, offset: start}
	n, ok := c.readNumber()
	return text[:start], n.asMilliseconds(), ok
}
