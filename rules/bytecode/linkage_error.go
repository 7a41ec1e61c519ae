package bytecode

import (
	"cmp"
	"slices"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/jarscan"
	"jvet/advisor/ruleid"
)

// LinkageError returns the rule linkage-error.
func LinkageError() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.LinkageError,
		Title: "The run threw an exception that shows an incompatibility with the JDK",
		Explanation: `With JVET_DIAGNOSE=1 on JDK 11 or later, jvet reads the JVM's exception log for InaccessibleObjectException,
NoClassDefFoundError and their like. It finds those that a library catches and hides, and reflection that depends on the data.
Programs that work also throw them, as probes, so they are warnings only if the run fails, and are omitted if it succeeds.`,
		Requires: advisor.Process,
		Check:    checkExceptions,
	}
}

func checkExceptions(f *advisor.Facts) []advisor.Finding {
	if f.Run.Succeeded() {
		return nil
	}
	var findings []advisor.Finding
	var denials []jarscan.Exception
	for _, e := range f.Exceptions {
		if e.Kind == jarscan.NotOpen || e.Kind == jarscan.NotExported {
			denials = append(denials, e)
		} else if len(findings) < maxListedItems || e.IsUncaught {
			findings = append(findings, completeExceptionFinding(f, e, describeException(f, e)))
		}
	}
	if len(denials) > 0 {
		findings = slices.Insert(findings, 0, describeDenials(f, denials))
	}
	return findings
}

// completeExceptionFinding adds the type, the site and the severity of e to finding.
func completeExceptionFinding(f *advisor.Facts, e jarscan.Exception, finding advisor.Finding) advisor.Finding {
	finding.Message = evidence.Format("%s: %s", evidence.Name("exception", e.Type), finding.Message)
	site := evidence.Name("site", cmp.Or(e.Site, "the JDK"))
	// A signal or an OOM kill ends a run for other reasons.
	switch hasFailed := f.Run.Failed() && !f.Run.OOMKilled && !f.Run.Crashed(); {
	case hasFailed && e.IsUncaught:
		finding.Severity, finding.Detail = advisor.Error, evidence.Join(evidence.Format("It was thrown in %s, and reached the main method.", site), finding.Detail)
	case hasFailed:
		finding.Severity, finding.Detail = advisor.Warning, evidence.Join(evidence.Format("It was thrown in %s, and may have caused the failure.", site), finding.Detail)
	default:
		finding.Severity, finding.Detail = advisor.Info, evidence.Join(evidence.Format("It was thrown in %s, and may be a harmless probe.", site), finding.Detail)
	}
	return finding
}

// describeDenials returns one finding for all denied accesses. It names the last, which is the closest to the failure.
func describeDenials(f *advisor.Facts, denials []jarscan.Exception) advisor.Finding {
	var options, packages []string
	for _, e := range slices.Backward(denials) {
		options, packages = append(options, formatAccessOption(e.Kind, e.Package, e.Target)), append(packages, e.Package)
	}
	options = removeImpliedExports(options)
	example := denials[len(denials)-1]
	if position := slices.IndexFunc(denials, func(e jarscan.Exception) bool { return e.IsUncaught }); position >= 0 {
		example = denials[position]
	}
	finding := advisor.Finding{
		Message: evidence.Format("access to %s was denied", evidence.Name("packages", formatList(packages))),
		Detail:  evidence.Format("Upgrade the library, or add %s.", evidence.Options("added_options", options...)),
	}
	finding.Fix.Add = options
	return completeExceptionFinding(f, example, finding)
}

func describeException(f *advisor.Facts, e jarscan.Exception) (finding advisor.Finding) {
	subject := evidence.Name("subject", e.Subject)
	var remedy string
	switch e.Kind {
	case jarscan.RemovedClass:
		finding.Message, remedy = evidence.Format("the code uses %s, which %s", subject, describeRemoval(f, e.Release)), findRemedy(e.Subject)
	case jarscan.MissingClass:
		finding.Message, remedy = evidence.Format("%s was not found", subject), "Add the jar or the module that contains it."
	case jarscan.MissingMember:
		finding.Message, remedy = evidence.Format("%s does not exist", subject), "The code was compiled against another version of that class. "+findRemedy(e.Subject)
	case jarscan.ClassTooNew:
		finding.Message, remedy = evidence.Format("%s is compiled for Java %d", subject, e.Release), "Run it on that JDK, or use an older version of the library."
	case jarscan.OldASM:
		finding.Message, remedy = evidence.Format("a copy of ASM cannot read the class files of Java %d", e.Release), "Upgrade the library that contains it."
	case jarscan.OldByteBuddy:
		finding.Message, remedy = evidence.Format("Byte Buddy does not support Java %d", e.Release), "Upgrade it."
	default:
		problem := jarscan.Problem{Kind: e.Kind, Subject: e.Subject, Release: e.Release}
		predicate, changeRemedy, fix := describeChange(f, problem)
		finding.Message, remedy, finding.Fix = evidence.Format("the code %s", predicate), changeRemedy, fix
	}
	finding.Detail = evidence.Literal(remedy)
	return finding
}
