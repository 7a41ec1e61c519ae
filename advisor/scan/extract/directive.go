package extract

import (
	"slices"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/sourcemap"
)

const directivePrefix = "jvet:"

var directivePattern = lazyregexp.New(`(?im)(?:#|;|<!--|^[ \t]*!|/\*|//|::|\brem\b)[ \t]*jvet:[ \t]*ignore\b[ \t=:]*((?:[a-z][a-z0-9]*(?:-[a-z0-9]+)+[ \t,]*)*)`)

// IgnoreDirective is a "jvet:ignore" comment. It applies to its own line if that contains code,
// otherwise to the next line of code, and to the whole statement that starts there.
type IgnoreDirective struct {
	sourcemap.Span
	Offset int      // of the comment
	Rules  []string // empty for all rules
}

// Covers reports whether the directive suppresses rule at offset.
func (s IgnoreDirective) Covers(offset int, rule string) bool {
	return s.ContainsOffset(offset) && (len(s.Rules) == 0 || slices.Contains(s.Rules, rule))
}

// IgnoreDirectives returns the document's "jvet:ignore" comments.
func (d *Document) IgnoreDirectives() []IgnoreDirective {
	if !strings.Contains(d.Source, directivePrefix) && !strings.Contains(d.Source, strings.ToUpper(directivePrefix)) {
		return nil
	}
	var directives []IgnoreDirective
	for _, m := range directivePattern.Get().FindAllStringSubmatchIndex(d.Source, -1) {
		before, after := sourcemap.SplitLineAround(d.Source, sourcemap.Span{Start: m[0], End: m[0]})
		line := sourcemap.Span{Start: m[0] - len(before), End: m[0] + len(after)}
		isAlone := strings.Trim(before, sourcemap.Whitespace+"{-@") == ""
		if isAlone {
			line = d.FindNextCodeLine(line.End)
		}
		covered := line
		for _, statement := range d.statements {
			// A continued line cannot contain a comment, so a directive at the end of the statement also applies.
			if line.ContainsOffset(statement.Start) || !isAlone && line.ContainsOffset(statement.End) && d.isContinuedLine(line) {
				covered = sourcemap.Span{Start: min(covered.Start, statement.Start), End: max(covered.End, statement.End)}
			}
		}
		rules := strings.FieldsFunc(strings.ToLower(d.Source[m[2]:m[3]]), func(r rune) bool { return r == ',' || r <= ' ' })
		directives = append(directives, IgnoreDirective{covered, m[0], rules})
	}
	return directives
}

func (d *Document) isContinuedLine(line sourcemap.Span) bool {
	return strings.HasSuffix(strings.TrimRight(d.Source[:line.Start], sourcemap.Whitespace), `\`)
}

// FindNextCodeLine returns the next line that is neither blank nor a comment.
func (d *Document) FindNextCodeLine(offset int) sourcemap.Span {
	for {
		offset = len(d.Source) - len(strings.TrimLeft(d.Source[offset:], sourcemap.Whitespace))
		_, line := sourcemap.SplitLineAround(d.Source, sourcemap.Span{Start: offset, End: offset})
		if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "<!--") {
			return sourcemap.Span{Start: offset, End: offset + len(line)}
		}
		offset += len(line)
	}
}
