package shell

import (
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"

	"mvdan.cc/sh/v3/syntax"
)

// maxSourceDepth limits the nesting of sourced scripts. Hadoop's have 3 levels.
const maxSourceDepth = 4

// mentionsSource reports whether code may contain a source command outside a comment. It is a fast prefilter.
func mentionsSource(code string) bool {
	for line := range strings.Lines(code) {
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r <= ' ' || r == ';' || r == '&' || r == '|' }) {
			if word == "source" || word == "." {
				return true
			} else if word[0] == '#' {
				break
			}
		}
	}
	return false
}

// includeSourced returns code with each source command replaced by the script that it names, if that is in the
// checked tree. The script becomes a function, so that its return statements keep their meaning. callers are
// the paths of the scripts that are being included. isValid is false if code has a syntax error and is itself included.
func includeSourced(doc *extract.Document, code sourcemap.Text, callers []string, isLoaded map[string]bool) (expanded sourcemap.Text, isValid bool) {
	sc := &script{Indexed: sourcemap.NewIndexed(code)}
	hasSource := len(callers) < maxSourceDepth && mentionsSource(sc.Content)
	if doc.DependsOnContext = doc.DependsOnContext || hasSource; doc.Files == nil || !hasSource && callers == nil {
		return code, true
	}
	file, err := parseShell(sc.Content)
	if err != nil || !hasSource {
		return code, err == nil
	}
	var result sourcemap.Text
	consumed, assigned := 0, map[string]sourcemap.Text{}
	syntax.Walk(file, func(node syntax.Node) bool {
		if assign, ok := node.(*syntax.Assign); ok && assign.Name != nil && assign.Value != nil {
			assigned[assign.Name.Value] = sc.expandPath(assign.Value.Parts, assigned)
		}
		statement, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		operand := sc.findSourceOperand(doc, statement.Cmd, assigned)
		if operand == nil {
			return true
		}
		path, text := doc.Follow(sc.expandPath(operand.Parts, assigned))
		start, end := sc.findExtent(statement.Cmd)
		if text == nil || isLoaded[path] || slices.Contains(callers, path) || start < consumed {
			return true
		}
		// A library without options is included once, because scripts source it from many places to the same effect.
		isLoaded[path] = !jvmargs.MentionsOption(text.String()) && strings.Contains(text.String(), "()")
		text, ok = includeSourced(doc, normalizeScript(text), append(slices.Clip(callers), path), isLoaded)
		if !ok {
			return true
		}
		position := sc.FileOffset(start)
		insert := func(syntax string) sourcemap.Text {
			return sourcemap.Text{{Value: syntax, Kind: sourcemap.Decoded, Start: position, End: position}}
		}
		name := "source_" + strconv.Itoa(position)
		result, consumed = slices.Concat(result, sc.Slice(consumed, start), insert("{ "+name+"() { :\n"), text, insert("\n}; "+name+"; }")), end
		return false
	})
	return append(result, sc.Slice(consumed, len(sc.Content))...), true
}

// findSourceOperand returns the file that command sources, if it does nothing else. It looks through a test that
// the file exists, a test that no other location is configured, and a loop over locations, of which it assigns the first.
func (sc *script) findSourceOperand(doc *extract.Document, command syntax.Command, assigned map[string]sourcemap.Text) *syntax.Word {
	var test syntax.Node
	var body []*syntax.Stmt
	switch command := command.(type) {
	case *syntax.CallExpr:
		if len(command.Args) > 1 && (command.Args[0].Lit() == "source" || command.Args[0].Lit() == ".") {
			return command.Args[1]
		}
	case *syntax.BinaryCmd:
		if command.Op == syntax.AndStmt {
			test, body = command.X, []*syntax.Stmt{command.Y}
		}
	case *syntax.IfClause:
		if len(command.Cond) == 1 && (command.Else == nil || sc.isFallback(doc, command.Else, assigned)) {
			test, body = command.Cond[0], command.Then
		}
	case *syntax.ForClause:
		if loop, ok := command.Loop.(*syntax.WordIter); ok && loop.Name != nil && len(loop.Items) > 0 && strings.Contains(sc.sourceOf(command), "break") {
			assigned[loop.Name.Value], body = sc.expandPath(loop.Items[0].Parts, assigned), command.Do
		}
	}
	if len(body) == 0 || len(body) > 2 || len(body) == 2 && strings.TrimRight(sc.sourceOf(body[1]), ";") != "break" {
		return nil
	}
	operand := sc.findSourceOperand(doc, body[0].Cmd, assigned)
	if operand != nil && test != nil {
		m := defaultLocationTest.Get().FindStringSubmatch(sc.sourceOf(test))
		if m == nil || m[1] != "" && strings.Trim(m[1], `"`) != strings.Trim(sc.sourceOf(operand), `"`) {
			return nil
		}
	}
	return operand
}

// defaultLocationTest matches a test that a file exists, whose operand it captures, and a test that a variable is empty.
var defaultLocationTest = lazyregexp.New(`^(?:\[\[?|test) +(?:-[efrsx] +(.*?)|-z +\S+|"x\$\w+" ==? "x") *(?:\]\]?)? *;?$`)

