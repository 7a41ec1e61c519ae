package gclog

import (
	"bytes"
	"strings"
)

const (
	ansiEscape = "\x1b["
	ansiReset  = "\x1b[0m"
)

// normalizeText removes ANSI color codes and Unicode substitutions from a line. It returns the result in its original
// case and in lower case.
func normalizeText(text string) (raw, lower []byte) {
	for _, replacement := range [...][2]string{{"\ufeff", ""}, {"\u200b", ""}, {"\u00a0", " "}, {"\u2011", "-"}, {"\u2192", "->"}} {
		text = strings.ReplaceAll(text, replacement[0], replacement[1])
	}
	parts := strings.Split(text, ansiEscape)
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.TrimPrefix(strings.TrimLeft(parts[i], "0123456789;"), "m")
	}
	raw = []byte(strings.Join(parts, ""))
	lower = make([]byte, len(raw))
	copyLowercase(lower, raw)
	return raw, lower
}

// maxPrefixLength bounds the search for the columns that a service manager prepends to a line.
const maxPrefixLength = 120

// stripPrefix removes indentation and the prefix that Docker, Kubernetes, journald or a service wrapper added. After
// any other prefix pauses are still parsed, but their details are not.
func (p *Parser) stripPrefix(line []byte) []byte {
	c := cursor{text: line}
	for !c.isAtEnd() && c.peek() <= ' ' {
		c.offset++
	}
	if hasLegacyDate(c.rest()) {
		return c.rest()
	}
	skipColumns(&c)
	if start := c.offset; isDate(c.rest()) && !hasLegacyDate(c.rest()) {
		if date, ok := c.readDate(); ok && (c.isAtEnd() || c.skipByte(' ')) {
			p.state.clock.prefixDate = date
			_ = c.skipText("stdout f") || c.skipText("stderr f") || skipSyslogTag(&c)
		} else {
			c.offset = start
		}
	} else if isSyslogDate(c.rest()) {
		c.offset += len("jan 02 15:04:05")
		c.readUntil(' ')
		skipSyslogTag(&c)
	}
	c.skipSpaces()
	return c.rest()
}

// skipColumns skips "app-1  | " and "INFO   | jvm 1    | 2020/01/31 12:00:00 | ".
func skipColumns(c *cursor) {
	if c.peek() == '[' {
		if hasPrefix(c.rest(), "[java]") || hasPrefix(c.rest(), "[pod/") { // from Ant and kubectl
			c.readUntil(']')
			c.skipSpaces()
		}
		return
	}
	head := c.rest()[:min(len(c.rest()), maxPrefixLength)]
	if i := bytes.IndexByte(head, '|'); i < 1 || head[i-1] != ' ' {
		return
	}
	if end := bytes.IndexAny(head, "[(<"); end >= 0 {
		head = head[:end]
	}
	c.offset += bytes.LastIndexByte(head, '|') + 1
	c.skipSpaces()
}

// skipSyslogTag skips the "host java[123]:" of journald and syslog.
func skipSyslogTag(c *cursor) bool {
	lookahead := *c
	host, _ := lookahead.readUntil(' ')
	name, found := lookahead.readUntil(':')
	if !found || len(host) == 0 || bytes.ContainsAny(host, "[(:") || !hasSuffix(name, "]") || bytes.IndexByte(name, ' ') >= 0 {
		return false
	}
	*c = lookahead
	return true
}

func isSyslogDate(text []byte) bool {
	return len(text) > 15 && text[3] == ' ' && text[6] == ' ' && text[9] == ':' && text[12] == ':' && isDigit(text[5])
}
