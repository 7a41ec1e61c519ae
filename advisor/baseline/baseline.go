// Package baseline records the accepted findings of a repository, so that only new ones are reported.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"jvet/advisor/report"
)

// Version is the version of the file format.
const Version = 1

// Baseline counts the accepted findings by their identity, in which a file's path is relative to the baseline's directory.
type Baseline struct {
	directory string // absolute
	counts    map[report.Identity]int
}

type storedBaseline struct {
	Version  int             `json:"version"`
	Findings []storedFinding `json:"findings"`
}

type storedFinding struct {
	report.Identity
	Count int `json:"count"`
}

func newEmpty(path string) Baseline {
	directory, _ := filepath.Abs(filepath.Dir(path)) // without a working directory, paths stay as they are
	return Baseline{directory, map[report.Identity]int{}}
}

// New returns the baseline that accepts findings and is stored at path.
func New(path string, findings []report.Finding) Baseline {
	b := newEmpty(path)
	for _, finding := range findings {
		b.counts[b.identifyFinding(finding)]++
	}
	return b
}

// Decode parses the content of the baseline file at path.
func Decode(path string, content []byte) (Baseline, error) {
	var stored storedBaseline
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &stored); err != nil {
		return Baseline{}, fmt.Errorf("not a baseline: %w", err)
	}
	if stored.Version != Version {
		return Baseline{}, fmt.Errorf("baseline version %d is not supported; expected %d", stored.Version, Version)
	}
	b := newEmpty(path)
	for _, finding := range stored.Findings {
		b.counts[finding.Identity] += finding.Count
	}
	return b, nil
}

// Encode returns the content of the baseline file, sorted so that it changes little between commits.
func (b Baseline) Encode() []byte {
	stored := storedBaseline{Version: Version, Findings: []storedFinding{}}
	for identity, count := range b.counts {
		stored.Findings = append(stored.Findings, storedFinding{identity, count})
	}
	slices.SortFunc(stored.Findings, func(a, b storedFinding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Severity, b.Severity))
	})
	var content bytes.Buffer
	_ = report.WriteJSON(&content, stored) // the types are always encodable
	return content.Bytes()
}

// Filter returns the findings that b does not accept.
func (b Baseline) Filter(findings []report.Finding) []report.Finding {
	remaining := maps.Clone(b.counts)
	return slices.DeleteFunc(slices.Clone(findings), func(finding report.Finding) bool {
		identity := b.identifyFinding(finding)
		if remaining[identity] <= 0 {
			return false
		}
		remaining[identity]--
		return true
	})
}

func (b Baseline) identifyFinding(finding report.Finding) report.Identity {
	if absolute, err := filepath.Abs(finding.File); err == nil && finding.File != "" {
		if relative, err := filepath.Rel(b.directory, absolute); err == nil {
			finding.File = relative
		}
	}
	return finding.Identity()
}
