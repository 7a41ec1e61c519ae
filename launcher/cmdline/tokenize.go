package cmdline

import (
	"math"
	"strings"
	"unicode/utf8"
)

// Token is one argument in a text that java tokenizes itself.
type Token struct {
	Text         string // with quotes and escapes resolved
	Start, End   int    // byte offsets in the source text
	Line, Column int    // of its start, from 1; a column counts characters
}

// SplitArgFile tokenizes an @file as the java launcher does: # starts a comment, a backslash escapes only inside
// quotes, and an unclosed quote ends at the end of its line.
func SplitArgFile(text string) []Token {
	tokens, _ := splitArgFile(text, math.MaxInt)
	return tokens
}

// splitArgFile returns at most maxTokens tokens, and the text that follows them.
func splitArgFile(text string, maxTokens int) (tokens []Token, remainder string) {
	const separators = " \t\f\r\n"
	// The launcher drops an unquoted segment that is directly followed by a comment, and joins any quoted segment
	// before it to the next token.
	var pending []byte
	for i := skipAny(text, 0, separators); i < len(text); i = skipAny(text, i, separators) {
		if len(tokens) == maxTokens {
			return setPositions(text, tokens), text[i:]
		}
		start := i
		for i < len(text) {
			end := findAny(text, i, separators+`#"'`)
			if end < len(text) && text[end] == '#' {
				i, start = findAny(text, end, "\r\n"), -1
				break
			}
			pending, i = append(pending, text[i:end]...), end
			if i == len(text) || text[i] != '"' && text[i] != '\'' {
				break
			}
			pending, i = appendQuoted(pending, text, i)
		}
		if start >= 0 && (i < len(text) || len(pending) > 0) {
			tokens = append(tokens, Token{Text: string(pending), Start: start, End: i})
			pending = pending[:0]
		}
	}
	return setPositions(text, tokens), ""
}

// appendQuoted appends the quoted segment that starts at text[i] to token. It also returns the offset after the
// segment.
func appendQuoted(token []byte, text string, i int) ([]byte, int) {
	quote := text[i]
	for i++; i < len(text); i++ {
		switch c := text[i]; {
		case c == quote:
			return token, i + 1
		case c == '\n' || c == '\r':
			return token, i
		case c != '\\':
			token = append(token, c)
		case i+1 == len(text):
		case text[i+1] == '\n' || text[i+1] == '\r':
			i = skipAny(text, i+1, " \t\f\r\n") - 1
		default:
			i++
			if n := strings.IndexByte("nrtf", text[i]); n >= 0 {
				token = append(token, "\n\r\t\f"[n])
			} else {
				token = append(token, text[i])
			}
		}
	}
	return token, i
}

const whitespace = " \t\n\v\f\r"

// SplitVariable tokenizes JAVA_TOOL_OPTIONS, JDK_JAVA_OPTIONS, _JAVA_OPTIONS or a -XX:VMOptionsFile, which have quotes
// but no escapes or comments. closed is false for an unclosed quote, which the JVM rejects.
func SplitVariable(text string) (tokens []Token, closed bool) {
	tokens, _, closed = splitQuoted(text, false, math.MaxInt)
	return tokens, closed
}

// splitQuoted implements SplitVariable. With allowsComments, as in a -XX:Flags file, a token that starts with # starts
// a comment.
func splitQuoted(text string, allowsComments bool, maxTokens int) (tokens []Token, remainder string, closed bool) {
	closed = true
	for i := skipAny(text, 0, whitespace); i < len(text); i = skipAny(text, i, whitespace) {
		if len(tokens) == maxTokens {
			return setPositions(text, tokens), text[i:], true
		}
		if allowsComments && text[i] == '#' {
			i = findAny(text, i, "\n")
			continue
		}
		start := i
		var token strings.Builder
		for {
			end := findAny(text, i, whitespace+`"'`)
			token.WriteString(text[i:end])
			if i = end; i == len(text) || text[i] != '"' && text[i] != '\'' {
				break
			}
			end = findAny(text, i+1, text[i:i+1])
			token.WriteString(text[i+1 : end])
			closed = end < len(text)
			i = min(end+1, len(text))
		}
		tokens = append(tokens, Token{Text: token.String(), Start: start, End: i})
	}
	return setPositions(text, tokens), "", closed
}

// JoinVariable quotes and joins tokens. It is the inverse of SplitVariable.
func JoinVariable(tokens []string) string {
	quoted := make([]string, len(tokens))
	for i, token := range tokens {
		if token == "" || strings.ContainsAny(token, whitespace+`"'`) {
			token = `"` + strings.ReplaceAll(token, `"`, `"'"'"`) + `"`
		}
		quoted[i] = token
	}
	return strings.Join(quoted, " ")
}

// JoinArgFile quotes and joins tokens on one line. It is the inverse of SplitArgFile.
func JoinArgFile(tokens []string) string {
	quoted := make([]string, len(tokens))
	for i, token := range tokens {
		if token == "" || strings.ContainsAny(token, " \t\r\n\f\"'#") {
			token = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(token) + `"`
		}
		quoted[i] = token
	}
	return strings.Join(quoted, " ")
}

// ShellQuote quotes and joins tokens for a POSIX shell.
func ShellQuote(tokens []string) string {
	const safeCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_+=:,./@%"
	quoted := make([]string, len(tokens))
	for i, token := range tokens {
		if token == "" || skipAny(token, 0, safeCharacters) < len(token) {
			token = "'" + strings.ReplaceAll(token, "'", `'\''`) + "'"
		}
		quoted[i] = token
	}
	return strings.Join(quoted, " ")
}

// skipAny returns the first offset at or after i whose byte is not in set, or len(text).
func skipAny(text string, i int, set string) int {
	return len(text) - len(strings.TrimLeft(text[i:], set))
}

// findAny returns the first offset at or after i whose byte is in set, or len(text).
func findAny(text string, i int, set string) int {
	if n := strings.IndexAny(text[i:], set); n >= 0 {
		return i + n
	}
	return len(text)
}

func setPositions(text string, tokens []Token) []Token {
	line, column, offset := 1, 1, 0
	for i := range tokens {
		preceding := text[offset:tokens[i].Start]
		if last := strings.LastIndexByte(preceding, '\n'); last >= 0 {
			line, column, preceding = line+strings.Count(preceding, "\n"), 1, preceding[last+1:]
		}
		column += utf8.RuneCountInString(preceding)
		tokens[i].Line, tokens[i].Column, offset = line, column, tokens[i].Start
	}
	return tokens
}
