package files

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
)

// RemovedJDKFile returns the rule removed-jdk-file.
func RemovedJDKFile() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.RemovedJDKFile,
		Title: "A script uses a file or a tool that the target JDK does not contain",
		Explanation: `From JDK 9 there is no jre/ directory, rt.jar or tools.jar, and later releases removed tools such as javah, xjc and
unpack200. A use is not reported if the script first tests that the file exists.`,
	}
}
