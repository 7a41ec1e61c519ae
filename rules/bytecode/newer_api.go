package bytecode

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/jarscan"
	"jvet/advisor/ruleid"
)

// NewerAPI returns the rule newer-api.
func NewerAPI() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.NewerAPI,
		Title: "The code uses a class or member of a later JDK",
		Explanation: `javac's -target sets the class file version, but links against the compiling JDK's API. The usual result is a
NoSuchMethodError for ByteBuffer.flip on JDK 8, because JDK 9 changed its return type. --release prevents that.`,
		Requires: advisor.Code,
		Check:    checkProblems("use the API of a later JDK", describeNewerAPI, jarscan.NewerAPI),
	}
}

func describeNewerAPI(f *advisor.Facts, archive evidence.Text, problems []jarscan.Problem) advisor.Finding {
	return advisor.Finding{
		Message: evidence.Format("%s uses %s in a form that JDK %d introduced", archive, formatSubject(problems[0]), problems[0].Release),
		Detail: evidence.Join(describeExample(problems),
			evidence.Format("Compile it with --release %d, or run it on a later JDK.", f.Target.Release.Major)),
	}
}
