package gclog

import "jvet/flagdb/jvm"

// isTokenStart marks the bytes that can start a token.
var isTokenStart = [256]bool{
	'0': true, '1': true, '2': true, '3': true, '4': true, '5': true, '6': true, '7': true, '8': true, '9': true,
	'[': true, ']': true, '(': true, 'i': true, '-': true,
}

// scanTokens parses text that ends at a bracket.
func (p *legacyParser) scanTokens(c cursor) {
	for {
		text, offset := c.text, c.offset
		for uint(offset) < uint(len(text)) && !isTokenStart[text[offset]] {
			offset++
		}
		if c.offset = offset; offset >= len(text) {
			return
		}
		switch b := text[offset]; {
		case isDigit(b):
			if c.offset = p.parseFrequentToken(text, offset); c.offset == offset {
				p.parseNumericToken(&c)
			}
		case b == '[':
			c.offset++
			p.openFrame(&c)
			p.nextTimestamp = timestamp{}
		case b == ']':
			c.offset++
			p.closeFrame()
			p.nextTimestamp = timestamp{}
		case b == '(' && p.isInPause():
			p.parseQualifier(&c)
		case b == 'i' && c.skipText("icms_dc="):
			p.jvm.setCollector(jvm.CMS)
			p.jvm.variant = VariantIncremental
			c.readInteger()
		case b == '-' && p.depth == 1 && p.isInPause() && hasPrefix(c.rest(), "--"):
			p.parseFailureDashes(&c)
		default:
			c.offset++
		}
	}
}

// parseNumericToken parses the timestamp, size change or duration that starts at the current digit.
func (p *legacyParser) parseNumericToken(c *cursor) {
	if hasLegacyDate(c.rest()) {
		p.readTimestamp(c, &p.nextTimestamp)
		return
	}
	isContinuation := c.offset > 0 && isNumberSeparator(c.text[c.offset-1])
	n, _ := c.readNumber()
	if c.skipByte(':') {
		if n.decimals == 3 && !isContinuation {
			p.nextTimestamp = timestamp{uptimeSource, n.asSeconds()}
		}
		return
	}
	if size, ok := c.readUnit(n); ok {
		sizes, hasArrow := c.readChangeFrom(size)
		if p.depth > 0 && (hasArrow || sizes.Capacity > 0) {
			top := &p.frames[p.depth-1]
			top.sizes, top.hasArrow = sizes, hasArrow
		}
		return
	}
	c.skipSpaces()
	if n.decimals == 0 || !c.skipText("sec") {
		return
	}
	c.skipByte('s')
	if c.skipSpaces(); c.peek() == ']' {
		p.recordDuration(n)
	}
}

// recordDuration assigns the duration before a closing bracket to that bracket.
func (p *legacyParser) recordDuration(n decimal) {
	switch {
	case p.depth > 0:
		top := &p.frames[p.depth-1]
		top.duration, top.hasDuration = n, true
	case p.isPhaseInterrupted:
		p.isPhaseInterrupted = false
	case n.decimals > 3 && p.hasPauses:
		p.handler.UnparsedLine(p.line.number) // the end of a pause whose start is missing
	}
}

// isNumberSeparator reports whether digits after b continue a number or a date, and so cannot start a timestamp.
func isNumberSeparator(b byte) bool { return b == '.' || b == ',' || b == '-' || b == '+' }

// parseFailureDashes parses the "--" that marks a promotion or evacuation failure in a young collection.
func (p *legacyParser) parseFailureDashes(c *cursor) {
	start := c.offset
	for c.peek() == '-' {
		c.offset++
	}
	if c.offset-start != len("--") {
		return // a separator line in a printout
	}
	if p.jvm.collector == jvm.G1 {
		p.pauses.open.Failures |= EvacuationFailure
	} else {
		p.pauses.open.Failures |= PromotionFailure
	}
}

// parseQualifier parses a parenthesized qualifier of a pause, such as "(mixed)".
func (p *legacyParser) parseQualifier(c *cursor) {
	pause := &p.pauses.open
	c.offset++
	switch {
	case c.skipText("young)"):
		if cause := *c; cause.skipByte(' ') && hasPrefix(cause.rest(), "(g") { // JDK 7 prints the cause after the kind
			causeText, _ := cause.readParenthesized()
			p.setCause(pause, causeText)
		}
	case c.skipText("mixed)"), c.skipText("partial)"):
		pause.Kind = Mixed
	case c.skipText("initial-mark)"):
		p.startsCycle = true
	case c.skipPhrase("promotion failed"):
		pause.Failures |= PromotionFailure
	case c.skipPhrase("concurrent mode failure"):
		pause.Failures |= ConcurrentModeFailure
	case c.skipPhrase("concurrent mode interrupted"):
		pause.Failures |= ConcurrentModeInterrupted
	case c.skipText("to-space"):
		pause.Failures |= EvacuationFailure
	}
}
