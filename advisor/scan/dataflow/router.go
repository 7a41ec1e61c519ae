package dataflow

import (
	"path"
	"slices"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/launcher/cmdline"
)

// This file adds the edges for argument lists, independently of the syntax.

// Router connects the words of one value or command to a destination.
type Router struct {
	*Trace
	LiteralEdge
}

// NewRouter returns a Router that connects words along e.
func (t *Trace) NewRouter(words []sourcemap.Text, e Edge) Router {
	t.Budget.Consume(len(words))
	r := Router{t, LiteralEdge{Edge: e}}
	for _, word := range words {
		for _, field := range word.Fields() {
			if field[0].Kind != sourcemap.Unknown {
				r.Siblings = append(r.Siblings, field[0].Start)
			}
		}
	}
	return r
}

// RouteAssignment connects a value that its consumer will split at whitespace to the variable name.
func (t *Trace) RouteAssignment(name string, value sourcemap.Text) {
	if t != nil {
		t.RouteValue(sourcemap.SplitValue(value), Edge{To: NewVariableNode(name)}, false)
	}
}

// RouteElements connects a list with one argument in each element to a destination.
func (t *Trace) RouteElements(elements []sourcemap.Text, to Node) {
	if t != nil {
		t.RouteValue(elements, Edge{To: to}, false)
	}
}

// RouteValue connects words that are a list of options or a java command. appends is set for NAME+=value.
func (t *Trace) RouteValue(words []sourcemap.Text, e Edge, appends bool) {
	r := t.NewRouter(words, e)
	r.Appends = appends || slices.ContainsFunc(words, func(word sourcemap.Text) bool { return t.ReadsVariable(word, e.To.Name) })
	if e.To.Kind == variableNode && !r.Appends {
		t.overwritten[e.To.Name] = true
	}
	if java := t.findJavaWord(words); java >= 0 {
		t.Commands[e.To] = r.routeJavaCommand(words, java)
	} else if hasProgram, isCommand := t.Commands[e.To]; appends && isCommand {
		t.Commands[e.To] = r.routeOptions(words, hasProgram, true)
	} else {
		r.routeOptions(words, false, false)
	}
}

var referencedName = lazyregexp.New(`^[$@%!]+[{(]?([\w.]+|[@*])`)

// nameOf returns the name of the variable that the unknown segment p references, or "".
func (t *Trace) nameOf(p sourcemap.Segment) string {
	if p.Kind == sourcemap.Unknown {
		if m := referencedName.Get().FindStringSubmatch(t.Source[p.Start:p.End]); m != nil {
			return m[1]
		}
	}
	return ""
}

// ReadsVariable reports whether word references the variable name.
func (t *Trace) ReadsVariable(word sourcemap.Text, name string) bool {
	return name != "" && slices.ContainsFunc(word, func(p sourcemap.Segment) bool { return t.nameOf(p) == name })
}

// RouteCommand connects the words of an executed command.
func (t *Trace) RouteCommand(words []sourcemap.Text) {
	if t == nil {
		return
	}
	words = slices.DeleteFunc(slices.Clone(words), func(word sourcemap.Text) bool { return len(word) == 0 })
	if len(words) == 0 {
		return
	}
	r := t.NewRouter(words, Edge{To: Node{Kind: javaNode, Offset: words[0][0].Start}})
	java := t.findJavaWord(words)
	if java < 0 {
		java = t.findLauncher(words)
	}
	switch name := path.Base(words[0].String()); {
	case java >= 0:
		t.LaunchCount++
		r.routeJavaCommand(words, java)
	case strings.HasPrefix(name, "-"): // the arguments for an image's entry point
		r.To = Node{Kind: ConventionNode}
		r.routeOptions(words, false, false)
	default:
		r.routeForeignArguments(words, !jvmargs.IsTextTool(name))
	}
}

var (
	// isCommandPrefix matches the programs that run the rest of their arguments as a command.
	isCommandPrefix = lazyregexp.NewMatcher(`^(exec|command|env|sudo|doas|runuser|setpriv|chroot|nohup|setsid|nice|ionice|chrt|taskset|numactl|prlimit|time|timeout|stdbuf|` +
		`xargs|xvfb-run|gosu|su-exec|chpst|s6-setuidgid|tini|dumb-init|catatonit|start-stop-daemon|daemon|daemonize|authbind|docker|podman|kubectl|ssh)$`)
	// valuelessOption matches the java options that jvmargs.IsJVMOption omits and that have no separate value.
	valuelessOption = lazyregexp.New(`^(-[DXJ].|-[^=]+=|-\S+\s|-(server|client|showversion|verbose|splash|[ed]s?a|(en|dis)able(system)?assertions)($|:)|[@%]|\\$)`)
)

