package options

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
)

// DeprecatedFlag returns the rule deprecated-flag.
func DeprecatedFlag() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.DeprecatedFlag,
		Title: "The option is deprecated, and still has an effect",
		Explanation: `The JVM prints a warning at every start, and a later release will ignore or reject the option.
--fix repairs it like a removed option.`,
		Check: checkDiagnosticKinds(describeDeprecated, flagdb.Deprecated),
	}
}
