package rewrite

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strings"

	"jvet/advisor/scan/sourcemap"
)

// edit replaces a span. A removal also deletes the adjacent whitespace or comma.
type edit struct {
	sourcemap.Span
	replacement string
	isRemoval   bool
	dropsComma  bool
	endsValue   bool // the whitespace after the span is outside the value, and is kept
}

// shift is the offset of the same byte before and after the edits.
type shift struct{ before, after int }

// applyEdits returns source with edits applied. ok is false if they overlap.
func applyEdits(source string, edits []edit) (edited string, shifts OffsetMap, ok bool) {
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.Start, b.Start) })
	out := make([]byte, 0, len(source))
	consumed := 0
	for _, e := range slices.Compact(edits) {
		if e.Start < consumed {
			return "", nil, false
		}
		out, consumed = append(append(out, source[consumed:e.Start]...), e.replacement...), e.End
		tail := source[consumed:]
		if e.dropsComma {
			out, tail = dropComma(out, tail)
		}
		if e.isRemoval {
			out, tail = trimGap(out, tail, e.endsValue)
		}
		consumed = len(source) - len(tail)
		shifts = append(shifts, shift{consumed, len(out)})
	}
	return string(append(out, source[consumed:]...)), shifts, true
}

const spaces = " \t"

// dropComma deletes the comma after a removed element or, for the last element, the comma before it.
func dropComma(head []byte, tail string) ([]byte, string) {
	if rest, found := strings.CutPrefix(strings.TrimLeft(tail, spaces), ","); found {
		return head, rest
	}
	if last := len(bytes.TrimRight(head, sourcemap.Whitespace+`\`)) - 1; last >= 0 && head[last] == ',' {
		head = slices.Delete(head, last, last+1)
	}
	return head, tail
}

// trimGap deletes the whitespace, or the empty line, that a removal leaves between head and tail.
func trimGap(head []byte, tail string, isLast bool) ([]byte, string) {
	lineStart := bytes.LastIndexAny(head, "\r\n") + 1
	trimmed, rest := bytes.TrimRight(head, spaces), strings.TrimLeft(tail, spaces)
	_, after := sourcemap.SplitLineAround(rest, sourcemap.Span{})
	spaceBefore, spaceAfter := len(trimmed) < len(head), len(rest) < len(tail)
	isClosing := after == "" || sourcemap.StartsWithAny(after, `"')]};<`+"`") || strings.HasPrefix(after, `\"`)
	above, isContinued := bytes.CutSuffix(trimLineEnding(head[:lineStart]), []byte(`\`))
	isContinued = isContinued && !bytes.HasPrefix(bytes.TrimLeft(above[bytes.LastIndexAny(above, "\r\n")+1:], spaces), []byte("#"))
	endsWithSpace := len(bytes.TrimRight(above, spaces)) < len(above)

	switch {
	case len(trimmed) > lineStart && spaceBefore && (spaceAfter || isClosing):
		return trimmed, tail
	case len(trimmed) > lineStart && (isLast || after == "" || after == `\` || after[0] == '#'):
		return head, tail
	case len(trimmed) > lineStart:
		return head, rest
	// In the remaining cases, the removed text started its line.
	case isContinued && !endsWithSpace && !spaceBefore, isContinued && !endsWithSpace && after == `\`:
		return head, tail // this line's whitespace is the only separator between two words
	case isContinued && endsWithSpace && isClosing && (after == "" || !spaceAfter):
		return bytes.TrimRight(above, spaces), tail
	case after == "" && rest == "":
		return trimLineEnding(head[:lineStart]), ""
	case after == `\` || after == "" && !isContinued:
		return head[:lineStart], strings.TrimPrefix(strings.TrimPrefix(rest[len(after):], "\r"), "\n")
	}
	return head, rest
}

func trimLineEnding(lines []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(lines, []byte("\n")), []byte("\r"))
}

// OffsetMap maps the offsets of a file before a rewrite to those after it. The nil map is the identity.
type OffsetMap []shift

// Translate returns the new position of the byte at offset.
func (m OffsetMap) Translate(offset int) int {
	result := offset
	for _, s := range m {
		if s.before > offset {
			return min(result, s.after)
		}
		result = offset - s.before + s.after
	}
	return result
}

// Replacements returns the spans of before that differ in after, with their new text.
func (m OffsetMap) Replacements(before, after string) iter.Seq2[sourcemap.Span, string] {
	ends := append(slices.Clone(m), shift{len(before), len(after)})
	for i := len(ends) - 2; i >= 0; i-- { // a removal may delete whitespace in front of the previous edit
		ends[i].after = min(ends[i].after, ends[i+1].after)
	}
	return func(yield func(sourcemap.Span, string) bool) {
		start := shift{}
		for _, end := range ends {
			// Each part ends with its edit, so only its start can be unchanged.
			for start.before < end.before && start.after < end.after && before[start.before] == after[start.after] {
				start.before, start.after = start.before+1, start.after+1
			}
			if (start.before < end.before || start.after < end.after) && !yield(sourcemap.Span{Start: start.before, End: end.before}, after[start.after:end.after]) {
				return
			}
			start = end
		}
	}
}
