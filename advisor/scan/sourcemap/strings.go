package sourcemap

import (
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
)

// Whitespace contains the characters that separate words.
const Whitespace = " \t\r\n"

// IsSpace reports whether c is in Whitespace.
func IsSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsNameByte reports whether c is valid in a variable name.
func IsNameByte(c byte) bool { return c == '_' || '0' <= c && c <= '9' || IsLetter(c) }

// StartsWithAny reports whether s starts with one of the characters.
func StartsWithAny(s, characters string) bool { return strings.IndexAny(s, characters) == 0 }

// EndsWithAny reports whether s ends with one of characters.
func EndsWithAny(s, characters string) bool {
	return s != "" && StartsWithAny(s[len(s)-1:], characters)
}

// SplitLineAround returns the text before and after bounds on its lines, without line endings.
func SplitLineAround(source string, bounds Span) (before, after string) {
	before = source[strings.LastIndexAny(source[:bounds.Start], "\r\n")+1 : bounds.Start]
	after = source[bounds.End:]
	if end := strings.IndexAny(after, "\r\n"); end >= 0 {
		after = after[:end]
	}
	return before, after
}

// DetectLineEnding returns the line ending of the line that contains offset or, if it has none, of the previous line.
func DetectLineEnding(source string, offset int) string {
	end := strings.IndexAny(source[offset:], "\r\n") + offset
	if end < offset {
		if end = strings.LastIndexAny(source, "\r\n"); end > 0 && source[end-1] == '\r' {
			end--
		}
	}
	switch {
	case end < 0 || source[end] == '\n':
		return "\n"
	case strings.HasPrefix(source[end:], "\r\n"):
		return "\r\n"
	}
	return "\r"
}

var commentPattern = lazyregexp.New(`(?m)^[ \t]*#.*|<!--(?s:.*?)-->`)

// BlankComments replaces comment lines and XML comments with spaces, preserving all offsets.
func BlankComments(source string) string {
	return commentPattern.Get().ReplaceAllStringFunc(source, func(comment string) string { return strings.Repeat(" ", len(comment)) })
}
