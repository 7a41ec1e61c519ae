package sourcemap

import "slices"

// Item is the syntax element that contains an option's text: a list element or a value.
type Item struct {
	Outer, Inner Span // with and without its dash or tags
	// Separator separates the elements of the list; "\n" means one element per line. It is empty for a value.
	Separator  string
	EmptyText  string // the replacement for a value that becomes empty
	QuoteChars string // characters that require quotes to be added
}

// NewElement returns the item for a list element at bounds.
func NewElement(bounds Span, separator string) *Item {
	return &Item{Outer: bounds, Inner: bounds, Separator: separator}
}

// NewBareValue returns the item for an unquoted value at bounds.
func NewBareValue(bounds Span, quoteChars string) *Item {
	return &Item{Outer: bounds, Inner: bounds, EmptyText: `""`, QuoteChars: quoteChars}
}

// WithItem returns a copy of t whose segments belong to item. Segments that come from a variable keep their own item.
func (t Text) WithItem(item *Item) Text {
	t = slices.Clone(t)
	for i := range t {
		// A value that is interpolated into a nested script is one word there, but remains a value in the source.
		isValue := t[i].Item != nil && t[i].Item.Separator == "" && t[i].Item.Outer == item.Outer && item.Separator == " "
		if item.Outer.Contains(t[i].Span) && !isValue {
			t[i].Item = item
		}
	}
	return t
}

// NewRequiredArgument returns the item for a word that must remain in its command, even if it becomes empty.
func NewRequiredArgument(word Text) *Item {
	if item := word[0].Item; item != nil && item.Outer != word.Bounds() { // the word is quoted
		return &Item{Outer: item.Outer, Inner: item.Outer}
	}
	return NewBareValue(word.Bounds(), " ")
}
