// Package shell reads the JVM options in shell scripts. The evaluator builds the groups, one branch
// at a time, and the tracer builds the data-flow graph of all branches.
package shell

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"jvet/advisor/scan/complexity"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/advisor/scan/toolchain"

	"mvdan.cc/sh/v3/syntax"
)

// A script is evaluated once for each branch that involves options. Each path takes that branch and
// the enclosing ones and skips all others, so that options of different branches are never combined. A
// variable that a skipped branch may assign becomes unknown.

// script is a parsed shell script.
type script struct {
	sourcemap.Indexed
	versionTests
	functions  map[string]*syntax.Stmt
	effects    map[*syntax.Stmt]*effect
	parameters map[*syntax.Stmt]parameterUse // by function body
	called     map[string]bool               // functions that an evaluated path has called
	pending    [][]choice                    // paths that remain to be evaluated
	isNested   bool                          // in a command of another script
	budget     *complexity.Budget
}

// choice selects an arm of the branch at branchIndex on a path.
type choice struct{ branchIndex, arm int }

// evaluator evaluates one path through a script.
type evaluator struct {
	*extract.Scope
	*script
	choices         []choice
	branchCount     int // branches visited so far
	openChoiceCount int // the number of chosen arms being evaluated
	callStack       []string
	pendingExit     exitKind
	isPiped         bool   // standard output is a pipe
	target          string // the variable being assigned
}

// exitKind is the construct that an exit or return statement terminates.
type exitKind uint8

const (
	noExit exitKind = iota
	exitFunction
	exitScript
)

// Read reads a shell script.
func Read(s *extract.Scope, _ string, source sourcemap.Text) error {
	expanded, _ := includeSourced(s.Doc, normalizeScript(source), nil, map[string]bool{}) // the parse below reports a syntax error
	code := sourcemap.NewIndexed(expanded)
	file, err := parseShell(code.Content)
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		offset := min(int(parseErr.Pos.Offset()), len(code.Content)-1)
		return &extract.SyntaxError{Offset: code.FileOffset(offset), Reason: parseErr.Text}
	} else if err != nil {
		return err
	}
	sc := &script{Indexed: code, functions: map[string]*syntax.Stmt{}, effects: map[*syntax.Stmt]*effect{}, called: map[string]bool{}, budget: s.Doc.Budget}
	sc.parameters, sc.isNested = map[*syntax.Stmt]parameterUse{}, s.CommandSpan != sourcemap.Span{}
	var functions []string
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				sc.functions[node.Name.Value], functions = node.Body, append(functions, node.Name.Value)
			}
		case *syntax.CallExpr, *syntax.DeclClause:
			s.AddStatement(sc.textOf(node).Bounds())
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && s.Depth == 1 {
				s.Doc.StructureCount++ // so that a rewrite cannot turn an assignment into a command
			}
			sc.recordJDKSelection(s, node)
			return false
		}
		return true
	})
	traceScript(s.Doc, sc, file, s.Depth == 1)
	if sc.findVersionTests(file); sc.hasVersionTest || toolchain.MentionsRemoval(sc.Content) || toolchain.MentionsCompiler(sc.Content) {
		if s.Doc.DependsOnContext = true; s.Doc.Release.Known() {
			sc.decideVersionTests(s, file, functions)
			sc.classifyReads(file)
		}
	}
	sc.evaluatePaths(s, file.Stmts)
	// A function that this script does not call may be called by another script.
	for _, name := range sc.sortCallersFirst(functions) {
		if body := []*syntax.Stmt{sc.functions[name]}; !sc.called[name] && sc.effectOf(body[0]).hasOptions {
			outer := s.NewChild()
			outer.Guard = outer.NewNameGuard(name, sc.textOf(body[0]).Bounds().Start)
			sc.evaluatePaths(outer, body)
		}
	}
	return nil
}

