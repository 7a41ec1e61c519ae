package literals

import (
	"strings"

	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

// dialect is the comments and quoting of a language.
type dialect struct {
	lineComments  []string
	blockComments [][2]string
	quotes        []string // the longer ones first
	escape        byte
	// hasBareOptions is set if an option may be an unquoted word, as in a command.
	hasBareOptions bool
	isUnverified   bool // the language is unknown
}

// token is a string literal or a bare option. Its spans are indexes into the parsed text.
type token struct {
	outer, inner sourcemap.Span
}

// scanTokens returns the tokens of source, and source with its comments blanked.
func (d dialect) scanTokens(source string) (tokens []token, code string) {
	blanked := []byte(source)
	for i := 0; i < len(source); {
		if end := d.findCommentEnd(source, i); end > i {
			for ; i < end; i++ {
				if blanked[i] != '\n' {
					blanked[i] = ' '
				}
			}
		} else if t, found := d.scanToken(source, i); found {
			tokens, i = append(tokens, t), t.outer.End
		} else {
			i++
		}
	}
	return tokens, string(blanked)
}

// findCommentEnd returns the end of the comment at start, or start.
func (d dialect) findCommentEnd(source string, start int) int {
	// A marker inside a word is part of a URL, a glob or an option.
	if start > 0 && strings.IndexByte(sourcemap.Whitespace+`,;(){}[]"'`, source[start-1]) < 0 {
		return start
	}
	for _, markers := range d.blockComments {
		if strings.HasPrefix(source[start:], markers[0]) {
			if length := strings.Index(source[start:], markers[1]); length >= 0 {
				return start + length + len(markers[1])
			}
			return len(source)
		}
	}
	for _, marker := range d.lineComments {
		if strings.HasPrefix(source[start:], marker) {
			return start + indexOrLength(source[start:], "\n")
		}
	}
	return start
}

func indexOrLength(s, characters string) int {
	if i := strings.IndexAny(s, characters); i >= 0 {
		return i
	}
	return len(s)
}

// maxLiteralLength limits the search for a closing quote, so that unpaired quotes keep the scan linear.
const maxLiteralLength = 8192

func (d dialect) scanToken(source string, start int) (token, bool) {
	if source[start] == '-' && d.hasBareOptions && (start == 0 || strings.IndexByte(sourcemap.Whitespace+"=>,([", source[start-1]) >= 0) && jvmargs.IsJVMOption(source[start:]) {
		span := sourcemap.Span{Start: start, End: start + indexOrLength(source[start:], sourcemap.Whitespace+"\"'<;)]`")}
		return token{span, span}, true
	}
	for _, quote := range d.quotes {
		if !strings.HasPrefix(source[start:], quote) {
			continue
		}
		for end := start + len(quote); end < min(len(source), start+maxLiteralLength); end++ {
			switch {
			case source[end] == d.escape, d.escape == '`' && strings.HasPrefix(source[end:], quote+quote): // PowerShell also doubles a quote
				end++
			case strings.HasPrefix(source[end:], quote):
				return token{sourcemap.Span{Start: start, End: end + len(quote)}, sourcemap.Span{Start: start + len(quote), End: end}}, true
			case source[end] == '\n' && len(quote) == 1:
				return token{}, false
			}
		}
		break
	}
	return token{}, false
}
