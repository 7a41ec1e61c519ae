package shell

import (
	"slices"
	"strings"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"

	"mvdan.cc/sh/v3/syntax"
)

func (r *evaluator) evalAssignment(assign *syntax.Assign) {
	if assign.Naked || assign.Name == nil {
		if assign.Value != nil { // export "NAME=value"
			r.AddAssignment(r.expandValue(assign.Value))
		}
		return
	}
	name := assign.Name.Value
	r.Reads, r.target = nil, name
	defer func() { r.target = "" }()

	var value sourcemap.Text
	var items []sourcemap.Text
	switch {
	case assign.Array != nil:
		items = []sourcemap.Text{}
		for _, element := range assign.Array.Elems {
			if element.Value != nil {
				items = append(items, r.expandArguments([]*syntax.Word{element.Value}, asList)...)
			}
		}
	case assign.Value != nil:
		value = r.expandValue(assign.Value)
	}
	switch {
	case assign.Index != nil:
		// The replaced element is unknown, so the value is not combined with the other elements.
		r.SetVariable(name, value)
		delete(r.Variables, name)
		return
	case assign.Append:
		old, known := r.LookupVariable(name, nil)
		if !known {
			old = sourcemap.Text{sourcemap.NewUnknown(sourcemap.Span{})}
		}
		switch {
		case items == nil:
			value = slices.Concat(old, value)
		case known && r.Variables[name].Elements != nil:
			items = slices.Concat(r.Variables[name].Elements, items)
		default:
			items = slices.Concat([]sourcemap.Text{old}, items)
		}
	}
	if items != nil {
		value = sourcemap.Join(items)
	}
	// The segments already have their guards, from the variables that were read or from expandParts.
	r.StoreVariable(name, value).Elements = items
}

// expandValue expands a word that is not split, such as the right side of an assignment.
func (r *evaluator) expandValue(word *syntax.Word) sourcemap.Text {
	return r.expandParts(nil, word.Parts, false).WithItem(r.newValueItem(word))
}

func (r *evaluator) newValueItem(word *syntax.Word) *sourcemap.Item {
	bounds := r.textOf(word).Bounds()
	if strings.ContainsAny(r.sourceOf(word), `"'`) {
		return &sourcemap.Item{Outer: bounds, Inner: bounds}
	}
	return sourcemap.NewBareValue(bounds, " ")
}

// argumentMode describes how a command interprets its arguments.
type argumentMode int

const (
	byPosition argumentMode = iota // each must keep its index, as for a function or echo
	asList                         // each may be removed or repeated
	asCode                         // like asList, but joined and split again, as by eval
)

// expandArguments expands words into a command's arguments.
func (r *evaluator) expandArguments(words []*syntax.Word, mode argumentMode) []sourcemap.Text {
	r.Doc.Budget.Consume(len(words))
	var args []sourcemap.Text
	for _, word := range words {
		item := r.newValueItem(word)
		if mode != byPosition {
			item = sourcemap.NewElement(item.Outer, " ")
		}
		if items, ok := r.expandArray(word); ok {
			args = append(args, items...)
			continue
		}
		for _, arg := range r.expandFields(word) {
			if mode == asList && strings.HasPrefix(r.sourceOf(word), `"`) {
				r.Doc.RecordSingleArgument(arg, item.Outer)
			}
			args = append(args, arg.WithItem(item))
		}
	}
	return args
}

// expandArray expands "${name[@]}" and "$@".
func (r *evaluator) expandArray(word *syntax.Word) (items []sourcemap.Text, ok bool) {
	parts := word.Parts
	quoted, isQuoted := parts[0].(*syntax.DblQuoted)
	if isQuoted && len(parts) == 1 {
		parts = quoted.Parts
	}
	if len(parts) != 1 {
		return nil, false
	}
	param, ok := parts[0].(*syntax.ParamExp)
	if !ok || param.Param == nil || r.Variables[param.Param.Value] == nil || !isWholeValue(param) {
		return nil, false
	}
	v := r.Variables[param.Param.Value]
	if v.Elements == nil || !isQuoted || !strings.Contains(r.sourceOf(param), "@") {
		return nil, false
	}
	r.Reads = append(r.Reads, v)
	r.Doc.Budget.Consume(len(v.Value))
	for _, item := range v.Elements {
		items = append(items, item.WithGuard(r.guardOfRead(param)))
	}
	return items, true
}

// isWholeValue reports whether param expands to the variable's entire, unmodified value.
func isWholeValue(param *syntax.ParamExp) bool {
	if index, ok := param.Index.(*syntax.Word); param.Index != nil && (!ok || index.Lit() != "@" && index.Lit() != "*") {
		return false
	}
	return !param.Excl && !param.Length && param.Slice == nil && param.Repl == nil
}

