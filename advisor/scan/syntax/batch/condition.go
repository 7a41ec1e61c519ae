package batch

import (
	"cmp"
	"strconv"
	"strings"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/sourcemap"
	"jvet/advisor/scan/toolchain"
)

const operandPattern = `((?:"[^"]*"|[^\s="])+)`

// ifPattern captures "not", then either a keyword with its operand, or a comparison.
var ifPattern = lazyregexp.New(`(?i)^if\s+(?:/i\s+)?(not\s+)?(?:(exist|defined|errorlevel)\s+` + operandPattern +
	`|` + operandPattern + `(\s*==\s*|\s+(?:equ|neq|lss|leq|gtr|geq)\s+)` + operandPattern + `)\s*`)

// evaluateTest returns the value of the test that ifPattern matched, and adds its restrictions to the trace.
func (p *parser) evaluateTest(test sourcemap.Text) condition.Truth {
	m := ifPattern.Get().FindStringSubmatch(test.String())
	if m == nil {
		return condition.Independent
	}
	keyword, operand := strings.ToLower(m[2]), m[3]
	left, operator, right := m[4], strings.ToLower(strings.TrimSpace(m[5])), m[6]
	switch {
	case keyword == "defined" && p.Doc.Trace != nil: // a variable that is set to nothing is undefined
		use := p.Doc.Trace.NewRestrictionNode(dataflow.NonEmpty, dataflow.ReasonEmptiness, test[0].Start)
		p.Doc.Trace.Connect(dataflow.NewVariableNode(strings.ToUpper(operand)), dataflow.Edge{To: use})
	case left != right && referencePattern.Get().ReplaceAllString(left, "") == referencePattern.Get().ReplaceAllString(right, ""):
		p.restrictReferences(test, dataflow.NonEmpty, dataflow.ReasonEmptiness)
	default:
		p.restrictReferences(test, dataflow.Frozen, dataflow.ReasonTested)
	}
	truth := condition.Independent
	switch removal, _, isRemovedLater := toolchain.FindRemovedFile(operand); {
	case isRemovedLater && p.Doc.Release.Known():
		truth = condition.FromBool(p.Doc.Release.Major < removal.Release)
	case isRemovedLater:
		truth = condition.Undecided
	case keyword == "":
		truth = p.evaluateComparison(left, operator, right)
	}
	if m[1] != "" {
		return truth.Not()
	}
	return truth
}

func (p *parser) evaluateComparison(left, operator, right string) condition.Truth {
	if measured, isKnown := p.expandMeasured(left); isKnown && !referencePattern.Get().MatchString(right) {
		a, leftErr := strconv.Atoi(measured)
		b, rightErr := strconv.Atoi(right)
		if leftErr == nil && rightErr == nil {
			return condition.Compare(operator, cmp.Compare(a, b))
		} else if !strings.HasPrefix(measured, `""`) || measured == `""` { // the effect of doubled quotes is not emulated
			return condition.Compare(operator, strings.Compare(measured, right))
		}
	}
	if !strings.ContainsAny(right, "0123456789") {
		return condition.Independent
	}
	if p.versionVariables[strings.ToUpper(strings.Trim(referencePattern.Get().FindString(left), "%!"))] && !condition.DependsOnVersion(left) {
		return condition.Undecided
	}
	truth := condition.Evaluate(left+" "+operator+" "+right, p.Doc.Release)
	// cmd compares quoted operands as strings, so that "25" is less than "9".
	if constant := strings.Trim(right, `"`); constant != right && !strings.Contains(constant, ".") && (truth == condition.True || truth == condition.False) {
		return condition.Compare(operator, strings.Compare(strconv.Itoa(p.Doc.Release.Major), constant))
	}
	return truth
}
