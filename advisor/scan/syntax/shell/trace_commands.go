package shell

import (
	"path"
	"slices"
	"strings"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"

	"mvdan.cc/sh/v3/syntax"
)

// This file traces the simple commands of a shell script.

var (
	// isMessageCommand matches commands, defined in another file, that only log their arguments.
	isMessageCommand = lazyregexp.NewMatcher(`^(logger|die|(\w+_)?(log|msg|info|warn|warning|error|debug)|log_\w+)$`)
	isPatternCommand = lazyregexp.NewMatcher(`^([efp]?grep|pkill|rg|sed|g?awk|perl|expr|\[|test)$`)
)

func (t tracer) traceCall(call *syntax.CallExpr) {
	if len(call.Args) > 0 && len(call.Assigns) > 0 { // an IFS assignment before a command applies only to that command
		defer func(outer separatorChange) { t.separators.current = outer }(t.separators.current)
	}
	for _, assign := range call.Assigns {
		t.traceAssignment(assign, false)
	}
	if len(call.Args) == 0 {
		return
	}
	name, args := call.Args[0].Lit(), call.Args[1:]
	if isPatternCommand(path.Base(name)) {
		t.addPattern(call)
	}
	switch {
	case t.functions[name] != nil:
		t.traceFunctionCall(name, call)
	case name == "unset":
		t.traceUnset(call)
	case name == ":" || isMessageCommand(name) && t.printsMessage():
		t.isProse = true
		t.connectReferences(sourcemap.Join(t.expandArguments(args)), dataflow.Node{Kind: dataflow.MessageNode})
	case name == "shift" || name == "getopts":
		t.restrictNode(argumentsOf(t.function), dataflow.Frozen, dataflow.ReasonPositional, t.offsetOf(call))
		t.freezeArguments(args, dataflow.ReasonUnknownUse)
	case name == "set" && len(args) > 0 && args[0].Lit() == "--":
		t.RouteValue(t.expandArguments(args[1:]), t.newWriteEdge(argumentsOf(t.function), call), false)
	case name == "set" && len(args) > 0 && !sourcemap.StartsWithAny(args[0].Lit(), "+-"):
		t.RouteValue(t.expandArguments(args), t.newWriteEdge(argumentsOf(t.function), call), false)
	case (name == "set" || name == "env" || name == "printenv") && len(args) == 0 && !t.printsMessage():
		t.restrictNode(dataflow.AnyVariable, dataflow.Frozen, dataflow.ReasonNamed, t.offsetOf(call))
	case name == "source" || name == ".":
		t.Sourced = append(t.Sourced, dataflow.Snippet{Text: t.appendLiteralValues(t.code.sourceOf(call)), Offset: t.offsetOf(call)})
		t.shareSeparators()
		t.freezeArguments(args, dataflow.ReasonUnknownUse)
	case name == "eval":
		t.isEval = true
		t.traceReparsed(args)
	case name == "echo" || name == "printf":
		t.traceEcho(name, args)
	case name == "[" || name == "test":
		t.traceTestCommand(args)
	default:
		t.traceExternalCommand(call.Args)
	}
}

func (t tracer) freezeArguments(args []*syntax.Word, reason dataflow.Reason) {
	for _, arg := range args {
		t.freezeAll(arg, reason)
	}
}

func (t tracer) traceUnset(call *syntax.CallExpr) {
	for _, arg := range call.Args[1:] {
		if t.isProse = !strings.Contains(t.code.sourceOf(arg), "["); arg.Lit() == "IFS" {
			t.separators.restore(t.depth)
		}
		t.freezeAll(arg, dataflow.ReasonUnknownUse)
	}
}

var listFormat = lazyregexp.New(`^(\s|\\n)*(%s(\s|\\n)+)*%s(\s|\\n)*$`)

func (t tracer) traceEcho(name string, args []*syntax.Word) {
	t.isProse = t.printsMessage()
	words := t.expandArguments(args)
	for len(words) > 0 && slices.Contains([]string{"-n", "-e", "--"}, words[0].String()) {
		words = words[1:]
	}
	switch {
	case name == "echo" || len(words) == 0:
		t.traceOutput(sourcemap.Join(words))
	case words[0].String() == "-v":
		t.RestrictReferences(sourcemap.Join(words), dataflow.Frozen, dataflow.ReasonTransformed)
	case listFormat.Get().MatchString(words[0].String()) && (len(words) == 2 || !strings.HasSuffix(words[0].String(), "%s")):
		t.traceOutput(sourcemap.Join(words[1:]))
	case t.stdout.Kind == dataflow.UnknownNode:
		t.RestrictReferences(sourcemap.Join(words), dataflow.Frozen, dataflow.ReasonPiped)
	default:
		t.NewRouter(nil, dataflow.Edge{To: t.stdout}).EmbedReferences(sourcemap.Join(words), dataflow.ReasonTransformed)
	}
}

