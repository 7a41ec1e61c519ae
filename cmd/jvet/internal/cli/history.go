package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"jvet/advisor/history"
	"jvet/advisor/report"
	"jvet/cmd/jvet/internal/pipeline"
	"jvet/flagdb/jvm"
	"jvet/launcher/state"
)

func newHistoryCommand() *cli.Command {
	return &cli.Command{
		Name:        "history",
		Usage:       "Show an application's recorded runs, and the options that JVET_APPLY=learn has tried",
		UsageText:   "jvet history [options] [APP]",
		Description: "Without APP, it shows your only application, or lists them if there are several.",
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "reset", Usage: "delete the runs and learned options of APP", DisableDefaultText: true},
		}, newSettingFlags("state-dir"), newOutputFlags()),
		Action: runHistory,
	}
}

func runHistory(c *cli.Context) error {
	settings, err := loadCommandSettings(c, "state-dir")
	if err != nil {
		return err
	}
	if c.NArg() > 1 {
		return errors.New("history accepts one application name")
	}
	name := c.Args().First()
	result, entries := historyList{Applications: []history.History{}, isDetailed: name != ""}, []state.Entry{}
	for _, entry := range state.FindHistoryStore(settings.StateDirectory).ListEntries() {
		switch stored, err := pipeline.ReadHistory(entry.Path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			printMessage(c.App.ErrWriter, fmt.Sprintf("cannot read the history in %s: %v", entry.Path, err))
		case len(stored.Runs) > 0 && (name == "" || strings.EqualFold(stored.Application, name)):
			result.Applications, entries = append(result.Applications, stored), append(entries, entry)
		}
	}
	switch {
	case name != "" && len(entries) == 0:
		return fmt.Errorf("there is no history of %q; jvet history lists the applications", name)
	case !c.Bool("reset"):
		return writeOutput(c, result)
	case name == "" && len(entries) > 1:
		return errors.New("--reset requires an application name; jvet history lists them")
	}
	return removeEntries(entries)
}

// historyList is the output of "jvet history".
type historyList struct {
	Applications []history.History `json:"applications"`
	isDetailed   bool
}

func (l historyList) Write(w io.Writer, format report.Format) error {
	if format == report.JSON {
		return report.WriteJSON(w, l)
	}
	p := report.NewPrinter(w)
	switch {
	case len(l.Applications) == 0:
		p.Line("There is no history. jvet records runs that fail or last at least 5 s.")
	case l.isDetailed || len(l.Applications) == 1:
		for index, stored := range l.Applications {
			if index > 0 {
				p.Line("")
			}
			printRuns(p, stored)
			printChanges(p, stored)
		}
	default:
		table := report.Table{Header: []string{"application", "runs", "failures", "latest start", "latest outcome"}}
		for _, stored := range l.Applications {
			latest := stored.Runs[len(stored.Runs)-1]
			failures := slices.DeleteFunc(slices.Clone(stored.Runs), func(run history.Run) bool { return !run.EndedAbnormally() })
			table.Rows = append(table.Rows, []string{
				stored.Application, strconv.Itoa(len(stored.Runs)), strconv.Itoa(len(failures)), formatLocalTime(latest.StartedAt), formatOutcome(latest),
			})
		}
		p.Table(table)
	}
	return p.Flush()
}

func formatOutcome(run history.Run) string {
	if run.ExitCode != nil && run.Outcome != history.OOMKilled {
		return fmt.Sprint("exit ", *run.ExitCode)
	}
	return strings.Replace(string(run.Outcome), "oom_killed", "OOM kill", 1)
}

// formatKnown returns "" for a value that was not measured.
func formatKnown[Value interface {
	comparable
	fmt.Stringer
}](value Value) string {
	if value == *new(Value) {
		return ""
	}
	return value.String()
}

func printRuns(p *report.Printer, stored history.History) {
	p.Line(stored.Application)
	table := report.Table{Header: []string{"started", "JDK", "start-up", "duration", "outcome", "paused", "memory", "warning"}}
	for _, run := range stored.Runs {
		warning := ""
		if len(run.Warnings) > 0 {
			warning = string(run.Warnings[0])
		}
		table.Rows = append(table.Rows, []string{
			formatLocalTime(run.StartedAt), run.JDK.String(), formatKnown(run.Startup), run.Elapsed.String(),
			formatOutcome(run), formatKnown(run.PauseRatio), formatKnown(run.PeakMemory), warning,
		})
	}
	p.Table(table)
}

// printChanges prints the changes for the JDK, limits and options of the latest run with JVET_APPLY=learn.
func printChanges(p *report.Printer, stored history.History) {
	var context string
	for _, run := range stored.Runs {
		if run.Context != "" {
			context = run.Context
		}
	}
	keptPatches := map[history.ChangeKind]jvm.Patch{}
	for _, change := range stored.Changes {
		if change.Context != context {
			continue
		}
		p.Line("")
		status := strings.ReplaceAll(string(change.Status), "_", " ")
		p.Paragraph("", "  ", strings.TrimSuffix(fmt.Sprintf("%s: %s, for %s; %s", status, strings.Join(change.Patch.Add, " "), change.Reason, change.Result), "; "))
		if change.Status == history.Kept {
			keptPatches[change.Kind] = change.Patch
		}
	}
	if advice := keptPatches[history.AdviceChange]; len(keptPatches) > 0 {
		p.Line("")
		p.Line("To make the learned options permanent:")
		if len(advice.Remove) > 0 {
			p.Line("  remove " + strings.Join(advice.Remove, " "))
		}
		if added := slices.Concat(advice.Add, keptPatches[history.StartupChange].Add); len(added) > 0 {
			p.Line("  add " + strings.Join(added, " "))
		}
	}
}
