package files

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
)

// VersionCheck returns the rule version-check.
func VersionCheck() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.VersionCheck,
		Title: "A script's version test rejects the target JDK",
		Explanation: `jvet evaluates the test with the output of java -version on the target, and it leads to an error exit. A common cause is code
that reads the second component of the version, which is 8 in "1.8.0_472" and 0 in "25.0.2".`,
	}
}
