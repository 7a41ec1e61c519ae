package advisor

import (
	"fmt"
	"testing"

	"jvet/advisor/evidence"
	"jvet/launcher/debuglog"
)

// shouldPropagatePanic makes a rule's panic fail every test that evaluates the rule.
var shouldPropagatePanic = testing.Testing

// Evaluate returns the rule's findings, or none if facts does not meet r.Requires.
// A panic becomes an Info finding, because terminating jvet would also terminate the JVM.
func (r Rule) Evaluate(facts *Facts) (findings []Finding) {
	if r.Check == nil || !facts.Has(r.Requires) {
		return nil
	}
	defer func() {
		if shouldPropagatePanic() {
			return
		}
		if value := recover(); value != nil {
			debuglog.RecordPanic("rule "+string(r.ID), value)
			findings = []Finding{{
				Rule: r.ID, Severity: Info, Message: evidence.Literal("internal error: jvet could not evaluate this rule"),
				Detail: evidence.Format("The rule panicked: %s. Set JVET_DEBUG to a file name to record the stack.",
					evidence.Name("panic", fmt.Sprint(value))),
			}}
		}
	}()
	findings = r.Check(facts)
	for i := range findings {
		findings[i].Rule, findings[i].ReportLive = r.ID, r.ReportLive
	}
	return findings
}

func evaluateAll(facts *Facts, rules []Rule) []Finding {
	var findings []Finding
	for _, rule := range rules {
		findings = append(findings, rule.Evaluate(facts)...)
	}
	return findings
}
