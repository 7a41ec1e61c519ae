package bytecode

import (
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/jarscan"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
)

// MissingModule returns the rule missing-module.
func MissingModule() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.MissingModule,
		Title: "The code needs a JDK module that the runtime does not have or resolve",
		Explanation: `A runtime built with jlink has only the modules that were named. An agent needs java.instrument, and a module needs
each module that it requires; otherwise the JVM does not start. JDK 9 and 10 resolve the Java EE modules only with --add-modules.`,
		Requires: advisor.Code,
		Check:    checkProblems("use a module that this runtime lacks", describeMissingModule, jarscan.MissingModule, jarscan.UnresolvedModule),
	}
}

func describeMissingModule(f *advisor.Facts, archive evidence.Text, problems []jarscan.Problem) advisor.Finding {
	first := problems[0]
	modules := strings.Join(mapProblems(problems, func(p jarscan.Problem) string { return p.Subject }), ",")
	finding := advisor.Finding{Message: evidence.Format("%s needs the module %s, which this runtime does not have", archive, formatSubject(first))}
	remedy := evidence.Format("Add %s to jlink's --add-modules, or use a full JDK.", modules)
	if first.Kind == jarscan.UnresolvedModule {
		finding.Message = evidence.Format("%s needs the module %s, which is not resolved by default", archive, formatSubject(first))
		finding.Fix.Add = []string{"--add-modules=" + modules}
		remedy = evidence.Format("Add --add-modules=%s. JDK 11 removes the module.", modules)
	} else if flagdb.ModuleTable.ForRelease(f.Target.Release).IsAbsent(first.Subject) {
		remedy = evidence.Format("No JDK %d has that module. Put a library that provides it on the module path.", f.Target.Release.Major)
	}
	example := describeExample(problems)
	if first.IsFatal {
		example = evidence.Format("The JVM does not start without it, because of %s.", evidence.Name("site", first.Site))
	}
	finding.Detail = evidence.Join(example, remedy)
	return finding
}
