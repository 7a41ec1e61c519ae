package rules

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"jvet/advisor"
	"jvet/rules/internal/ruletest"
)

func TestSubsumedRulesAreRegisteredAndNotMutual(t *testing.T) {
	rules := All()
	for _, rule := range rules {
		for _, id := range rule.Subsumes {
			if !slices.ContainsFunc(rules, func(r advisor.Rule) bool { return r.ID == id && !slices.Contains(r.Subsumes, rule.ID) }) {
				t.Errorf("%s subsumes %s, which is not registered or also subsumes it", rule.ID, id)
			}
		}
	}
}

func TestEveryRuleIDIsRegisteredOnce(t *testing.T) {
	source, err := os.ReadFile(filepath.Join("..", "advisor", "ruleid", "ruleid.go"))
	requireNoError(t, err)
	var declared, registered []string
	for _, match := range regexp.MustCompile(`ID = "(.*)"`).FindAllStringSubmatch(string(source), -1) {
		declared = append(declared, match[1])
	}
	for _, rule := range All() {
		registered = append(registered, string(rule.ID))
	}
	slices.Sort(declared)
	if slices.Sort(registered); !slices.Equal(declared, registered) {
		t.Errorf("declared:\n%v\nregistered:\n%v", declared, registered)
	}
}

// A rule that reads an input without requiring it panics here.
func TestRequirementsCoverMissingInputs(t *testing.T) {
	for _, s := range loadScenarios(t) {
		input := s.replay(t).Input
		for _, partial := range []advisor.Input{{}, {GC: input.GC}, {Run: input.Run}} {
			partial.Target, partial.CommandLine = input.Target, input.CommandLine
			for _, finding := range advisor.Advise(advisor.NewFacts(partial), All()).Findings {
				requireNoError(t, ruletest.ValidateFinding(finding))
			}
		}
	}
}
