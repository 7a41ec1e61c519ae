// Package rewrite edits options in place. Assessor checks changes against the data flow; Apply makes
// the edits and verifies the result by parsing it again.
package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
)

// Change replaces one option with zero or more options.
type Change struct {
	Option       extract.Option
	Replacements []string
}

// Rejections maps the offset of an option to the reason why it cannot be changed safely.
type Rejections map[int]Rejection

// Rejection is the reason why an option cannot be changed safely.
type Rejection struct {
	Reason string             // a clause, which the position of the cause may follow after "at"
	Cause  sourcemap.Position // zero if the option itself is the cause
}

// Unattributed is the key in Rejections for a failure that cannot be attributed to one change.
const Unattributed = -1

// rewriter converts a set of changes into edits.
type rewriter struct {
	*extract.Document
	unresolvedChanges []Change
	edits             []edit
	removed           map[*sourcemap.Item][]sourcemap.Span
	formatted         map[int][]string // the source text of each changed option's replacements
	rejections        Rejections

	isZshScript, hasStrictGlobs bool // how the file's shell expands : and *
}

// Apply applies changes to d and returns the reparsed document. It rejects them unless the result has
// the same structure and exactly the expected options.
func Apply(d *extract.Document, changes []Change) (*extract.Document, OffsetMap, Rejections) {
	w := &rewriter{Document: d, removed: map[*sourcemap.Item][]sourcemap.Span{}, formatted: map[int][]string{}, rejections: Rejections{}}
	w.unresolvedChanges = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !c.Option.HasUnresolvedValue() })
	w.isZshScript = d.IsZsh()
	w.hasStrictGlobs = w.isZshScript || strictGlobOption.Get().MatchString(d.Source)
	for _, change := range changes {
		if reason := w.addChange(change); reason != "" {
			w.rejections[change.Option.Offset] = Rejection{Reason: reason}
		}
	}
	if w.checkConstraints(changes); len(w.rejections) > 0 {
		return nil, nil, w.rejections
	}
	for item, spans := range w.removed {
		w.removeFrom(item, spans)
	}
	if source, shifts, ok := applyEdits(d.Source, w.edits); ok {
		if after, ok := d.Reparse(source); ok && w.hasExpectedOptions(after) {
			return after, shifts, nil
		}
	}
	return nil, nil, Rejections{Unattributed: {Reason: "the file would not parse to the intended options after the edit"}}
}

func (w *rewriter) addChange(change Change) (rejection string) {
	option := change.Option
	word := option.Words[0]
	switch {
	case option.Releases != extract.ReleaseRange{} && option.Source != jvm.JDKOptions:
		return "the option is written for a range of releases"
	case word[0].Kind != sourcemap.Literal || !option.IsContiguous() || option.HasVariableName():
		return "the option is assembled from variables"
	case len(change.Replacements) > 0:
		return w.replaceOption(option, change.Replacements)
	}
	w.formatted[option.Offset] = nil
	for _, word := range option.Words {
		w.removed[word[0].Item] = append(w.removed[word[0].Item], word.ContiguousSpans()...)
	}
	return ""
}

// checkConstraints rejects the changes that violate a constraint of the document, unless the
// constraint has a fallback.
func (w *rewriter) checkConstraints(changes []Change) {
	removed := map[int]int{} // maps the offset of each removed word to that of its option
	for _, change := range changes {
		if len(change.Replacements) == 0 && w.rejections[change.Option.Offset].Reason == "" {
			for _, word := range sourcemap.Join(change.Option.Words).Fields() {
				removed[word[0].Start] = change.Option.Offset
			}
		}
	}
	isKept := func(word int) bool { _, isRemoved := removed[word]; return !isRemoved }
	for _, n := range w.Constraints {
		switch {
		case n.IsSingleWord && len(n.WordOffsets) == 1 && len(w.formatted[n.WordOffsets[0]]) > 1:
			w.rejections[n.WordOffsets[0]] = Rejection{Reason: n.Reason}
		case slices.ContainsFunc(n.WordOffsets, isKept):
		case n.Fallback == nil:
			w.rejections[removed[n.WordOffsets[0]]] = Rejection{Reason: n.Reason}
		default:
			w.edits = append(w.edits, edit{Span: sourcemap.Span{Start: n.Fallback.Offset, End: n.Fallback.Offset}, replacement: n.Fallback.Text})
		}
	}
}

