package xmlfile

import (
	"strings"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/sourcemap"
)

// findGuard returns the guard of an Ant element: the test of a <condition> or an <if>, or a property in if or unless.
func findGuard(s *extract.Scope, e, parent *Element) *sourcemap.Guard {
	truth := condition.Independent
	switch {
	case e.Name == "condition" || e.Name == "then":
		if e.Name == "then" {
			e = parent
		}
		truth = evaluateConditions(s.Doc, e)
	case e.Name == "else" && parent.Name == "if":
		truth = evaluateConditions(s.Doc, parent).Not()
	}
	for _, attribute := range e.Attributes {
		switch keyword, _, _ := strings.Cut(attribute.Name, ":"); keyword {
		case "id":
			truth = truth.And(condition.EvaluateName(attribute.Value.String(), s.Doc.Release))
		case "if":
			truth = truth.And(evaluateProperty(s.Doc, attribute.Value.String()))
		case "unless":
			truth = truth.And(evaluateProperty(s.Doc, attribute.Value.String()).Not())
		}
	}
	return s.NewGuard(truth, e.Span.Start)
}

func evaluateProperty(doc *extract.Document, name string) condition.Truth {
	if truth := condition.EvaluateName(name, doc.Release); truth != condition.Independent {
		return truth
	}
	return condition.Evaluate(name, doc.Release)
}

// evaluateConditions returns the conjunction, or for <or> the disjunction, of the conditions in parent.
func evaluateConditions(doc *extract.Document, parent *Element) condition.Truth {
	combined := condition.FromBool(parent.Name != "or")
	for _, e := range parent.Children {
		switch {
		case e.Name == "then" || e.Name == "else" || e.Name == "elseif":
		case parent.Name == "or":
			combined = combined.Or(evaluateCondition(doc, e))
		default:
			combined = combined.And(evaluateCondition(doc, e))
		}
	}
	return combined
}

func evaluateCondition(doc *extract.Document, e *Element) condition.Truth {
	get := func(name string) string { return e.FindAttribute(name).String() }
	switch e.Name {
	case "and", "or":
		return evaluateConditions(doc, e)
	case "not":
		return evaluateConditions(doc, e).Not()
	case "equals":
		return condition.Evaluate(get("arg1")+" == "+get("arg2"), doc.Release)
	case "javaversion":
		if get("exactly") != "" {
			return condition.Evaluate("java.version == "+get("exactly"), doc.Release)
		}
		return condition.Evaluate("java.version >= "+get("atleast"), doc.Release)
	}
	return evaluateProperty(doc, get("property")+get("string")+get("value"))
}
