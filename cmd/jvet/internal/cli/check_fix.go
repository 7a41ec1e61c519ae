package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
)

// fixCommandLine prints the repaired command line, and the findings on stderr. The exit status reflects the repaired command line.
func fixCommandLine(c *cli.Context, program []string, facts *advisor.Facts, rules []advisor.Rule) error {
	repair := advisor.Repair(facts, rules)
	input := facts.Input
	input.CommandLine = input.CommandLine.WithPatch(repair.Patch).WithInlinedFiles(isPrivateFile)
	after := advisor.NewFacts(input)
	remaining := report.New(after, advisor.Advise(after, rules))
	result := repairedCommandLine{Report: report.New(facts, repair.Advice), Args: after.CommandLine.Args, program: program}
	result.Patch = repair.Patch // unmasked, like the command line that was requested
	result.VerdictAfter = after.Outcome.Verdict
	for _, source := range []jvm.Source{jvm.ToolOptions, jvm.JDKOptions, jvm.OverrideOptions} {
		if value := after.CommandLine.Getenv(string(source)); value != facts.CommandLine.Getenv(string(source)) {
			result.Env = append(result.Env, string(source)+"="+value)
		}
	}
	if getOutputFormat(c) == report.Text {
		if err := result.writeExplanation(c.App.ErrWriter); err != nil {
			return err
		}
	}
	if err := writeOutput(c, result); err != nil {
		return err
	}
	return checkFailLevel(c, remaining.MaxSeverity())
}

// isPrivateFile reports whether other users cannot read path, so that its options must stay out of a command line.
func isPrivateFile(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Mode()&0o004 == 0
}

// repairedCommandLine is the report of a command line, with the arguments after the repair.
type repairedCommandLine struct {
	report.Report
	Args         []string       `json:"repaired_args"`
	Env          []string       `json:"repaired_env,omitempty"` // only the variables that change
	VerdictAfter flagdb.Verdict `json:"repaired_verdict"`
	program      []string
}

// Write renders the text format as only the command line, in its input form: a complete command, or java's arguments.
func (r repairedCommandLine) Write(w io.Writer, format report.Format) error {
	switch format {
	case report.Text:
		_, err := fmt.Fprintln(w, strings.TrimSpace(r.formatCommandPrefix()+" "+cmdline.ShellQuote(r.Args)))
		return err
	case report.JSON:
		return report.WriteJSON(w, r)
	default:
		return r.Report.Write(w, format)
	}
}

// formatCommandPrefix returns the words up to java, with the new value of each changed variable.
func (r repairedCommandLine) formatCommandPrefix() string {
	if len(r.program) == 0 {
		return ""
	}
	words := slices.Clone(r.program)
	for _, entry := range slices.Backward(r.Env) {
		name, _, _ := strings.Cut(entry, "=")
		if i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, name+"=") }); i >= 0 {
			words[i] = entry
		} else {
			words = slices.Insert(words, 0, entry)
		}
	}
	for i, word := range words {
		if name, value, isAssignment := strings.Cut(word, "="); isAssignment && i < len(words)-1 {
			words[i] = name + "=" + cmdline.ShellQuote([]string{value})
		} else {
			words[i] = cmdline.ShellQuote([]string{word})
		}
	}
	return strings.Join(words, " ")
}

// describeVariableChange returns the instruction for a NAME=VALUE entry, with its secrets masked.
func describeVariableChange(entry string) string {
	name, value, _ := strings.Cut(entry, "=")
	words, _ := cmdline.SplitVariable(value)
	if len(words) == 0 {
		return "unset " + name
	}
	masked := make([]string, len(words))
	for i, word := range words {
		masked[i] = jvm.Mask(word.Text)
	}
	return fmt.Sprintf("set %s to: %s", name, cmdline.ShellQuote(masked))
}

// writeExplanation writes the findings, and the changes that the printed command line cannot express.
func (r repairedCommandLine) writeExplanation(w io.Writer) error {
	withoutPatch := r.Report
	withoutPatch.Patch = jvm.Patch{}
	if err := withoutPatch.Write(w, report.Text); err != nil {
		return err
	}
	p := report.NewPrinter(w)
	if len(r.Findings) > 0 {
		p.Line("")
	}
	for _, entry := range r.Env {
		if len(r.program) == 0 {
			p.Line("jvet: with this line, also " + describeVariableChange(entry))
		}
	}
	if r.VerdictAfter == flagdb.Fails {
		p.Line("jvet: the repaired command line still does not start; the remaining errors need a manual edit")
	}
	return p.Flush()
}
