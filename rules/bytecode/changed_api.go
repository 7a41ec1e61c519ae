package bytecode

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/jarscan"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
)

// ChangedAPI returns the rule changed-api.
func ChangedAPI() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ChangedAPI,
		Title: "The code makes a call that still links, but now fails",
		Explanation: `Thread.stop, System.setSecurityManager, Subject.getSubject and related methods throw UnsupportedOperationException.
From JDK 9 the application class loader is not a URLClassLoader. From JDK 15 ScriptEngineManager returns null for JavaScript,
unless the class path has an engine.`,
		Requires: advisor.Code,
		Check:    checkProblems("make a call that now fails", describeChangedAPI, jarscan.AlwaysThrows, jarscan.LoaderCast, jarscan.ScriptLookup),
	}
}

// securityManagerRemoval is the release from which -Djava.security.manager=allow is rejected (JEP 486).
const securityManagerRemoval = 24

const loaderCastRemedy = "Read java.class.path instead of calling getURLs, and create a URLClassLoader instead of adding to the application's."

func describeChangedAPI(f *advisor.Facts, archive evidence.Text, problems []jarscan.Problem) advisor.Finding {
	var finding advisor.Finding
	var lines []evidence.Text
	for position, p := range problems[:min(len(problems), maxListedItems)] {
		predicate, remedy, fix := describeChange(f, p)
		finding.Fix = patch.Join(finding.Fix, fix)
		if position == 0 {
			finding.Message = evidence.Format("%s %s", archive, predicate)
			lines = append(lines, evidence.Join(describeExample(problems[:1]), evidence.Literal(remedy)))
		} else {
			lines = append(lines, evidence.Format("%s also %s. %s", p.Site, predicate, remedy))
		}
	}
	finding.Detail = evidence.JoinLines(lines...)
	return finding
}

func describeChange(f *advisor.Facts, p jarscan.Problem) (predicate evidence.Text, remedy string, fix jvm.Patch) {
	switch p.Kind {
	case jarscan.LoaderCast:
		return evidence.Format("casts the application class loader to URLClassLoader, which fails from JDK %d", p.Release), loaderCastRemedy, fix
	case jarscan.ScriptLookup:
		return evidence.Format("looks up the script engine %q, but Nashorn was removed in JDK %d", p.Subject, p.Release), findRemedy("jdk.nashorn."), fix
	}
	remedy = findRemedy(p.Subject)
	if f.Target.Release.Major < securityManagerRemoval && (p.Subject == "java.lang.System.setSecurityManager" || p.Subject == "javax.security.auth.Subject.getSubject") {
		fix.Add, remedy = []string{"-Djava.security.manager=allow"}, "Up to JDK 23, -Djava.security.manager=allow restores it. "+remedy
	}
	return evidence.Format("calls %s, which throws UnsupportedOperationException from JDK %d", p.Subject, p.Release), remedy, fix
}