// findExtent returns the byte range of node, without a trailing line continuation, which the parser includes.
func (sc *script) findExtent(node syntax.Node) (start, end int) {
	end = min(int(node.End().Offset()), len(sc.Content))
	start = min(int(node.Pos().Offset()), end)
	for {
		code := strings.TrimSuffix(sc.Content[start:end], "\n")
		backslashes := len(code) - len(strings.TrimRight(code, `\`))
		if backslashes%2 == 0 || !strings.HasPrefix(sc.Content[start+len(code):], "\n") {
			return start, end
		}
		end = start + len(code) - 1
	}
}

func (sc *script) textOf(node syntax.Node) sourcemap.Text { return sc.Slice(sc.findExtent(node)) }

func (sc *script) sourceOf(node syntax.Node) string {
	start, end := sc.findExtent(node)
	return sc.Content[start:end]
}

func (sc *script) evaluatePaths(outer *extract.Scope, statements []*syntax.Stmt) {
	for sc.pending = [][]choice{nil}; len(sc.pending) > 0; {
		r := &evaluator{Scope: outer.NewChild(), script: sc, choices: sc.pending[0]}
		sc.pending = sc.pending[1:]
		r.evalBlock(statements)
		r.OptionLists = slices.DeleteFunc(r.OptionLists, func(v *extract.Variable) bool { return sc.isReadOnlyUnderTest(v.Name) })
		r.Close()
	}
}

func (r *evaluator) evalBlock(statements []*syntax.Stmt) {
	defer func(outer *sourcemap.Guard) { r.Guard = outer }(r.Guard)
	for _, statement := range statements {
		if r.pendingExit == noExit {
			r.evalStatement(statement)
		}
	}
}

// evalSubshell evaluates statements whose exit does not end the script.
func (r *evaluator) evalSubshell(statements ...*syntax.Stmt) {
	read, target := r.Reads, r.target
	r.target = ""
	r.evalBlock(statements)
	r.pendingExit, r.Reads, r.target = noExit, read, target
}

// evalCondition evaluates statements that are run for their exit status.
func (r *evaluator) evalCondition(statements ...*syntax.Stmt) {
	r.evalSubshell(slices.DeleteFunc(slices.Clone(statements), func(statement *syntax.Stmt) bool {
		call, isCall := statement.Cmd.(*syntax.CallExpr)
		return isCall && isProbe(call.Args)
	})...)
}

// isProbe reports whether args are a feature probe such as "java -XX:+Foo -version".
func isProbe(args []*syntax.Word) bool {
	return slices.ContainsFunc(args, func(arg *syntax.Word) bool { return arg.Lit() == "-version" || arg.Lit() == "--version" })
}

func (r *evaluator) evalStatement(statement *syntax.Stmt) {
	r.Doc.Budget.Consume(1)
	r.Reads = nil
	if r.evalAppendLoop(statement) {
		return
	}
	if b, ok := r.parseBranch(statement); ok {
		r.evalBranch(b)
		return
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		r.evalCall(command, statement.Redirs)
	case *syntax.DeclClause:
		for _, assign := range command.Args {
			r.evalAssignment(assign)
		}
	case *syntax.Block:
		r.evalBlock(command.Stmts)
	case *syntax.Subshell:
		r.evalSubshell(command.Stmts...)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			r.evalStatement(command.Stmt)
		}
	case *syntax.BinaryCmd: // a pipe
		piped := r.isPiped
		r.isPiped = true
		r.evalCondition(command.X)
		r.isPiped = piped
		r.evalSubshell(command.Y)
	}
	if statement.Background {
		r.pendingExit = noExit
	}
}

func (r *evaluator) evalBranch(b branch) {
	r.evalCondition(b.test...)
	if b.isDecided {
		r.evalDecidedArm(b.arms[0])
		return
	}
	r.branchCount++
	guardOf := func(arm int) *sourcemap.Guard {
		switch {
		case r.Guard != nil:
			return r.Guard
		case arm < b.guardedFrom:
			return nil
		}
		return &sourcemap.Guard{TestOffset: r.FileOffset(b.offset), Arm: arm, ArmCount: len(b.arms) - b.guardedFrom}
	}
	if r.openChoiceCount < len(r.choices) && r.choices[r.openChoiceCount].branchIndex == r.branchCount {
		arm, outer := r.choices[r.openChoiceCount].arm, r.Guard
		r.Guard = guardOf(arm)
		r.unsetTestedVariables(b)
		r.openChoiceCount++
		r.evalBlock(b.arms[arm])
		r.openChoiceCount--
		r.Guard = outer
	} else {
		r.skipBranch(b)
	}
	// The code after "if new; then exec java …; fi" runs only on the other versions.
	if r.Guard == nil && slices.ContainsFunc(b.arms[b.guardedFrom:], r.terminatesScript) {
		r.Guard = guardOf(len(b.arms) - 1)
	}
}

// evalDecidedArm evaluates the arm of a version test that runs on the document's release.
func (r *evaluator) evalDecidedArm(arm []*syntax.Stmt) {
	if r.exitsWithError(arm) { // the interpreter reports it, and the rest of the script is still checked
		return
	}
	for _, statement := range arm {
		for name, replaces := range r.effectOf(statement).assigns {
			if old := r.Variables[name]; old != nil && replaces {
				old.IsUsed = true // it is the value for other releases
			}
		}
	}
	r.evalBlock(arm)
}

// unsetTestedVariables separates the options that an arm adds from those that its condition tests,
// because "add a collector unless there is one" is not a conflict. If the condition tests a setting that is
// left empty, the arm runs only once a user fills the settings in, so all empty variables become unknown.
func (r *evaluator) unsetTestedVariables(b branch) {
	isEmpty := func(_ string, v *extract.Variable) bool { return v != nil && v.Value.String() == "" }
	for _, condition := range b.conditions {
		for node := range syntax.Preorder(condition) {
			if param, ok := node.(*syntax.ParamExp); ok && param.Param != nil {
				if v := r.Variables[param.Param.Value]; v != nil && jvmargs.MentionsOption(v.Value.String()) {
					delete(r.Variables, param.Param.Value)
				} else if isEmpty("", v) {
					r.Doc.Budget.Consume(len(r.Variables))
					maps.DeleteFunc(r.Variables, isEmpty)
				}
			}
		}
	}
}

func (r *evaluator) skipBranch(b branch) {
	for arm, statements := range b.arms {
		if r.openChoiceCount == len(r.choices) && slices.ContainsFunc(statements, r.involvesOptions) {
			r.pending = append(r.pending, append(slices.Clone(r.choices), choice{r.branchCount, arm}))
		}
	}
	if b.variable != "" {
		delete(r.Variables, b.variable)
	}
	for arm, statements := range b.arms {
		for _, statement := range statements {
			for name, replaces := range r.effectOf(statement).assigns {
				r.invalidateVariable(name, replaces, arm >= b.guardedFrom)
			}
		}
	}
}

func (r *evaluator) involvesOptions(statement *syntax.Stmt) bool {
	effect := r.effectOf(statement)
	if effect.hasOptions {
		return true
	}
	for name := range effect.reads {
		if v := r.Variables[name]; v != nil && !effect.onlyPrints && jvmargs.MentionsOption(v.Value.String()) {
			return true
		}
	}
	return false
}

// invalidateVariable records that a skipped branch may have appended to the variable name, or replaced it.
func (r *evaluator) invalidateVariable(name string, replaces, byVersion bool) {
	r.Doc.Budget.Consume(1)
	old := r.Variables[name]
	switch {
	case old == nil:
	case replaces || !jvmargs.MentionsOption(old.Value.String()):
		delete(r.Variables, name)
		if byVersion {
			for _, word := range old.Value.Fields() {
				r.Doc.VersionDependent[word[0].Start] = true
			}
		}
	case old.Value[len(old.Value)-1].Kind != sourcemap.Unknown:
		unknownTail := sourcemap.Text{sourcemap.NewUnknown(sourcemap.Span{})}
		r.Reads = []*extract.Variable{old}
		if v := r.StoreVariable(name, sourcemap.Join([]sourcemap.Text{old.Value, unknownTail})); old.Elements != nil {
			v.Elements = append(slices.Clone(old.Elements), unknownTail)
		}
	}
}
