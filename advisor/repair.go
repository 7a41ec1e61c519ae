package advisor

import (
	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
)

// RepairResult is advice whose patch changes only the options that the JVM rejects or warns about.
type RepairResult struct {
	Advice
	// Replacements is the same patch per option, in command-line order, for editing in place.
	Replacements []patch.Replacement
}

// Repair returns all findings, with a patch that changes only the options that the JVM rejects or warns about.
// It is idempotent: repairing the patched command line changes nothing.
func Repair(facts *Facts, rules []Rule) RepairResult {
	result := collectFindings(facts, rules)
	for i, finding := range result.Findings {
		result.Findings[i].Detail = evidence.JoinLines(finding.Detail, describeOrigins(facts, finding, result.Patch))
	}
	return result
}

// maxRepairRounds exceeds the longest chain of repairs: split, correct the spelling, replace, unlock, resolve conflicts.
const maxRepairRounds = 10

// applyRepairs applies the repairs among findings. One repair can expose another error, so it evaluates rules
// again until no repair is left. The result contains only the findings of those later rounds.
func applyRepairs(facts *Facts, rules []Rule, findings []Finding) RepairResult {
	type findingKey struct {
		rule   ruleid.ID
		option string
	}
	var result RepairResult
	tracker := patch.NewTracker(facts.CommandLine.Options)
	isReported := map[findingKey]bool{}
	for round := range maxRepairRounds {
		isRemoved := map[string]bool{}
		for _, finding := range findings {
			original := tracker.FindOriginal(finding.Option.Text)
			key := findingKey{finding.Rule, original.Text}
			if round > 0 && !isReported[key] && (finding.IsRepair || finding.Severity == Error && finding.Option.Text != "") {
				finding.Option.Origin = original.Origin
				result.Findings = append(result.Findings, finding)
			}
			isReported[key] = true
			if finding.IsRepair && !isRemoved[finding.Option.Text] {
				tracker.Apply(finding.Option.Text, finding.Fix)
				for _, text := range finding.Fix.Remove {
					isRemoved[text] = true
				}
			}
		}
		if len(isRemoved) == 0 {
			break
		}
		result.Patch = tracker.Patch()
		findings = evaluateAll(facts.WithPatch(result.Patch), rules)
	}
	result.Replacements = tracker.Replacements()
	return result
}
