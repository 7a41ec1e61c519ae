package files

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
)

// ImageJDK returns the rule image-jdk.
func ImageJDK() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ImageJDK,
		Title: "A file selects a JDK other than the target, or its JDK is unknown",
		Explanation: `Options that are repaired for a new JDK may prevent the old one from starting, so update the image, JAVA_HOME
or the path of java first. Until then --fix writes only options that both releases accept. If neither --jdk nor the
image's tag specifies the release, only findings that are common to all LTS releases are reported.`,
	}
}
