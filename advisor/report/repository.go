package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor"
	"jvet/advisor/ruleid"
)

// This file has the parts of a report that only a scan of files uses.

// Identity identifies a finding in a file independently of its line, so that it survives edits elsewhere.
type Identity struct {
	File     string           `json:"file"`
	Rule     ruleid.ID        `json:"rule"`
	Severity advisor.Severity `json:"severity"`
	Subject  string           `json:"subject"` // the masked option or, without one, the message
}

// Identity returns the identity of f. Several findings of a file may share it.
func (f Finding) Identity() Identity {
	return Identity{filepath.ToSlash(f.File), f.Rule, f.Severity, cmp.Or(f.Option, f.Message)}
}

// Edit replaces the text between two positions of a file. Lines and columns count from 1, and the end is exclusive.
type Edit struct {
	StartLine, StartColumn, EndLine, EndColumn int
	Text                                       string
}

// Totals counts the findings by rule and by directory, each with the most errors first.
type Totals struct {
	Rules       []Total `json:"rules"`
	Directories []Total `json:"directories"`
}

// Total is the number of findings of one rule or in one directory.
type Total struct {
	Name         string `json:"name"`
	ErrorCount   int    `json:"errors"`
	WarningCount int    `json:"warnings"`
	NoteCount    int    `json:"notes"`
}

// CountFindings returns the totals of findings. A directory is the first component of a path below the scanned root, or one of several roots.
func CountFindings(findings []Finding, roots []string) *Totals {
	return &Totals{
		Rules:       countBy(findings, func(f Finding) string { return string(f.Rule) }),
		Directories: countBy(findings, func(f Finding) string { return findTopDirectory(f.File, roots) }),
	}
}

func findTopDirectory(file string, roots []string) string {
	for _, root := range roots {
		relative, err := filepath.Rel(root, file)
		if err != nil || relative == "." || !filepath.IsLocal(relative) {
			continue
		}
		if first, _, isNested := strings.Cut(filepath.ToSlash(relative), "/"); isNested && len(roots) == 1 {
			return filepath.Join(root, first)
		}
		return filepath.Clean(root)
	}
	return filepath.Dir(file)
}

func countBy(findings []Finding, getName func(Finding) string) []Total {
	counts := map[string][advisor.Error + 1]int{}
	for _, finding := range findings {
		bySeverity := counts[getName(finding)]
		bySeverity[finding.Severity]++
		counts[getName(finding)] = bySeverity
	}
	totals := []Total{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		totals = append(totals, Total{name, counts[name][advisor.Error], counts[name][advisor.Warning], counts[name][advisor.Info]})
	}
	slices.SortStableFunc(totals, func(a, b Total) int { return cmp.Or(b.ErrorCount-a.ErrorCount, b.WarningCount-a.WarningCount) })
	return totals
}

func (p *Printer) printTotals(heading string, totals []Total) {
	if len(totals) == 0 {
		return
	}
	table := Table{Header: []string{heading, "Errors", "Warnings", "Notes"}}
	for _, total := range totals {
		table.Rows = append(table.Rows, []string{total.Name, strconv.Itoa(total.ErrorCount), strconv.Itoa(total.WarningCount), strconv.Itoa(total.NoteCount)})
	}
	p.Line("")
	p.Table(table)
}

// groupFindings merges the findings of one line that have the same cause into the first that names a replacement.
func groupFindings(findings []Finding) []Finding {
	type groupKey struct {
		file, cause string
		line        int
		severity    advisor.Severity
	}
	var groups [][]Finding
	indexes := map[groupKey]int{}
	for i, f := range findings {
		key := groupKey{f.File, f.Cause, f.Line, f.Severity}
		if index, found := indexes[key]; found && f.Cause != "" {
			groups[index] = append(groups[index], f)
		} else {
			indexes[key], groups = len(groups), append(groups, findings[i:i+1:i+1])
		}
	}
	merged := make([]Finding, len(groups))
	for i, group := range groups {
		merged[i] = mergeGroup(group)
	}
	return merged
}

func mergeGroup(group []Finding) Finding {
	if len(group) == 1 {
		return group[0]
	}
	leadIndex := max(slices.IndexFunc(group, func(f Finding) bool { return f.HasReplacement }), 0)
	lead := group[leadIndex]
	var deleted []string
	for i, f := range group {
		switch {
		case i == leadIndex:
		case f.HasReplacement:
			lead.Detail += "\n" + f.Option + ": " + f.Detail
		default:
			deleted = append(deleted, f.Option)
		}
	}
	lead.Detail += formatIf(deleted != nil, "\nAlso delete %s.", strings.Join(deleted, " "))
	lead.Message += fmt.Sprintf(" and %d more %s option%s", len(group)-1, lead.Cause, formatIf(len(group) > 2, "s"))
	return lead
}

// findCause returns the removed feature that the option of a repair in a file belongs to, or "".
func findCause(f advisor.Finding) string {
	switch name := f.Option.FlagName(); {
	case f.Option.Origin.Column == 0 || !f.IsRepair || !slices.Contains(f.Fix.Remove, f.Option.Text):
	case f.Rule == ruleid.LegacyGCLogging:
		return "GC logging"
	case f.Rule != ruleid.RemovedFlag:
	case strings.Contains(name, "CMS") || name == "UseConcMarkSweepGC" || name == "UseParNewGC":
		return "CMS"
	case strings.HasSuffix(name, "PermSize"):
		return "permanent generation"
	}
	return ""
}
