// Package match provides predicates that match a string against a set of alternatives.
// They replace regular expressions, whose compilation would slow every launch.
package match

import (
	"slices"
	"strings"
)

// Digits is the set of decimal digits.
const Digits = "0123456789"

// AnySubstring reports whether text contains one of substrings.
func AnySubstring(text string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(text, substring) })
}

// AnyPrefix reports whether text starts with one of prefixes.
func AnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// InList reports whether the space-separated list contains word.
func InList(list, word string) bool {
	for field := range strings.FieldsSeq(list) {
		if field == word {
			return true
		}
	}
	return false
}

// OnlyCharacters reports whether text is not empty and consists only of characters.
func OnlyCharacters(text, characters string) bool {
	return text != "" && strings.Trim(text, characters) == ""
}
