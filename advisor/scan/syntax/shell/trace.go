package shell

import (
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"

	"mvdan.cc/sh/v3/syntax"
)

// tracer adds the edges of a shell script. It is passed by value: its fields describe the enclosing statements.
type tracer struct {
	*dataflow.Trace
	*tracerState
	code     *script
	function string // the enclosing function, or ""
	stdout   dataflow.Node
	// isTopLevel is set in the file's own script, where offsets give the order of execution.
	isTopLevel bool
	runsOnce   bool // not in a function or a loop
	isTested   bool // the statement is run for its exit status
	isEval     bool // the code is an argument of eval or sh -c, expanded once already
	isProse    bool // variable names in literal text are prose
	depth      int  // of statement lists
}

// tracerState is the state that is shared by all tracers of one script.
type tracerState struct {
	functions      map[string]*syntax.Stmt
	arrays         map[string]bool
	separators     separatorState
	literalValues  map[string]string // the text of all assignments, by variable
	isKnownFile    func(name string) bool
	nounset, isZsh bool
}

var nounsetOption = lazyregexp.New(`(?m)^\s*set\s.*(-[a-zA-Z]*u|nounset)|^#!.* -[a-z]*u`)

// traceScript adds the edges of a parsed script. isTopLevel is false for an embedded script.
func traceScript(doc *extract.Document, code *script, file *syntax.File, isTopLevel bool) {
	t := doc.Trace
	if t == nil {
		return
	}
	state := &tracerState{
		functions: code.functions, arrays: map[string]bool{}, literalValues: map[string]string{},
		nounset: nounsetOption.Get().MatchString(code.Content), isZsh: isTopLevel && doc.IsZsh(), isKnownFile: doc.IsKnownFile,
	}
	// A function can use a variable that is assigned later in the file, so a first pass, whose edges are
	// discarded, collects the arrays, the variables that contain a java command, and the changes to IFS.
	firstPass := dataflow.New(t.Path, t.Source, t.Budget)
	firstPass.Commands = t.Commands
	for _, graph := range []*dataflow.Trace{firstPass, t} {
		state.separators.resetCurrent()
		pass := tracer{Trace: graph, tracerState: state, code: code, stdout: dataflow.Node{Kind: dataflow.MessageNode}, isTopLevel: isTopLevel, runsOnce: true}
		pass.traceStatements(file.Stmts)
		pass.shareSeparators()
	}
	t.IsShellScript = t.IsShellScript || isTopLevel
}

func (t tracer) offsetOf(n syntax.Node) int { return t.code.textOf(n).Bounds().Start }

// newReadEdge returns the edge for a read at offset.
func (t tracer) newReadEdge(to dataflow.Node, offset int) dataflow.Edge {
	if t.isTopLevel && t.runsOnce {
		return dataflow.Edge{To: to, ReadOffset: max(offset, 1)}
	}
	return dataflow.Edge{To: to}
}

// newWriteEdge returns the edge for an assignment that is complete at the end of n.
func (t tracer) newWriteEdge(to dataflow.Node, n syntax.Node) dataflow.Edge {
	if t.isTopLevel {
		return dataflow.Edge{To: to, AssignOffset: t.code.textOf(n).Bounds().End}
	}
	return dataflow.Edge{To: to}
}

func (t tracer) restrictNode(from dataflow.Node, kind dataflow.RestrictionKind, reason dataflow.Reason, offset int) {
	t.Connect(from, t.newReadEdge(t.NewRestrictionNode(kind, reason, offset), offset))
}

func (t tracer) traceStatements(list []*syntax.Stmt) {
	t.depth++
	for _, statement := range list {
		t.traceStatement(statement)
	}
}

func (t tracer) traceConditions(list ...*syntax.Stmt) {
	t.isTested = true
	t.traceStatements(list)
}

func (t tracer) traceStatement(statement *syntax.Stmt) {
	t.Budget.Consume(1)
	t.stdout = t.redirectOutput(statement.Redirs)
	call, _ := statement.Cmd.(*syntax.CallExpr)
	for _, redirect := range statement.Redirs {
		t.traceRedirect(redirect, call)
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		t.isTested = t.isTested || slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool { return r.Word.Lit() == "/dev/null" })
		t.traceCall(command)
	case *syntax.DeclClause:
		t.traceDeclaration(command)
	case *syntax.Block:
		t.traceStatements(command.Stmts)
	case *syntax.Subshell:
		t.traceSubshell(command.Stmts)
	case *syntax.IfClause:
		for clause := command; clause != nil; clause = clause.Else {
			t.traceConditions(clause.Cond...)
			t.traceStatements(clause.Then)
		}
	case *syntax.WhileClause:
		t.traceLoop(statement, command.Cond, command.Do)
	case *syntax.ForClause:
		t.traceForItems(command)
		t.traceLoop(statement, nil, command.Do)
	case *syntax.CaseClause:
		t.traceCase(command)
	case *syntax.TestClause:
		t.traceTestExpression(command.X)
	case *syntax.BinaryCmd:
		t.traceBinaryCommand(command)
	case *syntax.FuncDecl:
		t.traceFunction(command)
	case nil:
	default:
		t.freezeAll(command, dataflow.ReasonUnknownUse)
	}
}

