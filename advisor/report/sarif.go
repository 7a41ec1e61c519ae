package report

import (
	"fmt"
	"hash/fnv"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/ruleid"
)

// The part of SARIF 2.1.0 that code scanning services read.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID    ruleid.ID `json:"id"`
		Short sarifText `json:"shortDescription,omitzero"`
		Full  sarifText `json:"fullDescription,omitzero"`
		Help  sarifText `json:"help,omitzero"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       ruleid.ID         `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
		Fixes        []sarifFix        `json:"fixes,omitempty"`
	}
	sarifFix struct {
		Description sarifText     `json:"description"`
		Changes     []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Region struct {
			StartLine   int `json:"startLine"`
			StartColumn int `json:"startColumn"`
			EndLine     int `json:"endLine"`
			EndColumn   int `json:"endColumn"`
		} `json:"deletedRegion"`
		Inserted sarifText `json:"insertedContent"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line   int `json:"startLine"`
				Column int `json:"startColumn,omitempty"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

func (r Report) writeSARIF(w io.Writer) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver.Name = "jvet"
	rules, occurrences := []sarifRule{}, map[Identity]int{}
	for _, f := range r.Findings {
		index := slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == f.Rule })
		if index < 0 {
			index, rules = len(rules), append(rules, r.describeSARIFRule(f.Rule))
		}
		level := [...]string{advisor.Info: "note", advisor.Warning: "warning", advisor.Error: "error"}[f.Severity]
		// In SARIF, square brackets make a link, and braces a placeholder.
		text := strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(joinNonEmpty("\n", f.Message, f.Detail))
		result := sarifResult{RuleID: f.Rule, RuleIndex: index, Level: level, Message: sarifText{text}, Fixes: newSARIFFixes(f)}
		identity := f.Identity()
		occurrences[identity]++
		hash := fnv.New128a()
		fmt.Fprint(hash, identity.File, "\x00", identity.Rule, "\x00", identity.Subject)
		result.Fingerprints = map[string]string{"jvet/v1": fmt.Sprintf("%x:%d", hash.Sum(nil), occurrences[identity])}
		if f.File != "" {
			var location sarifLocation
			location.Physical.Artifact.URI = fileURI(f.File)
			location.Physical.Region.Line, location.Physical.Region.Column = max(f.Line, 1), f.Column
			result.Locations = []sarifLocation{location}
		}
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver.Rules = rules
	return WriteJSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func newSARIFFixes(f Finding) []sarifFix {
	if len(f.Edits) == 0 {
		return nil
	}
	change := sarifChange{Replacements: make([]sarifReplacement, len(f.Edits))}
	change.Artifact.URI = fileURI(f.File)
	for i, edit := range f.Edits {
		region := &change.Replacements[i].Region
		region.StartLine, region.StartColumn, region.EndLine, region.EndColumn = edit.StartLine, edit.StartColumn, edit.EndLine, edit.EndColumn
		change.Replacements[i].Inserted.Text = edit.Text
	}
	return []sarifFix{{sarifText{"Repair the JVM options in this file"}, []sarifChange{change}}}
}

func (r Report) describeSARIFRule(id ruleid.ID) sarifRule {
	described := sarifRule{ID: id}
	if i := slices.IndexFunc(r.Rules, func(rule advisor.Rule) bool { return rule.ID == id }); i >= 0 {
		explanation := sarifText{r.Rules[i].Explanation}
		described.Short, described.Full, described.Help = sarifText{r.Rules[i].Title}, explanation, explanation
	}
	return described
}

func fileURI(path string) string {
	uri := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
