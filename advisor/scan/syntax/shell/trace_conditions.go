package shell

import (
	"regexp"
	"slices"
	"strings"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/sourcemap"

	"mvdan.cc/sh/v3/syntax"
)

// This file traces the two tests of a value that a repair can be checked against: whether the
// value is empty, and whether it contains a substring. Any other test freezes the value.

// addPattern records text that may name an option in order to find or replace it.
func (t tracer) addPattern(n syntax.Node) {
	t.Patterns = append(t.Patterns, dataflow.Snippet{Text: t.code.sourceOf(n), Offset: t.offsetOf(n)})
}

// traceTestCommand traces the arguments of [ or test.
func (t tracer) traceTestCommand(args []*syntax.Word) {
	t.isProse = true
	var operands []sourcemap.Text
	for _, word := range append(t.expandArguments(args), sourcemap.Text{{Value: "]"}}) {
		switch word.String() {
		case "!":
		case "]", "-a", "-o":
			kind, reason := dataflow.Frozen, dataflow.ReasonTested
			if testsEmptiness(operands) && !slices.ContainsFunc(sourcemap.Join(operands), func(p sourcemap.Segment) bool { return p.Kind == sourcemap.Unknown && p.Splits }) {
				kind, reason = dataflow.NonEmpty, dataflow.ReasonEmptiness
			}
			t.RestrictReferences(sourcemap.Join(operands), kind, reason)
			operands = nil
		default:
			operands = append(operands, word)
		}
	}
}

// testsEmptiness recognizes "$A", -n "$A", -z "$A", "$A" = "" and "x$A" = x.
func testsEmptiness(operands []sourcemap.Text) bool {
	switch len(operands) {
	case 1:
		return true
	case 2:
		return operands[0].String() == "-n" || operands[0].String() == "-z"
	case 3:
		return slices.Contains([]string{"=", "==", "!="}, operands[1].String()) && comparesWithEmpty(operands[0], operands[2])
	}
	return false
}

func comparesWithEmpty(left, right sourcemap.Text) bool {
	if right.HasKind(sourcemap.Unknown) {
		left, right = right, left
	}
	constant := slices.DeleteFunc(slices.Clone(left), func(p sourcemap.Segment) bool { return p.Kind == sourcemap.Unknown })
	return !right.HasKind(sourcemap.Unknown) && constant.String() == right.String() && !strings.ContainsAny(right.String(), "*?[")
}

// traceTestExpression traces the inside of [[ ]].
func (t tracer) traceTestExpression(expression syntax.TestExpr) {
	t.isProse = true
	switch e := expression.(type) {
	case *syntax.Word:
		t.RestrictReferences(t.expandWord(e), dataflow.NonEmpty, dataflow.ReasonEmptiness)
	case *syntax.ParenTest:
		t.traceTestExpression(e.X)
	case *syntax.UnaryTest:
		if e.Op == syntax.TsNot || e.Op == syntax.TsEmpStr || e.Op == syntax.TsNempStr {
			t.traceTestExpression(e.X)
		} else {
			t.freezeAll(e.X, dataflow.ReasonTested)
		}
	case *syntax.BinaryTest:
		t.traceBinaryTest(e)
	}
}

func (t tracer) traceBinaryTest(test *syntax.BinaryTest) {
	if test.Op == syntax.AndTest || test.Op == syntax.OrTest {
		t.traceTestExpression(test.X)
		t.traceTestExpression(test.Y)
		return
	}
	t.addPattern(test)
	x, isLeftWord := test.X.(*syntax.Word)
	y, isRightWord := test.Y.(*syntax.Word)
	if !isLeftWord || !isRightWord {
		t.freezeAll(test, dataflow.ReasonTested)
		return
	}
	left, right := t.expandWord(x), t.expandWord(y)
	switch isEquality := test.Op == syntax.TsMatch || test.Op == syntax.TsMatchShort || test.Op == syntax.TsNoMatch; {
	case isEquality && comparesWithEmpty(left, right):
		t.RestrictReferences(slices.Concat(left, right), dataflow.NonEmpty, dataflow.ReasonEmptiness)
		return
	case isEquality:
		t.connectReferences(left, t.newMatchNode(parseGlobSubstrings(right), t.offsetOf(test)))
	case test.Op == syntax.TsReMatch && !strings.Contains(t.code.Content, "BASH_REMATCH"):
		// A quoted part is literal, so + may have either meaning.
		t.connectReferences(left, t.newMatchNode(parseRegexpSubstrings(right, false), t.offsetOf(test)))
		t.connectReferences(left, t.newMatchNode(parseRegexpSubstrings(right, true), t.offsetOf(test)))
	default:
		t.RestrictReferences(left, dataflow.Frozen, dataflow.ReasonTested)
	}
	t.RestrictReferences(right, dataflow.Frozen, dataflow.ReasonTested)
}

