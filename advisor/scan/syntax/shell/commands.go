package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"

	"mvdan.cc/sh/v3/syntax"
)

func (r *evaluator) evalCall(call *syntax.CallExpr, redirects []*syntax.Redirect) {
	before := map[string]*extract.Variable{}
	for _, assign := range call.Assigns {
		if len(call.Args) > 0 {
			before[assign.Name.Value] = r.Variables[assign.Name.Value]
		}
		r.evalAssignment(assign)
	}
	if len(call.Args) > 0 {
		r.evalCommand(call, redirects)
	}
	maps.Copy(r.Variables, before)
}

func (r *evaluator) evalCommand(call *syntax.CallExpr, redirects []*syntax.Redirect) {
	name, args := call.Args[0].Lit(), call.Args[1:]
	if !r.isNested {
		r.CommandSpan = r.textOf(call).Bounds()
	}
	switch {
	case len(redirects) > 0 && isProbe(call.Args):
	case r.functions[name] != nil && r.parametersOf(r.functions[name]).isVariadic():
		r.evalFunction(name, r.expandArguments(args, asList))
	case r.functions[name] != nil:
		r.evalFunction(name, r.expandArguments(args, byPosition))
	case name == "exit":
		r.pendingExit = exitScript
	case name == "return":
		r.pendingExit = exitFunction
	case name == "unset" || name == "read":
		for _, arg := range args {
			delete(r.Variables, arg.Lit())
		}
		r.evalOutput(call, redirects)
	case name == "shift":
		r.setArguments(nil)
	case name == "set" && len(args) > 0 && (args[0].Lit() == "--" || !strings.ContainsAny(args[0].Lit(), "+-")):
		r.setArguments(slices.DeleteFunc(r.expandArguments(args, asList), func(word sourcemap.Text) bool { return word.String() == "--" }))
	case name == "eval":
		r.evalString(sourcemap.Join(r.expandArguments(args, asCode)))
	case name == "echo" || name == "printf" || name == "cat" || name == "tee":
		r.evalOutput(call, redirects)
	default:
		for _, redirect := range redirects {
			if redirect.Hdoc != nil && jvmargs.MentionsOption(r.sourceOf(redirect.Hdoc)) {
				r.readStandardInput(call, trimEndMarker(r.expandParts(nil, redirect.Hdoc.Parts, true)))
			}
		}
		if words := r.expandArguments(call.Args, asList); slices.ContainsFunc(words, func(word sourcemap.Text) bool { return jvmargs.MentionsOption(word.String()) }) || jvmargs.FindJava(r.Doc.Source, words) >= 0 {
			// An embedded script is often a fragment, so its parse error is ignored.
			_ = r.AddCommand(words)
		}
		if name == "exec" && len(args) > 0 {
			r.pendingExit = exitScript
		}
	}
}

func (r *evaluator) evalString(code sourcemap.Text) {
	words := r.Interpolate(code.Unescape(`"'$`)).Fields()
	if len(words) == 0 || !jvmargs.MentionsOption(code.String()) {
		return
	}
	if name, value, found := words[0].CutAssignment(); found && len(words) == 1 {
		r.SetVariable(name, value)
		return
	}
	_ = r.AddCommand(words)
}

func (r *evaluator) evalFunction(name string, args []sourcemap.Text) {
	if slices.Contains(r.callStack, name) {
		return
	}
	effect := r.effectOf(r.functions[name])
	if effect.onlyPrints && !effect.hasOptions {
		return
	}
	r.called[name] = true
	outer := r.Variables["@"]
	r.setArguments(args).IsUsed = true // whether they are options depends on what the function does
	r.callStack = append(r.callStack, name)
	r.evalBlock([]*syntax.Stmt{r.functions[name]})
	r.callStack = r.callStack[:len(r.callStack)-1]
	if r.pendingExit == exitFunction {
		r.pendingExit = noExit
	}
	r.bindArguments(outer)
}

