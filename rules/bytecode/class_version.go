package bytecode

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/jarscan"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
)

// ClassVersion returns the rule class-version.
func ClassVersion() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ClassVersion,
		Title: "A class file is too new for the JDK, or needs preview features",
		Explanation: `The JVM throws UnsupportedClassVersionError when it loads such a class. It is an error for the main class, an agent's
class and their supertypes. A class that uses preview features runs only on the release that compiled it, with --enable-preview.`,
		Requires: advisor.Code,
		Check:    checkProblems("contain classes that this JDK cannot load", describeClassVersion, jarscan.ClassTooNew, jarscan.PreviewClass),
	}
}

func describeClassVersion(f *advisor.Facts, archive evidence.Text, problems []jarscan.Problem) advisor.Finding {
	p, major := problems[0], f.Target.Release.Major
	example := evidence.Format("Loading %s fails with UnsupportedClassVersionError.", evidence.Name("site", p.Site))
	switch {
	case p.Kind == jarscan.ClassTooNew:
		return advisor.Finding{
			Message: evidence.Format("%s is compiled for Java %d, which JDK %d cannot load", archive, p.Release, major),
			Detail: evidence.Join(example, evidence.Format("Run it on JDK %d or later, compile it with --release %d, or use an older version of the library.",
				p.Release, major)),
		}
	case p.Release == major:
		return advisor.Finding{
			Message: evidence.Format("%s uses preview features of Java %d, which are not enabled", archive, p.Release),
			Detail:  evidence.Join(example, evidence.Literal("Add --enable-preview.")), Fix: jvm.Patch{Add: []string{"--enable-preview"}},
		}
	}
	return advisor.Finding{
		Message: evidence.Format("%s uses preview features of Java %d, which only JDK %[2]d can load", archive, p.Release),
		Detail:  evidence.Join(example, evidence.Format("Compile it again with JDK %d.", major)),
	}
}
