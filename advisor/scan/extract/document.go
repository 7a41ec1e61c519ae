// Package extract is the syntax-independent core of option extraction. A Reader reports the
// assignments and commands of a file to a Scope, which builds the Groups of a Document. Nothing is
// executed, no environment variable is read, and other files come only from the Context.
//
// An option is repairable only if its reader also adds edges to the document's Trace, as
// Scope.DefineVariable and Scope.AddArgv do. The readers are in package syntax.
package extract

import (
	"cmp"
	"slices"
	"strings"

	"jvet/advisor/scan/complexity"
	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
)

// Document is the result of parsing one file.
type Document struct {
	Context
	Groups []Group
	// Misquotes are the quoting errors that prevent options from reaching the JVM.
	Misquotes []Misquote
	// GuardedOptions are the options that depend on a test of the Java version, and so are in no group.
	GuardedOptions []Option
	JDKSources     []JDKSource

	Dependencies []Dependency
	// DependsOnContext is set if a parse with a release or with other files may find more.
	DependsOnContext bool

	Path       string
	Source     string // followed by the text of each of Inclusions
	Inclusions []Inclusion
	// statements are the multi-line spans to which a preceding ignore directive applies.
	statements []sourcemap.Span
	// StructureCount counts the outermost syntax's statements, instructions or keys, and a template's
	// arms. A rewrite must preserve it.
	StructureCount int
	// VersionDependent contains the offsets of the options that a Java version test may replace.
	VersionDependent map[int]bool
	Constraints      []Constraint
	Budget           *complexity.Budget
	selectReader     Selector

	elseArms        []int // the template arms that were read in addition to the first ones
	containers      map[Container]*Container
	knownJDKSources map[JDKSource]bool
	Trace           *dataflow.Trace // nil except in ParseTrace
}

// MisquoteKind identifies a quoting error.
type MisquoteKind uint8

// The kinds of Misquote.
const (
	MissingSystemdQuotes   MisquoteKind = iota + 1 // Environment=A=-Xms1g -Xmx1g
	LiteralComposeQuotes                           // - A="-Xms1g -Xmx1g"
	UnexpandedReference                            // ["java", "$JAVA_OPTS"]
	ForwardReference                               // Kubernetes' $(HEAP) above the entry that defines HEAP
	BuildArgumentAtRunTime                         // a Dockerfile's ARG in CMD
)

// Misquote is a quoting error.
type Misquote struct {
	Offset int
	Kind   MisquoteKind
	// The other fields describe a reference that is not expanded.
	Grammar            Grammar
	Variable, Argument string
}

// AddMisquote records a quoting error at value, unless it is inside a Java version test.
func (s *Scope) AddMisquote(value sourcemap.Text, kind MisquoteKind) {
	if s.Guard == nil {
		s.Doc.Misquotes = append(s.Doc.Misquotes, Misquote{Offset: value[0].Start, Kind: kind})
	}
}

// Container is the runtime environment that a file declares for its options.
type Container struct {
	Image       string
	ImageOffset int
	// IsImageVariable marks an image that a build or a variable may replace.
	IsImageVariable bool
	// IsDefault marks a CI file's default image, which each job may replace.
	IsDefault bool
	// IsBuildStage marks a Dockerfile stage that the final image is not based on.
	IsBuildStage bool
	Machine      jvm.Machine
	OnHost       bool // it has no image, and so uses the JDK of its host
	Offset       int  // distinguishes containers with equal settings
}

// InternContainer returns one pointer for equal containers, as a template is read several times.
func (d *Document) InternContainer(c Container) *Container {
	if d.containers[c] == nil {
		d.containers[c] = &c
	}
	return d.containers[c]
}

// Options returns each option of the document once, in the order of the file.
func (d *Document) Options() []Option {
	var all []Option
	for _, group := range d.Groups {
		all = append(all, group.Options...)
	}
	slices.SortStableFunc(all, func(a, b Option) int { return cmp.Compare(a.Offset, b.Offset) })
	return slices.CompactFunc(all, func(a, b Option) bool { return a.Offset == b.Offset })
}

// consumeReportingBudget charges the cost of locating, suppressing and rewriting the options in
// advance, while parse can still reject the file.
func (d *Document) consumeReportingBudget() {
	options := d.Options()
	for _, option := range options {
		d.SplitLineAround(d.Source, sourcemap.Span{Start: option.Offset, End: option.Offset})
	}
	d.Budget.ConsumeBytes(strings.Count(d.Source, directivePrefix) * (len(options) + len(d.statements)))
}

// SplitLineAround calls sourcemap.SplitLineAround and charges its cost, which is high if the file is one long line.
func (d *Document) SplitLineAround(source string, bounds sourcemap.Span) (before, after string) {
	before, after = sourcemap.SplitLineAround(source, bounds)
	d.Budget.ConsumeBytes(len(before) + len(after))
	return before, after
}
