package files

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
)

// UnknownRule returns the rule unknown-rule.
func UnknownRule() advisor.Rule {
	return advisor.Rule{
		ID:          ruleid.UnknownRule,
		Title:       "A jvet:ignore comment names a rule that does not exist",
		Explanation: `The name is probably misspelled, so the comment suppresses nothing. "jvet explain" lists the rule IDs.`,
	}
}
