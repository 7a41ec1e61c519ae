package options

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// OptionAfterProgram returns the rule option-after-program.
func OptionAfterProgram() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.OptionAfterProgram,
		Title: "A JVM option follows the jar or main class",
		Explanation: `java parses options only up to the jar or main class; all later arguments are passed to the application. jvet does not
move such an option, because the application may use it. Many programs parse -D themselves, so that gets an info finding.`,
		ReportLive: true,
		Check:      checkOptionAfterProgram,
	}
}

func checkOptionAfterProgram(f *advisor.Facts) []advisor.Finding {
	if runsJDKTool(f.CommandLine.Program) {
		return nil
	}
	var findings []advisor.Finding
	args, property := f.CommandLine.AppArgs, false
	for i, arg := range args {
		if arg == "--" || strings.HasSuffix(arg, "java") || !looksLikeJVMOption(arg) && strings.HasPrefix(arg, "-") && carriesOptions(arg) {
			break // the rest is for a JVM that the application starts
		}
		if !looksLikeJVMOption(arg) || slices.ContainsFunc(f.CommandLine.Options, func(o jvm.Option) bool { return o.Text == arg }) {
			continue
		}
		finding := advisor.Finding{Severity: advisor.Warning, Detail: evidence.Literal("Options for the JVM must come before the main class.")}
		if f.CommandLine.Program[0] == "-jar" {
			finding.Detail = evidence.Literal("Options for the JVM must come before -jar.")
		}
		// The application's arguments may be secret, so any value after "=" is masked.
		if name, _, hasValue := strings.Cut(arg, "="); hasValue {
			arg = name + "=" + jvm.Masked
		}
		if strings.HasPrefix(arg, "-D") {
			if property || f.Has(advisor.Process) {
				continue
			}
			property, finding.Severity = true, advisor.Info
			finding.Detail = evidence.Format("The argument sets no system property unless the application parses it. %s", finding.Detail)
		}
		finding.Option = jvm.Option{Text: arg, Origin: f.CommandLine.AppOrigins[i]}
		finding.Message = evidence.Format("%s is passed to the application, not to the JVM", evidence.Options("option", arg))
		findings = append(findings, finding)
	}
	if len(args) > 1 && args[0] == "-jar" && !match.AnySubstring(f.CommandLine.Program[0], ".", "-jar", "-m") && !f.CommandLine.IsIncomplete && !f.HasStarted {
		findings = append(findings, advisor.Finding{
			Severity: advisor.Warning, Message: evidence.Literal("-jar is passed to the application, because the argument before it is parsed as the main class"),
			Detail: evidence.Literal("If that argument is part of a value with a space in it, quote the value."),
		})
	}
	return findings
}

// runsJDKTool reports whether the program is a JDK tool such as javac or jlink, whose options have the same names as
// the JVM's.
func runsJDKTool(program []string) bool {
	if len(program) == 0 {
		return false
	}
	name := strings.TrimPrefix(program[len(program)-1], "--module=")
	return !jvm.IsProgramFile(name) && match.AnyPrefix(name, "jdk.", "com.sun.tools.")
}
