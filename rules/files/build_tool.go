package files

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
)

// BuildTool returns the rule build-tool.
func BuildTool() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.BuildTool,
		Title: "The build does not work on the target JDK",
		Explanation: `javac rejects release 5 from JDK 9, release 6 from JDK 12 and release 7 from JDK 20. Each JDK also needs a minimum
version of Gradle. The finding is a warning, because the build may run on another JDK than the application.`,
	}
}
