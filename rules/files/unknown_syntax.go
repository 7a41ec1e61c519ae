package files

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
)

// UnknownSyntax returns the rule unknown-syntax.
func UnknownSyntax() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.UnknownSyntax,
		Title: "A file of an unsupported syntax contains an option that the target JDK rejects",
		Explanation: `jvet searches every other configuration file and script for such options, outside comments. It cannot tell whether they reach
java, and does not repair them. Documentation, changelogs, test fixtures and compiled languages are not searched.`,
	}
}
