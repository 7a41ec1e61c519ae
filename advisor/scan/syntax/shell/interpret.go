package shell

import (
	"maps"
	"slices"
	"strings"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"

	"mvdan.cc/sh/v3/syntax"
)

// The interpreter decides a script's version tests for one release. It follows the script once, with the text that
// java -version prints on that release, and with every other input unknown. It therefore also finds code that misparses
// the version. This file has the control flow, interpret_commands.go the commands, and interpret_tests.go the tests.

// value is a string that may be unknown.
type value struct {
	text    string
	isKnown bool
}

func newKnownValue(text string) value { return value{text, len(text) <= maxValueLength} }

// maxValueLength limits the bytes of a known value. The output of java -version has about 200.
const maxValueLength = 2000

type interpreter struct {
	*script
	scope     *extract.Scope
	variables map[string]value // a variable that was never assigned is absent
	output    value            // what the current command substitution or pipeline stage has printed
	input     value
	status    condition.Truth // whether the last command succeeded
	// reach is whether the current statement runs, and uncertainty whether the current function may have returned already.
	reach, uncertainty condition.Truth
	pendingExit        exitKind
	callDepth          int
	visited            map[string]bool // functions
	// assumedIndex selects the form of the version that an unknown version variable has, or is -1.
	assumedIndex  int
	hasAssumption bool // the current condition depends on such a variable
}

// decideVersionTests stores in sc.armTruths which arms run on the document's release.
func (sc *script) decideVersionTests(s *extract.Scope, file *syntax.File, functions []string) {
	it := &interpreter{script: sc, scope: s, variables: map[string]value{}, visited: map[string]bool{}, reach: condition.True, uncertainty: condition.True, assumedIndex: -1}
	sc.armTruths = map[*syntax.Stmt][]condition.Truth{}
	it.runBlock(file.Stmts)
	for _, name := range sc.sortCallersFirst(functions) {
		if it.pendingExit = noExit; !it.visited[name] && !sc.called[name] {
			it.callFunction(name, nil)
		}
	}
}

func (it *interpreter) runBlock(statements []*syntax.Stmt) {
	for _, statement := range statements {
		if it.pendingExit == noExit {
			it.runStatement(statement)
		}
	}
}

func (it *interpreter) runStatement(statement *syntax.Stmt) {
	it.budget.Consume(1)
	if b, isBranch := it.parseArms(statement); isBranch {
		it.runBranch(statement, b)
		return
	}
	before := it.output
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		it.runCall(statement, command)
	case *syntax.DeclClause:
		it.runAssignments(command.Args)
	case *syntax.Block:
		it.runBlock(command.Stmts)
	case *syntax.Subshell:
		it.runSubshell(command.Stmts)
	case *syntax.BinaryCmd:
		it.runPipeline(command)
	case *syntax.TestClause, *syntax.ArithmCmd:
		it.status = it.evaluateTest(command)
	default:
		it.status = condition.Independent
	}
	if slices.ContainsFunc(statement.Redirs, redirectsOutput) {
		it.output = before
	}
	if it.status == condition.Independent && it.dependsOnVersion(statement) && !isCompound(statement) {
		it.status = condition.Undecided
	}
	if statement.Negated {
		it.status = it.status.Not()
	}
}

// isCompound reports whether the status of statement is that of a statement inside it, which is already classified.
func isCompound(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.Block, *syntax.Subshell, *syntax.TestClause:
		return true
	case *syntax.CallExpr:
		return len(command.Args) > 0 && (command.Args[0].Lit() == "[" || command.Args[0].Lit() == "test")
	}
	return false
}

func redirectsOutput(r *syntax.Redirect) bool {
	return (r.N == nil || r.N.Value == "1") && slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.DplOut, syntax.RdrAll}, r.Op)
}

func (it *interpreter) runSubshell(statements []*syntax.Stmt) {
	it.budget.ConsumeBytes(len(it.variables))
	variables, uncertainty := maps.Clone(it.variables), it.uncertainty
	it.runBlock(statements)
	it.variables, it.uncertainty, it.pendingExit = variables, uncertainty, noExit
}

// captureOutput returns what statements print for input.
func (it *interpreter) captureOutput(input value, statements ...*syntax.Stmt) value {
	outerInput, outerOutput := it.input, it.output
	it.input, it.output = input, newKnownValue("")
	it.runSubshell(statements)
	captured := it.output
	it.input, it.output = outerInput, outerOutput
	return captured
}

func (it *interpreter) runPipeline(pipeline *syntax.BinaryCmd) {
	it.appendOutput(it.captureOutput(it.captureOutput(it.input, pipeline.X), pipeline.Y))
}

func (it *interpreter) appendOutput(printed value) {
	isKnown := it.output.isKnown && printed.isKnown && it.uncertainty == condition.True
	if it.output = newKnownValue(it.output.text + printed.text); !isKnown {
		it.output = value{}
	}
}

// listArmTruths returns whether each of count arms of statement runs.
func (it *interpreter) listArmTruths(statement *syntax.Stmt, count int) (truths []condition.Truth) {
	remaining := condition.True
	addArm := func(test func() condition.Truth) {
		truth := condition.False
		if remaining != condition.False {
			truth = test()
		}
		truths, remaining = append(truths, remaining.And(truth)), remaining.And(truth.Not())
	}
	runCondition := func(statements ...*syntax.Stmt) condition.Truth {
		it.runBlock(statements)
		return it.status
	}
	switch command := statement.Cmd.(type) {
	case *syntax.IfClause:
		for clause := command; clause != nil && len(clause.Cond) > 0; clause = clause.Else {
			addArm(func() condition.Truth { return runCondition(clause.Cond...) })
		}
	case *syntax.CaseClause:
		for _, item := range command.Items {
			addArm(func() condition.Truth { return it.matchCase(command.Word, item.Patterns) })
		}
	case *syntax.BinaryCmd:
		addArm(func() condition.Truth {
			if command.Op == syntax.OrStmt {
				return runCondition(command.X).Not()
			}
			return runCondition(command.X)
		})
	default: // a loop, whose variables differ between iterations
		it.forgetAssigned(statement)
		addArm(func() condition.Truth { return condition.Independent })
	}
	return append(truths, remaining)[:count]
}

