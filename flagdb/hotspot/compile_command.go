package hotspot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"jvet/flagdb"
	"jvet/flagdb/match"
)

// compileCommands lists the commands of -XX:CompileCommand, as -XX:CompileCommand=help does. A command that takes a
// value is followed by =TYPE.
var compileCommands = [...]struct {
	releases flagdb.Span
	names    string
}{
	{"-", "exclude inline dontinline compileonly print log break option quiet help"},
	{"16-", "BreakAtExecute BreakAtCompile PrintAssembly PrintInlining PrintIntrinsics PrintNMethods PrintOptoAssembly PrintDebugInfo " +
		"PrintRelocations PrintDependencies BackgroundCompilation ReplayInline DumpReplay DumpInline BlockLayoutByFrequency " +
		"TraceOptoPipelining TraceOptoOutput TraceSpilling Vectorize CloneMapDebug IncrementalInlineForceCleanup " +
		"RepeatCompilation=integer MaxNodeLimit=integer CompileThresholdScaling=decimal ControlIntrinsic=list DisableIntrinsic=list"},
	{"16-17", "PrintIdeal IGVPrintLevel=integer"},
	{"16-22", "VectorizeDebug=integer"},
	{"16-23", "NoRTMLockEliding UseRTMLockEliding"},
	{"17-", "blackhole"},
	{"18-", "PrintCompilation"},
	{"22-", "MemLimit=size MemStat=any"},
}

// lastCommandsRelease is the newest release whose commands are all in compileCommands.
const lastCommandsRelease = 25

const compileCommandPrefix = "-XX:CompileCommand="

// checkCompileCommands runs once all options are read, as the JVM's own check does.
func (e *evaluator) checkCompileCommands() {
	for _, option := range e.settings["CompileCommand"].SetBy {
		_, text, _ := strings.Cut(option.Text, "=")
		for command := range strings.SplitSeq(text, "\n") {
			diagnostic := e.validateCommand(command)
			if diagnostic.Kind == "" {
				continue
			}
			diagnostic.Option = option
			diagnostic.Verdict = cmp.Or(diagnostic.Verdict, e.classifyInvalidCommand(diagnostic.Kind, command))
			if normalized := e.normalizeCommand(command); diagnostic.Kind == flagdb.BadValue && command == text && e.validateCommand(normalized).Kind != flagdb.BadValue {
				diagnostic.Replacements = []string{compileCommandPrefix + normalized}
			}
			if diagnostic.Kind == flagdb.Locked {
				diagnostic.Replacements = append(diagnostic.Replacements, option.Text)
			}
			e.reportDiagnostic(unconditionalSink, diagnostic)
		}
	}
}

// checkCompileOnly validates a list of methods. Releases before JDK 22 use a more permissive grammar.
func (e *evaluator) checkCompileOnly() {
	for _, option := range e.settings["CompileOnly"].SetBy {
		_, text, _ := strings.Cut(option.Text, "=")
		methods := splitList(text)
		isInvalid := func(method string) bool { _, syntaxError := e.parseMethodPattern(method); return syntaxError != "" }
		if e.Release.Major < 22 || !slices.ContainsFunc(methods, isInvalid) {
			continue
		}
		for i := range methods {
			methods[i] = normalizeMethod(methods[i])
		}
		var replacements []string
		if !slices.ContainsFunc(methods, isInvalid) {
			replacements = []string{"-XX:CompileOnly=" + strings.Join(methods, ",")}
		}
		e.reportError(flagdb.BadValue, option, "From JDK 22 each method uses the syntax of -XX:CompileCommand: a.b.C::m, or a.b.C::* for a whole class.", replacements...)
	}
}

// classifyInvalidCommand returns the verdict for a command that the JVM cannot parse. Early releases only echo it with
// the other commands, without a warning or an error.
func (e *evaluator) classifyInvalidCommand(kind flagdb.DiagnosticKind, text string) flagdb.Verdict {
	rawName, _ := cutCommand(text)
	name, _ := findCompileCommand(e.Release, rawName)
	switch {
	case kind == flagdb.Locked:
	case e.Release.Major >= 22:
		return flagdb.Fails
	case e.Release.Major <= 8, e.Release.Major < 16 && name != rawName:
		return flagdb.Starts
	}
	return flagdb.Warns
}

// cutCommand splits text into the command name and the remainder.
func cutCommand(text string) (name, rest string) {
	rest = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	return text[:len(text)-len(rest)], rest
}

// findCompileCommand looks name up case-insensitively. canonicalName is "" if release r does not have the command.
func findCompileCommand(r flagdb.Release, name string) (canonicalName, valueType string) {
	for _, group := range compileCommands {
		for entry := range strings.FieldsSeq(group.names) {
			if canonicalName, valueType, _ = strings.Cut(entry, "="); strings.EqualFold(canonicalName, name) && group.releases.Contains(r) {
				return canonicalName, valueType
			}
		}
	}
	return "", ""
}