// expandFields expands word and splits it at the whitespace in unquoted variables.
func (r *evaluator) expandFields(word *syntax.Word) []sourcemap.Text {
	var args []sourcemap.Text
	var current sourcemap.Text
	for _, part := range word.Parts {
		consumed := len(current)
		current = r.expandParts(current, []syntax.WordPart{part}, false)
		if !isExpansion(part) || !strings.ContainsAny(current[consumed:].String(), sourcemap.Whitespace) {
			continue
		}
		content, words := current[consumed:].String(), current[consumed:].Fields()
		current = current[:consumed:consumed]
		for i, field := range words {
			if len(current) > 0 && (i > 0 || sourcemap.IsSpace(content[0])) {
				args, current = append(args, current), nil
			}
			current = append(current, field...)
		}
		if len(current) > 0 && sourcemap.IsSpace(content[len(content)-1]) {
			args, current = append(args, current), nil
		}
	}
	if len(current) > 0 || strings.ContainsAny(r.sourceOf(word), `"'`) {
		args = append(args, current)
	}
	return args
}

func isExpansion(part syntax.WordPart) bool {
	switch part.(type) {
	case *syntax.ParamExp, *syntax.CmdSubst:
		return true
	}
	return false
}

var printsTimeOfDay = lazyregexp.NewMatcher(`date\s.*(:|%[tr]|-i[sm]|--iso|--rfc)`)

// expandParts appends the expansion of a word's parts.
func (r *evaluator) expandParts(to sourcemap.Text, parts []syntax.WordPart, quoted bool) sourcemap.Text {
	for _, part := range parts {
		source := r.textOf(part).WithGuard(r.Guard)
		if len(source) == 0 {
			continue
		}
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			to = append(to, decodeLiteral(part, source, quoted)...)
		case *syntax.DblQuoted:
			to = r.expandParts(to, part.Parts, true)
		case *syntax.ParamExp:
			value, known := r.expandParameter(part, quoted)
			to = append(to, extract.ExpandReference(source, value, known, to.EndsMidWord())...)
		case *syntax.CmdSubst:
			if options := r.readOptionsFile(part); options != nil {
				to = append(to, options...)
				break
			}
			if slices.ContainsFunc(part.Stmts, r.involvesOptions) {
				r.evalCondition(part.Stmts...)
			}
			// A colon in the name of a GC log needs quotes from JDK 9.
			if printsTimeOfDay(r.sourceOf(part)) {
				to = append(to, source.Collapse(sourcemap.UnknownText+":", sourcemap.Unknown))
				break
			}
			to = append(to, source.Collapse(sourcemap.UnknownText, sourcemap.Unknown))
		default:
			to = append(to, source.Collapse(sourcemap.UnknownText, sourcemap.Unknown))
		}
	}
	return to
}

// decodeLiteral returns the value of a literal or single-quoted part, which is written as source.
func decodeLiteral(part syntax.WordPart, source sourcemap.Text, quoted bool) sourcemap.Text {
	if _, ok := part.(*syntax.SglQuoted); ok {
		content := source.String()
		return source.Slice(strings.IndexByte(content, '\'')+1, len(content)-1).Unescape("") // eval joins continued lines
	}
	escaped := "\"$`\\"
	if !quoted {
		escaped += "' *;&|<>()#?"
	}
	return source.Unescape(escaped)
}

// expandParameter returns a possible value of param. For ${NAME:-default} with an unknown NAME it
// returns the default, which applies unless NAME is set externally.
func (r *evaluator) expandParameter(param *syntax.ParamExp, quoted bool) (value sourcemap.Text, known bool) {
	if param.Param == nil {
		return nil, false
	}
	name := param.Param.Value
	if !isWholeValue(param) {
		if v := r.Variables[name]; v != nil && param.Index != nil && !param.Length {
			for _, element := range v.Elements {
				r.Doc.RequireSingleWord(element, "the array is read by position")
			}
		}
		return nil, false
	}
	if param.Exp == nil {
		value, known = r.LookupVariable(name, nil)
		return value.WithGuard(r.guardOfRead(param)), known
	}
	var other sourcemap.Text
	if param.Exp.Word != nil {
		other = r.expandParts(nil, param.Exp.Word.Parts, quoted)
	}
	switch param.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
		value, known = r.LookupVariable(name, other)
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		value, known = r.LookupVariable(name, other)
		if read := r.Reads; known {
			r.Reads = slices.Concat(read, []*extract.Variable{r.SetVariable(name, value)})
		}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		value, known = r.LookupVariable(name, nil)
		r.Doc.AddConstraint(value, extract.Constraint{Reason: extract.ReasonBecomesEmpty})
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		// The word is a separate branch, unless it only repeats the variable: ${OPTS:+$OPTS }.
		if value, known = other, !jvmargs.MentionsOption(r.sourceOf(param)); !known {
			read := r.Reads
			r.Reads = nil
			if !r.isVersionSymbol(name) {
				r.SetVariable("", other)
			}
			r.Reads = read
		}
	default:
	}
	return value.WithGuard(r.guardOfRead(param)), known
}

// guardOfRead returns the guard for the options that param reads. Appending to a variable inside a
// version test does not guard its previous value.
func (r *evaluator) guardOfRead(param *syntax.ParamExp) *sourcemap.Guard {
	if param.Param.Value == r.target {
		return nil
	}
	return r.Guard
}
