package extract

import (
	"maps"
	"strings"

	"jvet/advisor/scan/complexity"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
)

// Scope is the variables and context at one point of a file. Readers report assignments and commands
// to it, and it builds the groups.
type Scope struct {
	Doc         *Document
	Variables   map[string]*Variable
	Container   *Container
	Guard       *sourcemap.Guard
	Depth       int            // nesting depth of embedded files, from 1
	CommandSpan sourcemap.Span // the shell command being evaluated, in the outermost script
	InMatrix    bool           // the elements of a YAML sequence are alternatives

	Grammar Grammar
	Host    *Scope // the variables that the Compose grammar expands
	// DeclaredLater contains the variables that a later entry of the container's environment defines.
	DeclaredLater map[string]bool

	OptionLists []*Variable // lists of options, in order
	Reads       []*Variable // variables read by the current statement
}

// Variable is one assigned value of a name.
type Variable struct {
	Name     string
	Value    sourcemap.Text
	Elements []sourcemap.Text // an array's elements
	// IsUsed is true once the options are part of a longer list or a command, and are checked there.
	IsUsed bool
}

// NewScope returns a scope without variables.
func (d *Document) NewScope() *Scope { return &Scope{Doc: d, Variables: map[string]*Variable{}} }

// NewChild returns a scope with a copy of the variables; its assignments do not affect s.
func (s *Scope) NewChild() *Scope {
	s.Doc.Budget.Consume(len(s.Variables))
	return &Scope{
		Doc: s.Doc, Variables: maps.Clone(s.Variables), Container: s.Container, Guard: s.Guard, Depth: s.Depth, CommandSpan: s.CommandSpan, InMatrix: s.InMatrix,
		Grammar: s.Grammar, Host: s.Host,
	}
}

// AddStatement records a statement, an instruction or a key.
func (s *Scope) AddStatement(bounds sourcemap.Span) {
	if s.Depth == 1 {
		s.Doc.StructureCount++
	}
	if bounds.Start < bounds.End && strings.Contains(s.Doc.Source[bounds.Start:bounds.End], "\n") {
		s.Doc.statements = append(s.Doc.statements, bounds)
	}
}

// SetVariable assigns value to the variable name, under the scope's guard.
func (s *Scope) SetVariable(name string, value sourcemap.Text) *Variable {
	return s.StoreVariable(name, value.WithGuard(s.Guard))
}

// DefineVariable is SetVariable for readers other than the shell's. It also adds the assignment to the trace.
func (s *Scope) DefineVariable(name string, value sourcemap.Text) {
	s.Doc.Trace.RouteAssignment(name, value)
	s.RecordJDKVariable(name, value)
	s.SetVariable(name, value)
}

// StoreVariable is SetVariable for a value whose segments already have their guards.
func (s *Scope) StoreVariable(name string, value sourcemap.Text) *Variable {
	v := &Variable{Name: name, Value: value}
	s.Variables[name] = v
	if s.isOptionList(name, value) {
		if jvmargs.NamesRelease(name) {
			v.Value = v.Value.WithGuard(s.NewNameGuard(name, value[0].Start))
		}
		s.markReadsUsed()
		if last := len(s.OptionLists) - 1; last >= 0 && s.OptionLists[last].IsUsed {
			s.OptionLists = s.OptionLists[:last] // avoids retaining every step of a long chain of appends
		}
		s.OptionLists = append(s.OptionLists, v)
	}
	s.Reads = nil
	return v
}

func (s *Scope) markReadsUsed() {
	for _, v := range s.Reads {
		v.IsUsed = true
	}
	s.Reads = nil
}

// Close adds a group for each option list that the file does not use.
func (s *Scope) Close() {
	s.joinEnvironmentOptions()
	for _, v := range s.OptionLists {
		if !v.IsUsed {
			s.addOptionList(v)
		}
	}
	s.OptionLists = nil
}

// joinEnvironmentOptions adds one group for the variables that every JVM reads, if no command has used them.
func (s *Scope) joinEnvironmentOptions() {
	var lists []*Variable
	for _, v := range s.OptionLists {
		if !v.IsUsed && isReadByJVM(v.Name) && s.Variables[v.Name] == v {
			lists = append(lists, v)
		}
	}
	if len(lists) > 1 {
		var group Group
		s.addEnvironmentOptions(&group)
		s.markReadsUsed()
		s.AddGroup(group)
	}
}

