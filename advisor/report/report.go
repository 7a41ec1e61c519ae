// Package report defines the result that every command outputs, and renders it in each format.
package report

import (
	"jvet/advisor"
	"jvet/advisor/crashlog"
	"jvet/advisor/evidence"
	"jvet/advisor/history"
	"jvet/advisor/jarscan"
	"jvet/advisor/ruleid"
	"jvet/advisor/sizing"
	"jvet/advisor/stats"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Schema is the version of the JSON format.
const Schema = 1

// Report is a command's result, with secrets masked.
type Report struct {
	Schema        int                    `json:"schema"`
	Source        string                 `json:"source,omitempty"` // the logs that were read
	Files         int                    `json:"files,omitempty"`  // the number of files scanned
	JDK           flagdb.Build           `json:"jdk,omitzero"`
	Machine       jvm.Machine            `json:"machine,omitzero"`
	Options       []string               `json:"options,omitempty"`
	Verdict       flagdb.Verdict         `json:"verdict,omitempty"`
	Ergonomics    jvm.Ergonomics         `json:"ergonomics,omitzero"`
	Run           *advisor.Run           `json:"run,omitempty"`
	GC            *stats.Summary         `json:"gc,omitempty"`
	NonHeap       units.Bytes            `json:"outside_heap_bytes,omitempty"`
	Crashes       []crashlog.Crash       `json:"crashes,omitempty"`
	History       *history.Summary       `json:"history,omitempty"`
	Code          *jarscan.Result        `json:"code,omitempty"`
	Totals        *Totals                `json:"summary,omitempty"`
	AcceptedCount int                    `json:"baseline_findings,omitempty"` // the findings that a baseline hides
	Findings      []Finding              `json:"findings"`
	Patch         jvm.Patch              `json:"patch,omitzero"`
	Sizing        *sizing.Recommendation `json:"sizing,omitempty"`
	Path          string                 `json:"-"` // of the report file being written, which labels its metrics
	Rules         []advisor.Rule         `json:"-"` // for SARIF, which describes the rules that have findings
}

// Finding is a rendered advisor.Finding.
type Finding struct {
	Rule     ruleid.ID        `json:"rule"`
	Severity advisor.Severity `json:"severity"`
	Message  string           `json:"message"`
	Detail   string           `json:"detail,omitempty"`
	Evidence evidence.Encoded `json:"evidence,omitzero"` // nil only in a report stored by an earlier release
	Cost     units.Seconds    `json:"cost_s,omitempty"`
	Option   string           `json:"option,omitempty"`
	Origin   string           `json:"origin,omitempty"`
	File     string           `json:"file,omitempty"`
	Line     int              `json:"line,omitempty"`
	Column   int              `json:"column,omitempty"`

	// The text format merges the findings of one line that have the same Cause.
	Cause          string `json:"-"`
	HasReplacement bool   `json:"-"`
	Edits          []Edit `json:"-"` // for SARIF: the repair of the file, if that resolves the finding
}

// New returns the report of one JVM.
func New(facts *advisor.Facts, advice advisor.Advice) Report {
	r := Report{
		Schema: Schema, JDK: facts.Target.Build, Machine: facts.Target.Machine,
		Verdict: facts.Outcome.Verdict, Ergonomics: facts.Outcome.Ergonomics,
		Run: facts.Run, GC: facts.GC, NonHeap: facts.NonHeap, Crashes: facts.Crashes, History: facts.History, Findings: ConvertFindings(advice.Findings),
		Patch: jvm.Patch{Remove: jvm.MaskAll(advice.Patch.Remove), Add: jvm.MaskAll(advice.Patch.Add)}, Sizing: maskSizing(advice.Sizing),
	}
	if r.Code = facts.Code; r.Run == nil && r.Code.HasFatalProblem() {
		r.Verdict = flagdb.Fails
	}
	for _, option := range facts.CommandLine.Options {
		r.Options = append(r.Options, option.String())
	}
	return r
}

// ConvertFindings renders findings for display and storage.
func ConvertFindings(findings []advisor.Finding) []Finding {
	converted := make([]Finding, len(findings))
	for i, f := range findings {
		origin := f.Option.Origin
		converted[i] = Finding{
			Rule: f.Rule, Severity: f.Severity, Message: f.Message.String(), Detail: f.Detail.String(), Evidence: evidence.Encode(f.Evidence()),
			Cost: f.Cost, Option: f.Option.String(), Origin: origin.String(),
			File: origin.File, Line: origin.Line, Column: origin.Column,
		}
		if cause := findCause(f); cause != "" {
			converted[i].Cause, converted[i].HasReplacement = cause, len(f.Fix.Add) > 0
		}
	}
	return converted
}

// MaxSeverity returns the highest severity of any finding, or 0 if there is none.
func (r Report) MaxSeverity() advisor.Severity {
	var highest advisor.Severity
	for _, finding := range r.Findings {
		highest = max(highest, finding.Severity)
	}
	return highest
}
