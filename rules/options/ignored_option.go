package options

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/launcher/cmdline"
)

const ignoreUnrecognized = "IgnoreUnrecognizedVMOptions"

// IgnoredOption returns the rule ignored-option.
func IgnoredOption() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.IgnoredOption,
		Title: "IgnoreUnrecognizedVMOptions hides an option that has no effect",
		Explanation: `With -XX:+IgnoreUnrecognizedVMOptions the JVM silently ignores unrecognized options. That lets one script
support several releases, so an option of another release gets an info finding. A mistyped option, or one that selected
the collector or the heap size, gets a warning.`,
		Check: checkIgnoredOptions,
	}
}

func checkIgnoredOptions(f *advisor.Facts) []advisor.Finding {
	if !f.Outcome.Setting(ignoreUnrecognized).Bool() {
		return nil
	}
	strict := advisor.NewFacts(advisor.Input{
		Target: f.Target, PreviousRelease: f.PreviousRelease,
		CommandLine: cmdline.CommandLine{Options: f.Editor.Unset(ignoreUnrecognized).Apply(f.CommandLine.Options)},
	})
	typoKinds := []flagdb.DiagnosticKind{flagdb.Unrecognized, flagdb.BadSyntax, flagdb.BadValue, flagdb.Locked}
	var findings []advisor.Finding
	for _, rejection := range findRejections(strict) {
		i := slices.IndexFunc(strict.Outcome.Diagnostics, func(diagnostic hotspot.Diagnostic) bool { return diagnostic.Option == rejection.Option })
		if rejection.Severity != advisor.Error || hasDiagnostic(f, rejection.Option) || i < 0 {
			continue
		}
		finding := advisor.Finding{
			Severity: advisor.Info, Option: rejection.Option, Fix: rejection.Fix,
			Message: evidence.Format("%s silently ignores %s", formatJDKName(f.Target.Release), evidence.Options("option", rejection.Option.Text)),
			Detail:  evidence.Join(evidence.Literal("-XX:+"+ignoreUnrecognized+" suppresses the error."), rejection.Detail),
		}
		affectsHeapOrCollector := findSelectedCollector(rejection.Option) != "" || strings.HasPrefix(rejection.Option.FlagName(), "MaxRAM")
		if affectsHeapOrCollector || slices.Contains(typoKinds, strict.Outcome.Diagnostics[i].Kind) {
			finding.Severity = advisorySeverity(f)
		}
		findings = append(findings, finding)
	}
	return findings
}

// findRejections returns the findings of the rules whose errors IgnoreUnrecognizedVMOptions suppresses.
func findRejections(f *advisor.Facts) []advisor.Finding {
	var findings []advisor.Finding
	for _, rule := range []advisor.Rule{MisquotedOption(), UnknownOption(), RemovedFlag(), LegacyGCLogging(), UnavailableFlag(), BadValue(), LockedFlag()} {
		findings = append(findings, rule.Evaluate(f)...)
	}
	return findings
}