func (s *Scope) addOptionList(v *Variable) {
	words := v.Elements
	if words == nil {
		words = v.Value.Fields()
	}
	if len(words) == 0 {
		return
	}
	first := len(s.Doc.Groups)
	if strings.HasPrefix(words[0].String(), "-") || jvmargs.FindJava(s.Doc.Source, words) < 0 {
		s.AddGroup(s.CollectOptions(words, false))
	} else {
		_ = s.AddCommand(words) // an embedded script may be incomplete, so its parse error is ignored
	}
	for i := first; i < len(s.Doc.Groups); i++ {
		s.Doc.Groups[i].IsComplete, s.Doc.Groups[i].IsCommand = false, false
		markSource(v.Name, s.Doc.Groups[i].Options)
	}
}

// firstJDKOptionsRelease is the first JDK whose launcher reads JDK_JAVA_OPTIONS.
const firstJDKOptionsRelease = 9

// markSource sets the source of options if name is an environment variable that the JVM reads.
func markSource(name string, options []Option) {
	for i := range options {
		switch source := jvm.Source(name); source {
		case jvm.JDKOptions:
			options[i].Source, options[i].Releases = source, ReleaseRange{From: firstJDKOptionsRelease}
		case jvm.ToolOptions, jvm.OverrideOptions:
			options[i].Source = source
		default:
		}
	}
}

// AddGroup adds group to the document, in the scope's container.
func (s *Scope) AddGroup(group Group) {
	s.Doc.Budget.Consume(len(group.Options))
	group.Container = s.Container
	if len(group.Options) > 0 && group.Offset == 0 && group.JavaHome == "" {
		group.Offset = group.Options[0].Offset
	}
	s.Doc.Groups = append(s.Doc.Groups, group)
}

// LookupVariable returns the value of the variable name or, if it has none, fallback, as in ${NAME:-fallback}.
func (s *Scope) LookupVariable(name string, fallback sourcemap.Text) (value sourcemap.Text, known bool) {
	v := s.Variables[name]
	if v == nil || fallback != nil && (len(v.Value) == 0 || len(v.Value) == 1 && v.Value.StartsUnknown()) {
		return fallback, len(fallback) > 0
	}
	s.Doc.Budget.Consume(len(v.Value) + len(v.Value.String())/complexity.BytesPerUnit)
	s.Reads = append(s.Reads, v)
	if len(fallback) > 0 {
		s.Doc.AddConstraint(v.Value, Constraint{Reason: ReasonBecomesEmpty})
	}
	return v.Value, true
}

// ExpandReference returns the text that replaces reference. Whole options keep their own positions. A
// fragment of an option, as in -Xmx$HEAP, gets the position of the reference.
func ExpandReference(reference, value sourcemap.Text, known, midWord bool) sourcemap.Text {
	content := value.String()
	switch {
	case !known:
		return sourcemap.Text{reference.Collapse(sourcemap.UnknownText, sourcemap.Unknown)}
	case content == "" || !midWord && content[0] == '-' || strings.ContainsAny(content, sourcemap.Whitespace):
		return value
	case value.HasKind(sourcemap.Unknown):
		return sourcemap.Text{reference.Collapse(content, sourcemap.Unknown)}
	}
	return sourcemap.Text{reference.Collapse(content, sourcemap.Expanded)}
}

// AddAssignment defines a variable from a word of the form NAME=value.
func (s *Scope) AddAssignment(word sourcemap.Text) {
	name, value, found := word.CutAssignment()
	if !found || strings.ContainsAny(name, sourcemap.Whitespace) {
		return
	}
	if len(value) > 0 && value[0].Item == nil {
		value = value.WithItem(sourcemap.NewBareValue(value.Bounds(), " "))
	}
	s.RecordUnexpandedVariable(name, value)
	s.DefineVariable(name, s.Interpolate(value))
}

// maxFileDepth limits the nesting of embedded files. A script in a manifest that writes an options file has depth 3.
const maxFileDepth = 8

// ReadFile parses source in the syntax that name or the content indicates.
func (s *Scope) ReadFile(name string, source sourcemap.Text) error {
	read := s.Doc.selectReader(name, source.String())
	if read == nil || s.Depth >= maxFileDepth {
		return nil
	}
	child := s.NewChild()
	defer child.Close()
	child.Depth, child.Grammar = s.Depth+1, AnyReference
	return read(child, name, source)
}

// ReadScript parses a shell script that is embedded in another syntax.
func (s *Scope) ReadScript(source sourcemap.Text) error { return s.ReadFile(".sh", source) }
