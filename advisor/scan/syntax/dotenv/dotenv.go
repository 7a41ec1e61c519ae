// Package dotenv reads the JVM options in environment files.
package dotenv

import (
	"strings"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/sourcemap"
)

var assignmentPattern = lazyregexp.New(`(?m)^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*=[ \t]*("(?:[^"\\]|\\(?s:.))*"|'[^']*'|(?:\\\r?\n|[^\r\n])*)`)

// Read reads a .env file, in which an unquoted value may contain spaces.
func Read(s *extract.Scope, _ string, source sourcemap.Text) error {
	indexed := sourcemap.NewIndexed(source)
	for _, m := range assignmentPattern.Get().FindAllStringSubmatchIndex(indexed.Content, -1) {
		s.AddStatement(indexed.Slice(m[2], m[1]).Bounds())
		start, end := m[4], m[5]
		// Some consumers do not strip quotes, so a value that becomes empty stays unquoted.
		item := &sourcemap.Item{}
		if start < end && sourcemap.FindClosingQuote(indexed.Content[:end], start) == end-1 {
			start, end = start+1, end-1
		} else {
			if comment := strings.Index(strings.ReplaceAll(indexed.Content[start-1:end], "\t", " "), " #"); comment >= 0 {
				end = max(start, start-1+comment)
			}
			bounds := indexed.Slice(start, end).Bounds()
			item = &sourcemap.Item{Outer: bounds, Inner: bounds, QuoteChars: " "}
		}
		s.DefineVariable(indexed.Content[m[2]:m[3]], s.Interpolate(indexed.Slice(start, end).Unescape(`"`).WithItem(item)))
	}
	return nil
}
