package extract

import (
	"strings"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb"
	"jvet/launcher/cmdline"
)

// Context is what a parse knows besides the file. With the zero value, version conditions are undecided
// and no other file is followed; only such a document can be rewritten.
type Context struct {
	Release flagdb.Release
	Files   Files // may be nil
}

// File is another file of the checked tree.
type File struct{ Path, Text string }

// Files provides the other files of the checked tree. from is the path of the file that refers to them.
type Files interface {
	// Resolve returns the file whose path ends like reference, if exactly one is closest to from.
	Resolve(from, reference string) (File, bool)
	// FindConfigMaps returns the YAML files that may define the ConfigMap name, those closest to from first.
	FindConfigMaps(from, name string) []File
	// ListSiblings returns the names of the files in the directory of from.
	ListSiblings(from string) []string
}

// Inclusion is a followed file, whose text occupies a span of Document.Source.
type Inclusion struct {
	sourcemap.Span
	Path string
}

// maxInclusions limits the files that are followed from one file. Hadoop's scripts follow 4.
const maxInclusions = 32

// Include appends the text of file to the document's source, and returns it. It returns nil for a template, whose
// arms only its own parse distinguishes.
func (d *Document) Include(file File) sourcemap.Text {
	if file.Path == d.Path || IsTemplate(file.Text) {
		return nil
	}
	bounds := sourcemap.Span{}
	for _, inclusion := range d.Inclusions {
		if inclusion.Path == file.Path {
			bounds = inclusion.Span
		}
	}
	if bounds == (sourcemap.Span{}) {
		if len(d.Inclusions) >= maxInclusions {
			return nil
		}
		d.Source += "\n" + file.Text
		bounds = sourcemap.Span{Start: len(d.Source) - len(file.Text), End: len(d.Source)}
		d.Inclusions = append(d.Inclusions, Inclusion{bounds, file.Path})
	}
	d.Budget.ConsumeBytes(len(file.Text))
	return sourcemap.Text{{Value: sanitizeSource(file.Text), Span: bounds}}
}

// PathAt returns the path of the file that contains offset.
func (d *Document) PathAt(offset int) string {
	for _, inclusion := range d.Inclusions {
		if inclusion.ContainsOffset(offset) {
			return inclusion.Path
		}
	}
	return d.Path
}

// Follow returns the name and the text of the file that reference names. The text is nil if the file is not found.
// Only the part of reference after its last unknown segment is used.
func (d *Document) Follow(reference sourcemap.Text) (path string, text sourcemap.Text) {
	if d.DependsOnContext = true; d.Files == nil || len(reference) == 0 {
		return "", nil
	}
	known := reference
	for i, segment := range reference {
		if segment.Kind == sourcemap.Unknown {
			known = reference[i+1:]
		}
	}
	file, found := d.Files.Resolve(d.PathAt(reference[0].Start), known.String())
	if !found {
		return "", nil
	}
	return file.Path, d.Include(file)
}

// ReadEnvironmentFile defines the variables of the environment file that reference names, and reports whether it was found.
func (s *Scope) ReadEnvironmentFile(reference sourcemap.Text) bool {
	path, text := s.Doc.Follow(reference)
	if text == nil {
		return false
	}
	defer func(outer Grammar) { s.Grammar = outer }(s.Grammar)
	s.Grammar = AnyReference
	return s.Doc.selectReader(".env", "")(s, path, text) == nil
}

// readArgFile returns the arguments in the @file that word names. found is false if it cannot be followed.
func (s *Scope) readArgFile(word sourcemap.Text) (arguments []sourcemap.Text, found bool) {
	_, text := s.Doc.Follow(word.SliceFrom(1))
	indexed := sourcemap.NewIndexed(text)
	for _, token := range cmdline.SplitArgFile(indexed.Content) {
		if strings.HasPrefix(token.Text, "@") { // java does not expand a nested @file
			return nil, false
		}
		arguments = append(arguments, indexed.Slice(token.Start, token.End).Unescape("").Fields()...)
	}
	return arguments, text != nil
}

// NewGuard returns the guard for code under a condition at offset whose value is truth. It is the scope's own
// guard if the condition does not restrict the release.
func (s *Scope) NewGuard(truth condition.Truth, offset int) *sourcemap.Guard {
	switch {
	case truth == condition.False:
		return &sourcemap.Guard{TestOffset: offset, IsExcluded: true}
	case truth == condition.Undecided && s.Guard == nil:
		s.Doc.DependsOnContext = true
		return &sourcemap.Guard{TestOffset: offset}
	}
	return s.Guard
}

// NewNameGuard returns the guard for a variable, key or function that may be named for a release.
func (s *Scope) NewNameGuard(name string, offset int) *sourcemap.Guard {
	if !jvmargs.NamesRelease(name) {
		return s.Guard
	}
	return s.NewGuard(condition.EvaluateName(name, s.Doc.Release), offset)
}

// EvaluateTemplateCondition returns the value of the condition of a template, a CI step or an Ansible task.
func (d *Document) EvaluateTemplateCondition(code string) condition.Truth {
	if !jvmargs.TestsVersion(code) {
		return condition.Independent
	}
	if truth := condition.Evaluate(code, d.Release); truth != condition.Independent {
		return truth
	}
	return condition.Undecided
}
