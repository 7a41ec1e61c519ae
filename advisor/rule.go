package advisor

import (
	"fmt"
	"slices"
	"strings"

	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Rule is one diagnosis: its documentation and its check.
type Rule struct {
	ID          ruleid.ID
	Title       string // one line
	Explanation string // for "jvet explain" and the rule reference
	// Requires is the precondition of Check. The rule is skipped if it does not hold.
	Requires Requirement
	// Subsumes lists the rules whose findings are symptoms of this one's. They are merged into its finding.
	Subsumes []ruleid.ID
	// ReportLive findings are printed while the JVM runs, because jvet may be killed together with it.
	ReportLive bool
	// OnlyIfNoWarnings drops the rule's findings if any finding is a warning or an error.
	OnlyIfNoWarnings bool
	// Check is called through Evaluate. It is nil if the findings come from the file scanner.
	Check func(*Facts) []Finding
}

// Finding is one result of a rule.
type Finding struct {
	Rule     ruleid.ID // set by Rule.Evaluate
	Severity Severity
	Message  evidence.Text // the conclusion: lower case, no full stop
	Detail   evidence.Text // the measurements and the remediation, in sentences
	Option   jvm.Option    // the option that the finding refers to, if any
	Fix      jvm.Patch     // an Info finding's fix never enters the patch
	// Cost is the time that the application lost to this problem; 0 if the problem is not one of time.
	Cost units.Seconds
	// SubsumesNothing overrides Rule.Subsumes, for a problem that is too small to explain the symptoms.
	SubsumesNothing bool
	// IsRepair marks a fix for an option that the JVM rejects or warns about, as opposed to tuning.
	IsRepair   bool
	ReportLive bool // set by Rule.Evaluate
	// SubsumedRules lists the rules whose findings Advise merged into this one.
	SubsumedRules []ruleid.ID
}

// WithCost sets f.Cost and returns f.
func (f *Finding) WithCost(cost units.Seconds) *Finding {
	f.Cost = cost
	return f
}

// Evidence returns the typed values in the finding's message and detail.
func (f Finding) Evidence() []evidence.Item { return append(f.Message.Items(), f.Detail.Items()...) }

// Severity is the importance of a finding.
type Severity int

// The severities, in ascending order.
const (
	Info Severity = iota + 1
	Warning
	Error
)

var severityNames = []string{"", "info", "warning", "error"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText returns the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText parses a severity's name, in any letter case.
func (s *Severity) UnmarshalText(text []byte) error {
	i := slices.Index(severityNames, strings.ToLower(string(text)))
	if i < 1 {
		return fmt.Errorf("%q is not info, warning or error", text)
	}
	*s = Severity(i)
	return nil
}
