package extract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"jvet/advisor/scan/complexity"
	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/launcher/debuglog"
)

// parse runs the reader once, and for a template once more for each "else" arm. elseArms are the
// indexes of those arms; if it is nil, they are selected from the source.
func (d *Document) parse(elseArms []int) (err error) {
	defer func() {
		// A panic in a third-party parser, or an exhausted budget, must not abort the scan of other files.
		if cause := recover(); cause != nil {
			debuglog.RecordPanic("parse "+d.Path, cause)
			d.Groups, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	template := d.parseTemplate(sanitizeSource(d.Source))
	err = d.NewScope().ReadFile(d.Path, template.render(-1))
	if d.elseArms = elseArms; elseArms == nil {
		d.elseArms = template.selectElseArms()
	}
	for _, arm := range d.elseArms {
		d.Budget.ConsumeBytes(len(d.Source))
		if armErr := d.NewScope().ReadFile(d.Path, template.render(arm)); armErr != nil {
			// A parse error is ignored for an arm without options, which may be invalid in combination with the
			// other conditions' first arms.
			if d.StructureCount++; err == nil && template.mentionsOption(arm) {
				err = armErr
			}
		}
	}
	if (len(template.actions) > 0 || errors.Is(err, complexity.ErrTooLarge)) && !jvmargs.MentionsOption(d.Source) {
		err = nil // a template or a large data file without options may fail to parse
	}
	d.StructureCount += len(template.arms)
	all := d.Options()
	d.Groups = DeduplicateGroups(d.splitByArms(d.dropGuardedOptions(), template.arms))
	unguarded := d.Options()
	d.GuardedOptions = slices.DeleteFunc(all, func(o Option) bool {
		_, found := slices.BinarySearchFunc(unguarded, o.Offset, func(o Option, offset int) int { return o.Offset - offset })
		return found || slices.ContainsFunc(template.arms, func(arm templateArm) bool { return arm.truth == condition.False && arm.containsOption(o) })
	})
	d.consumeReportingBudget()
	return err
}

var zshShebang = lazyregexp.New(`^#!.*\bzsh\b`)

// IsZsh reports whether the file is a zsh script.
func (d *Document) IsZsh() bool {
	return strings.HasSuffix(d.Path, ".zsh") || zshShebang.Get().MatchString(d.Source)
}

// Reader finds the options in one syntax. It reports the assignments and commands of source to s.
type Reader func(s *Scope, name string, source sourcemap.Text) error

// Selector returns the reader for a file by its name or, failing that, its content. It returns nil for an unknown syntax.
type Selector func(name, content string) Reader

// Parse finds the options in source. After an error, the document contains what was read before it.
func Parse(path, source string, selectReader Selector, context Context) (*Document, error) {
	doc := newDocument(path, source, selectReader)
	doc.Context = context
	return doc, doc.parse(nil)
}

// ParseTrace builds the data-flow graph of source. After an error, the unparsed text counts as an unknown use.
func ParseTrace(path, source string, selectReader Selector) (*dataflow.Trace, error) {
	doc := newDocument(path, source, selectReader)
	doc.Trace = dataflow.New(path, source, doc.Budget)
	err := doc.parse(nil)
	doc.Trace.Finish()
	return doc.Trace, err
}

// Reparse parses an edited version of the document's source. ok is false unless it has the same structure.
func (d *Document) Reparse(source string) (edited *Document, ok bool) {
	edited = newDocument(d.Path, source, d.selectReader)
	return edited, edited.parse(d.elseArms) == nil && edited.StructureCount == d.StructureCount
}

// IsKnownFile reports whether name alone identifies a supported syntax.
func (d *Document) IsKnownFile(name string) bool { return d.selectReader(name, "") != nil }

func newDocument(path, source string, selectReader Selector) *Document {
	return &Document{
		Path: path, Source: source, selectReader: selectReader, Budget: &complexity.Budget{}, VersionDependent: map[int]bool{},
		containers: map[Container]*Container{}, knownJDKSources: map[JDKSource]bool{},
	}
}
