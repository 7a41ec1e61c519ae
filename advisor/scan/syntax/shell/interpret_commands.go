package shell

import (
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/syntax/shell/filter"
	"jvet/advisor/scan/toolchain"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// expansion is the environment of one expansion. It records whether the result depends on an unknown value.
type expansion struct {
	*interpreter
	code      string
	isUnknown bool
}

// Get implements expand.Environ.
func (e *expansion) Get(name string) expand.Variable {
	v := e.variables[name]
	switch {
	case !v.isKnown && !strings.Contains(e.code, name): // IFS, or a variable of the locale
		return expand.Variable{}
	case name == "?":
		v = value{map[bool]string{true: "0", false: "1"}[e.status == condition.True], e.status == condition.True || e.status == condition.False}
	case !v.isKnown:
		v = e.assumeVersion(name)
	}
	e.isUnknown = e.isUnknown || !v.isKnown
	return expand.Variable{Set: true, Kind: expand.String, Str: v.text}
}

// Each implements expand.Environ.
func (e *expansion) Each(func(string, expand.Variable) bool) { e.isUnknown = true }

// evaluateExpansion calls evaluate with the interpreter's variables, and reports whether its result is known.
func (it *interpreter) evaluateExpansion(node syntax.Node, evaluate func(*expand.Config) error) (isKnown bool) {
	// A tilde would be expanded with this machine's user database, and braces may produce many words.
	if code := it.sourceOf(node); strings.HasPrefix(code, "~") || strings.Contains(code, ":~") || strings.Contains(code, "-~") || strings.Contains(code, "..") && strings.Contains(code, "{") {
		return false
	}
	e := &expansion{interpreter: it, code: it.sourceOf(node)}
	err := evaluate(&expand.Config{Env: e, CmdSubst: func(w io.Writer, substitution *syntax.CmdSubst) error {
		output := it.captureOutput(value{}, substitution.Stmts...)
		if !output.isKnown && len(substitution.Stmts) == 1 {
			output = it.assumeVersion(it.sourceOf(substitution.Stmts[0])) // a function of another file
		}
		e.isUnknown = e.isUnknown || !output.isKnown
		_, err := io.WriteString(w, output.text)
		return err
	}, ProcSubst: func(*syntax.ProcSubst) (string, error) { e.isUnknown = true; return "", nil }})
	return err == nil && !e.isUnknown
}

func (it *interpreter) expandWord(word *syntax.Word) value {
	var text string
	if word != nil && !it.evaluateExpansion(word, func(config *expand.Config) (err error) { text, err = expand.Literal(config, word); return err }) {
		return value{}
	}
	return newKnownValue(text)
}

// expandFields returns the arguments that words expand to. An unknown word is omitted.
func (it *interpreter) expandFields(words []*syntax.Word) (fields []string, isKnown bool) {
	isKnown = true
	for _, word := range words {
		var expanded []string
		if it.evaluateExpansion(word, func(config *expand.Config) (err error) { expanded, err = expand.Fields(config, word); return err }) {
			fields = append(fields, expanded...)
		} else {
			isKnown = false
		}
	}
	return fields, isKnown
}

func (it *interpreter) runAssignments(assigns []*syntax.Assign) {
	for _, assign := range assigns {
		if assign.Name == nil || assign.Naked {
			continue
		}
		name, v := assign.Name.Value, value{}
		if !it.testsExistence(assign) {
			it.recordDependencies(assign)
		}
		if assign.Array == nil && assign.Index == nil && !assign.Append {
			v = it.expandWord(assign.Value)
		}
		it.variables[name] = v
	}
}

// testsExistence reports whether assign names a removed JDK file, and the script has a file test of its variable.
func (it *interpreter) testsExistence(assign *syntax.Assign) bool {
	if _, _, found := toolchain.FindRemovedFile(it.sourceOf(assign)); !found {
		return false
	}
	it.budget.ConsumeBytes(len(it.Content))
	isTested, _ := regexp.MatchString(`-[defrsx] +"?\$\{?`+regexp.QuoteMeta(assign.Name.Value)+`\b`, it.Content)
	return isTested
}

func (it *interpreter) recordDependencies(node syntax.Node) {
	if it.reach != condition.Undecided {
		it.scope.RecordRemovedFile(it.textOf(node))
		it.scope.RecordCompilerRelease(it.textOf(node))
	}
}

// recordRemovedTool records the program of a command, unless the script looks it up first.
func (it *interpreter) recordRemovedTool(args []*syntax.Word) {
	if len(args) > 1 && (args[0].Lit() == "sudo" || slices.Contains(jvmargs.Wrappers, args[0].Lit())) {
		args = args[1:]
	}
	if removal, found := toolchain.FindRemovedTool(it.sourceOf(args[0])); found {
		it.budget.ConsumeBytes(len(it.Content))
		if isTested, _ := regexp.MatchString(`(which|command -v|type|-[xfe]) \S*`+removal.Name, it.Content); !isTested {
			it.scope.RecordRemovedTool(it.textOf(args[0]))
		}
	}
}

func (it *interpreter) runCall(statement *syntax.Stmt, call *syntax.CallExpr) {
	if len(call.Args) == 0 {
		it.runAssignments(call.Assigns)
		return
	}
	name := call.Args[0].Lit()
	if !jvmargs.IsTextTool(name) && it.functions[name] == nil && it.reach != condition.Undecided {
		it.recordDependencies(call)
		it.recordRemovedTool(call.Args)
	}
	switch {
	case it.functions[name] != nil:
		it.callFunction(name, call.Args[1:])
	case name == "[" || name == "test":
		it.status = it.evaluateTestCommand(call.Args[1:])
	case name == "true" || name == "false" || name == ":":
		it.status = condition.FromBool(name != "false")
	case name == "exit" || name == "exec" && len(call.Args) > 1:
		it.pendingExit = exitScript
	case name == "return":
		if it.pendingExit = exitFunction; len(call.Args) > 1 {
			it.status = it.compareValues(it.expandWord(call.Args[1]), "-eq", newKnownValue("0"))
		}
	case name == "read" || name == "unset" || name == "getopts" || name == "shift" || name == "set":
		for _, arg := range call.Args[1:] {
			it.variables[arg.Lit()] = value{}
		}
		if it.status = condition.Independent; name == "shift" {
			it.bindArguments(nil)
		}
	case isProbe(call.Args) && it.isJava(call.Args[0]):
		it.runJava(statement, call)
	default:
		it.runFilter(statement, call)
	}
}

// isJava reports whether word is the java that runs the application. $1 is included, for a function that gets its path.
func (it *interpreter) isJava(word *syntax.Word) bool {
	code := strings.ToLower(strings.Trim(it.sourceOf(word), `"`))
	return code == "$1" || code == "${1}" || jvmargs.MentionsJava(code) && !strings.Contains(code, "javac") && !jvmargs.NamesRelease(code)
}

// runJava emulates java -version, which may be a probe for the options in front of it.
func (it *interpreter) runJava(statement *syntax.Stmt, call *syntax.CallExpr) {
	release := it.scope.Doc.Release
	args, isKnown := it.expandFields(call.Args[1:])
	options := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasSuffix(arg, "-version") })
	starts := hotspot.Evaluate(hotspot.Target{Release: release, VM: flagdb.HotSpot}, jvm.NewOptions(options...)).Verdict != flagdb.Fails
	if it.status = condition.FromBool(starts); !isKnown && starts {
		it.status = condition.Undecided
	}
	version := condition.FormatVersion(release)
	details := "\nOpenJDK Runtime Environment (build " + version + "+1)\nOpenJDK 64-Bit Server VM (build " + version + "+1, mixed mode)\n"
	firstLine := condition.FormatVersionLine(release)
	isCaptured := slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.DplOut && r.N != nil && r.N.Value == "2" })
	switch {
	case !starts || slices.ContainsFunc(options, func(option string) bool { return strings.Contains(option, "Print") || strings.Contains(option, "show") }):
		it.appendOutput(value{})
	case slices.Contains(args, "--version") && !strings.HasPrefix(version, "1."):
		it.appendOutput(newKnownValue(strings.NewReplacer(`version "`, "", `"`, "").Replace(firstLine) + details))
	case isCaptured && !slices.Contains(args, "--version"):
		it.appendOutput(newKnownValue(firstLine + details))
	default:
		it.appendOutput(value{})
	}
}

