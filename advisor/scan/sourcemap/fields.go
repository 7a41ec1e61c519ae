package sourcemap

import (
	"slices"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
)

var escapePattern = lazyregexp.New(`(?s)\\(\r\n|.)`)

// Unescape joins continued lines, and removes the backslash before each of characters.
func (t Text) Unescape(characters string) Text {
	if !strings.Contains(t.String(), `\`) {
		return t
	}
	return t.Replace(escapePattern.Get(), func(match Text, _ byte) Text {
		switch escaped := match.String()[1:]; {
		case strings.HasSuffix(escaped, "\n"):
			return nil
		case strings.Contains(characters, escaped):
			return Text{match.Collapse(escaped, Decoded)}
		}
		return match
	})
}

// Fields splits t at whitespace outside quotes and removes the quotes, as Docker, systemd,
// JAVA_TOOL_OPTIONS and eval do. An unclosed quote is an ordinary character.
func (t Text) Fields() []Text {
	indexed := NewIndexed(t)
	var words []Text
	for i := 0; i < len(indexed.Content); i++ {
		if IsSpace(indexed.Content[i]) {
			continue
		}
		start, consumed, quoted := i, i, false
		var word Text
		for ; i < len(indexed.Content) && !IsSpace(indexed.Content[i]); i++ {
			if end := FindClosingQuote(indexed.Content, i); end > 0 {
				word = append(append(word, indexed.Slice(consumed, i)...), indexed.Slice(i+1, end)...)
				i, consumed, quoted = end, end+1, true
			}
		}
		word = append(word, indexed.Slice(consumed, i)...)
		if quoted {
			word = word.WithItem(NewElement(indexed.Slice(start, i).Bounds(), " "))
		}
		if len(word) > 0 {
			words = append(words, word)
		}
	}
	return words
}

// Unquote drops quotes that enclose all of the text.
func (t Text) Unquote() Text {
	if s := t.String(); len(s) > 1 && FindClosingQuote(s, 0) == len(s)-1 {
		return t.Slice(1, len(s)-1)
	}
	return t
}

// FindClosingQuote returns the index of the quote that closes the one at s[i], or 0.
func FindClosingQuote(s string, i int) int {
	if s[i] != '"' && s[i] != '\'' || i > 0 && s[i-1] == '\\' {
		return 0
	}
	for end := i + 1; end < len(s); end++ {
		if s[end] == s[i] && (s[i] == '\'' || s[end-1] != '\\') {
			return end
		}
	}
	return 0
}

// Join concatenates words with a space between them.
func Join(words []Text) Text {
	var joined Text
	for i, word := range words {
		if i > 0 {
			joined = append(joined, NewSpace(joined.Bounds().End))
		}
		joined = append(joined, word...)
	}
	return joined
}

// Lines returns each line that is neither blank nor a comment, trimmed. If continuation is set,
// a line that ends in it is joined to the next, across any comments between them.
func (t Text) Lines(comments, continuation string) []Text {
	indexed := NewIndexed(t)
	var lines []Text
	var pending Text
	end := 0
	for raw := range strings.Lines(indexed.Content) {
		start := end
		end += len(raw)
		line := strings.TrimRight(raw, Whitespace)
		if content := strings.TrimLeft(line, Whitespace); content == "" || StartsWithAny(content, comments) {
			continue
		}
		if continuation != "" && strings.HasSuffix(line, continuation) {
			pending = append(pending, indexed.Slice(start, start+len(line)-len(continuation))...)
			continue
		}
		lines, pending = append(lines, append(pending, indexed.Slice(start, start+len(line))...).Trim()), nil
	}
	if pending = pending.Trim(); len(pending) > 0 {
		lines = append(lines, pending)
	}
	return lines
}

// SplitValue splits a value into words, and marks the references that are split with it.
func SplitValue(value Text) []Text {
	value = slices.Clone(value)
	for i := range value {
		value[i].Item = nil
	}
	words := value.Fields()
	for _, word := range words {
		for i := range word {
			word[i].Splits = word[i].Item == nil // Fields sets an item for a quoted word
		}
	}
	return words
}