func (t tracer) traceCase(clause *syntax.CaseClause) {
	proseTracer := t
	proseTracer.isProse = true
	subject := proseTracer.expandWord(clause.Word)
	t.connectReferences(subject, dataflow.Node{Kind: dataflow.MessageNode})
	for _, item := range clause.Items {
		for _, word := range item.Patterns {
			t.addPattern(word)
			glob := proseTracer.expandWord(word)
			t.RestrictReferences(glob, dataflow.Frozen, dataflow.ReasonTested)
			if comparesWithEmpty(subject, glob) {
				t.RestrictReferences(subject, dataflow.NonEmpty, dataflow.ReasonEmptiness)
			} else if glob.String() != "*" {
				t.connectReferences(subject, t.newMatchNode(parseGlobSubstrings(glob), t.offsetOf(word)))
			}
		}
		t.traceStatements(item.Stmts)
	}
}

// newMatchNode returns the restriction for a test whose result depends only on the words that match
// one of expressions. If expressions is empty, the value is frozen.
func (t tracer) newMatchNode(expressions []string, offset int) dataflow.Node {
	if len(expressions) == 0 {
		return t.NewRestrictionNode(dataflow.Frozen, dataflow.ReasonTested, offset)
	}
	n := t.NewRestrictionNode(dataflow.KeepsMatching, dataflow.ReasonTested, offset)
	n.Restriction.Expression = "(?i)" + strings.Join(expressions, "|")
	return n
}

var (
	substringGlob   = lazyregexp.New(`^(\*+[\w:+=./-]+)+\*+$`)
	substringRegexp = lazyregexp.New(`^([\w:=/+-]|\\[+.-]|\[[\w+-]+\])+$`)
	regexpSeparator = lazyregexp.New(`\\?\||\.\*`)
)

// parseGlobSubstrings returns an expression for each literal of a glob such as *-Xmx*, and nil for any other glob.
func parseGlobSubstrings(glob sourcemap.Text) (expressions []string) {
	if glob.HasKind(sourcemap.Unknown) || !substringGlob.Get().MatchString(glob.String()) {
		return nil
	}
	for literal := range strings.FieldsFuncSeq(glob.String(), func(r rune) bool { return r == '*' }) {
		expressions = append(expressions, regexp.QuoteMeta(literal))
	}
	return expressions
}

// parseRegexpSubstrings returns the parts of a regular expression between | and .*, or nil unless each
// can match only within one word. With isPlusLiteral, + is an ordinary character.
func parseRegexpSubstrings(expression sourcemap.Text, isPlusLiteral bool) (parts []string) {
	if expression.HasKind(sourcemap.Unknown) {
		return nil
	}
	for _, part := range regexpSeparator.Get().Split(expression.String(), -1) {
		if part == "" {
			continue
		}
		if !substringRegexp.Get().MatchString(part) {
			return nil
		}
		if isPlusLiteral {
			part = strings.NewReplacer(`\+`, `\+`, `+`, `\+`).Replace(part)
		}
		parts = append(parts, part)
	}
	return parts
}

// inputOf returns the destination of the text that is piped into a statement.
func (t tracer) inputOf(consumer *syntax.Stmt) dataflow.Node {
	call, ok := consumer.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return dataflow.Node{}
	}
	if slices.ContainsFunc(consumer.Redirs, func(r *syntax.Redirect) bool { return r.N == nil && r.Word.Lit() == "/dev/null" }) {
		t.stdout = dataflow.Node{Kind: dataflow.MessageNode}
	} else {
		t.stdout = dataflow.Node{}
	}
	return t.restrictGrepInput(call)
}

var grepOptions = lazyregexp.New(`^-([qsiEFe]+|-)$`)

// restrictGrepInput returns the restriction on the input of a grep whose output is discarded, and an unknown node for any other command.
func (t tracer) restrictGrepInput(call *syntax.CallExpr) dataflow.Node {
	if len(call.Args) < 2 || !slices.Contains([]string{"grep", "egrep", "fgrep"}, call.Args[0].Lit()) {
		return dataflow.Node{}
	}
	last := call.Args[len(call.Args)-1]
	isDiscarded := t.stdout.Kind == dataflow.MessageNode
	for _, arg := range call.Args[1 : len(call.Args)-1] {
		if !grepOptions.Get().MatchString(arg.Lit()) {
			return dataflow.Node{}
		}
		isDiscarded = isDiscarded || strings.Contains(arg.Lit(), "q")
	}
	if !isDiscarded || strings.ContainsAny(t.code.sourceOf(last), "$`") {
		return dataflow.Node{}
	}
	t.isProse = true
	expression := t.expandWord(last)
	// Basic and extended expressions differ in which of + and \+ is the quantifier, so both interpretations are included.
	return t.newMatchNode(slices.Concat(parseRegexpSubstrings(expression, true), parseRegexpSubstrings(expression, false)), t.offsetOf(call))
}