func (it *interpreter) forgetAssigned(statement *syntax.Stmt) {
	it.budget.Consume(len(it.effectOf(statement).assigns))
	for name := range it.effectOf(statement).assigns {
		it.variables[name] = value{}
	}
}

func (it *interpreter) runBranch(statement *syntax.Stmt, b branch) {
	it.hasAssumption = false
	if b.variable != "" {
		it.variables[b.variable] = value{}
	}
	truths := it.listArmTruths(statement, len(b.arms))
	isVersionTest, testStatus := b.guardedFrom < len(b.arms), it.status
	if isVersionTest {
		it.recordTruths(statement, truths)
	}
	for i, arm := range b.arms {
		if truths[i] == condition.False {
			it.skipArm(arm)
		}
	}
	certain := slices.Index(truths, condition.True)
	switch {
	case certain < 0:
		it.runUncertainArms(b, truths)
	case isVersionTest && it.exitsWithError(b.arms[certain]):
		// The rest of the script is still checked, because it runs once the test is corrected.
		if !it.hasAssumption && it.reach != condition.Undecided {
			it.scope.AddDependency(extract.VersionCheck, condition.FormatVersion(it.scope.Doc.Release), it.FileOffset(b.offset))
		}
	default:
		it.runBlock(b.arms[certain])
	}
	if list, isList := statement.Cmd.(*syntax.BinaryCmd); isList && certain < 0 {
		if list.Op == syntax.AndStmt {
			it.status = testStatus.And(it.status)
		} else {
			it.status = testStatus.Or(it.status)
		}
	}
}

// recordTruths stores truths, combined with those of an earlier call of the enclosing function.
func (it *interpreter) recordTruths(statement *syntax.Stmt, truths []condition.Truth) {
	combined := slices.Clone(truths)
	for i, earlier := range it.armTruths[statement] {
		if earlier != truths[i] {
			combined[i] = condition.Independent
		}
		if earlier == condition.Undecided || truths[i] == condition.Undecided {
			combined[i] = condition.Undecided
		}
	}
	it.armTruths[statement] = combined
}

// skipArm records that an arm does not run: a flag that only it sets is empty, and its functions are not checked on their own.
func (it *interpreter) skipArm(arm []*syntax.Stmt) {
	for _, statement := range arm {
		effect := it.effectOf(statement)
		it.budget.Consume(len(effect.assigns) + len(effect.calls))
		for name := range effect.assigns {
			if _, isAssigned := it.variables[name]; !isAssigned && it.derived[name] && !isVersionNumberName(name) {
				it.variables[name] = newKnownValue("")
			}
		}
		maps.Copy(it.called, effect.calls)
	}
}

// runUncertainArms runs each arm that may run on its own copy of the variables, and keeps the values on which they agree.
func (it *interpreter) runUncertainArms(b branch, truths []condition.Truth) {
	before, reach, output := it.variables, it.reach, it.output
	var outcomes []map[string]value
	status := condition.Independent
	for i, arm := range b.arms {
		if truths[i] == condition.False {
			continue
		}
		it.budget.ConsumeBytes(len(before))
		it.variables, it.reach = maps.Clone(before), reach.And(truths[i])
		if it.runBlock(arm); i == 0 {
			status = it.status
		}
		if it.pendingExit == exitFunction {
			it.uncertainty = it.uncertainty.And(truths[i])
		}
		if it.pendingExit != exitScript {
			outcomes = append(outcomes, it.variables)
		}
		if it.pendingExit = noExit; it.output != output {
			it.output = value{}
		}
	}
	if it.variables, it.reach, it.status = before, reach, condition.Independent; b.isList {
		it.status = status // of the right side of && or ||
	}
	for _, statement := range slices.Concat(b.arms...) {
		it.budget.Consume(len(it.effectOf(statement).assigns))
		for name := range it.effectOf(statement).assigns {
			it.variables[name] = mergeValues(name, outcomes)
		}
	}
}

// mergeValues returns the value of a variable after one of several arms. A version that only some arms read, as
// under "if java exists", is taken as read.
func mergeValues(name string, outcomes []map[string]value) (merged value) {
	isFirst := true
	for _, variables := range outcomes {
		v, isAssigned := variables[name]
		switch {
		case !isAssigned && isVersionNumberName(name):
		case isFirst:
			merged, isFirst = v, false
		case v != merged:
			return value{}
		}
	}
	return merged
}

var errorExit = lazyregexp.New(`^(exit\s+-?[1-9]|(\w+_)?(die|fail|fatal|abort|error_exit)\s)`)

// exitsWithError reports whether the last statement of arm ends the script with a failure.
func (sc *script) exitsWithError(arm []*syntax.Stmt) bool {
	if len(arm) == 0 {
		return false
	}
	if block, ok := arm[len(arm)-1].Cmd.(*syntax.Block); ok {
		return sc.exitsWithError(block.Stmts)
	}
	return errorExit.Get().MatchString(strings.TrimSpace(sc.sourceOf(arm[len(arm)-1])))
}