// findUnknownCommand returns name if no release has such a command, and otherwise "".
func findUnknownCommand(name string) string {
	for _, group := range compileCommands {
		first, _ := group.releases.Bounds()
		if canonicalName, _ := findCompileCommand(first, name); canonicalName != "" {
			return ""
		}
	}
	return name
}

// validateCommand validates one command. It returns the zero Diagnostic if the command is valid.
func (e *evaluator) validateCommand(text string) Diagnostic {
	if text == "" || text[0] == '#' {
		return Diagnostic{}
	}
	rawName, rest := cutCommand(text)
	name, valueType := findCompileCommand(e.Release, rawName)
	newestName, _ := findCompileCommand(flagdb.Newest(), rawName)
	switch {
	case name == "" && newestName != "":
		return Diagnostic{Kind: flagdb.TooNew, Detail: fmt.Sprintf("The command %s requires a later JDK.", newestName)}
	case name == "" && e.Release.Major > lastCommandsRelease && suggestCommand(rawName) == "" && strings.HasPrefix(rest, ","):
		return Diagnostic{Kind: flagdb.KindUnknown, Verdict: flagdb.Unknown, Detail: fmt.Sprintf("The database lists the commands up to JDK %d.", lastCommandsRelease)}
	case name == "", name != rawName && e.Release.Major < 16:
		return Diagnostic{Kind: flagdb.BadValue, UnknownName: findUnknownCommand(rawName), Detail: "The value does not start with a command such as exclude, dontinline or compileonly."}
	case name == "quiet", name == "help", e.Release.Major == 8 && strings.Trim(rest, ", ") == "":
		return Diagnostic{}
	}
	values, detail := e.parseMethodPattern(rest)
	switch {
	case detail != "":
	case e.Release.Major > lastCommandsRelease && len(values) == 1 && match.OnlyCharacters(values[0], match.Digits) && valueType == "":
		return Diagnostic{Kind: flagdb.KindUnknown, Verdict: flagdb.Unknown, Detail: fmt.Sprintf("After JDK %d, some commands take a number after the method.", lastCommandsRelease)}
	case name != "option":
		detail = e.validateCommandValue(valueType, values)
	case e.Release.Major >= 16 && len(values) > 0:
		// The older form: option,METHOD,NAME or option,METHOD,TYPE,NAME,VALUE.
		if match.InList("bool intx uintx double ccstr ccstrlist", values[0]) && len(values) > 1 {
			values = values[1:]
			name, _ = findCompileCommand(e.Release, values[0])
		} else if name, valueType = findCompileCommand(e.Release, values[0]); valueType != "" {
			name = ""
		}
		if name == "" {
			return Diagnostic{Kind: flagdb.BadValue, UnknownName: findUnknownCommand(values[0]), Detail: "The method pattern must be followed by a boolean option's name, or by a type, a name and a value."}
		}
	}
	if detail != "" {
		return Diagnostic{Kind: flagdb.BadValue, Detail: detail}
	}
	return e.checkCommandUnlock(name)
}

// checkCommandUnlock returns the diagnostic for a well-formed command that requires an unlock option.
func (e *evaluator) checkCommandUnlock(name string) Diagnostic {
	switch {
	case name == "blackhole" && !e.isEnabled("UnlockExperimentalVMOptions"):
		return Diagnostic{Kind: flagdb.Locked, Replacements: []string{flagdb.UnlockExperimental}, Detail: "The command is experimental, and is ignored without " + flagdb.UnlockExperimental + "."}
	case e.Release.Major >= 25 && e.lookupFlag(name).Unlock == flagdb.UnlockDiagnostic && !e.isEnabled("UnlockDiagnosticVMOptions"):
		return Diagnostic{Kind: flagdb.Locked, Verdict: flagdb.Fails, Replacements: []string{flagdb.UnlockDiagnostic}, Detail: "The command is diagnostic, so it requires " + flagdb.UnlockDiagnostic + "."}
	case name == "print" && e.Release.Major <= 11 && !e.isExplicit("DebugNonSafepoints") && e.resolveSetting("PrintWarnings").Bool():
		return Diagnostic{Kind: flagdb.Locked, Replacements: []string{flagdb.UnlockDiagnostic, "-XX:+DebugNonSafepoints"}, Detail: "The JVM also enables DebugNonSafepoints."}
	}
	return Diagnostic{}
}

// validateCommandValue returns the error in the tokens after the method pattern, or "".
func (e *evaluator) validateCommandValue(valueType string, values []string) string {
	value := strings.Join(values, ".") // the JVM reads the point as a separator
	integerPart, fraction, _ := strings.Cut(strings.ReplaceAll(value, "/", "."), ".")
	isNumber := func(text string) bool { return strings.IndexAny(strings.TrimPrefix(text, "-"), match.Digits) == 0 }
	switch {
	case valueType == "" && value != "" && (e.Release.Major < 16 || !match.InList("true false", strings.ToLower(value))):
		return "Unexpected text follows the method pattern. The syntax is a.b.C::m, with one option per method."
	case valueType == "decimal" && (!isNumber(integerPart) || !isNumber(fraction)):
		return "The method pattern must be followed by a number with a decimal point, such as 0.5 or 2.0."
	case (valueType == "integer" || valueType == "size") && !isNumber(integerPart), valueType == "list" && value == "":
		return "The method pattern must be followed by the command's value."
	}
	return ""
}

