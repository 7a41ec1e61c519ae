package gclog

import "bytes"

// cursor scans a line that was converted to lower case. A method that returns false leaves offset unchanged.
type cursor struct {
	text   []byte
	offset int
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func containsText(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

func isDigit(b byte) bool  { return b-'0' < 10 }
func isLetter(b byte) bool { return b-'a' < 26 }

func (c *cursor) rest() []byte  { return c.text[c.offset:] }
func (c *cursor) isAtEnd() bool { return c.offset >= len(c.text) }

// peek returns the next byte, or 0 at the end of the text.
func (c *cursor) peek() byte {
	if uint(c.offset) < uint(len(c.text)) {
		return c.text[c.offset]
	}
	return 0
}

func (c *cursor) skipSpaces() {
	for c.peek() == ' ' {
		c.offset++
	}
}

// skipWords skips letters and spaces.
func (c *cursor) skipWords() {
	for isLetter(c.peek()) || c.peek() == ' ' {
		c.offset++
	}
}

// skipByte skips b if it is the next byte.
func (c *cursor) skipByte(b byte) bool {
	if c.peek() == b {
		c.offset++
		return true
	}
	return false
}

// skipText skips exact if the remaining text starts with it.
func (c *cursor) skipText(text string) bool {
	if hasPrefix(c.text[c.offset:], text) {
		c.offset += len(text)
		return true
	}
	return false
}

// skipPhrase is like skipText but ignores spaces, which copying and pasting may add or remove.
func (c *cursor) skipPhrase(phrase string) bool {
	if c.skipText(phrase) {
		return true
	}
	offset := c.offset
	for i := range len(phrase) {
		if phrase[i] == ' ' {
			continue
		}
		for offset < len(c.text) && c.text[offset] == ' ' {
			offset++
		}
		if offset == len(c.text) || c.text[offset] != phrase[i] {
			return false
		}
		offset++
	}
	c.offset = offset
	return true
}

// skipPast advances to the end of the next occurrence of exact.
func (c *cursor) skipPast(text string) bool {
	i := bytes.Index(c.rest(), []byte(text))
	if i >= 0 {
		c.offset += i + len(text)
	}
	return i >= 0
}

// readUntil returns the text before the next delimiter, and advances past the delimiter.
func (c *cursor) readUntil(delimiter byte) ([]byte, bool) {
	i := bytes.IndexByte(c.rest(), delimiter)
	if i < 0 {
		return nil, false
	}
	c.offset += i + 1
	return c.text[c.offset-i-1 : c.offset-1], true
}

// readParenthesized reads "(text)" and returns text, which may end in "()" as in "(System.gc())".
func (c *cursor) readParenthesized() ([]byte, bool) {
	start := c.offset
	if !c.skipByte('(') {
		return nil, false
	}
	content, closed := c.readUntil(')')
	if !closed {
		c.offset = start
	} else if hasSuffix(content, "(") && c.skipByte(')') {
		content = c.text[start+1 : c.offset-1]
	}
	return content, closed
}

// skipToBracket advances to the next square bracket, or to the end of the text.
func (c *cursor) skipToBracket() {
	rest := c.rest()
	if i := bytes.IndexByte(rest, ']'); i >= 0 {
		rest = rest[:i]
	}
	if i := bytes.IndexByte(rest, '['); i >= 0 {
		rest = rest[:i]
	}
	c.offset += len(rest)
}