// findJavaWord returns the index of the word that is or expands to java, or -1.
func (t *Trace) findJavaWord(words []sourcemap.Text) int {
	if len(words) == 0 {
		return -1
	}
	java := jvmargs.FindJava(t.Source, words)
	for i, word := range words {
		if _, isCommand := t.lookupCommand(word); isCommand || i == java {
			return i
		}
		if i == 0 && !word.StartsUnknown() && !isCommandPrefix(path.Base(word.String())) || jvmargs.IsJVMOption(word.String()) || cmdline.RequiresValue(word.String()) {
			break
		}
	}
	return -1
}

// lookupCommand reports whether word is a reference to a java command, and whether that includes the program.
func (t *Trace) lookupCommand(word sourcemap.Text) (hasProgram, isCommand bool) {
	if len(word) != 1 || !word.StartsUnknown() {
		return false, false
	}
	hasProgram, isCommand = t.Commands[NewReferenceNode(word[0].Start)]
	return hasProgram, isCommand
}

// findLauncher returns the index of a program that accepts java's options under another name, or -1.
// That is jsvc, or a variable followed only by options up to -classpath or -jar.
func (t *Trace) findLauncher(words []sourcemap.Text) int {
	first := slices.IndexFunc(words, func(word sourcemap.Text) bool { return !isCommandPrefix(path.Base(word.String())) })
	if first < 0 {
		return -1
	}
	if slices.ContainsFunc(words[first:min(first+2, len(words))], t.isJsvc) {
		return first
	}
	for _, word := range words[first:] {
		switch content := word.String(); {
		case words[first].StartsUnknown() && slices.Contains([]string{"-cp", "-classpath", "-jar"}, content):
			return first
		case !word.StartsUnknown() && !jvmargs.IsJVMOption(content) && !valuelessOption.Get().MatchString(content):
			return -1
		}
	}
	return -1
}

func (t *Trace) isJsvc(word sourcemap.Text) bool {
	return len(word) > 0 && (path.Base(word.String()) == "jsvc" || strings.EqualFold(t.nameOf(word[0]), "jsvc"))
}

// routeJavaCommand connects a command whose word at index java starts a JVM, and reports whether it names the program.
func (r Router) routeJavaCommand(words []sourcemap.Text, java int) bool {
	if slices.ContainsFunc(words[:java], func(word sourcemap.Text) bool { return !word.IsReference() }) {
		r.routeForeignArguments(words[:java], true)
	} else {
		r.routeOptions(words[:java], false, true) // $NUMACTL java, or a list that happens to precede a command
	}
	if words[java].IsReference() {
		r.routeWord(words[java])
	}
	args := words[java+1:]
	if slices.ContainsFunc(words[java:min(java+2, len(words))], r.isJsvc) {
		args = dropJsvcOptions(args)
	}
	if end := jvmargs.FindEndOfWrapperArguments(args); end >= 0 {
		r.routeForeignArguments(args[:end], true)
		args = args[end+1:]
	}
	hasProgram, _ := r.lookupCommand(words[java])
	return r.routeOptions(args, hasProgram, true)
}

// dropJsvcOptions returns args without the jsvc options that have a separate value, and without those values.
func dropJsvcOptions(args []sourcemap.Text) (rest []sourcemap.Text) {
	for i := 0; i < len(args); i++ {
		if slices.Contains([]string{"-home", "-java-home", "-jvm", "-user", "-umask", "-cwd", "-wait", "-procname", "-pidfile", "-outfile", "-errfile"}, args[i].String()) {
			i++
		} else {
			rest = append(rest, args[i])
		}
	}
	return rest
}

// routeOptions connects the leading words that are JVM options. Any later word may be an option's
// value or an application argument. afterOptions is that state on entry, and the result is that state
// on exit. isJava is true if words follow java itself, so that every option is a JVM option.
func (r Router) routeOptions(words []sourcemap.Text, afterOptions, isJava bool) bool {
	for i := 0; i < len(words); i++ {
		word := words[i]
		switch content := word.String(); {
		case len(word) == 0:
		case !afterOptions && jvmargs.HasMultipleOptions(content) && len(word.Fields()) > 1:
			afterOptions = r.routeOptions(sourcemap.SplitValue(word), false, isJava)
		case r.routeSetting(words[:i], word):
		case afterOptions && !isToolOption(words[:i], word):
			r.EmbedWord(word, reasonAfterArgument)
		case word.IsReference():
			r.routeWord(word)
			afterOptions = isJava && jvmargs.IsProgramVariable(r.nameOf(word[0])) && !jvmargs.IsOptionsSetting(r.nameOf(word[0]))
		case content == "-jar" || content == "-m" || content == "--module":
			afterOptions = true
		case cmdline.RequiresValue(content) && i+1 < len(words):
			r.routeWord(word)
			i++
			r.EmbedWord(words[i], reasonAfterArgument)
		case word.StartsUnknown() || jvmargs.IsJVMOption(content) || valuelessOption.Get().MatchString(content) || isJava && content[0] == '-':
			r.routeWord(word)
		default:
			afterOptions = true
			r.EmbedWord(word, reasonAfterArgument)
		}
	}
	return afterOptions
}