func (t tracer) traceSubshell(list []*syntax.Stmt) {
	defer func(outer separatorChange) { t.separators.current = outer }(t.separators.current)
	t.traceStatements(list)
}

func (t tracer) traceBinaryCommand(command *syntax.BinaryCmd) {
	if command.Op == syntax.AndStmt || command.Op == syntax.OrStmt {
		t.traceConditions(command.X)
		t.traceStatements([]*syntax.Stmt{command.Y})
		return
	}
	producer := t
	producer.stdout = t.inputOf(command.Y)
	producer.traceSubshell([]*syntax.Stmt{command.X})
	t.traceSubshell([]*syntax.Stmt{command.Y})
}

func (t tracer) traceFunction(declaration *syntax.FuncDecl) {
	if t.function, t.runsOnce, t.isTested = "(anonymous)", false, false; declaration.Name != nil {
		t.function = declaration.Name.Value
	}
	t.stdout = outputOf(t.function)
	t.separators.trackFunction(func() { t.traceStatements([]*syntax.Stmt{declaration.Body}) })
}

func outputOf(function string) dataflow.Node {
	return dataflow.Node{Kind: dataflow.ChannelNode, Name: function + "()"}
}

// argumentsOf returns the node for "$@" of a function, or of the script if function is "".
func argumentsOf(function string) dataflow.Node {
	return dataflow.Node{Kind: dataflow.ChannelNode, Name: function + " @"}
}

// argumentOf returns the node for one positional parameter. Index 0 represents any parameter.
func argumentOf(function string, index int) dataflow.Node {
	return dataflow.Node{Kind: dataflow.ChannelNode, Name: function + " " + strconv.Itoa(index)}
}

func (t tracer) traceForItems(clause *syntax.ForClause) {
	if items, ok := clause.Loop.(*syntax.WordIter); ok && !items.InPos.IsValid() {
		t.restrictNode(argumentsOf(t.function), dataflow.Frozen, dataflow.ReasonIterated, t.offsetOf(clause))
		t.restrictNode(argumentOf(t.function, 0), dataflow.Frozen, dataflow.ReasonIterated, t.offsetOf(clause))
	}
	t.freezeAll(clause.Loop, dataflow.ReasonIterated)
}

// traceLoop traces a loop's body, and records its input if each iteration starts a JVM.
func (t tracer) traceLoop(statement *syntax.Stmt, conditions, body []*syntax.Stmt) {
	launchCount := t.LaunchCount
	t.runsOnce = false
	t.separators.trackLoop(func() {
		t.traceConditions(conditions...)
		t.traceStatements(body)
	})
	if t.LaunchCount == launchCount {
		return
	}
	var input string
	if clause, ok := statement.Cmd.(*syntax.ForClause); ok {
		input = t.code.sourceOf(clause.Loop)
	}
	for _, redirect := range statement.Redirs {
		input += " " + t.code.sourceOf(redirect)
	}
	t.LaunchLoops = append(t.LaunchLoops, dataflow.Snippet{Text: t.appendLiteralValues(input), Offset: t.offsetOf(statement)})
}

// appendLiteralValues returns code followed by the text that its variables were assigned.
func (t tracer) appendLiteralValues(code string) string {
	parts := []string{code}
	for _, m := range dataflow.ReferenceStart.Get().FindAllStringSubmatch(code, -1) {
		t.Budget.ConsumeBytes(len(t.literalValues[m[1]]))
		parts = append(parts, t.literalValues[m[1]])
	}
	return strings.Join(parts, " ")
}

var isLogPath = lazyregexp.NewMatcher(`^["']?(2|/dev/(null|stderr|tty))["']?$|log|\.out\b`)

// redirectOutput returns the destination of standard output under the redirects.
func (t tracer) redirectOutput(redirects []*syntax.Redirect) dataflow.Node {
	stdout := t.stdout
	for _, redirect := range redirects {
		writes := slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.DplOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll}, redirect.Op)
		if writes && (redirect.N == nil || redirect.N.Value == "1") {
			if target := t.code.sourceOf(redirect.Word); isLogPath(target) && !jvmargs.IsOptionsName(strings.Trim(target, `"'${}`)) && !t.isKnownFile(strings.Trim(target, `"'`)) {
				stdout = dataflow.Node{Kind: dataflow.MessageNode}
			} else {
				stdout = dataflow.Node{}
			}
		}
	}
	return stdout
}

func (t tracer) traceRedirect(redirect *syntax.Redirect, call *syntax.CallExpr) {
	switch {
	case redirect.Hdoc != nil && call != nil && len(call.Args) == 1 && call.Args[0].Lit() == "cat":
		t.isProse = t.printsMessage()
		t.traceOutput(trimEndMarker(t.expandParts(redirect.Hdoc.Parts, true)))
	case redirect.Hdoc != nil:
		t.freezeAll(redirect.Hdoc, dataflow.ReasonPiped)
	case redirect.Op == syntax.WordHdoc && call != nil && t.restrictGrepInput(call).Kind != dataflow.UnknownNode:
		t.stdout = t.restrictGrepInput(call)
		t.traceOutput(t.expandWord(redirect.Word))
	default:
		t.freezeAll(redirect.Word, dataflow.ReasonUnknownUse)
	}
}

