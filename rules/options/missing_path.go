package options

import (
	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// MissingPath returns the rule missing-path.
func MissingPath() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.MissingPath,
		Title: "A file or directory that the JVM requires does not exist",
		Explanation: `The JVM does not create the directory of a log, and does not start without an agent's jar or an options file.
Relative paths are resolved against the working directory. Paths are checked only for a command line that will run on
this machine, never for a scanned file, and --fix does not change them.`,
		Check: checkDiagnosticKinds(describeMissingPath, flagdb.BadPath),
	}
}

func describeMissingPath(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	return newDiagnosticFinding(f, diagnostic, jvm.Patch{})
}