func (it *interpreter) runFilter(statement *syntax.Stmt, call *syntax.CallExpr) {
	if substitution, ok := call.Args[0].Parts[0].(*syntax.CmdSubst); ok && len(call.Args) == 1 { // `probe` has the status of probe
		it.captureOutput(value{}, substitution.Stmts...)
		return
	}
	args, isKnown := it.expandFields(call.Args)
	input := it.input
	for _, redirect := range statement.Redirs {
		if redirect.Op == syntax.WordHdoc {
			input = it.expandWord(redirect.Word)
			input.text += "\n"
		}
	}
	it.status = condition.Independent
	switch {
	case !isKnown || len(args) == 0:
		it.appendOutput(value{})
	case args[0] == "true" || args[0] == "false": // if $is_modern
		it.status = condition.FromBool(args[0] == "true")
	case args[0] == "echo" && (len(args) == 1 || !strings.HasPrefix(args[1], "-")):
		it.appendOutput(newKnownValue(strings.Join(args[1:], " ") + "\n"))
	case input.isKnown || args[0] == "expr":
		args[0] = path.Base(args[0])
		result, isSupported := filter.Run(args, input.text)
		if it.appendOutput(value{result.Output, isSupported}); isSupported {
			it.status = condition.FromBool(result.Succeeded)
		}
	default:
		it.appendOutput(value{})
	}
}

// maxCallDepth ends a recursion. Real scripts nest fewer than 8 calls.
const maxCallDepth = 12

// callFunction runs a function at its first call, and later only if the version may affect its result.
func (it *interpreter) callFunction(name string, words []*syntax.Word) {
	body := it.functions[name]
	isRelevant := it.derived[name] || slices.ContainsFunc(words, func(word *syntax.Word) bool { return it.isVersionTest(word) })
	if it.callDepth >= maxCallDepth || it.visited[name] && !isRelevant {
		it.forgetAssigned(body)
		it.appendOutput(value{})
		it.status = condition.Independent
		return
	}
	var args []value
	for _, word := range words {
		args = append(args, it.expandWord(word))
	}
	outerArgs, outerUncertainty := it.bindArguments(args), it.uncertainty
	it.visited[name], it.uncertainty = true, condition.True
	it.callDepth++
	it.runStatement(body)
	it.callDepth--
	if it.uncertainty != condition.True {
		it.status = it.uncertainty
		it.forgetAssigned(body)
	}
	if it.uncertainty = outerUncertainty; it.pendingExit == exitFunction {
		it.pendingExit = noExit
	}
	it.bindArguments(outerArgs)
}

// bindArguments sets the positional parameters, and returns their previous values.
func (it *interpreter) bindArguments(args []value) (previous []value) {
	for i := range maxPositionalParameter {
		name := strconv.Itoa(i + 1)
		previous, it.variables[name] = append(previous, it.variables[name]), value{}
		if i < len(args) {
			it.variables[name] = args[i]
		}
	}
	return previous
}
