// Package bytecode contains the rules about the application's jars and classes.
package bytecode

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/jarscan"
	"jvet/flagdb/jvm"
)

// describer builds the finding for problems, which belong to one archive and are sorted by jarscan.CompareProblems.
// The caller sets the severity and the location.
type describer func(f *advisor.Facts, archive evidence.Text, problems []jarscan.Problem) advisor.Finding

// checkProblems returns a Check with a finding for each archive that has likely problems of kinds, and one note for
// the unlikely problems of all archives. topic completes "3 archives may …".
func checkProblems(topic string, describe describer, kinds ...jarscan.Kind) func(*advisor.Facts) []advisor.Finding {
	return func(f *advisor.Facts) []advisor.Finding {
		var unlikely []jarscan.Problem
		var likely []jarscan.Problem
		for _, problem := range selectProblems(f, kinds...) {
			if rateProblem(f, problem) == advisor.Info {
				unlikely = append(unlikely, problem)
			} else {
				likely = append(likely, problem)
			}
		}
		var findings []advisor.Finding
		for _, problems := range groupByArchive(likely) {
			archive := problems[0].Archive
			finding := describe(f, formatArchive(archive), problems)
			finding.Severity, finding.Option.Origin = rateProblem(f, problems[0]), jvm.Origin{File: archive.File}
			findings = append(findings, finding)
		}
		if len(unlikely) > 0 && !f.Has(advisor.Process) {
			findings = append(findings, describeUnlikely(topic, groupByArchive(unlikely)))
		}
		return findings
	}
}

func selectProblems(f *advisor.Facts, kinds ...jarscan.Kind) []jarscan.Problem {
	return slices.DeleteFunc(slices.Clone(f.Code.Problems), func(p jarscan.Problem) bool { return !slices.Contains(kinds, p.Kind) })
}

// groupByArchive keeps the order of problems, both within and between the groups.
func groupByArchive(problems []jarscan.Problem) [][]jarscan.Problem {
	var groups [][]jarscan.Problem
	indexes := map[*jarscan.Archive]int{}
	for _, problem := range problems {
		if _, exists := indexes[problem.Archive]; !exists {
			indexes[problem.Archive], groups = len(groups), append(groups, nil)
		}
		groups[indexes[problem.Archive]] = append(groups[indexes[problem.Archive]], problem)
	}
	return groups
}

// maxSuspectedDistance is the distance from the main class up to which a reference may explain a failed run.
// Programs also exit with 1 for their own reasons, and most large ones refer to something that fails somewhere.
const maxSuspectedDistance = 1

// rateProblem returns Error if the launch must fail, Warning if the code fails when it runs, and otherwise Info.
func rateProblem(f *advisor.Facts, p jarscan.Problem) advisor.Severity {
	isReachable := p.Distance != jarscan.Unreachable
	isLikely := !p.IsGuarded
	switch p.Kind {
	case jarscan.ClassTooNew, jarscan.PreviewClass: // a library may have a few newer classes that it loads after a version test
		// The scan after a failed run reads only the classes near the main class.
		isLikely = 2*p.Count > p.Archive.ClassCount || p.Distance <= maxSuspectedDistance || f.Has(advisor.Process)
	case jarscan.NewerAPI, jarscan.MissingModule: // libraries isolate such optional code, and load it by reflection
		isLikely = isLikely && (isReachable || !f.Code.HasEntryPoint)
	}
	if f.Has(advisor.Process) && p.Distance > maxSuspectedDistance && p.Kind != jarscan.ClassTooNew {
		isLikely = false
	}
	switch {
	case p.IsFatal:
		return advisor.Error
	case isLikely:
		return advisor.Warning
	}
	return advisor.Info
}

// maxListedItems limits a list in a finding.
const maxListedItems = 5

func describeUnlikely(topic string, groups [][]jarscan.Problem) advisor.Finding {
	var items []string
	for _, problems := range groups {
		p := problems[0]
		items = append(items, fmt.Sprintf("%s (%s)", filepath.Base(p.Archive.Path), cmp.Or(p.Subject, p.Site)))
	}
	return advisor.Finding{
		Severity: advisor.Info,
		Message:  evidence.Format("%s may %s, in code that appears to be optional", evidence.Count("archive", len(groups), "archive"), topic),
		Detail:   evidence.Format("The code catches the failure, or no reference leads to it from the main class: %s.", formatList(items)),
	}
}

// formatArchive returns the file name of archive, and its Maven coordinates if they are known.
func formatArchive(archive *jarscan.Archive) evidence.Text {
	name := evidence.Name("archive", filepath.Base(archive.Path))
	if archive.Coordinates == "" {
		return evidence.Format("%s", name)
	}
	return evidence.Format("%s (%s)", name, evidence.Name("coordinates", archive.Coordinates))
}

// formatList joins the distinct items, up to maxListedItems of them.
func formatList(items []string) string {
	items = removeDuplicates(items)
	if len(items) > maxListedItems {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListedItems], ", "), len(items)-maxListedItems)
	}
	return strings.Join(items, ", ")
}

// removeDuplicates returns the first occurrence of each non-empty item.
func removeDuplicates(items []string) []string {
	isSeen := map[string]bool{"": true}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		wasSeen := isSeen[item]
		isSeen[item] = true
		return wasSeen
	})
}

func mapProblems(problems []jarscan.Problem, convert func(jarscan.Problem) string) []string {
	items := make([]string, len(problems))
	for i, problem := range problems {
		items[i] = convert(problem)
	}
	return removeDuplicates(items)
}

// describeExample returns the sentences that locate the first problem and list the other subjects.
func describeExample(problems []jarscan.Problem) evidence.Text {
	first := problems[0]
	example := evidence.Format("The reference is in %s.", evidence.Name("site", first.Site))
	if first.Count > 1 {
		example = evidence.Format("One of %s is in %s.", evidence.Count("reference", first.Count, "reference"), evidence.Name("site", first.Site))
	}
	if others := mapProblems(problems[1:], func(p jarscan.Problem) string { return p.Subject }); len(others) > 0 {
		return evidence.Join(example, evidence.Format("Also affected: %s.", formatList(others)))
	}
	return example
}

func formatSubject(problem jarscan.Problem) evidence.Item {
	return evidence.Name("subject", problem.Subject)
}
