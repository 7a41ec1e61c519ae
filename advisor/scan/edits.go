package scan

import (
	"slices"

	"jvet/flagdb/jvm"
)

// Edit replaces the text from Start up to End, which are positions before the repair.
type Edit struct {
	Start, End jvm.Origin
	Text       string
}

// Edits returns the repair as replacements that contain no unchanged line. It returns nil if one would reveal
// a secret, or if another file must change too.
func (r Repair) Edits() (edits []Edit) {
	if r.dependsOnOtherFiles || slices.ContainsFunc(r.Changes, func(c Change) bool { return !slices.Equal(jvm.MaskAll(c.Replacements), c.Replacements) }) {
		return nil
	}
	index := lineIndex{path: r.file.path, source: r.file.text}
	for span, text := range r.after.offsets.Replacements(r.file.text, r.after.source) {
		edits = append(edits, Edit{index.locateOffset(span.Start), index.locateOffset(span.End), text})
	}
	return edits
}
