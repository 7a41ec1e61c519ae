package extract

import (
	"strings"

	"jvet/flagdb/jvm"
)

// UnresolvedValue is a part of an option whose value is unknown until launch.
type UnresolvedValue struct {
	Placeholder jvm.Placeholder // represents the value in Option.Text
	Reference   string          // the source text, such as ${HEAP}
}

// HasUnresolvedValue reports whether o.Text contains a placeholder.
func (o Option) HasUnresolvedValue() bool { return len(o.UnresolvedValues) > 0 }

// NewReferenceReplacer returns a replacer from the placeholders of options to their source text.
// It replaces jvm.DerivedValue with an ellipsis.
func NewReferenceReplacer(options ...Option) *strings.Replacer {
	pairs := []string{string(jvm.DerivedValue), "…"}
	for _, option := range options {
		for _, value := range option.UnresolvedValues {
			pairs = append(pairs, string(value.Placeholder), value.Reference)
		}
	}
	return strings.NewReplacer(pairs...)
}
