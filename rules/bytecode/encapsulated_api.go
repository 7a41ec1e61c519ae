package bytecode

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/jarscan"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
)

// EncapsulatedAPI returns the rule encapsulated-api.
func EncapsulatedAPI() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.EncapsulatedAPI,
		Title: "The code uses JDK internals that are not exported or open to it",
		Explanation: `From JDK 16, a reference to an internal package fails with IllegalAccessError, and setAccessible on a member of the JDK
with InaccessibleObjectException. The patch has the --add-exports or --add-opens options that the command line and the manifest
lack. They weaken encapsulation, so jvet never applies them. Reflection is found only if the class and the member's name are constants.`,
		Requires: advisor.Code,
		Check:    checkProblems("use JDK internals", describeEncapsulatedAPI, jarscan.NotExported, jarscan.NotOpen),
	}
}

func describeEncapsulatedAPI(_ *advisor.Facts, archive evidence.Text, problems []jarscan.Problem) advisor.Finding {
	first := problems[0]
	message := evidence.Format("%s uses %s, whose package is not exported", archive, formatSubject(first))
	if first.Kind == jarscan.NotOpen {
		message = evidence.Format("%s reflects on %s, whose package is not open", archive, formatSubject(first))
	}
	options := removeImpliedExports(mapProblems(problems, func(p jarscan.Problem) string {
		return formatAccessOption(p.Kind, p.Package, p.Archive.FormatAccessTarget())
	}))
	return advisor.Finding{
		Message: message, Fix: jvm.Patch{Add: options},
		Detail: evidence.Join(describeExample(problems), evidence.Format("Upgrade the library, or add %s.", evidence.Options("added_options", options...))),
	}
}

// formatAccessOption returns the option that lets the module target access source, which is MODULE/PACKAGE.
func formatAccessOption(kind jarscan.Kind, source, target string) string {
	if kind == jarscan.NotOpen {
		return "--add-opens=" + source + "=" + target
	}
	return "--add-exports=" + source + "=" + target
}

// removeImpliedExports removes each --add-exports for a package that options also open.
func removeImpliedExports(options []string) []string {
	return slices.DeleteFunc(slices.Clone(options), func(option string) bool {
		value, isExport := strings.CutPrefix(option, "--add-exports=")
		return isExport && slices.Contains(options, "--add-opens="+value)
	})
}
