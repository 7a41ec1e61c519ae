package options

import (
	"slices"
	"strings"
	"unicode"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
	"jvet/launcher/cmdline"
)

// MisquotedOption returns the rule misquoted-option.
func MisquotedOption() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.MisquotedOption,
		Title: "Incorrect quoting produced an argument that java cannot parse",
		Explanation: `java does not split or unquote its arguments; the shell does. "$JAVA_OPTS" in quotes
becomes one argument, which is empty if the variable is. Quotes inside a variable reach java
unchanged. An ENTRYPOINT in JSON form and a Kubernetes "args" list use no shell. A file with
CRLF line endings leaves a carriage return at the end of an argument.

An argument that starts with -D is accepted, and the options after it become part of the property's value.`,
		Check: checkMisquotedOptions,
	}
}

func checkMisquotedOptions(f *advisor.Facts) []advisor.Finding {
	return append(reportDiagnostics(f, isMisquoted, describeMisquoted), findOptionsInProperties(f)...)
}

func isMisquoted(diagnostic hotspot.Diagnostic) bool {
	malformed := []flagdb.DiagnosticKind{flagdb.Unrecognized, flagdb.BadSyntax, flagdb.BadValue, flagdb.BadLogging, flagdb.BadModule}
	cause, _ := classifyQuotingError(diagnostic.Option.Text)
	return cause != "" && slices.Contains(malformed, diagnostic.Kind)
}

// classifyQuotingError describes the quoting error in argument, if any, and reports whether splitting it again repairs
// that.
func classifyQuotingError(argument string) (cause string, isRepairable bool) {
	switch fields := strings.Fields(argument); {
	case len(fields) == 0:
		return "The argument is empty, which is what a quoted empty variable expands to.", true
	case strings.HasPrefix(argument, "\ufeff"):
		return "The argument starts with a byte order mark; save the file as UTF-8 without one.", true
	case argument[0] == '$' || match.AnySubstring(argument, "${", "$(", "=$", "mx$", "ms$", "mn$", "ss$"):
		return "No shell expanded the variable in it: start java from sh -c, or put the options in JAVA_TOOL_OPTIONS.", false
	case len(fields) > 1 && slices.ContainsFunc(fields, locatesProgram):
		return "Quoting merged several arguments into one; pass them separately.", false
	case strings.HasSuffix(argument, "\r"):
		return "The argument ends in a carriage return: its file has CRLF line endings.", true
	case strings.TrimFunc(argument, isQuote) != argument && !strings.HasPrefix(argument, "-Xlog"):
		return "The quote is part of the argument, as no shell removed it.", true
	case len(fields) > 1 && len(splitMisquoted(argument)) > 1:
		return "Quoting merged several options into one argument.", true
	case strings.ContainsFunc(argument, unicode.IsSpace) && !slices.Contains(splitMisquoted(argument), argument):
		return "Quoting kept a space in the argument.", true
	}
	return "", false
}

func describeMisquoted(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	cause, isRepairable := classifyQuotingError(diagnostic.Option.Text)
	var fix jvm.Patch
	if isRepairable {
		fix = replaceOption(f, diagnostic.Option, correctArgument(f, diagnostic.Option.Text)...)
	}
	if strings.HasPrefix(diagnostic.Option.Text, "-") || !slices.Contains(f.CommandLine.Options, diagnostic.Option) {
		diagnostic.Detail = "" // the JVM's error would be misleading
	}
	return newDiagnosticFinding(f, diagnostic, fix, cause)
}

// findOptionsInProperties finds properties whose value includes the following options or a carriage return.
func findOptionsInProperties(f *advisor.Facts) []advisor.Finding {
	var findings []advisor.Finding
	for _, option := range f.CommandLine.Options {
		name, value, _ := strings.Cut(option.Text, "=")
		if !strings.HasPrefix(name, "-D") || !strings.ContainsFunc(value, unicode.IsSpace) || carriesOptions(name) || value[0] == '-' {
			continue
		}
		finding := advisor.Finding{Severity: advisor.Warning, Option: option}
		switch arguments := splitMisquoted(option.Text); {
		case len(arguments) > 1 && !slices.ContainsFunc(arguments, func(w string) bool { return !looksLikeJVMOption(w) }):
			finding.Message = evidence.Format("the value of %s includes the options after it", evidence.Options("property", name))
			finding.Detail = evidence.Literal("Quoting merged several options into one argument, so the JVM applies only the first.")
			finding.Fix = replaceOption(f, option, arguments...)
		case strings.HasSuffix(value, "\r") && len(value) > 1:
			finding.Message = evidence.Format("the value of %s ends in a carriage return", evidence.Options("property", name))
			finding.Detail = evidence.Literal("Its file has CRLF line endings; save it with LF.")
		default:
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}

// carriesOptions reports whether name suggests that its value contains options for another JVM.
func carriesOptions(name string) bool {
	return match.AnySubstring(strings.ToLower(name), "opt", "arg", "cmd", "command", "param", "flag", "jvm")
}

func looksLikeJVMOption(argument string) bool {
	name, _, _ := strings.Cut(argument, "=")
	return strings.HasPrefix(name, "-D") && name != argument || strings.HasPrefix(name, "--add-") && cmdline.RequiresValue(name) ||
		match.AnyPrefix(argument, "-XX:", "-Xmx", "-Xms", "-Xmn", "-Xss", "-Xlog", "-javaagent:", "-agentlib:", "-agentpath:", "-verbose:gc")
}

// locatesProgram reports whether the option name specifies the program's location, so that no repair may move or
// delete it.
func locatesProgram(name string) bool {
	return slices.Contains([]string{"-jar", "-cp", "-classpath", "--class-path", "-m", "--module", "-p", "--module-path", "--source"}, name)
}
