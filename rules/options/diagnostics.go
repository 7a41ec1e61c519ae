package options

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
)

// This file contains the shared code of the rules that report the JVM's own errors and warnings.

// reportDiagnostics returns a finding for each diagnostic that matches, at most one per option and verdict.
func reportDiagnostics(f *advisor.Facts, matches func(hotspot.Diagnostic) bool, describe func(*advisor.Facts, hotspot.Diagnostic) advisor.Finding) []advisor.Finding {
	var findings []advisor.Finding
	reported := map[jvm.Option]flagdb.Verdict{}
	for _, diagnostic := range f.Outcome.Diagnostics {
		if matches(diagnostic) && isApplicable(f, diagnostic) && diagnostic.Verdict != reported[diagnostic.Option] {
			reported[diagnostic.Option] = diagnostic.Verdict
			findings = append(findings, describe(f, diagnostic))
		}
	}
	return findings
}

// isApplicable reports whether diagnostic is consistent with the run: a predicted rejection is dropped once the JVM
// has started.
func isApplicable(f *advisor.Facts, diagnostic hotspot.Diagnostic) bool {
	return diagnostic.Verdict != flagdb.Fails || !f.HasStarted
}

// checkDiagnosticKinds returns a rule's Check for the diagnostics of kinds. It excludes quoting errors and legacy GC
// logging, which span several kinds and have their own rules.
func checkDiagnosticKinds(describe func(*advisor.Facts, hotspot.Diagnostic) advisor.Finding, kinds ...flagdb.DiagnosticKind) func(*advisor.Facts) []advisor.Finding {
	return func(f *advisor.Facts) []advisor.Finding {
		return reportDiagnostics(f, func(diagnostic hotspot.Diagnostic) bool {
			return slices.Contains(kinds, diagnostic.Kind) && !isMisquoted(diagnostic) && !isLegacyLogging(f, diagnostic)
		}, describe)
	}
}

// newDiagnosticFinding returns the finding for diagnostic. Its detail is that of diagnostic, then reasons, then a
// description of fix. It discards a fix that is unsafe.
func newDiagnosticFinding(f *advisor.Facts, diagnostic hotspot.Diagnostic, fix jvm.Patch, reasons ...string) advisor.Finding {
	severity, verb := advisor.Warning, "warns about"
	switch {
	case diagnostic.Verdict == flagdb.Fails:
		severity, verb = advisor.Error, "rejects"
	case diagnostic.Verdict == flagdb.Unknown:
		severity, verb, fix = advisor.Info, "may reject", jvm.Patch{}
	case diagnostic.Verdict == flagdb.Starts:
		severity, verb = advisorySeverity(f), "cannot use"
	case diagnostic.Kind == flagdb.Obsolete:
		verb = "ignores"
	case diagnostic.Kind == flagdb.Deprecated:
		verb = "deprecates"
	}
	if !fix.IsZero() && !slices.Contains(f.CommandLine.Options, diagnostic.Option) {
		fix = jvm.Patch{} // the argument is in the program's position, which no patch changes
	}
	if len(fix.Add) == 0 && !f.Target.IsLocal() && cmdline.IsMissingValue(diagnostic.Option.Text) {
		fix = jvm.Patch{} // in a scanned file its value would remain, and become the main class
	}
	if reason := findProtectedDeletion(f, diagnostic, fix); reason != "" {
		fix, reasons = jvm.Patch{}, append(reasons, reason)
	}
	var action evidence.Text
	if diagnostic.Kind != flagdb.Locked || len(fix.Add) > 2 { // the detail of a locked flag already names its unlock option
		action = describeFix(diagnostic.Option, fix)
	}
	if diagnostic.Verdict == flagdb.Starts {
		fix = jvm.Patch{} // a command line that starts without a warning is not repaired
	}
	return advisor.Finding{
		Severity: severity, Option: diagnostic.Option, Fix: fix, IsRepair: !fix.IsZero(),
		Message: evidence.Format("%s %s %s", formatJDKName(f.Target.Release), verb, evidence.Options("option", diagnostic.Option.Text)),
		Detail:  evidence.Join(evidence.Literal(diagnostic.Detail), evidence.Literal(joinSentences(reasons...)), action),
	}
}