func (r *evaluator) setArguments(args []sourcemap.Text) *extract.Variable {
	read := r.Reads
	r.Reads = nil
	v := r.SetVariable("@", sourcemap.Join(args))
	v.Elements, r.Reads = args, read
	if r.bindArguments(v); args == nil {
		delete(r.Variables, "@")
	}
	return v
}

// maxPositionalParameter is the last parameter that POSIX allows without braces: $9.
const maxPositionalParameter = 9

func (r *evaluator) bindArguments(all *extract.Variable) {
	r.Variables["@"], r.Variables["*"] = all, all
	for i := range maxPositionalParameter {
		name := strconv.Itoa(i + 1)
		if delete(r.Variables, name); all != nil && i < len(all.Elements) && !slices.ContainsFunc(all.Elements[:i], sourcemap.Text.StartsUnknown) {
			r.Variables[name] = &extract.Variable{Value: all.Elements[i]}
		}
	}
}

// evalOutput reads an options file that the script writes, and options that it prints for its caller.
func (r *evaluator) evalOutput(call *syntax.CallExpr, redirects []*syntax.Redirect) {
	var file string
	var content sourcemap.Text
	for _, redirect := range redirects {
		switch {
		case redirect.Hdoc != nil && jvmargs.MentionsOption(r.sourceOf(redirect.Hdoc)):
			content = trimEndMarker(r.expandParts(nil, redirect.Hdoc.Parts, true))
		case redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut || redirect.Op == syntax.DplOut:
			file = r.expandParts(nil, redirect.Word.Parts, false).String()
		}
	}
	switch name := call.Args[0].Lit(); {
	case name == "tee":
		file = r.expandParts(nil, call.Args[len(call.Args)-1].Parts, false).String()
	case (name == "echo" || name == "printf") && jvmargs.MentionsOption(r.sourceOf(call)):
		content = sourcemap.Join(slices.DeleteFunc(r.expandArguments(call.Args[1:], byPosition), func(word sourcemap.Text) bool {
			return word.String() == "-n" || word.String() == "-e" || word.String() == "--" || strings.HasPrefix(word.String(), "%s")
		}))
		if name == "printf" && strings.ContainsAny(content.String(), `%\`) {
			return
		}
	}
	switch {
	case content == nil:
	case file != "":
		// The output is often a fragment, so its parse error is ignored.
		_ = r.ReadFile(file, content)
	case r.isPiped:
		r.readStandardInput(call, content)
	case !slices.ContainsFunc(content.Fields(), func(word sourcemap.Text) bool { return !jvmargs.MayBeOption(word) }):
		r.SetVariable("", content)
	}
}

var (
	dockerfileStart = lazyregexp.New(`^(\s*#.*)*\s*FROM `)
	manifestStart   = lazyregexp.New(`^(\s*#.*|\s*---)*\s*(apiVersion|kind):`)
	shellCommand    = lazyregexp.New(`^(sudo (-\S+ )*)?(ssh|su|(ba)?sh)\s`)
)

// readStandardInput reads text that call pipes or receives, if it is a Dockerfile, a manifest, or a script for another shell.
// The text may be a fragment, so its parse error is ignored.
func (r *evaluator) readStandardInput(call *syntax.CallExpr, text sourcemap.Text) {
	switch content := text.String(); {
	case dockerfileStart.Get().MatchString(content):
		_ = r.ReadFile("Dockerfile", text)
	case manifestStart.Get().MatchString(content):
		_ = r.ReadFile(".yaml", text)
	case shellCommand.Get().MatchString(r.sourceOf(call) + " "):
		remote := r.NewChild()
		remote.Container = r.Doc.InternContainer(extract.Container{Offset: r.textOf(call).Bounds().Start}) // its JDK is unknown
		_ = remote.ReadScript(text)
	}
}

// trimEndMarker removes the last line of a here-document, because the parser includes the end marker.
func trimEndMarker(body sourcemap.Text) sourcemap.Text {
	return body.Slice(0, strings.LastIndexByte(body.String(), '\n')+1)
}
