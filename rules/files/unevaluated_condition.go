package files

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
)

// UnevaluatedCondition returns the rule unevaluated-condition.
func UnevaluatedCondition() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.UnevaluatedCondition,
		Title: "An option that the target JDK rejects depends on a version condition that cannot be evaluated",
		Explanation: `jvet evaluates the common tests of the Java version for the target. For any other, it cannot tell whether the option is
used on that release. Verify the condition, then simplify it or add a jvet:ignore comment.`,
	}
}
