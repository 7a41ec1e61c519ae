package dataflow

import (
	"slices"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

// This file traces the reads of Helm values and of Jinja, ERB and CI variables. A variable is
// identified by the last component of its path: .Values.broker.javaOpts reads javaOpts.

var (
	templateToken  = lazyregexp.New(`"[^"]*"|'[^']*'|[$.@]?[\w.]+|[^\s|(),]`)
	templateMarks  = lazyregexp.New(`^\$?(\{\{|\{%|<%)[-+~=]?|[-+~]?(\}\}|%\}|%>)$`)
	joiningLoop    = lazyregexp.New(`^[\s"',\\-]*\{\{[^{}]*\}\}[\s"',\\-]*(\{\{|\{%)-?\s*end`)
	printFunctions = []string{"quote", "squote", "toYaml", "toJson", "toString", "to_json", "nindent", "indent", "trim", "join", "tpl", "include", "dict", "default"}
	testFunctions  = []string{"if", "else", "elif", "elsif", "unless", "with", "and", "or", "not", "empty", "is", "defined"}
)

// AddTemplateAction adds the edges of the template action at bounds. isPrinted is true if its output
// is part of the parsed text.
func (t *Trace) AddTemplateAction(bounds sourcemap.Span, keyword string, isPrinted bool) {
	if t == nil || keyword == "/*" || strings.HasPrefix(t.Source[bounds.Start:], "{#") {
		return
	}
	code := templateMarks.Get().ReplaceAllString(t.Source[bounds.Start:bounds.End], "")
	isLoop, isTest := keyword == "range" || keyword == "for", slices.Contains(testFunctions, keyword)
	var operands []string
	isPlain := true
	for i, token := range templateToken.Get().FindAllString(code, -1) {
		switch {
		case sourcemap.StartsWithAny(token, `"'0123456789`) || slices.Contains(printFunctions, token) || isTest && slices.Contains(testFunctions, token):
		case isLoop || strings.ContainsAny(token, "$.@") || sourcemap.IsNameByte(token[0]) && (i == 0 || isTest && i == 1):
			operands = append(operands, token[strings.LastIndexAny(token, ".@")+1:])
		default:
			isPlain = false
		}
	}
	var uses []Node
	switch {
	case isLoop && !joiningLoop.Get().MatchString(t.Source[bounds.End:min(bounds.End+maxLoopBody, len(t.Source))]):
		uses = []Node{t.NewRestrictionNode(Frozen, ReasonIterated, bounds.Start)}
	case !isLoop && !isPlain:
		operands, uses = jvmargs.IdentifierPattern.Get().FindAllString(code, -1), []Node{t.NewRestrictionNode(Frozen, reasonTemplate, bounds.Start)}
	case isTest || strings.Contains(code, "default"):
		uses = []Node{t.NewRestrictionNode(NonEmpty, ReasonEmptiness, bounds.Start)}
	}
	if isPrinted {
		uses = append(uses, NewReferenceNode(bounds.Start))
	}
	for _, operand := range operands {
		for _, use := range uses {
			t.Connect(NewVariableNode(operand), Edge{To: use})
		}
	}
}

// maxLoopBody is the longest loop body, in bytes, that is recognized as only joining the elements.
const maxLoopBody = 200
