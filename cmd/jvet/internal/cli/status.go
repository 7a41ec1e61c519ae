package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/launcher/capture"
)

func newStatusCommand() *cli.Command {
	return &cli.Command{
		Name:      "status",
		Usage:     "Show the current report of a JVM that runs through jvet",
		UsageText: "jvet status [options] [PID]",
		Description: "PID is jvet's or the JVM's. Without it, the report is that of your one running JVM;\n" +
			"where you have several, they are listed.",
		Flags:  newReportFlags(0, report.HTML, report.Prometheus),
		Action: runStatus,
	}
}

func runStatus(c *cli.Context) error {
	runs, err := findRuns(c.Args().Slice())
	if err != nil {
		return err
	}
	reports := make(runningJVMs, len(runs))
	results := make(chan error)
	for i, run := range runs {
		go func() {
			var err error
			reports[i], err = requestReport(run)
			results <- err
		}()
	}
	for range runs {
		err = errors.Join(err, <-results)
	}
	switch reports = slices.DeleteFunc(reports, func(r report.Report) bool { return r.Run == nil }); {
	case len(reports) == 0:
		return err
	case len(runs) == 1:
		return writeResult(c, reports[0])
	case err != nil:
		fmt.Fprintln(c.App.ErrWriter, "jvet:", err)
	}
	slices.SortFunc(reports, func(a, b report.Report) int { return a.Run.PID - b.Run.PID })
	return writeResult(c, reports)
}

func findRuns(args []string) ([]capture.Run, error) {
	if len(args) == 0 {
		runs := capture.ListRuns()
		if len(runs) == 0 {
			return nil, errors.New("no JVM of yours runs through jvet; for a service or another user's, pass its PID")
		}
		return runs, nil
	}
	pid, err := strconv.Atoi(args[0])
	if err != nil || pid < 1 || len(args) > 1 {
		return nil, errors.New("status accepts one process id, as in: jvet status 4242")
	}
	if run, found := capture.FindRun(pid); found {
		return []capture.Run{run}, nil
	}
	return nil, fmt.Errorf("no JVM with pid %d runs through jvet; run this as the JVM's user or root, and inside its container", pid)
}

func requestReport(run capture.Run) (report.Report, error) {
	response, err := run.RequestReport(5 * time.Second)
	if err != nil {
		return report.Report{}, fmt.Errorf("no report from pid %d: %w", run.PID(), err)
	}
	return report.Read(bytes.NewReader(response))
}

// runningJVMs is the output of status when several JVMs are running.
type runningJVMs []report.Report

func (r runningJVMs) MaxSeverity() (maxSeverity advisor.Severity) {
	for _, jvmReport := range r {
		maxSeverity = max(maxSeverity, jvmReport.MaxSeverity())
	}
	return maxSeverity
}

func (r runningJVMs) Write(w io.Writer, format report.Format) error {
	if format != report.Text { // a script must not get a document with a different schema
		return fmt.Errorf("%d JVMs run through jvet; name one by its PID, which jvet status lists", len(r))
	}
	table := report.Table{Header: []string{"pid", "JDK", "running", "collector", "paused", "memory", "peak memory", "threads", "worst finding"}}
	for _, jvmReport := range r {
		paused, worst := "", "none"
		memory := "-"
		if usage := jvmReport.Run.NativeMemory; usage != nil {
			memory = usage.Last.Total().String()
		}
		if jvmReport.GC != nil {
			paused = jvmReport.PauseRatio().String()
		}
		if jvmReport.MaxSeverity() > advisor.Info {
			worst = string(jvmReport.Findings[0].Rule)
		}
		table.Rows = append(table.Rows, []string{
			strconv.Itoa(jvmReport.Run.PID), jvmReport.JDK.Release.String(), jvmReport.Run.Elapsed.String(),
			string(jvmReport.Ergonomics.Collector), paused, memory, jvmReport.Run.PeakRSS.String(), strconv.Itoa(jvmReport.Run.Threads.Count), worst,
		})
	}
	p := report.NewPrinter(w)
	p.Table(table)
	p.Line("")
	p.Line("jvet status PID prints a full report.")
	return p.Flush()
}
