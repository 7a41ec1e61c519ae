package bytecode

import (
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/jarscan"
	"jvet/advisor/ruleid"
)

// RemovedAPI returns the rule removed-api.
func RemovedAPI() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.RemovedAPI,
		Title: "The code uses a class or member that was removed from the JDK",
		Explanation: `The reference fails with NoClassDefFoundError, NoSuchMethodError or NoSuchFieldError when it runs. A class that the
class path supplies is not reported. JAXB, JAX-WS, CORBA and the common annotations were removed in JDK 11; the finding names
the artifact that replaces them. A missing @PostConstruct raises no error: the method is not called.`,
		Requires: advisor.Code,
		Check:    checkProblems("use removed API", describeRemovedAPI, jarscan.RemovedClass, jarscan.RemovedMember),
	}
}

func describeRemovedAPI(f *advisor.Facts, archive evidence.Text, problems []jarscan.Problem) advisor.Finding {
	remedies := mapProblems(problems, func(p jarscan.Problem) string { return findRemedy(p.Subject) })
	return advisor.Finding{
		Message: evidence.Format("%s uses %s, which %s", archive, formatSubject(problems[0]), describeRemoval(f, problems[0].Release)),
		Detail:  evidence.Join(describeExample(problems), evidence.Literal(strings.Join(remedies[:min(len(remedies), maxListedItems)], " "))),
	}
}

// describeRemoval returns a predicate for API that release no longer has. Internal classes are known only for the measured
// releases, and they may have been removed from an unmeasured one before.
func describeRemoval(f *advisor.Facts, release int) evidence.Text {
	if release == 17 || release == 20 {
		return evidence.Format("JDK %d no longer has", f.Target.Release.Major)
	}
	return evidence.Format("was removed in JDK %d", release)
}
