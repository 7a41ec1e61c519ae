package hotspot

import (
	"slices"
	"strconv"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

// rule is an entry of model/rules/*.toml: a condition under which the JVM reports an error or a warning.
type rule struct {
	when         string
	verdict      flagdb.Verdict
	kind         flagdb.DiagnosticKind
	sink         flagdb.WarningSink
	replacements []string
	detail       string
}

func findRules(name string, release flagdb.Release) []rule {
	var rules []rule
	for line := range flagdb.RuleTable.LinesWithPrefix(name + "\t") {
		if span, rest, _ := strings.Cut(line[len(name)+1:], "\t"); flagdb.Span(span).Contains(release) {
			f := strings.Split(rest, "\t")
			rules = append(rules, rule{f[0], flagdb.Verdict(f[1]), flagdb.DiagnosticKind(f[2]), flagdb.WarningSink(f[3]), strings.Fields(f[4]), f[5]})
		}
	}
	return rules
}

// checkRules evaluates the rules of every setting that an option assigned.
func (e *evaluator) checkRules() {
	evaluated := map[string]bool{}
	rejected := map[jvm.Option]bool{}
	for _, diagnostic := range e.diagnostics {
		rejected[diagnostic.Option] = rejected[diagnostic.Option] || diagnostic.Verdict == flagdb.Fails && diagnostic.Kind != flagdb.Locked
	}
	for _, name := range e.settingOrder {
		for _, rule := range findRules(name, e.Release) {
			if evaluated[rule.when] {
				continue
			}
			evaluated[rule.when] = true
			condition := parseCachedCondition(rule.when)
			if !e.isSatisfied(condition) {
				continue
			}
			if diagnostic := e.newRuleDiagnostic(rule, condition); !rejected[diagnostic.Option] { // report one error per option
				rejected[diagnostic.Option] = diagnostic.Verdict == flagdb.Fails
				e.reportDiagnostic(rule.sink, diagnostic)
			}
		}
	}
}

// newRuleDiagnostic attributes the diagnostic to the first name in condition that an option set.
func (e *evaluator) newRuleDiagnostic(rule rule, condition Condition) Diagnostic {
	var involved []jvm.Option
	detail := rule.detail
	replacements := slices.Clone(rule.replacements)
	for _, name := range condition.Names() {
		setting := e.resolveSetting(name)
		if setting.Explicit() && !slices.Contains(involved, setting.effectiveOption()) {
			involved = append(involved, setting.effectiveOption())
		}
		detail = strings.ReplaceAll(detail, "{"+name+"}", formatValue(setting.Value))
		for i := range replacements {
			replacements[i] = strings.ReplaceAll(replacements[i], "{"+name+"}", formatNumber(setting.Value))
		}
	}
	diagnostic := Diagnostic{Kind: rule.kind, Verdict: rule.verdict, Option: involved[0], Detail: detail}
	if name := diagnostic.Option.FlagName(); rule.kind == flagdb.BadValue && e.lookupFlag(name).IsString() && !jvm.IsKeyword(e.resolveSetting(name).Value) {
		diagnostic.UnknownName = e.resolveSetting(name).Value
	}
	if len(involved) > 1 {
		diagnostic.Others = involved[1:]
	}
	for _, text := range replacements {
		diagnostic.Replacements = append(diagnostic.Replacements, strings.ReplaceAll(text, "{}", diagnostic.Option.Text))
	}
	return diagnostic
}

func formatValue(value string) string {
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		return formatNumber(value)
	}
	return strconv.Quote(value)
}
