package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"jvet/advisor"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
)

// Width is the maximum line width of text output, in columns.
const Width = 100

// Printer writes text for a terminal or a container's log. It escapes control characters,
// which options, file names and logs may contain.
type Printer struct {
	out      *bufio.Writer
	hasColor bool
}

// NewPrinter returns a printer for w. It uses color if w is a terminal and NO_COLOR is not set.
func NewPrinter(w io.Writer) *Printer {
	file, isFile := w.(interface{ Fd() uintptr })
	color := isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &Printer{out: bufio.NewWriter(w), hasColor: color}
}

// Flush writes buffered output and returns the first write error.
func (p *Printer) Flush() error { return p.out.Flush() }

// Line prints text as one line, without wrapping.
func (p *Printer) Line(text string) { fmt.Fprintln(p.out, EscapeControls(text)) }

// Paragraph prints text wrapped to Width, with prefix before the first line and indent before the others.
func (p *Printer) Paragraph(prefix, indent, text string) {
	for _, line := range wrapText(prefix, indent, text) {
		p.Line(line)
	}
}

func wrapText(prefix, indent, text string) []string {
	var lines []string
	line, empty := prefix, true
	for token := range strings.SplitSeq(protectUnits(text), " ") {
		if !empty && utf8.RuneCountInString(line)+1+utf8.RuneCountInString(token) > Width {
			lines, line, empty = append(lines, line), indent, true
		}
		if !empty {
			line += " "
		}
		line, empty = line+strings.ReplaceAll(token, nonBreakingSpace, " "), false
	}
	return append(lines, line)
}

const nonBreakingSpace = "\uFDD0" // a noncharacter

// protectUnits prevents a line break between a number and its unit.
func protectUnits(text string) string {
	for _, unit := range []string{"KB", "MB", "GB", "ms ", "ms,", "ms.", "s ", "s,", "s."} {
		text = strings.ReplaceAll(text, " "+unit, nonBreakingSpace+unit)
	}
	return text
}

// protectPhrases allows a line break only after a comma or colon, so that a long file name
// does not separate a value from its label.
func protectPhrases(text string) string {
	return strings.NewReplacer(", ", ", ", ": ", ": ", " ", nonBreakingSpace).Replace(text)
}

// EscapeControls replaces control and invisible characters with Go escape sequences.
func EscapeControls(text string) string {
	var escaped strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\uFFFD") {
		if unicode.IsGraphic(r) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return escaped.String()
}

// Finding prints f's location, severity, message and rule ID, followed by its detail.
func (p *Printer) Finding(prefix string, f Finding) {
	if location := f.formatLocation(); location != "" {
		prefix += location + ": "
	}
	label := f.Severity.String() + ":"
	head := wrapText(prefix+label+" ", "    ", f.Message+" ["+string(f.Rule)+"]")
	if f.Line > 0 { // editors and CI systems parse the compiler format, which must be one line
		head = []string{prefix + label + " " + f.Message + " [" + string(f.Rule) + "]"}
	}
	for i, line := range head {
		if line = EscapeControls(line); i == 0 && p.hasColor {
			color := [...]string{advisor.Info: "36", advisor.Warning: "33", advisor.Error: "31"}[f.Severity]
			line = strings.Replace(line, label, "\x1b[1;"+color+"m"+label+"\x1b[0m", 1)
		}
		fmt.Fprintln(p.out, line)
	}
	for paragraph := range strings.Lines(f.Detail) {
		p.Paragraph("  ", "  ", strings.TrimSuffix(paragraph, "\n"))
	}
}

func (f Finding) formatLocation() string {
	switch {
	case f.Column > 0:
		return fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
	case f.Origin == string(jvm.CommandLine):
		return ""
	}
	return cmp.Or(f.Origin, f.File)
}

