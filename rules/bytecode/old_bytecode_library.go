package bytecode

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/jarscan"
	"jvet/advisor/ruleid"
)

// OldBytecodeLibrary returns the rule old-bytecode-library.
func OldBytecodeLibrary() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.OldBytecodeLibrary,
		Title: "A bundled ASM or Byte Buddy cannot read the JDK's class files",
		Explanation: `These libraries reject a class file version that they do not know, so mocking, proxies, agents and class path
scanning fail on the JDK's own classes and on code that is compiled for it. jvet reads the limit from the library's bytecode,
so it also finds shaded copies. A copy of ASM whose ClassReader no other code refers to is not reported.`,
		Requires: advisor.Code,
		Check:    checkProblems("contain an outdated bytecode library", describeOldLibrary, jarscan.OldASM, jarscan.OldByteBuddy),
	}
}

func describeOldLibrary(f *advisor.Facts, archive evidence.Text, problems []jarscan.Problem) advisor.Finding {
	p, major, library := problems[0], f.Target.Release.Major, "ASM"
	var workaround evidence.Text
	if p.Kind == jarscan.OldByteBuddy {
		library, workaround = "Byte Buddy", evidence.Format("-D%s.experimental=true disables its version check, which often suffices.", p.Subject)
	}
	return advisor.Finding{
		Message: evidence.Format("%s contains a version of %s that reads class files only up to Java %d", archive, library, p.Release),
		Detail: evidence.Join(evidence.Format("The package %s throws IllegalArgumentException for the classes of JDK %d, and for code compiled for it. Upgrade the library.",
			formatSubject(p), major), workaround),
	}
}
