// Package sourcemap provides strings that map each byte to its position in a file, through any number
// of embedded syntaxes.
package sourcemap

import (
	"regexp"
	"slices"
	"strings"
)

// Span is a range of bytes in a file.
type Span struct{ Start, End int }

// Contains reports whether other lies within s.
func (s Span) Contains(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// ContainsOffset reports whether offset is in the span or at its end.
func (s Span) ContainsOffset(offset int) bool { return s.Start <= offset && offset <= s.End }

// SegmentKind describes how a segment's value relates to its source bytes.
type SegmentKind uint8

// The kinds of Segment.
const (
	Literal  SegmentKind = iota // the same bytes
	Decoded                     // an escape, or a line break that was folded
	Expanded                    // a variable whose value is known
	Unknown                     // a variable or template expression whose value is unknown
)

// Segment is a substring with its span in the file.
type Segment struct {
	Value string
	Span
	Kind   SegmentKind
	Splits bool   // in a Trace: the reference may expand to any number of arguments
	Item   *Item  // the enclosing list element or unquoted value, if any
	Guard  *Guard // the test of the Java version under which it was written or read, if any
}

// Text is a string with the file position of each byte. It allows one syntax to be embedded in
// another, such as a shell script in YAML, while every option keeps its position.
type Text []Segment

// UnknownText represents an unknown value. It is an identifier character in every syntax.
const UnknownText = "_"

// NewUnknown returns a segment for an unknown value at bounds.
func NewUnknown(bounds Span) Segment { return Segment{Value: UnknownText, Span: bounds, Kind: Unknown} }

// NewSpace returns a space that occupies no source bytes at offset.
func NewSpace(offset int) Segment {
	return Segment{Value: " ", Span: Span{offset, offset}, Kind: Decoded}
}

func (t Text) String() string {
	if len(t) == 1 {
		return t[0].Value
	}
	var b strings.Builder
	for _, p := range t {
		b.WriteString(p.Value)
	}
	return b.String()
}

// Slice returns bytes i to j, exclusive, of t.String().
func (t Text) Slice(i, j int) Text {
	var part Text
	for _, p := range t {
		if j <= 0 {
			break
		}
		size := len(p.Value)
		if from, to := max(i, 0), min(j, size); from < to {
			p.Value = p.Value[from:to]
			if p.Kind == Literal {
				p.Span = Span{p.Start + from, p.Start + to}
			}
			part = append(part, p)
		}
		i, j = i-size, j-size
	}
	return part
}

// SliceFrom returns t from byte i to the end.
func (t Text) SliceFrom(i int) Text { return t.Slice(i, len(t.String())) }

// Trim returns t without leading and trailing whitespace.
func (t Text) Trim() Text {
	s := strings.TrimRight(t.String(), Whitespace)
	return t.Slice(len(s)-len(strings.TrimLeft(s, Whitespace)), len(s))
}

// CutAssignment splits NAME=value.
func (t Text) CutAssignment() (name string, value Text, found bool) {
	name, _, found = strings.Cut(t.String(), "=")
	return name, t.SliceFrom(len(name) + 1), found
}

// Bounds returns the span from the start of the first segment to the end of the last.
func (t Text) Bounds() Span {
	if len(t) == 0 {
		return Span{}
	}
	return Span{t[0].Start, t[len(t)-1].End}
}

// Collapse returns one segment with value and kind that spans all of t.
func (t Text) Collapse(value string, kind SegmentKind) Segment {
	p := t[0]
	p.Value, p.Span, p.Kind = value, t.Bounds(), kind
	return p
}

// HasKind reports whether t has a segment of kind.
func (t Text) HasKind(kind SegmentKind) bool {
	return slices.ContainsFunc(t, func(p Segment) bool { return p.Kind == kind })
}

// StartsUnknown reports whether the first segment of t is unknown.
func (t Text) StartsUnknown() bool { return len(t) > 0 && t[0].Kind == Unknown }

// Indexed is a Text with an index for fast slicing, such as a whole file.
type Indexed struct {
	Content  string
	segments Text
	ends     []int
}

// NewIndexed builds the index of t.
func NewIndexed(t Text) Indexed {
	ends, end := make([]int, len(t)), 0
	for i, p := range t {
		end += len(p.Value)
		ends[i] = end
	}
	return Indexed{t.String(), t, ends}
}

// Slice returns bytes i to j, exclusive, of Content.
func (x Indexed) Slice(i, j int) Text {
	first, _ := slices.BinarySearch(x.ends, i+1)
	if first == len(x.ends) {
		return nil
	}
	base := x.ends[first] - len(x.segments[first].Value)
	return x.segments[first:].Slice(i-base, j-base)
}

// FileOffset returns the file offset of byte i of Content.
func (x Indexed) FileOffset(i int) int { return x.Slice(i, i+1).Bounds().Start }

// Replace returns t with each match of pattern replaced by the result of replacement, whose second
// argument is the byte before the match.
func (t Text) Replace(pattern *regexp.Regexp, replacement func(match Text, before byte) Text) Text {
	matches := pattern.FindAllStringIndex(t.String(), -1)
	if matches == nil {
		return t
	}
	indexed := NewIndexed(t)
	var result Text
	consumed := 0
	for _, m := range matches {
		before := byte(' ')
		if m[0] > 0 {
			before = indexed.Content[m[0]-1]
		}
		result = append(append(result, indexed.Slice(consumed, m[0])...), replacement(indexed.Slice(m[0], m[1]), before)...)
		consumed = m[1]
	}
	return append(result, indexed.Slice(consumed, len(indexed.Content))...)
}

// CollapseToUnknown is a replacement for Replace that makes each match an unknown value.
func CollapseToUnknown(match Text, _ byte) Text { return Text{match.Collapse(UnknownText, Unknown)} }

// CollapseToSpace is a replacement for Replace that makes each match a word separator.
func CollapseToSpace(match Text, _ byte) Text { return Text{match.Collapse(" ", Decoded)} }

// ContiguousSpans returns the spans of the file that t occupies, excluding the quotes between them.
func (t Text) ContiguousSpans() []Span {
	var runs []Span
	for _, p := range t {
		if last := len(runs) - 1; last >= 0 && runs[last].End == p.Start {
			runs[last].End = p.End
		} else {
			runs = append(runs, p.Span)
		}
	}
	return runs
}

// IsReference reports whether the text consists of variable references only.
func (t Text) IsReference() bool {
	return len(t) > 0 && !slices.ContainsFunc(t, func(p Segment) bool { return p.Kind != Unknown })
}

// EndsMidWord reports whether text appended to t would continue its last word.
func (t Text) EndsMidWord() bool {
	return len(t) > 0 && !EndsWithAny(t[len(t)-1].Value, Whitespace+`"'`)
}

// Position is a byte offset in a file.
type Position struct {
	Path   string
	Offset int
}
