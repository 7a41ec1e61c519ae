package bytecode

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
)

// UnreadableArchive returns the rule unreadable-archive.
func UnreadableArchive() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.UnreadableArchive,
		Title: "A jar or a class file could not be read",
		Explanation: `The file is truncated, corrupt or beyond a limit on size or nesting. The other archives and classes are still checked.
The JVM silently skips a corrupt jar on the class path, and later throws NoClassDefFoundError.`,
		Requires: advisor.Code,
		Check:    checkReadErrors,
	}
}

// maxReadErrorFindings keeps an archive of encrypted classes from hiding the other findings.
const maxReadErrorFindings = 20

func checkReadErrors(f *advisor.Facts) []advisor.Finding {
	var findings []advisor.Finding
	for position, readError := range f.Code.ReadErrors {
		if position == maxReadErrorFindings {
			findings[position-1].Detail = evidence.Format("%s could not be read either.", evidence.Count("other_file", len(f.Code.ReadErrors)-position, "other file"))
			break
		}
		findings = append(findings, advisor.Finding{
			Severity: advisor.Warning, Message: evidence.Format("%s was not checked: %s", evidence.Name("path", readError.Path), readError.Reason),
		})
	}
	return findings
}
