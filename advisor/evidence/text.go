package evidence

import (
	"fmt"
	"slices"
	"strings"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Text is a message whose arguments keep their types until it is rendered. The zero value is empty.
type Text struct {
	format string
	args   []any
}

// Format returns the Text that renders as fmt.Sprintf(format, args...). Each Item among args, or in a Text
// among them, is evidence. A JVM option must be passed as an Options item, so that it is masked.
func Format(format string, args ...any) Text {
	if false {
		_ = fmt.Sprintf(format, args...) // makes go vet check the callers
	}
	return Text{format, args}
}

// Literal returns the Text that renders as text and has no evidence.
func Literal(text string) Text {
	if text == "" {
		return Text{}
	}
	return Text{"%s", []any{text}}
}

// Join returns the non-empty sentences, separated by spaces.
func Join(sentences ...Text) Text { return joinWith(" ", sentences) }

// JoinLines returns the non-empty paragraphs, separated by newlines.
func JoinLines(paragraphs ...Text) Text { return joinWith("\n", paragraphs) }

func joinWith(separator string, texts []Text) Text {
	var args []any
	for _, text := range texts {
		if !text.IsZero() {
			args = append(args, text)
		}
	}
	return Text{strings.TrimPrefix(strings.Repeat(separator+"%s", len(args)), separator), args}
}

// IsZero reports whether t is empty.
func (t Text) IsZero() bool { return t.format == "" }

// String renders t, with secrets masked.
func (t Text) String() string { return fmt.Sprintf(t.format, t.args...) }

// Items returns the evidence in t, in order of appearance.
func (t Text) Items() []Item {
	var items []Item
	for _, arg := range t.args {
		switch arg := arg.(type) {
		case Item:
			items = append(items, arg)
		case Text:
			items = append(items, arg.Items()...)
		}
	}
	return items
}

// FindBytes returns the size of the first Bytes item called name, or 0.
func (t Text) FindBytes(name string) units.Bytes {
	for _, item := range t.Items() {
		if size, isSize := item.value.(units.Bytes); isSize && item.key == name+"_bytes" {
			return size
		}
	}
	return 0
}

// MapValues returns a copy of t in which transform has been applied to each option, before masking,
// and to each string argument. The format strings are unchanged.
func (t Text) MapValues(transform func(string) string) Text {
	t.args = slices.Clone(t.args)
	for i, arg := range t.args {
		switch arg := arg.(type) {
		case string:
			t.args[i] = transform(arg)
		case Text:
			t.args[i] = arg.MapValues(transform)
		case Item:
			if texts, isOptions := arg.value.(options); isOptions {
				mapped := make([]string, len(texts))
				for j, text := range texts {
					mapped[j] = transform(text)
				}
				t.args[i] = Options(arg.key, mapped...)
			}
		}
	}
	return t
}

// MapOrigins returns a copy of t in which transform has been applied to each jvm.Origin argument.
func (t Text) MapOrigins(transform func(jvm.Origin) jvm.Origin) Text {
	t.args = slices.Clone(t.args)
	for i, arg := range t.args {
		switch arg := arg.(type) {
		case jvm.Origin:
			t.args[i] = transform(arg)
		case Text:
			t.args[i] = arg.MapOrigins(transform)
		}
	}
	return t
}
