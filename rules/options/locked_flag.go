package options

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
)

// LockedFlag returns the rule locked-flag.
func LockedFlag() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.LockedFlag,
		Title: "A diagnostic or experimental flag is missing its unlock option",
		Explanation: `-XX:+UnlockDiagnosticVMOptions or -XX:+UnlockExperimentalVMOptions must precede such a flag, in the
order in which the JVM parses them: an unlock option on the command line does not apply to JAVA_TOOL_OPTIONS.
The set of locked flags differs between releases.`,
		Check: checkDiagnosticKinds(describeLockedFlag, flagdb.Locked),
	}
}

func describeLockedFlag(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	return newDiagnosticFinding(f, diagnostic, replaceOption(f, diagnostic.Option, diagnostic.Replacements...))
}