func (t tracer) traceExternalCommand(args []*syntax.Word) {
	sources := make([]sourcemap.Text, len(args))
	for i, arg := range args {
		sources[i] = t.code.textOf(arg)
	}
	words := make([]sourcemap.Text, 0, len(args))
	for i, arg := range args {
		inner := t
		switch {
		case i > 0 && jvmargs.RunsScript(sources[:i]) || i > 1 && i == len(args)-1 && args[0].Lit() == "ssh":
			inner.isEval = true
			separators := t.separators.current
			inner.traceReparsed(args[i : i+1])
			t.separators.current = separators
			words = append(words, sourcemap.Text{sourcemap.NewUnknown(sourcemap.Span{})})
		case i == 0 || args[i-1].Lit() == "-e" || args[i-1].Lit() == "--env": // docker run -e NAME passes the variable on
			inner.isProse = true
			fallthrough
		default:
			words = append(words, inner.expandArgument(arg))
		}
	}
	if isProbe(args) && (t.isTested || !t.printsMessage()) {
		t.RestrictReferences(sourcemap.Join(words), dataflow.Frozen, dataflow.ReasonProbe)
		return
	}
	t.RouteCommand(words)
}

// traceFunctionCall connects the arguments of a call to the function's parameters, and its output to the caller's.
func (t tracer) traceFunctionCall(name string, call *syntax.CallExpr) {
	t.separators.recordCall()
	if t.stdout.Kind == dataflow.UnknownNode {
		t.Connect(outputOf(name), dataflow.Edge{To: t.NewRestrictionNode(dataflow.Frozen, dataflow.ReasonPiped, t.offsetOf(call))})
	}
	t.Connect(outputOf(name), dataflow.Edge{To: t.stdout})
	t.isProse = isMessageCommand(name)
	words, parameters := t.expandArguments(call.Args[1:]), t.code.parametersOf(t.functions[name])
	if parameters.isVariadic() {
		t.RouteValue(words, dataflow.Edge{To: argumentsOf(name)}, false)
		return
	}
	isFixed := !parameters.readsList && !parameters.shifts
	for i, word := range words {
		if isFixed = isFixed && !slices.ContainsFunc(word, func(p sourcemap.Segment) bool { return p.Kind == sourcemap.Unknown && p.Splits }); isFixed {
			t.RouteValue(sourcemap.SplitValue(word), dataflow.Edge{To: argumentOf(name, i+1)}, false)
		} else {
			t.NewRouter(nil, dataflow.Edge{To: argumentOf(name, 0)}).EmbedWord(word, dataflow.ReasonPositional)
		}
	}
}

// parameterUse is how a function reads its arguments.
type parameterUse struct{ readsList, readsPositions, shifts bool }

// isVariadic reports whether the function reads its arguments only as a whole, so that their number may change.
func (p parameterUse) isVariadic() bool { return p.readsList && !p.readsPositions && !p.shifts }

func (sc *script) parametersOf(body *syntax.Stmt) parameterUse {
	use, cached := sc.parameters[body]
	if cached {
		return use
	}
	for n := range syntax.Preorder(body) {
		switch n := n.(type) {
		case *syntax.ParamExp:
			if n.Param != nil {
				use.readsList = use.readsList || sourcemap.StartsWithAny(n.Param.Value, "@*")
				use.readsPositions = use.readsPositions || sourcemap.StartsWithAny(n.Param.Value, "#123456789")
			}
		case *syntax.WordIter:
			use.shifts = use.shifts || !n.InPos.IsValid()
		case *syntax.CallExpr:
			use.shifts = use.shifts || len(n.Args) > 0 && (n.Args[0].Lit() == "shift" || n.Args[0].Lit() == "getopts")
		}
	}
	sc.parameters[body] = use
	return use
}

// openReference matches literal text that ends in the start of a variable reference.
var openReference = lazyregexp.New(`\$\{?[#!]?\w*$`)

// traceReparsed traces words that a shell parses a second time, treating each expansion as an opaque value.
func (t tracer) traceReparsed(words []*syntax.Word) {
	var code sourcemap.Text
	var appendParts func(parts []syntax.WordPart, isQuoted bool)
	literalTail := ""
	appendParts = func(parts []syntax.WordPart, isQuoted bool) {
		for _, part := range parts {
			source := t.code.textOf(part)
			switch part := part.(type) {
			case *syntax.DblQuoted:
				appendParts(part.Parts, true)
				continue
			case *syntax.Lit, *syntax.SglQuoted:
				source = decodeLiteral(part, source, isQuoted)
				literalTail += source.String()
			default:
				if openReference.Get().MatchString(literalTail) { // eval "value=\$$name"
					t.restrictNode(dataflow.AnyVariable, dataflow.Frozen, dataflow.ReasonNamed, source.Bounds().Start)
				}
				literalTail = ""
			}
			code = append(code, source...)
		}
	}
	for _, word := range words {
		appendParts(word.Parts, false)
		code, literalTail = append(code, sourcemap.NewSpace(code.Bounds().End)), ""
	}
	indexed := sourcemap.NewIndexed(code)
	t.Budget.ConsumeBytes(len(indexed.Content))
	file, err := parseShell(indexed.Content)
	if err != nil {
		t.freezeArguments(words, dataflow.ReasonUnknownUse)
		return
	}
	t.code = &script{Indexed: indexed, parameters: t.code.parameters}
	t.traceStatements(file.Stmts)
}
