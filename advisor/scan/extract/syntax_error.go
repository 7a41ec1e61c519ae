package extract

import (
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/flagdb/jvm"
)

// SyntaxError is a parse error with its byte offset.
type SyntaxError struct {
	Offset int
	Reason string // the parser's message
}

// quotationPattern matches the source excerpts in the parsers' messages.
var quotationPattern = lazyregexp.New("`[^`]*`" + `|"[^"]*"|\B'.*'\B|<[^<>]*>|&\S+|name: .*`)

// Error returns the reason with source excerpts masked, because a password that contains & or * is a
// likely cause of a parse error.
func (e *SyntaxError) Error() string {
	return quotationPattern.Get().ReplaceAllStringFunc(e.Reason, func(quoted string) string {
		words := strings.FieldsFunc(quoted, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		for _, word := range words {
			if !syntax.IsKeyword(word) && word != "elif" && word != "or" {
				return jvm.Masked
			}
		}
		return quoted
	})
}
