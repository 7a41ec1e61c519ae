package files

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
)

// ShellEntrypoint returns the rule shell-entrypoint.
func ShellEntrypoint() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ShellEntrypoint,
		Title: "A container's shell starts java without exec",
		Explanation: `A container is stopped by SIGTERM to its first process. A shell that waits for java does not forward the signal, so the
JVM is killed after the grace period without running its shutdown hooks. Only some shells replace themselves with their last command.`,
	}
}
