// Package files declares the rules whose findings the file scanner creates. They have no Check.
package files

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
)

// UnreadableFile returns the rule unreadable-file.
func UnreadableFile() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.UnreadableFile,
		Title: "A file could not be read or parsed",
		Explanation: `The file's options, or those after the syntax error, were not checked, and the file is not repaired. Other files
are still checked. In a directory, a file is parsed only if it mentions java or a JVM option.`,
	}
}
