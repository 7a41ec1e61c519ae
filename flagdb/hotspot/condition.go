package hotspot

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
	"jvet/flagdb/units"
)

// Condition is the "when" of a rule: a conjunction of terms. model/rules/README.md defines the grammar.
type Condition []term

type term struct {
	negated  bool
	operator string
	operands []string
}

// ParseCondition parses a condition such as "ConcGCThreads > ParallelGCThreads and UseG1GC".
func ParseCondition(text string) (Condition, error) {
	var condition Condition
	for part := range strings.SplitSeq(text, " and ") {
		part, negated := strings.CutPrefix(part, "not ")
		switch tokens := strings.Fields(part); {
		case len(tokens) == 1:
			condition = append(condition, term{negated, "on", tokens})
		case len(tokens) == 2 && slices.Contains([]string{"set", "has-space", "power-of-2", "missing", "missing-directory"}, tokens[0]):
			condition = append(condition, term{negated, tokens[0], tokens[1:]})
		case len(tokens) == 3 && slices.Contains([]string{"<", "<=", "==", ">=", ">", "multiple-of", "within", "is", "matches"}, tokens[1]):
			condition = append(condition, term{negated, tokens[1], []string{tokens[0], tokens[2]}})
		default:
			return nil, fmt.Errorf("%q is not a term of a condition", part)
		}
	}
	return condition, nil
}

var conditionCache flagdb.Cache[string, Condition]

// parseCachedCondition parses a condition from the database, which the generator has validated.
func parseCachedCondition(text string) Condition {
	return conditionCache.Get(text, func() Condition {
		condition, _ := ParseCondition(text)
		return condition
	})
}

// Names returns the flags, options and properties that c refers to, in order.
func (c Condition) Names() []string {
	var names []string
	for _, t := range c {
		operands := t.operands
		if t.operator == "is" || t.operator == "matches" {
			operands = operands[:1]
		}
		for _, name := range strings.FieldsFunc(strings.ReplaceAll(strings.Join(operands, "+"), "..", "+"), func(r rune) bool { return r == '+' || r == '*' }) {
			if _, isNumber := parseLiteral(name); !isNumber && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// isSatisfied reports whether condition is known to be true. A term with an unknown value is not satisfied, even if
// negated.
func (e *evaluator) isSatisfied(condition Condition) bool {
	for _, t := range condition {
		if isTrue, known := e.evaluateTerm(t); !known || isTrue == t.negated {
			return false
		}
	}
	return true
}

func (e *evaluator) evaluateTerm(t term) (isTrue, known bool) {
	name := t.operands[0]
	switch t.operator {
	case "set":
		return e.isExplicit(name), true
	case "has-space":
		return strings.ContainsFunc(e.resolveSetting(name).Value, unicode.IsSpace), true
	case "on":
		if name == "@fixed-generations" {
			return slices.Contains([]jvm.Collector{jvm.Serial, jvm.Parallel, jvm.CMS}, e.collector), e.collector != jvm.UnknownCollector
		} else if tags, isLog := strings.CutPrefix(name, "@logs:"); isLog {
			return e.logging.logsInfo(strings.ReplaceAll(tags, ",", "+")), true
		} else if strings.HasPrefix(name, "@") {
			return e.queryHostFeature(name)
		}
		value, status := e.resolveSetting(name).Value, e.lookupCachedFlag(name).Status
		return value == "true", value != "" || status == flagdb.Absent || status == flagdb.Ignored
	case "is", "matches":
		value := e.resolveSetting(name).Value
		return slices.ContainsFunc(strings.Split(t.operands[1], "|"), func(token string) bool {
			return t.operator == "is" && token == value || t.operator == "matches" && matchWildcard(token, value)
		}), true
	case "missing", "missing-directory":
		path := e.resolveSetting(name).Value
		if t.operator == "missing-directory" {
			path = extractDirectory(path)
		}
		return e.isMissing(path), e.IsLocal() && path != ""
	}
	return e.evaluateComparison(t)
}

// matchWildcard matches text case-insensitively. A * at either end of pattern matches any string.
func matchWildcard(pattern, text string) bool {
	pattern, text = strings.ToLower(pattern), strings.ToLower(text)
	literal, openStart := strings.CutPrefix(pattern, "*")
	literal, openEnd := strings.CutSuffix(literal, "*")
	switch {
	case openStart && openEnd:
		return strings.Contains(text, literal)
	case openStart:
		return strings.HasSuffix(text, literal)
	case openEnd:
		return strings.HasPrefix(text, literal)
	}
	return text == literal
}

func (e *evaluator) evaluateComparison(t term) (isTrue, known bool) {
	a := e.evaluateExpression(t.operands[0])
	if t.operator == "power-of-2" {
		fraction, _ := math.Frexp(a)
		return fraction == 0.5, !math.IsNaN(a)
	}
	low, high, _ := strings.Cut(t.operands[1], "..")
	b := e.evaluateExpression(low)
	switch t.operator {
	case "<":
		isTrue = a < b
	case "<=":
		isTrue = a <= b
	case "==":
		isTrue = a == b
	case ">=":
		isTrue = a >= b
	case ">":
		isTrue = a > b
	case "multiple-of":
		isTrue = math.Mod(a, b) == 0
	case "within":
		isTrue = a >= b && a <= e.evaluateExpression(high)
	}
	return isTrue, !math.IsNaN(a + b)
}

// evaluateExpression computes a sum of products, such as NewSize+OldSize or 2*CICompilerCount. It returns NaN if a
// value is unknown.
func (e *evaluator) evaluateExpression(expression string) float64 {
	sum := 0.0
	for addend := range strings.SplitSeq(expression, "+") {
		product := 1.0
		for factor := range strings.SplitSeq(addend, "*") {
			n, ok := parseLiteral(factor)
			if !ok {
				n, ok = parseLiteral(e.resolveSetting(factor).Value)
			}
			if !ok {
				return math.NaN()
			}
			product *= n
		}
		sum += product
	}
	return sum
}

func parseLiteral(text string) (float64, bool) {
	if strings.IndexAny(strings.TrimPrefix(text, "-"), match.Digits) != 0 {
		return 0, false
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		return n, true
	}
	size, err := units.ParseBytes(text)
	return float64(size), err == nil
}
