package options

import (
	"slices"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
)

// UnreadVariable returns the rule unread-variable.
func UnreadVariable() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.UnreadVariable,
		Title: "A variable contains options that java does not read",
		Explanation: `JAVA_OPTS is a convention of start scripts. java itself reads JAVA_TOOL_OPTIONS, _JAVA_OPTIONS and, from JDK 9,
JDK_JAVA_OPTIONS. There is no finding if any of the variable's options is on the command line, because a script has then expanded it.`,
		Requires:   advisor.CompleteCommandLine,
		ReportLive: true,
		Check:      checkUnreadVariable,
	}
}

func checkUnreadVariable(f *advisor.Facts) []advisor.Finding {
	var findings []advisor.Finding
	for _, name := range []string{
		"JAVA_OPTS", "JAVA_OPTIONS", "JAVA_ARGS", "JVM_OPTS", "JVM_OPTIONS", "JVM_ARGS", "_JAVA_OPTS",
		"JAVA_TOOL_OPTS", "JAVA_TOOL_OPTION", "JAVA_TOOLS_OPTIONS", "JDK_JAVA_OPTS", "JDK_JAVA_OPTIONS",
	} {
		arguments, _ := cmdline.SplitVariable(f.CommandLine.Getenv(name))
		first := slices.IndexFunc(arguments, func(w cmdline.Token) bool { return looksLikeJVMOption(w.Text) })
		if first < 0 || slices.ContainsFunc(arguments, func(w cmdline.Token) bool { return isOnCommandLine(f, w.Text) }) {
			continue
		}
		finding := advisor.Finding{
			Severity: advisor.Warning, Option: jvm.Option{Text: arguments[first].Text, Origin: jvm.Origin{Source: jvm.Source(name)}},
			Message: evidence.Format("java does not read %s, so %s has no effect", name, evidence.Options("option", arguments[first].Text)),
			Detail:  evidence.Literal("Put its options on the command line, or in JAVA_TOOL_OPTIONS."),
		}
		if name == string(jvm.JDKOptions) {
			finding.Detail = evidence.Format("Only JDK 9 and later read it. %s", finding.Detail)
		}
		if f.HasExplicitHeap { // the command line does not depend on the variable
			finding.Severity = advisorySeverity(f)
		}
		findings = append(findings, finding)
	}
	return findings
}

// isOnCommandLine also finds an argument that a script embedded in another or passed to the application.
func isOnCommandLine(f *advisor.Facts, argument string) bool {
	return slices.Contains(f.CommandLine.Args, argument) || slices.ContainsFunc(f.CommandLine.Options, func(o jvm.Option) bool {
		return o.Text == argument || slices.Contains(splitMisquoted(o.Text), argument)
	})
}