// printsMessage reports whether standard output is presumably a terminal or a log.
func (t tracer) printsMessage() bool {
	return t.stdout.Kind == dataflow.MessageNode || t.stdout.Kind == dataflow.ChannelNode
}

// traceOutput connects text that is written to standard output.
func (t tracer) traceOutput(content sourcemap.Text) {
	switch t.stdout.Kind {
	case dataflow.UnknownNode:
		t.RestrictReferences(content, dataflow.Frozen, dataflow.ReasonPiped)
	case dataflow.MessageNode, dataflow.RestrictionNode:
		t.connectReferences(content, t.stdout)
	default:
		t.RouteValue(sourcemap.SplitValue(content), dataflow.Edge{To: t.stdout}, false)
	}
}

func (t tracer) connectReferences(content sourcemap.Text, to dataflow.Node) {
	for _, p := range content {
		if p.Kind == sourcemap.Unknown {
			t.Connect(dataflow.NewReferenceNode(p.Start), dataflow.Edge{To: to})
		}
	}
}

func (t tracer) traceDeclaration(clause *syntax.DeclClause) {
	isPlain := clause.Variant.Value != "nameref"
	for _, assign := range slices.Concat(clause.Assigns, clause.Args) {
		switch {
		case assign.Name != nil:
			isLocal := t.function != "" && clause.Variant.Value != "export" && clause.Variant.Value != "readonly"
			if t.Local[assign.Name.Value] = t.Local[assign.Name.Value] || isLocal; !isPlain {
				t.Connect(dataflow.NewVariableNode(assign.Name.Value), dataflow.Edge{To: t.NewRestrictionNode(dataflow.Frozen, dataflow.ReasonTransformed, t.offsetOf(assign))})
				t.freezeAll(assign, dataflow.ReasonTransformed)
			} else if !assign.Naked {
				t.traceAssignment(assign, isLocal)
			}
		case assign.Value == nil:
		case strings.HasPrefix(assign.Value.Lit(), "-"):
			isPlain = isPlain && strings.Trim(assign.Value.Lit(), "-agrx") == ""
		default: // export "NAME=value"
			word := t.expandWord(assign.Value)
			if name, value, found := word.CutAssignment(); found && isPlain && !word.Slice(0, len(name)).HasKind(sourcemap.Unknown) {
				t.RouteValue(sourcemap.SplitValue(value), t.newWriteEdge(dataflow.NewVariableNode(name), assign), false)
			}
		}
	}
}

func (t tracer) traceAssignment(assign *syntax.Assign, isLocal bool) {
	name, offset := assign.Name.Value, t.offsetOf(assign)
	e := t.newWriteEdge(dataflow.NewVariableNode(name), assign)
	isIndexed := assign.Index != nil || assign.Array == nil && t.arrays[name] ||
		assign.Array != nil && slices.ContainsFunc(assign.Array.Elems, func(element *syntax.ArrayElem) bool { return element.Index != nil })
	switch {
	case isIndexed:
		t.Connect(e.To, dataflow.Edge{To: t.NewRestrictionNode(dataflow.Frozen, dataflow.ReasonPositional, offset)})
		t.freezeAll(assign, dataflow.ReasonPositional)
	case assign.Array != nil:
		t.arrays[name] = true
		var words []sourcemap.Text
		for _, element := range assign.Array.Elems {
			words = append(words, t.expandArgument(element.Value))
		}
		t.RouteValue(words, e, assign.Append)
	case assign.Value != nil:
		value := t.expandWord(assign.Value)
		if t.isEval { // the outer shell has interpolated the value, so a space would end the assignment
			t.RestrictReferences(slices.DeleteFunc(slices.Clone(value), func(p sourcemap.Segment) bool { return !p.Splits }), dataflow.SingleWord, dataflow.ReasonOneArgument)
		}
		t.RouteValue(sourcemap.SplitValue(value), e, assign.Append)
		if content := value.String(); !jvmargs.MentionsOption(content) && len(t.literalValues[name]) < maxLiteralValues {
			t.literalValues[name] += content + " "
		}
	}
	t.trackSeparators(assign, isLocal)
}

// maxLiteralValues limits the bytes of a variable's assignments that are retained to search for file
// names. It is PATH_MAX on Linux.
const maxLiteralValues = 4096

// freezeAll traces unsupported syntax by freezing every variable that root reads.
func (t tracer) freezeAll(root syntax.Node, reason dataflow.Reason) {
	syntax.Walk(root, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Word:
			t.RestrictReferences(t.expandWord(n), dataflow.Frozen, reason)
		case *syntax.Stmt:
			if _, isTime := root.(*syntax.TimeClause); !isTime {
				t.stdout = dataflow.Node{}
			}
			t.traceStatement(n)
		default:
			return true
		}
		return false
	})
}