// parseMethodPattern parses a pattern such as a.b.C::m or a/b/C.m(I)V. It returns the tokens after the pattern, or the
// syntax error.
func (e *evaluator) parseMethodPattern(text string) (after []string, syntaxError string) {
	const syntax = "The method pattern must be a.b.C::m or a/b/C.m; a.b.C::* matches all methods of a class."
	isJDK9OrLater := e.Release.Major >= 9
	name, _, _ := strings.Cut(text, "(")
	if strings.Contains(text, "::") {
		if isJDK9OrLater && (strings.Count(text, "::") > 1 || strings.Contains(name, "/")) {
			return nil, syntax
		}
		text = strings.NewReplacer(".", "/", ":", " ").Replace(text)
	} else if _, method, hasDot := strings.Cut(text, "."); hasDot && isJDK9OrLater {
		method, _, _ = strings.Cut(method, ",")
		if name, _, _ = strings.Cut(method, "("); strings.Contains(method, ".") || strings.Contains(name, "/") {
			return nil, syntax
		}
	}
	tokens := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '.' || r == ' ' || r == '\t' })
	if len(tokens) < 2 {
		return nil, syntax
	}
	class, after := tokens[0], tokens[2:]
	method, signature, _ := strings.Cut(tokens[1], "(")
	if signature == "" && len(after) > 0 && after[0][0] == '(' {
		signature, after = after[0], after[1:]
	}
	hasInnerWildcard := func(name string) bool {
		return strings.Contains(strings.TrimSuffix(strings.TrimPrefix(name, "*"), "*"), "*") || isJDK9OrLater && name == "**"
	}
	switch {
	case hasInnerWildcard(class), hasInnerWildcard(method), strings.Contains(signature, "*"):
		return nil, "A * is allowed only at the start or the end of the class or method name."
	case isJDK9OrLater && (strings.ContainsAny(class, "<>") || strings.ContainsAny(method, "<>") && !match.InList("<init> <clinit>", method)):
		return nil, "Angle brackets are allowed only in <init> and <clinit>."
	case !isJDK9OrLater && strings.Contains(tokens[1], "("):
		return nil, "Before JDK 9 a comma must separate a method and its signature."
	case !isJDK9OrLater && strings.ContainsAny(class+method, ":;=#"):
		return nil, syntax
	}
	return after, ""
}

// normalizeCommand returns the most likely valid form of an invalid command.
func (e *evaluator) normalizeCommand(text string) string {
	name, method := cutCommand(text)
	method = strings.TrimLeft(method, ",=: ")
	name = suggestCommand(name)
	_, valueType := findCompileCommand(e.Release, name)
	switch after, syntaxError := e.parseMethodPattern(method); {
	case valueType == "decimal":
		method += ".0"
	case valueType == "" && name != "option" && (syntaxError != "" || len(after) > 0):
		method = normalizeMethod(method)
	}
	if e.Release.Major <= 8 {
		method = strings.Replace(method, "(", ",(", 1)
	}
	return name + "," + method
}

// suggestCommand returns the command that name is a typo of, or "". The first letters must match: noinline is not
// inline.
func suggestCommand(name string) string {
	if canonicalName, _ := findCompileCommand(flagdb.Newest(), name); canonicalName != "" {
		return canonicalName
	}
	name = strings.ToLower(name)
	for command := range strings.FieldsSeq(compileCommands[0].names) {
		if len(command) > 5 && strings.HasPrefix(name, command[:2]) && flagdb.EditDistance(name, command, 2) <= 2 {
			return command
		}
	}
	return ""
}

// normalizeMethod converts a.b.C.m, a/b/C::m and a.b.C#m to a.b.C::m, and a class or package to a pattern for all its
// methods.
func normalizeMethod(text string) string {
	name, _, _ := strings.Cut(text, "(")
	parts := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("./,:# ", r) })
	last := len(parts) - 1
	isClass := func(i int) bool {
		return i >= 0 && strings.IndexFunc(strings.TrimPrefix(parts[i], "*"), unicode.IsUpper) == 0
	}
	for i := 1; i < last; i++ {
		if isClass(i-1) && !isClass(i) {
			return text // it contains several methods
		}
	}
	switch {
	case last < 0:
		return text
	case isClass(last-1) && !isClass(last), last > 0 && strings.HasSuffix(name, "::"+parts[last]):
		return strings.Join(parts[:last], ".") + "::" + parts[last] + text[len(name):]
	case last == 0 && strings.ContainsAny(name[:1], ".:"):
		return "*::" + parts[0]
	case isClass(last) || parts[last] == "*":
		return strings.Join(parts, ".") + "::*"
	}
	return text
}