func (w *rewriter) replaceOption(option extract.Option, replacements []string) (rejection string) {
	if len(option.Words) > 1 {
		return "the option is written as two arguments"
	}
	var formatted []string
	for _, replacement := range replacements {
		replacementText, ok := w.formatReplacement(option, option.ToolPrefix+replacement)
		if !ok {
			return "the new value would have to be computed from a variable, or quoted"
		}
		if w.isExpandedByShell(replacementText) {
			return "zsh, nullglob or failglob would expand an unquoted * or : in the new option"
		}
		formatted = append(formatted, replacementText)
	}
	w.formatted[option.Offset] = formatted
	bounds, separator, quote := option.Words[0].Bounds(), " ", ""
	if item := option.Words[0][0].Item; item != nil && w.fillsItem(item, []sourcemap.Span{bounds}) {
		if item.Separator != "" {
			// Each replacement becomes a separate element, formatted like the original.
			separator = w.Source[bounds.End:item.Outer.End] + w.findSeparator(item) + w.Source[item.Outer.Start:bounds.Start]
		}
		if item.Separator != "" && strings.ContainsAny(strings.Join(formatted, ""), item.QuoteChars) {
			quote, separator = `"`, `"`+separator+`"`
		} else if item.Separator == "" && strings.ContainsAny(strings.Join(formatted, " "), item.QuoteChars) {
			quote = `"`
		}
	}
	w.edits = append(w.edits, edit{Span: bounds, replacement: quote + strings.Join(formatted, separator) + quote})
	return ""
}

func (w *rewriter) findSeparator(item *sourcemap.Item) string {
	if item.Separator != "\n" {
		return item.Separator
	}
	indent, _ := sourcemap.SplitLineAround(w.Source, item.Outer)
	if strings.Trim(indent, sourcemap.Whitespace) != "" {
		indent = strings.Repeat(" ", len(indent))
	}
	return sourcemap.DetectLineEnding(w.Source, item.Outer.End) + indent
}

// fillsItem reports whether item contains only spans, quotes and whitespace.
func (w *rewriter) fillsItem(item *sourcemap.Item, spans []sourcemap.Span) bool {
	slices.SortFunc(spans, func(a, b sourcemap.Span) int { return cmp.Compare(a.Start, b.Start) })
	offset := item.Inner.Start
	for _, s := range append(spans, sourcemap.Span{Start: item.Inner.End, End: item.Inner.End}) {
		if s.Start < offset || strings.Trim(w.Source[offset:s.Start], sourcemap.Whitespace+`"'\`) != "" {
			return false
		}
		offset = s.End
	}
	return true
}

func (w *rewriter) removeFrom(item *sourcemap.Item, spans []sourcemap.Span) {
	switch {
	case item == nil || item.Separator+item.EmptyText == "" || !w.fillsItem(item, spans):
		for _, s := range spans {
			w.edits = append(w.edits, edit{Span: s, isRemoval: true, endsValue: item != nil && s.End == item.Outer.End})
		}
	case item.Separator == "":
		w.edits = append(w.edits, edit{Span: item.Outer, replacement: item.EmptyText})
	default:
		w.edits = append(w.edits, edit{Span: item.Outer, isRemoval: true, dropsComma: item.Separator == ", "})
	}
}

// hasExpectedOptions reports whether after has exactly the expected options, each with the expected
// source text. Only options that are recognized by their context, such as -D, may be missing.
func (w *rewriter) hasExpectedOptions(after *extract.Document) bool {
	found := after.Options()
	for _, option := range w.Options() {
		expected, changed := w.formatted[option.Offset]
		if !changed {
			expected = []string{sourceTextOf(w.Document, option)}
		}
		for _, expectedText := range expected {
			switch {
			case len(found) > 0 && sourceTextOf(after, found[0]) == expectedText && (!changed || !strings.Contains(found[0].Text, "$")):
				found = found[1:]
			case changed || jvmargs.IsJVMOption(option.Text):
				return false
			}
		}
	}
	return len(found) == 0
}

func sourceTextOf(d *extract.Document, option extract.Option) string {
	word := option.Words[0]
	if !option.IsContiguous() {
		word = word[:1]
	}
	return d.Source[word[0].Start:word.Bounds().End]
}
