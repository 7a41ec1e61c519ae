package bytecode

import (
	"path/filepath"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/jarscan"
	"jvet/advisor/ruleid"
)

// RestrictedAPI returns the rule restricted-api.
func RestrictedAPI() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.RestrictedAPI,
		Title: "The code uses sun.misc.Unsafe or native libraries, about which the JVM warns",
		Explanation: `From JDK 24 the JVM prints a warning on the first memory access through sun.misc.Unsafe (JEP 498) and on the first use of
JNI (JEP 472). Both still work, and a later release will deny them by default. An application gets one note for both.`,
		Requires: advisor.Code | advisor.Preflight,
		Check:    checkRestrictedAPI,
	}
}

func checkRestrictedAPI(f *advisor.Facts) []advisor.Finding {
	listArchives := func(problems []jarscan.Problem) string {
		return formatList(mapProblems(problems, func(p jarscan.Problem) string { return filepath.Base(p.Archive.Path) }))
	}
	var features []string
	var lines []evidence.Text
	if problems := selectProblems(f, jarscan.UnsafeAccess); len(problems) > 0 {
		features = append(features, "sun.misc.Unsafe")
		lines = append(lines, evidence.Format("Unsafe: %s. --sun-misc-unsafe-memory-access=allow suppresses the warning.", listArchives(problems)))
	}
	if problems := selectProblems(f, jarscan.NativeAccess); len(problems) > 0 {
		modules := mapProblems(problems, func(p jarscan.Problem) string { return p.Archive.FormatAccessTarget() })
		features = append(features, "native access")
		lines = append(lines, evidence.Format("Native access: %s. --enable-native-access=%s grants it.", listArchives(problems), strings.Join(modules, ",")))
	}
	if len(features) == 0 {
		return nil
	}
	return []advisor.Finding{{
		Severity: advisor.Info, Detail: evidence.JoinLines(lines...),
		Message: evidence.Format("JDK %d warns when the code uses %s", f.Target.Release.Major, strings.Join(features, " or ")),
	}}
}