// routeForeignArguments connects the arguments of a program other than java. If mayStartJVM is true,
// its JVM settings and -J options are repairable.
func (r Router) routeForeignArguments(words []sourcemap.Text, mayStartJVM bool) {
	for i, word := range words {
		switch {
		case len(word) == 0 || i > 0 && jvmargs.RunsScript(words[:i]): // a script is traced by the shell reader
		case mayStartJVM && r.routeSetting(words[:i], word):
		case mayStartJVM && isToolOption(words[:i], word):
			r.routeWord(word)
		default:
			r.RestrictReferences(word, Frozen, ReasonUnknownCommand)
		}
	}
}

// isToolOption reports whether word is a -J option, which a JDK tool passes to its JVM, and is not the value of a long option.
func isToolOption(before []sourcemap.Text, word sourcemap.Text) bool {
	if !strings.HasPrefix(word.String(), "-J-") {
		return false
	}
	return len(before) == 0 || !strings.HasPrefix(before[len(before)-1].String(), "--") || strings.Contains(before[len(before)-1].String(), "=")
}

// routeSetting connects the JVM options inside an argument, as in JAVA_OPTS=…, -DargLine=… or
// --java-options …. It reports whether word is such an argument.
func (r Router) routeSetting(before []sourcemap.Text, word sourcemap.Text) bool {
	name, value, found := word.CutAssignment()
	if !found || jvmargs.IsJVMOption(name) || !jvmargs.IsOptionsSetting(name) {
		if name, value = "", word; len(before) > 0 && strings.HasPrefix(before[len(before)-1].String(), "--") {
			name = before[len(before)-1].String()
		}
	}
	if !jvmargs.IsOptionsSetting(name) {
		return false
	}
	for _, p := range value {
		if p.Kind == sourcemap.Unknown && p.Splits { // after field splitting, only the first word belongs to the setting
			r.RestrictReferences(sourcemap.Text{p}, SingleWord, reasonOptionValue)
		}
	}
	words := sourcemap.SplitValue(value)
	r.RouteValue(words, Edge{To: NewVariableNode(strings.TrimPrefix(name, "-D"))}, false)
	if len(words) > 0 && strings.HasPrefix(name, "--") {
		// The program may reject an empty value, and a second word would shift its arguments.
		kind := NonEmpty
		if len(words) == 1 && !words[0].IsReference() {
			kind = SingleWord
		}
		r.NewRouter(words, Edge{To: r.NewRestrictionNode(kind, reasonOptionValue, words[0][0].Start)}).routeOptions(words, false, false)
	}
	return true
}

// routeWord connects a word that is in the position of a JVM option.
func (r Router) routeWord(word sourcemap.Text) {
	if !word.IsReference() {
		if !word.StartsUnknown() {
			r.Literals[word[0].Start] = append(r.Literals[word[0].Start], r.LiteralEdge)
		}
		r.EmbedReferences(word, reasonInsideWord)
		return
	}
	for _, p := range word {
		r.Connect(NewReferenceNode(p.Start), r.Edge)
		if !p.Splits {
			r.RestrictReferences(sourcemap.Text{p}, SingleWord, ReasonOneArgument)
		}
	}
}

// EmbedWord connects a word that reaches the destination, but not as a JVM option.
func (r Router) EmbedWord(word sourcemap.Text, reason Reason) {
	if len(word) > 0 && !word.StartsUnknown() {
		e := r.LiteralEdge
		e.embedding = r.NewRestriction(Frozen, reason, word[0].Start)
		r.Literals[word[0].Start] = append(r.Literals[word[0].Start], e)
	}
	r.EmbedReferences(word, reason)
}

// EmbedReferences is EmbedWord for only the variable references in word.
func (r Router) EmbedReferences(word sourcemap.Text, reason Reason) {
	for _, p := range word {
		if e := r.Edge; p.Kind == sourcemap.Unknown {
			e.embedding = r.NewRestriction(Frozen, reason, p.Start)
			r.Connect(NewReferenceNode(p.Start), e)
		}
	}
}

// AddReference records that the text at reference expands to the variable name, or to fallback if that is empty.
func (t *Trace) AddReference(reference sourcemap.Text, name string, fallback sourcemap.Text) sourcemap.Text {
	bounds := reference.Bounds()
	if variableName.Get().MatchString(name) {
		t.References[bounds.Start] = true
		t.Connect(NewVariableNode(name), Edge{To: NewReferenceNode(bounds.Start)})
	}
	if len(fallback) > 0 {
		t.Defaults = append(t.Defaults, bounds)
		t.Connect(NewVariableNode(name), Edge{To: t.NewRestrictionNode(NonEmpty, ReasonEmptiness, bounds.Start)})
		t.RouteValue(sourcemap.SplitValue(fallback), Edge{To: NewReferenceNode(bounds.Start)}, false)
	}
	return sourcemap.Text{reference.Collapse(sourcemap.UnknownText, sourcemap.Unknown)}
}

var variableName = lazyregexp.New(`^[\w.-]+$`)
