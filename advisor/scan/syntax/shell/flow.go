package shell

import (
	"maps"
	"slices"
	"strings"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"

	"mvdan.cc/sh/v3/syntax"
)

// branch is an if, a case, a loop, or && or ||.
type branch struct {
	offset     int
	test       []*syntax.Stmt
	conditions []syntax.Node    // of every arm
	arms       [][]*syntax.Stmt // includes an empty arm for the case that no condition is true
	// guardedFrom is the first arm that depends on the Java version, and len(arms) if none does.
	guardedFrom int
	variable    string // the loop variable
	isList      bool   // && or ||
	// excludedArms do not run on the document's release, and are not in arms. isDecided is set if the only other one does.
	excludedArms [][]*syntax.Stmt
	isDecided    bool
}

// parseBranch is parseArms with the version tests that the interpreter has decided applied.
func (sc *script) parseBranch(statement *syntax.Stmt) (branch, bool) {
	b, isBranch := sc.parseArms(statement)
	truths := sc.armTruths[statement]
	if truths == nil {
		return b, isBranch
	}
	all := b.arms
	b.arms, b.guardedFrom, b.isDecided = nil, 0, slices.Contains(truths, condition.True)
	for i, arm := range all {
		if truths[i] == condition.False {
			b.excludedArms = append(b.excludedArms, arm)
			continue
		}
		if b.guardedFrom == len(b.arms) && truths[i] != condition.Undecided {
			b.guardedFrom++
		}
		b.arms = append(b.arms, arm)
	}
	return b, true
}

func (sc *script) parseArms(statement *syntax.Stmt) (branch, bool) {
	b := branch{offset: int(statement.Pos().Offset()), guardedFrom: -1}
	add := func(arm []*syntax.Stmt, test ...syntax.Node) {
		if b.guardedFrom < 0 && slices.ContainsFunc(test, sc.dependsOnVersion) {
			b.guardedFrom = len(b.arms)
		}
		b.arms, b.conditions = append(b.arms, arm), append(b.conditions, test...)
	}
	complete := false
	switch command := statement.Cmd.(type) {
	case *syntax.IfClause:
		b.test = command.Cond
		for clause := command; clause != nil; clause = clause.Else {
			var test []syntax.Node
			for _, condition := range clause.Cond {
				test = append(test, condition)
			}
			add(clause.Then, test...)
			complete = len(test) == 0
		}
	case *syntax.CaseClause:
		for _, item := range command.Items {
			add(item.Stmts, command.Word, item.Patterns[0])
			complete = item.Patterns[0].Lit() == "*"
		}
	case *syntax.WhileClause:
		b.test = command.Cond
		add(command.Do)
	case *syntax.ForClause:
		if loop, ok := command.Loop.(*syntax.WordIter); ok && loop.Name != nil { // zsh allows several names
			b.variable = loop.Name.Value
		}
		add(command.Do)
	case *syntax.BinaryCmd:
		if command.Op != syntax.AndStmt && command.Op != syntax.OrStmt {
			return b, false
		}
		b.test, b.isList = []*syntax.Stmt{command.X}, true
		add([]*syntax.Stmt{command.Y}, command.X)
	default:
		return b, false
	}
	if !complete {
		add(nil)
	}
	if b.guardedFrom < 0 {
		b.guardedFrom = len(b.arms)
	}
	return b, true
}

// dependsOnVersion reports whether test reads the Java version or names a release, as [ "$MODE" = jdk8 ] does.
func (sc *script) dependsOnVersion(test syntax.Node) bool {
	code := sc.sourceOf(test)
	return sc.isVersionTest(test) && !plainVersionCommand.Get().MatchString(code) || strings.ContainsAny(code, "jJ") && jvmargs.NamesRelease(code)
}

// plainVersionCommand matches a java -version that succeeds on every JDK.
var plainVersionCommand = lazyregexp.New(`^(! )?\S+ -version(\s+[\d&]?>\s*\S+)*;?$`)

// terminatesScript reports whether arm ends in exec or in a successful exit or return. An error exit,
// as for an unsupported version, does not count.
func (sc *script) terminatesScript(arm []*syntax.Stmt) bool {
	if len(arm) == 0 {
		return false
	}
	last := arm[len(arm)-1]
	if block, ok := last.Cmd.(*syntax.Block); ok {
		return sc.terminatesScript(block.Stmts)
	}
	name, status, _ := strings.Cut(strings.TrimRight(sc.sourceOf(last), "; "), " ")
	return name == "exec" || (name == "return" || name == "exit") && (status == "" || status == "0" || strings.Contains(status, "$?"))
}

// effect is the possible side effects of a statement, including the functions that it calls.
type effect struct {
	assigns    map[string]bool // true if it may replace the value, false if it only adds to it
	reads      map[string]bool
	calls      map[string]bool
	hasOptions bool
	onlyPrints bool
}

func (sc *script) effectOf(statement *syntax.Stmt) *effect {
	if e := sc.effects[statement]; e != nil {
		return e
	}
	e := &effect{assigns: map[string]bool{}, reads: map[string]bool{}, calls: map[string]bool{}, onlyPrints: true}
	sc.effects[statement] = e
	e.hasOptions = jvmargs.MentionsOption(sc.sourceOf(statement))
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if e.onlyPrints = false; node.Name != nil && !node.Naked {
				e.assigns[node.Name.Value] = e.assigns[node.Name.Value] || !extendsVariable(node)
			}
		case *syntax.ParamExp:
			if node.Param != nil {
				e.reads[node.Param.Value] = true
			}
		case *syntax.Redirect:
			e.hasOptions = e.hasOptions || node.Hdoc != nil && jvmargs.MentionsOption(sc.sourceOf(node.Hdoc))
		case *syntax.CallExpr:
			if len(node.Args) > 0 {
				sc.addCall(e, node.Args[0].Lit())
			}
		}
		return true
	})
	return e
}

func (sc *script) addCall(e *effect, name string) {
	body := sc.functions[name]
	if body == nil {
		e.onlyPrints = e.onlyPrints && slices.Contains([]string{"echo", "printf", "[", "test", "exit", "return", "date"}, name)
		return
	}
	called := sc.effectOf(body)
	sc.budget.Consume(len(called.reads) + len(called.calls) + len(called.assigns))
	e.calls[name] = true
	e.hasOptions, e.onlyPrints = e.hasOptions || called.hasOptions, e.onlyPrints && called.onlyPrints
	maps.Copy(e.reads, called.reads)
	maps.Copy(e.calls, called.calls)
	for name, replaces := range called.assigns {
		e.assigns[name] = e.assigns[name] || replaces
	}
}

// extendsVariable reports whether assign preserves the variable's previous value.
func extendsVariable(assign *syntax.Assign) bool {
	keepsValue := assign.Append
	syntax.Walk(assign, func(node syntax.Node) bool {
		if param, ok := node.(*syntax.ParamExp); ok && param.Param != nil && param.Param.Value == assign.Name.Value && isWholeValue(param) {
			keepsValue = true
		}
		_, filtered := node.(*syntax.CmdSubst)
		return !filtered
	})
	return keepsValue
}

// sortCallersFirst returns functions with the uncalled ones first, so that the others are evaluated
// under their callers' guards.
func (sc *script) sortCallersFirst(functions []string) []string {
	called := map[string]bool{}
	for _, name := range functions {
		maps.Copy(called, sc.effectOf(sc.functions[name]).calls)
	}
	var first, rest []string
	for _, name := range functions {
		if called[name] {
			rest = append(rest, name)
		} else {
			first = append(first, name)
		}
	}
	return append(first, rest...)
}
