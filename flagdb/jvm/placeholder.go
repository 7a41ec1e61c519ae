package jvm

import (
	"strconv"
	"strings"
)

// Placeholder is a symbol in the text of an option that represents a value which is unknown until
// launch, such as a variable in a scanned script. The evaluator does not validate a value that
// contains one, and a repair copies it verbatim.
type Placeholder string

const (
	placeholderStart = "⟦"
	placeholderEnd   = "⟧"
)

// DerivedValue represents a value that would have to be computed from another placeholder.
const DerivedValue Placeholder = placeholderStart + "?" + placeholderEnd

// NewPlaceholder returns the placeholder with the given id. If the value may contain a colon, so
// does the placeholder, because -Xlog requires quotes around such a file name.
func NewPlaceholder(id int, hasColon bool) Placeholder {
	name := strconv.Itoa(id)
	if hasColon {
		name += ":"
	}
	return Placeholder(placeholderStart + name + placeholderEnd)
}

// HasPlaceholder reports whether text contains a Placeholder.
func HasPlaceholder(text string) bool { return strings.Contains(text, placeholderStart) }

// isPlaceholder reports whether word is exactly one Placeholder.
func isPlaceholder(word string) bool {
	return strings.Trim(word, placeholderStart+placeholderEnd+"0123456789?:") == "" && HasPlaceholder(word)
}
