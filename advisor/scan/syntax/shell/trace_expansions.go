package shell

import (
	"strconv"
	"strings"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/sourcemap"

	"mvdan.cc/sh/v3/syntax"
)

// This file traces the words of a shell script.

// expandWord returns a word's text with an unknown segment for each expansion, and adds the edges into those.
func (t tracer) expandWord(word *syntax.Word) sourcemap.Text {
	if word == nil {
		return nil
	}
	expanded := t.expandParts(word.Parts, false)
	if name := expanded.String(); !t.isProse && !expanded.HasKind(sourcemap.Unknown) && wholeName.Get().MatchString(name) {
		name, _, _ = strings.Cut(name, "[")
		t.restrictNode(dataflow.NewVariableNode(name), dataflow.Frozen, dataflow.ReasonNamed, expanded[0].Start)
	}
	return expanded
}

// expandArgument is expandWord for a word that is subject to field splitting.
func (t tracer) expandArgument(word *syntax.Word) sourcemap.Text {
	if word == nil {
		return nil
	}
	expanded := t.expandWord(word)
	for _, part := range word.Parts {
		if _, isQuoted := part.(*syntax.DblQuoted); !isQuoted {
			t.restrictUnderSeparators(part)
		}
		if param, ok := part.(*syntax.ParamExp); ok && param.Exp != nil && param.Exp.Word != nil {
			// The inner quotes of ${NAME:+"$OTHER"} make one argument.
			for n := range syntax.Preorder(param.Exp.Word) {
				if quoted, ok := n.(*syntax.DblQuoted); ok && !strings.Contains(t.code.sourceOf(quoted), "@") {
					t.passQuotedAsOne(quoted)
				} else if quoted, ok := n.(*syntax.SglQuoted); ok {
					t.passQuotedAsOne(quoted)
				}
			}
		}
	}
	return expanded
}

// passQuotedAsOne restricts the options and references inside the quotes to one argument.
func (t tracer) passQuotedAsOne(quoted syntax.WordPart) {
	bounds := t.code.textOf(quoted).Bounds()
	t.RestrictedSpans = append(t.RestrictedSpans, dataflow.RestrictedSpan{Span: bounds, Restriction: t.NewRestriction(dataflow.SingleWord, dataflow.ReasonOneArgument, bounds.Start)})
	for n := range syntax.Preorder(quoted) {
		if _, ok := n.(*syntax.ParamExp); ok {
			t.Connect(dataflow.NewReferenceNode(t.offsetOf(n)), dataflow.Edge{To: t.NewRestrictionNode(dataflow.SingleWord, dataflow.ReasonOneArgument, bounds.Start)})
		}
	}
}

func (t tracer) expandArguments(words []*syntax.Word) []sourcemap.Text {
	expanded := make([]sourcemap.Text, len(words))
	for i, word := range words {
		expanded[i] = t.expandArgument(word)
	}
	return expanded
}

func (t tracer) expandParts(parts []syntax.WordPart, isQuoted bool) (expanded sourcemap.Text) {
	for _, part := range parts {
		source := t.code.textOf(part)
		if len(source) == 0 {
			continue
		}
		reference := source.Collapse(sourcemap.UnknownText, sourcemap.Unknown)
		reference.Splits = !isQuoted
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			literal := decodeLiteral(part, source, isQuoted)
			_, isBare := part.(*syntax.Lit)
			for _, p := range literal {
				p.Splits = isBare && !isQuoted // for a template expression
				expanded = append(expanded, p)
			}
			t.addMentions(literal)
			continue
		case *syntax.DblQuoted:
			expanded = append(expanded, t.expandParts(part.Parts, true)...)
			continue
		case *syntax.ParamExp:
			reference.Splits = t.traceParameter(part, dataflow.NewReferenceNode(reference.Start), isQuoted)
			t.References[reference.Start] = true
			expanded = append(expanded, t.attachSeparator(part, reference)...)
			continue
		case *syntax.CmdSubst:
			inner := t
			inner.stdout, inner.isTested, inner.isProse = dataflow.NewReferenceNode(reference.Start), true, false
			inner.traceSubshell(part.Stmts)
		default:
			t.freezeAll(part, dataflow.ReasonUnknownUse)
		}
		t.References[reference.Start] = true
		expanded = append(expanded, reference)
	}
	return expanded
}

// attachSeparator adds the space that ${NAME:+$NAME } produces whenever it is not empty.
func (t tracer) attachSeparator(param *syntax.ParamExp, reference sourcemap.Segment) sourcemap.Text {
	if param.Exp != nil && param.Exp.Word != nil && strings.HasSuffix(param.Exp.Op.String(), "+") {
		switch word := t.code.sourceOf(param.Exp.Word); {
		case strings.HasSuffix(word, " "):
			return sourcemap.Text{reference, sourcemap.NewSpace(reference.End)}
		case strings.HasPrefix(word, " "):
			return sourcemap.Text{sourcemap.NewSpace(reference.Start), reference}
		}
	}
	return sourcemap.Text{reference}
}

var (
	wholeName = lazyregexp.New(`^[A-Za-z_]\w*(\[.*\])?$`)
	// namedVariable matches $NAME, and a NAME_LIKE_THIS that is not being assigned.
	namedVariable = lazyregexp.New(`\$\{?[#!]?([A-Za-z_]\w*)|\b([A-Z][A-Z0-9]*_\w+)\b(?:[^=+]|$)`)
)