// isFallback reports whether an else or elif clause has no options, no assignment, and sources no file of the tree.
func (sc *script) isFallback(doc *extract.Document, clause *syntax.IfClause, assigned map[string]sourcemap.Text) bool {
	for node := range syntax.Preorder(clause) {
		switch node := node.(type) {
		case *syntax.Assign:
			return false
		case *syntax.CallExpr:
			if jvmargs.MentionsJVM(sc.sourceOf(node)) {
				return false
			}
			if operand := sc.findSourceOperand(doc, node, assigned); operand != nil {
				if _, text := doc.Follow(sc.expandPath(operand.Parts, assigned)); text != nil {
					return false
				}
			}
		}
	}
	return true
}

// maxPathSegments limits the growth of a value that repeats itself.
const maxPathSegments = 16

// expandPath returns a path with the text that its variables were last assigned, and with other expansions unknown.
func (sc *script) expandPath(parts []syntax.WordPart, assigned map[string]sourcemap.Text) (path sourcemap.Text) {
	for _, part := range parts {
		source := sc.textOf(part)
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			path = append(path, decodeLiteral(part, source, false)...)
		case *syntax.DblQuoted:
			path = append(path, sc.expandPath(part.Parts, assigned)...)
		case *syntax.ParamExp:
			switch {
			case part.Param != nil && part.Exp == nil && isWholeValue(part) && assigned[part.Param.Value] != nil:
				path = append(path, assigned[part.Param.Value]...)
			case part.Exp != nil && part.Exp.Word != nil && strings.ContainsAny(part.Exp.Op.String(), "-="):
				path = append(path, sc.expandPath(part.Exp.Word.Parts, assigned)...)
			default:
				path = append(path, sourcemap.NewUnknown(source.Bounds()))
			}
		default:
			path = append(path, sourcemap.NewUnknown(source.Bounds()))
		}
	}
	return path[max(len(path)-maxPathSegments, 0):]
}

// readOptionsFile returns the options that $(cat FILE) or $(grep … FILE) prints, if FILE can be followed.
func (r *evaluator) readOptionsFile(substitution *syntax.CmdSubst) (options sourcemap.Text) {
	if len(substitution.Stmts) != 1 {
		return nil
	}
	call, ok := substitution.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) < 2 {
		return nil
	}
	if command := r.sourceOf(call); (call.Args[0].Lit() != "cat" || len(call.Args) > 2) && !optionLinesCommand.Get().MatchString(command) {
		return nil
	}
	reads, operand := r.Reads, call.Args[len(call.Args)-1]
	path := r.expandParts(nil, operand.Parts, false)
	if v := r.Variables[strings.Trim(r.sourceOf(operand), `"${}`)]; v != nil && strings.Contains(r.sourceOf(operand), "$") {
		path = v.Value // unlike its expansion, it keeps the known end of $DIRECTORY/jvm.options
	}
	_, text := r.Doc.Follow(path)
	r.Reads = reads
	lines := text.Lines("#", "")
	if len(lines) == 0 || slices.ContainsFunc(lines, func(line sourcemap.Text) bool { return !strings.HasPrefix(line.String(), "-") }) {
		return nil
	}
	return sourcemap.Join(lines).WithGuard(r.Guard)
}

// evalAppendLoop evaluates a loop that appends each option of some files to a variable, and reports whether
// statement is one: for o in $(grep '^-' FILE); do OPTS="$OPTS $o"; done.
func (r *evaluator) evalAppendLoop(statement *syntax.Stmt) bool {
	clause, ok := statement.Cmd.(*syntax.ForClause)
	if !ok || len(clause.Do) != 1 {
		return false
	}
	loop, isWordLoop := clause.Loop.(*syntax.WordIter)
	body, isCall := clause.Do[0].Cmd.(*syntax.CallExpr)
	if !isWordLoop || !isCall || loop.Name == nil || len(loop.Items) == 0 || len(body.Args) > 0 || len(body.Assigns) != 1 || !extendsVariable(body.Assigns[0]) ||
		!appendedVariable.Get().MatchString(r.sourceOf(body)) {
		return false
	}
	var lists []sourcemap.Text
	for _, item := range loop.Items {
		substitution, ok := item.Parts[0].(*syntax.CmdSubst)
		if !ok || len(item.Parts) > 1 {
			return false
		}
		if lists = append(lists, r.readOptionsFile(substitution)); lists[len(lists)-1] == nil {
			return false
		}
	}
	r.Variables[loop.Name.Value] = &extract.Variable{Value: sourcemap.Join(lists)}
	r.evalBlock(clause.Do)
	delete(r.Variables, loop.Name.Value)
	return true
}

var appendedVariable = lazyregexp.New(` \$\{?\w+\}?"$`)

var optionLinesCommand = lazyregexp.New(`^grep (["']?\^-|-v ["']?\^#)["']? \S+$`)
