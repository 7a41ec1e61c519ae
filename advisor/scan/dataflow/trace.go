// Package dataflow records where the options and variables of a file flow, so that a repair edits
// only text whose every use is known.
package dataflow

import (
	"strings"

	"jvet/advisor/scan/complexity"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/sourcemap"
)

// A Trace is the data-flow graph of one file: the destinations of each option and each variable's
// value. It is the allow-list for repairs. Readers add an edge only for a use that they support, so
// text without an edge cannot be edited, and a variable reference without one freezes the variable.
// Unlike the evaluation that builds the groups, it covers all branches at once.
//
// RouteAssignment, RouteElements, RouteCommand and AddTemplateAction are no-ops on a nil Trace,
// because a check without repair builds none.
type Trace struct {
	Path, Source string
	Budget       *complexity.Budget
	Literals     map[int][]LiteralEdge // by the offset of a word
	edges        map[Node][]Edge
	References   map[int]bool // the offsets of the variable references that were parsed
	// RestrictedSpans restrict every option that is written inside them.
	RestrictedSpans []RestrictedSpan
	// Commands maps each node whose value is a java command to whether the command includes the program.
	Commands map[Node]bool
	// overwritten and Local are the variables whose value is not inherited from another file.
	overwritten, Local map[string]bool
	Defaults           []sourcemap.Span // each "word" of ${NAME:-word}
	Patterns           []Snippet        // arguments of grep, sed, case and similar commands
	Mentions           []Snippet        // variable names in literal text
	LaunchLoops        []Snippet        // the inputs of loops that start a JVM in each iteration
	Sourced            []Snippet        // the commands that source another script
	SharedSeparators   Restriction      // set if IFS is changed at a source command or at the end of the script
	LaunchCount        int
	IsShellScript      bool
}

// NodeKind is the role of a Node.
type NodeKind uint8

// The kinds of Node.
const (
	UnknownNode     NodeKind = iota // an unsupported destination; no edge leads to it
	variableNode                    // a named variable, key or property
	referenceNode                   // the result of one expansion
	ChannelNode                     // a shell function's arguments or output
	javaNode                        // the options of a java command
	ConventionNode                  // a list, or the file in Name, that by convention contains JVM options
	MessageNode                     // a terminal or a log
	RestrictionNode                 // a use that limits how the value may change
)

// Node is a vertex of a Trace: a source or a destination of values.
type Node struct {
	Kind        NodeKind
	Name        string
	Offset      int
	Restriction Restriction
}

// NewVariableNode returns the node of the variable name.
func NewVariableNode(name string) Node { return Node{Kind: variableNode, Name: name} }

// NewReferenceNode returns the node of the expansion at offset.
func NewReferenceNode(offset int) Node { return Node{Kind: referenceNode, Offset: offset} }

// AnyVariable is the source of a read whose variable name is computed, as in ${!name}.
var AnyVariable = Node{Kind: ChannelNode, Name: "*"}

// Edge is the flow of a value to a node.
type Edge struct {
	To Node
	// ReadOffset is the offset of a read that runs once, in file order, so that later assignments cannot
	// affect it. It is 0 for any other read.
	ReadOffset int
	// AssignOffset is the offset before which the destination cannot have this value.
	AssignOffset int
	// embedding is set if the value arrives as something other than a list of JVM options.
	embedding Restriction
}

// LiteralEdge is an Edge whose source is a literal word.
type LiteralEdge struct {
	Edge
	Siblings []int // the offsets of the literal words of the same value
	Appends  bool  // the value includes the destination's previous value
}

// RestrictedSpan applies a restriction to every option in a span.
type RestrictedSpan struct {
	sourcemap.Span
	Restriction Restriction
}

// Snippet is source text with its offset.
type Snippet struct {
	Text   string
	Offset int
}

// RestrictionKind identifies the changes that a use of a value allows.
type RestrictionKind uint8

// The kinds of Restriction, by the changes that they allow.
const (
	Frozen        RestrictionKind = iota + 1 // no change
	NonEmpty                                 // any change that leaves a word in the value
	SingleWord                               // replacing one option with one option
	KeepsMatching                            // any change whose old and new text do not match Restriction.Expression
)

// Restriction is a use of a value that limits the changes to it.
type Restriction struct {
	Kind       RestrictionKind
	Reason     Reason // formatted with Subject
	Subject    string // the variable that is used
	Expression string // for KeepsMatching
	// Position is where the value is used.
	Position sourcemap.Position
}

// New returns an empty graph for the file at path.
func New(path, source string, workBudget *complexity.Budget) *Trace {
	return &Trace{
		Path: path, Source: source, Budget: workBudget, Literals: map[int][]LiteralEdge{}, edges: map[Node][]Edge{}, References: map[int]bool{},
		Commands: map[Node]bool{}, overwritten: map[string]bool{}, Local: map[string]bool{},
	}
}

// Finish freezes the variables that are referenced where no reader added an edge. It is called once, after parsing.
func (t *Trace) Finish() {
	for _, mention := range t.Mentions {
		if !t.References[mention.Offset] { // it is parsed if the text is a file that the script writes
			t.Connect(NewVariableNode(mention.Text), Edge{To: t.NewRestrictionNode(Frozen, ReasonNamed, mention.Offset)})
		}
	}
	if !t.IsShellScript {
		t.freezeUnparsedReferences()
	}
}

// NewRestriction returns a restriction for the use at offset.
func (t *Trace) NewRestriction(kind RestrictionKind, reason Reason, offset int) Restriction {
	return Restriction{Kind: kind, Reason: reason, Position: sourcemap.Position{Path: t.Path, Offset: offset}}
}

// NewRestrictionNode returns a node that restricts every value that reaches it.
func (t *Trace) NewRestrictionNode(kind RestrictionKind, reason Reason, offset int) Node {
	return Node{Kind: RestrictionNode, Restriction: t.NewRestriction(kind, reason, offset)}
}

// Connect adds the edge e to the node from, unless its destination is unknown.
func (t *Trace) Connect(from Node, e Edge) {
	if e.To.Kind != UnknownNode {
		t.edges[from] = append(t.edges[from], e)
	}
}

// RestrictReferences applies a restriction to the value of each reference in word.
func (t *Trace) RestrictReferences(word sourcemap.Text, kind RestrictionKind, reason Reason) {
	for _, p := range word {
		if p.Kind == sourcemap.Unknown {
			t.Connect(NewReferenceNode(p.Start), Edge{To: t.NewRestrictionNode(kind, reason, p.Start)})
		}
	}
}

// ReferenceStart matches the start of a variable reference, and captures the name.
var ReferenceStart = lazyregexp.New(`\$+[{(]?[#!]?([A-Za-z_]\w*(?:[.-]\w+)*)`)

// freezeUnparsedReferences freezes each variable that is referenced in text that no reader parsed.
func (t *Trace) freezeUnparsedReferences() {
	source := sourcemap.BlankComments(t.Source)
	for _, m := range ReferenceStart.Get().FindAllStringSubmatchIndex(source, -1) {
		if !t.References[m[0]] {
			name := source[m[2]:m[3]]
			use := Edge{To: t.NewRestrictionNode(Frozen, ReasonUnknownUse, m[0])}
			t.Connect(NewVariableNode(name), use)
			if end := strings.IndexAny(name, ".-"); end > 0 { // $NAME.log
				t.Connect(NewVariableNode(name[:end]), use)
			}
		}
	}
}
