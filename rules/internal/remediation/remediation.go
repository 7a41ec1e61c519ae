// Package remediation provides the fixes that several runtime rules share, and builds findings from them.
package remediation

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/flagdb/jvm"
)

// Remediation is a fix and the sentences that explain it. Either may be empty.
type Remediation struct {
	Text evidence.Text
	Fix  jvm.Patch
}

// New returns the remediation that applies fix. format and args are those of evidence.Format.
func New(fix jvm.Patch, format string, args ...any) Remediation {
	return Remediation{evidence.Format(format, args...), fix}
}

// Manual returns a remediation that changes no option.
func Manual(format string, args ...any) Remediation { return New(jvm.Patch{}, format, args...) }

// With returns r followed by other.
func (r Remediation) With(other Remediation) Remediation {
	return Remediation{evidence.Join(r.Text, other.Text), patch.Join(r.Fix, other.Fix)}
}

// WithFix returns r with fixes added and its text unchanged.
func (r Remediation) WithFix(fixes ...jvm.Patch) Remediation {
	return r.With(Remediation{Fix: patch.Join(fixes...)})
}

// Warn returns a Warning whose detail is the measurements in format and args, followed by r.
func (r Remediation) Warn(message, format string, args ...any) *advisor.Finding {
	return &advisor.Finding{
		Severity: advisor.Warning, Message: evidence.Literal(message),
		Detail: evidence.Join(evidence.Format(format, args...), r.Text), Fix: r.Fix,
	}
}

// Fail is like Warn, but returns an Error, for a JVM that has failed or is about to.
func (r Remediation) Fail(message, format string, args ...any) *advisor.Finding {
	finding := r.Warn(message, format, args...)
	finding.Severity = advisor.Error
	return finding
}

// WarnIf is like Warn, but returns an Info finding without a fix unless isSevere. r.Text must therefore name the options.
func (r Remediation) WarnIf(isSevere bool, message, format string, args ...any) *advisor.Finding {
	finding := r.Warn(message, format, args...)
	if !isSevere {
		finding.Severity, finding.Fix = advisor.Info, jvm.Patch{}
	}
	return finding
}

// Inform is like Warn, but returns an Info finding without a fix.
func (r Remediation) Inform(message, format string, args ...any) *advisor.Finding {
	return r.WarnIf(false, message, format, args...)
}
