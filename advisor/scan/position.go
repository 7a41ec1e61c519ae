package scan

import (
	"slices"
	"strings"
	"unicode/utf8"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/rewrite"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
)

// lineIndex converts the byte offsets of a file to lines and columns.
type lineIndex struct {
	path, source string
	inclusions   []extract.Inclusion // the other files in source
	lineStarts   []int
}

// locateOffset returns the line and the column, in characters, of offset.
func (x *lineIndex) locateOffset(offset int) jvm.Origin {
	if x.lineStarts == nil {
		x.lineStarts = []int{0}
		for i := range len(x.source) {
			if x.source[i] == '\n' || x.source[i] == '\r' && !strings.HasPrefix(x.source[i:], "\r\n") {
				x.lineStarts = append(x.lineStarts, i+1)
			}
		}
	}
	offset = min(offset, len(x.source))
	line, _ := slices.BinarySearch(x.lineStarts, offset+1)
	origin := jvm.Origin{File: x.path, Line: line, Column: utf8.RuneCountInString(x.source[x.lineStarts[line-1]:offset]) + 1}
	for _, inclusion := range x.inclusions {
		if inclusion.ContainsOffset(offset) {
			firstLine, _ := slices.BinarySearch(x.lineStarts, inclusion.Start+1)
			origin.File, origin.Line = inclusion.Path, line-firstLine+1
		}
	}
	return origin
}

// newLocator returns a function that maps a position before the repairs to its line in the current file on disk.
func (s *scanner) newLocator() func(sourcemap.Position) jvm.Origin {
	indexes, repaired := map[string]*lineIndex{}, map[string]rewrite.OffsetMap{}
	for _, f := range s.tree().files {
		indexes[f.path] = &lineIndex{path: f.path, source: f.text}
	}
	for _, repair := range s.repairs {
		if path := repair.file.path; s.Mode == Fix {
			indexes[path], repaired[path] = &lineIndex{path: path, source: repair.after.source}, repair.after.offsets
		}
	}
	return func(position sourcemap.Position) jvm.Origin {
		position.Offset = repaired[position.Path].Translate(position.Offset)
		if index := indexes[position.Path]; index != nil {
			return index.locateOffset(position.Offset)
		}
		return jvm.Origin{File: position.Path}
	}
}