// Table prints t with the first column aligned left and the others aligned right.
func (p *Printer) Table(t Table) {
	rows := append([][]string{t.Header}, t.Rows...)
	widths := make([]int, len(t.Header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(EscapeControls(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		fmt.Fprintf(&line, "  %-*s", widths[0], EscapeControls(row[0]))
		for i, cell := range row[1:] {
			fmt.Fprintf(&line, "  %*s", widths[i+1], EscapeControls(cell))
		}
		p.Line(strings.TrimRight(line.String(), " "))
	}
}

// Metrics prints one labeled value per line.
func (p *Printer) Metrics(metrics []Metric) {
	width := 0
	for _, metric := range metrics {
		width = max(width, len(metric.Label))
	}
	for _, metric := range metrics {
		p.Paragraph(fmt.Sprintf("  %-*s  ", width, metric.Label), strings.Repeat(" ", width+4), metric.Value)
	}
}

// writeText prints the conclusion, the findings and the patch. For a saved log it also prints all statistics.
func (r Report) writeText(w io.Writer) error {
	p := NewPrinter(w)
	p.Paragraph("jvet: ", "  ", protectPhrases(r.formatSummaryLine()))
	for _, line := range r.formatOverview(r.formatMemoryWithSparkline()) {
		p.Paragraph("  ", "    ", line)
	}
	if r.AcceptedCount > 0 {
		p.Line("  the baseline accepts " + units.FormatCount(r.AcceptedCount, "more finding"))
	}
	if r.Totals != nil {
		p.printTotals("Rule", r.Totals.Rules)
		p.printTotals("Directory", r.Totals.Directories)
		return p.Flush()
	}
	isHealthy := r.hasRuntimeData() && r.MaxSeverity() < advisor.Warning
	if isHealthy {
		p.Line("  " + r.formatNoFindings())
	}
	isInline := func(f Finding) bool { return isHealthy && f.Detail == "" }
	for _, finding := range r.Findings {
		if isInline(finding) {
			p.Finding("  ", finding)
		}
	}
	for _, finding := range slices.DeleteFunc(groupFindings(r.Findings), isInline) {
		p.Line("")
		p.Finding("", finding)
	}
	p.Patch(r.Patch, r.hasRuntimeData())
	p.Sizing(r.Sizing)
	if r.GC != nil && r.Run == nil {
		for _, table := range buildGCTables(r.GC) {
			p.Line("")
			p.Table(table)
		}
		if metrics := buildGCMetrics(r.GC); len(metrics) > 0 {
			p.Line("")
			p.Metrics(metrics)
		}
	}
	return p.Flush()
}

// formatNoFindings qualifies the result if the run failed or has no GC log.
func (r Report) formatNoFindings() string {
	failed := r.Run.Failed()
	if r.Sizing.HasSize() && r.Sizing.Saved+r.Sizing.Missing > 0 {
		return "no problem found; see the sizing below"
	}
	return "nothing to change" + formatIf(failed || r.GC == nil, " that jvet can see") + formatIf(failed, "; look for the cause in the program's own output")
}

// hasRuntimeData reports whether r describes a run or a log, as opposed to a preflight check.
func (r Report) hasRuntimeData() bool { return r.GC != nil || r.Run != nil }

// Patch prints the options to remove and add, unwrapped, so that they can be copied.
func (p *Printer) Patch(patch jvm.Patch, afterRun bool) {
	if !patch.IsZero() {
		p.Line("")
	}
	for _, step := range formatPatchSteps(patch, afterRun) {
		p.Line(step.Label + ": " + step.Value)
	}
}

func formatPatchSteps(patch jvm.Patch, afterRun bool) []Metric {
	remove, add := "Remove", "Add"
	if afterRun {
		remove, add = "Next run, remove", "Next run, add"
	}
	return dropEmptyMetrics([]Metric{{remove, cmdline.ShellQuote(patch.Remove)}, {add, cmdline.ShellQuote(patch.Add)}})
}

// WriteFindings prints only findings, as text or as a JSON line, for a JVM that is still running.
func WriteFindings(w io.Writer, format Format, findings []Finding) error {
	if format != Text {
		return writeJSONLine(w, Report{Schema: Schema, Findings: findings})
	}
	p := NewPrinter(w)
	for _, finding := range findings {
		p.Finding("jvet: ", finding)
	}
	return p.Flush()
}
