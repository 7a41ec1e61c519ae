package ruletest

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/flagdb/jvm"
)

// AssertBoundary asserts that condition holds for the value inside and not for the value outside.
func AssertBoundary(t *testing.T, name string, inside, outside float64, condition func(x float64) bool) {
	t.Helper()
	if atInside, atOutside := condition(inside), condition(outside); !atInside || atOutside {
		t.Errorf("%s: got %t at %g and %t at %g, want true and false", name, atInside, inside, atOutside, outside)
	}
}

// Tester evaluates one rule on variations of a fixture. Its patterns are regular expressions that are matched
// against "SEVERITY: MESSAGE. DETAIL remove[OPTIONS] add[OPTIONS]", or against "" if there is no finding.
type Tester struct {
	t          *testing.T
	rule       advisor.Rule
	newFixture func() *Fixture
}

// Patterns for the severity of a finding.
const (
	NoFinding  = "^$"
	AnyFinding = "."
	Info       = "^info"
	Warning    = "^warning"
	Error      = "^error"
)

// NewTester returns a tester whose fixture is NewService(major, collector), modified by each of setups.
func NewTester(t *testing.T, rule advisor.Rule, major int, collector jvm.Collector, setups ...func(*Fixture)) Tester {
	return Tester{t, rule, func() *Fixture {
		f := NewService(major, collector)
		for _, setup := range setups {
			setup(f)
		}
		return f
	}}
}

// Assert asserts that the rule's result matches pattern after mutate.
func (r Tester) Assert(name, pattern string, mutate func(*Fixture)) {
	r.t.Helper()
	if result := r.evaluateRule(mutate); !regexp.MustCompile(pattern).MatchString(result) {
		r.t.Errorf("%s: %q does not match %q", name, result, pattern)
	}
}

// AssertBoundary asserts that the rule's result matches pattern after mutate(inside), and not after mutate(outside).
func (r Tester) AssertBoundary(name string, inside, outside float64, pattern string, mutate func(f *Fixture, x float64)) {
	r.t.Helper()
	r.Assert(fmt.Sprint(name, " at ", inside), pattern, func(f *Fixture) { mutate(f, inside) })
	if result := r.evaluateRule(func(f *Fixture) { mutate(f, outside) }); regexp.MustCompile(pattern).MatchString(result) {
		r.t.Errorf("%s at %g: %q matches %q", name, outside, result, pattern)
	}
}

func (r Tester) evaluateRule(mutate func(*Fixture)) string {
	r.t.Helper()
	f := r.newFixture()
	mutate(f)
	var result string
	for _, finding := range r.rule.Evaluate(f.Facts()) {
		if err := ValidateFinding(finding); err != nil {
			r.t.Error(err)
		}
		result += fmt.Sprintf("%s: %s. %s remove%s add%s", finding.Severity, finding.Message, finding.Detail, finding.Fix.Remove, finding.Fix.Add)
	}
	return result
}

// ValidateFinding returns an error if finding has a formatting error, or two different values with one evidence key.
func ValidateFinding(finding advisor.Finding) error {
	if text := finding.Message.String() + ". " + finding.Detail.String(); finding.Message.IsZero() || strings.Contains(text, "%!") || strings.Contains(text, "NaN") {
		return fmt.Errorf("%s: malformed text %q", finding.Rule, text)
	}
	encoded := evidence.Encode(finding.Evidence())
	for _, item := range finding.Evidence() {
		for key, value := range evidence.Encode([]evidence.Item{item}) {
			if !bytes.Equal(value, encoded[key]) {
				return fmt.Errorf("%s: evidence %q is both %s and %s", finding.Rule, key, encoded[key], value)
			}
		}
	}
	return nil
}