// addMentions records the variables that literal text names, as eval, trap or a child process may read them.
func (t tracer) addMentions(literal sourcemap.Text) {
	if content := literal.String(); !t.isProse && strings.ContainsAny(content, "$_") {
		indexed := sourcemap.NewIndexed(literal)
		for _, m := range namedVariable.Get().FindAllStringSubmatchIndex(content, -1) {
			name := content[max(m[2], m[4]):max(m[3], m[5])]
			t.Mentions = append(t.Mentions, dataflow.Snippet{Text: name, Offset: indexed.FileOffset(m[0])})
		}
	}
}

// sourcesOf returns the nodes that a parameter's value comes from.
func (t tracer) sourcesOf(name string, offset int) []dataflow.Node {
	position, err := strconv.Atoi(name)
	switch {
	case name == "@" || name == "*":
		return []dataflow.Node{argumentsOf(t.function), argumentOf(t.function, 0)}
	case name == "#" || err == nil && position > 0:
		t.restrictNode(argumentsOf(t.function), dataflow.Frozen, dataflow.ReasonPositional, offset)
		return []dataflow.Node{argumentOf(t.function, position), argumentOf(t.function, 0)}
	}
	return []dataflow.Node{dataflow.NewVariableNode(name)}
}

// traceParameter adds the edges into the expansion result, and reports whether that may be any number of words.
func (t tracer) traceParameter(param *syntax.ParamExp, result dataflow.Node, isQuoted bool) (splits bool) {
	if param.Param == nil || param.Flags != nil {
		t.restrictNode(dataflow.AnyVariable, dataflow.Frozen, dataflow.ReasonTransformed, result.Offset)
		t.freezeAll(param, dataflow.ReasonTransformed)
		return false
	}
	name, subscript := param.Param.Value, ""
	if word, ok := param.Index.(*syntax.Word); ok {
		subscript = word.Lit()
	}
	sources := t.sourcesOf(name, result.Offset)
	restrict := func(kind dataflow.RestrictionKind, reason dataflow.Reason) {
		for _, source := range sources {
			t.restrictNode(source, kind, reason, result.Offset)
		}
	}
	if param.Excl && param.Index == nil && param.Names == 0 { // ${!name} is a read of any variable
		restrict(dataflow.Frozen, dataflow.ReasonTransformed)
		direct := *param
		direct.Excl = false
		sources, param = []dataflow.Node{dataflow.AnyVariable}, &direct
	}
	switch {
	case !isWholeValue(param) && param.Index != nil || param.Index == nil && t.arrays[name] && !t.isZsh:
		restrict(dataflow.Frozen, dataflow.ReasonPositional)
		t.freezeAll(param, dataflow.ReasonTransformed)
		return false
	case !isWholeValue(param) || param.Width || len(param.Modifiers) > 0 || param.Exp != nil && !selectsValue(param.Exp.Op):
		restrict(dataflow.Frozen, dataflow.ReasonTransformed)
		t.addPattern(param)
		t.freezeAll(param, dataflow.ReasonTransformed)
		return false
	case name == "*" || subscript == "*":
		t.restrictUnderSeparators(param)
	case subscript == "@" && t.nounset && param.Exp == nil:
		restrict(dataflow.NonEmpty, dataflow.ReasonNounset)
	}
	if param.Exp == nil || t.traceConditionalExpansion(param, result, isQuoted, restrict) {
		for _, source := range sources {
			t.Connect(source, t.newReadEdge(result, result.Offset))
			if hasProgram, isCommand := t.Commands[source]; isCommand {
				t.Commands[result] = hasProgram
			}
		}
	}
	isList := name == "@" || subscript == "@"
	return isList || !isQuoted && (!t.isZsh || t.arrays[name] || param.Split == syntax.OptOn)
}

// selectsValue reports whether the operator chooses between the variable and a word, and transforms neither.
func selectsValue(operator syntax.ParExpOperator) bool {
	return strings.ContainsAny(operator.String(), "-=+?")
}

// traceConditionalExpansion traces the word of ${NAME:-word}, :=, :+ or :?, and reports whether the variable's own value can be the result.
func (t tracer) traceConditionalExpansion(param *syntax.ParamExp, result dataflow.Node, isQuoted bool, restrict func(dataflow.RestrictionKind, dataflow.Reason)) bool {
	operator, testsEmptiness := strings.CutPrefix(param.Exp.Op.String(), ":")
	var word sourcemap.Text
	if t.isProse = t.isProse || operator == "?"; param.Exp.Word != nil {
		word = t.expandParts(param.Exp.Word.Parts, isQuoted)
	}
	// ${NAME:-} and ${NAME:+$NAME } are the same for an empty value as for any other.
	isNeutral := operator != "?" && operator != "+" && len(word) == 0 ||
		operator == "+" && word.Trim().IsReference() && len(word.Trim()) == 1 && t.ReadsVariable(word, param.Param.Value)
	if testsEmptiness && !isNeutral {
		restrict(dataflow.NonEmpty, dataflow.ReasonEmptiness)
	}
	if operator == "?" {
		t.connectReferences(word, dataflow.Node{Kind: dataflow.MessageNode})
		return true
	}
	words := sourcemap.SplitValue(word)
	t.RouteValue(words, dataflow.Edge{To: result}, false)
	if len(word) > 0 {
		t.Defaults = append(t.Defaults, t.code.textOf(param).Bounds())
	}
	if operator == "=" {
		t.RouteValue(words, t.newWriteEdge(dataflow.NewVariableNode(param.Param.Value), param), false)
	}
	return operator != "+"
}