// describeFix returns the instruction that corresponds to fix.
func describeFix(option jvm.Option, fix jvm.Patch) evidence.Text {
	others := slices.DeleteFunc(slices.Clone(fix.Remove), func(text string) bool { return text == option.Text })
	switch {
	case fix.IsZero():
		return evidence.Text{}
	case len(fix.Add) == 0 && len(others) == 0:
		return evidence.Literal("Delete it.")
	case len(fix.Add) == 0:
		return evidence.Format("Delete it together with %s.", evidence.Options("removed_options", others...))
	case len(others) == 0:
		return evidence.Format("Use %s.", evidence.Options("added_options", fix.Add...))
	}
	return evidence.Format("Use %s, and delete %s.", evidence.Options("added_options", fix.Add...), evidence.Options("removed_options", others...))
}

// replaceOption returns the patch that replaces option. A patch appends to the command line, so a replacement that a
// later option overrides is omitted.
func replaceOption(f *advisor.Facts, option jvm.Option, with ...string) jvm.Patch {
	fix := jvm.Patch{Remove: []string{option.Text}}
	for _, added := range jvm.NewOptions(with...) {
		if added.Text == flagdb.UnlockDiagnostic || added.Text == flagdb.UnlockExperimental || !isOverriddenAfter(f, option, added) {
			fix.Add = append(fix.Add, added.Text)
		}
	}
	return fix
}

func isOverriddenAfter(f *advisor.Facts, position, option jvm.Option) bool {
	setting := findSettingKey(option)
	if setting == "" {
		return false
	}
	later := f.CommandLine.Options[slices.Index(f.CommandLine.Options, position)+1:]
	return slices.ContainsFunc(later, func(o jvm.Option) bool {
		return findSettingKey(o) == setting && (!hasDiagnostic(f, o) || isSecurityOption(o.Text))
	})
}

func hasDiagnostic(f *advisor.Facts, option jvm.Option) bool {
	return slices.ContainsFunc(f.Outcome.Diagnostics, func(diagnostic hotspot.Diagnostic) bool {
		return diagnostic.Option == option && diagnostic.Verdict != flagdb.Unknown
	})
}

// hasParseDiagnostic reports whether the error is in the position or quoting of option, which deleting it would only
// hide.
func hasParseDiagnostic(f *advisor.Facts, option jvm.Option) bool {
	return slices.ContainsFunc(f.CommandLine.Diagnostics, func(diagnostic hotspot.Diagnostic) bool { return diagnostic.Option == option })
}

// evaluateInIsolation returns the diagnostics of options alone, with all flags unlocked and without host checks.
func evaluateInIsolation(f *advisor.Facts, options ...string) []hotspot.Diagnostic {
	unlocked := append([]string{flagdb.UnlockDiagnostic, flagdb.UnlockExperimental}, options...)
	return hotspot.Evaluate(hotspot.Target{Build: f.Target.Build, Installed: f.Target.Installed}, jvm.NewOptions(unlocked...)).Diagnostics
}

// isAccepted reports whether the JDK accepts options without a known error or warning.
func isAccepted(f *advisor.Facts, options ...string) bool {
	return !slices.ContainsFunc(evaluateInIsolation(f, options...), func(diagnostic hotspot.Diagnostic) bool { return diagnostic.Verdict != flagdb.Unknown })
}

// isWellFormed reports whether option has a valid name, syntax and value, even if this JDK does not support it.
func isWellFormed(f *advisor.Facts, option string) bool {
	return strings.HasPrefix(option, "-") && !slices.ContainsFunc(evaluateInIsolation(f, option), func(diagnostic hotspot.Diagnostic) bool {
		return diagnostic.Kind == flagdb.Unrecognized || diagnostic.Kind == flagdb.BadSyntax || diagnostic.Kind == flagdb.BadValue
	})
}

// advisorySeverity returns the severity for an option that does not harm the run: Warning before a launch, and Info
// once the JVM has run.
func advisorySeverity(f *advisor.Facts) advisor.Severity {
	if f.Has(advisor.RuntimeData) {
		return advisor.Info
	}
	return advisor.Warning
}
