package advisor

import (
	"slices"
	"strings"

	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
)

// maxListedSymptoms limits the subsumed messages in a detail, so that the remediation stays prominent.
const maxListedSymptoms = 3

// mergeSubsumed merges each finding into the finding of a rule that subsumes it, directly or transitively.
func mergeSubsumed(findings []Finding, rules []Rule) []Finding {
	rootIndexes := findRootCauses(findings, rules)
	var merged []Finding
	for i, finding := range findings {
		if rootIndexes[i] != i {
			continue
		}
		var messages []string
		for j, symptom := range findings {
			if j == i || rootIndexes[j] != i {
				continue
			}
			if symptom.Severity > Info && len(messages) < maxListedSymptoms {
				messages = append(messages, symptom.Message.String())
			}
			if !slices.Contains(finding.SubsumedRules, symptom.Rule) {
				finding.SubsumedRules = append(finding.SubsumedRules, symptom.Rule)
			}
			finding.Cost = max(finding.Cost, symptom.Cost) // their times overlap
			finding.Severity, finding.ReportLive = max(finding.Severity, symptom.Severity), finding.ReportLive || symptom.ReportLive
		}
		if len(messages) > 0 {
			finding.Detail = evidence.JoinLines(finding.Detail, evidence.Format("Also seen: %s.", strings.Join(messages, "; ")))
		}
		merged = append(merged, finding)
	}
	return merged
}

// findRootCauses returns, for each finding, the index of its root cause, which may be its own.
// A repair is never subsumed, and an Info finding subsumes nothing.
func findRootCauses(findings []Finding, rules []Rule) []int {
	subsumedIDs := map[ruleid.ID][]ruleid.ID{}
	for _, rule := range rules {
		if len(rule.Subsumes) > 0 {
			subsumedIDs[rule.ID] = rule.Subsumes
		}
	}
	parents := make([]int, len(findings))
	for i := range parents {
		parents[i] = i
	}
	findRoot := func(i int) int {
		for parents[i] != i {
			i = parents[i]
		}
		return i
	}
	for i, symptom := range findings {
		for j, cause := range findings {
			if !symptom.IsRepair && cause.Severity > Info && !cause.SubsumesNothing && slices.Contains(subsumedIDs[cause.Rule], symptom.Rule) && findRoot(j) != i {
				parents[i] = j
				break
			}
		}
	}
	for i := range parents {
		parents[i] = findRoot(i)
	}
	return parents
}
