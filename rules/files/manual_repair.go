package files

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
)

// ManualRepair returns the rule manual-repair.
func ManualRepair() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ManualRepair,
		Title: "An option needs a repair that cannot be written safely",
		Explanation: `--fix edits an option only if it knows the JDK that will run it, how its text reaches java, and that nothing else
tests, iterates over or transforms that text. For any other option, this finding reports the reason and the replacement.`,
	}
}
