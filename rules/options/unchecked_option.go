package options

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// UncheckedOption returns the rule unchecked-option.
func UncheckedOption() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.UncheckedOption,
		Title: "jvet cannot predict what this JVM does with an option",
		Explanation: `The database is incomplete for some releases, and does not cover other JVMs such as OpenJ9. An @file that is
a pipe is left for java to read. With --java, jvet probes the installed JDK for its flags.`,
		Requires: advisor.Preflight, // after a launch, the JVM itself has validated the options
		Check:    checkUncheckedOptions,
	}
}

func checkUncheckedOptions(f *advisor.Facts) []advisor.Finding {
	isUnknown := func(diagnostic hotspot.Diagnostic) bool { return diagnostic.Kind == flagdb.KindUnknown }
	return reportDiagnostics(f, isUnknown, describeUnchecked)
}

func describeUnchecked(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	finding := newDiagnosticFinding(f, diagnostic, jvm.Patch{})
	finding.Message = evidence.Literal("these options were not checked")
	if diagnostic.Option.Text != "" {
		finding.Message = evidence.Format("%s was not checked", evidence.Options("option", diagnostic.Option.Text))
	}
	return finding
}
