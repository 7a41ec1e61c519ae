package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"github.com/urfave/cli/v2"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/advisor/scan"
	"jvet/flagdb"
	"jvet/flagdb/units"
	"jvet/launcher/atomicfile"
	"jvet/launcher/jdk"
	"jvet/rules"
)

// gcBallastSize is the size of an untouched allocation that makes collections rarer while the live heap is small,
// as it is in most scans. A higher GC percentage would instead multiply the memory of a large one.
const gcBallastSize = 16 * units.MB

// checkFiles is "jvet check PATH…".
func checkFiles(c *cli.Context) error {
	settings, err := buildScanSettings(c)
	if err != nil {
		return err
	}
	accepted, err := loadBaseline(c)
	if err != nil {
		return err
	}
	ballast := make([]byte, gcBallastSize)
	defer runtime.KeepAlive(ballast)
	ctx := c.Context
	if settings.Mode == scan.Fix {
		var stop func()
		ctx, stop = cancelOnSignal(ctx)
		defer stop()
	}
	codePaths, paths := splitCodePaths(c)
	result, err := scanFiles(ctx, paths, settings, len(codePaths) > 0)
	if status, interrupted := errors.AsType[exitStatus](err); interrupted {
		_ = listRepairs(c, result.Repairs) // the exit status reports the signal in any case
		fmt.Fprintln(c.App.ErrWriter, "jvet: interrupted; run it again to repair the other files")
		return status
	} else if err != nil {
		return err
	}
	r := report.Report{Schema: report.Schema, Files: result.Files, JDK: settings.Stated.Build, Machine: settings.Stated.Machine, Rules: settings.Rules}
	if err := addCodeFindings(c, codePaths, settings, &r); err != nil {
		return err
	}
	onDisk := append(report.ConvertFindings(result.OnDisk), r.Findings...)
	switch r.Findings = append(report.ConvertFindings(result.Findings), r.Findings...); {
	case settings.Mode != scan.Diff:
		onDisk = r.Findings
	case !c.Bool("diff"): // the repairs were computed only for SARIF
		r.Findings = onDisk
		attachEdits(r.Findings, result.Repairs)
	}
	if c.IsSet("write-baseline") {
		if accepted, err = writeBaseline(c, onDisk); err != nil {
			return err
		}
	}
	if accepted != nil {
		totalCount := len(r.Findings)
		r.Findings, onDisk = accepted.Filter(r.Findings), accepted.Filter(onDisk)
		r.AcceptedCount = totalCount - len(r.Findings)
	}
	if c.Bool("summary") {
		r.Totals = report.CountFindings(r.Findings, c.Args().Slice())
	}
	switch err := writeScanOutput(c, result.Repairs, r); {
	case err != nil:
		return err
	case result.Failed:
		return exitUsage
	}
	return checkFailLevel(c, report.Report{Findings: onDisk}.MaxSeverity())
}

func writeScanOutput(c *cli.Context, repairs []scan.Repair, r report.Report) error {
	switch {
	case c.Bool("diff"):
		return writeDiff(c, repairs, r)
	case c.Bool("fix"):
		return errors.Join(listRepairs(c, repairs), writeOutput(c, r))
	}
	return writeOutput(c, r)
}

// cancelOnSignal returns a context that a termination signal cancels. The cause is the exit status that a shell reports for the signal.
func cancelOnSignal(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	for _, sig := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM} {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(signals, sig)
		}
	}
	go func() {
		select {
		case sig := <-signals:
			cancel(exitStatus(128 + sig.(syscall.Signal)))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { signal.Stop(signals); cancel(nil) }
}

func buildScanSettings(c *cli.Context) (scan.Settings, error) {
	isExcluded, err := applyRepositorySettings(c)
	if err != nil {
		return scan.Settings{}, err
	}
	s, err := loadCommandSettings(c, "ignore")
	if err != nil {
		return scan.Settings{}, err
	}
	settings := scan.Settings{Rules: s.EnabledRules(), IsExcluded: isExcluded, IsRuleID: func(name string) bool {
		return slices.ContainsFunc(rules.All(), func(rule advisor.Rule) bool { return string(rule.ID) == name })
	}}
	if settings.Stated, settings.EarlierReleases, err = parseStagedTargetFlags(c); err != nil {
		return settings, err
	}
	if c.IsSet("java") {
		installed, _, err := resolveLocalTarget(c, "")
		if err != nil {
			return settings, err
		}
		settings.Stated.Build, settings.Stated.Installed = installed.Build, installed.Installed
	}
	settings.Installed = sync.OnceValue(func() flagdb.Build {
		installed, _ := jdk.Find(s.Java) // with none, the release is unknown
		return installed.Build
	})
	if settings.From, err = parseFromFlag(c); err != nil {
		return settings, err
	}
	switch {
	case c.Bool("fix") && c.Bool("diff"):
		return settings, errors.New("use --fix or --diff, not both")
	case c.Bool("fix"):
		settings.Mode = scan.Fix
	case c.Bool("diff") || getOutputFormat(c) == report.SARIF: // SARIF includes the repairs
		settings.Mode = scan.Diff
	}
	return settings, nil
}

// writeDiff writes the patch instead of the report, and the remaining findings on stderr.
func writeDiff(c *cli.Context, repairs []scan.Repair, remaining report.Report) error {
	var patch []byte
	for _, repair := range repairs {
		patch = append(patch, repair.Patch()...)
	}
	var err error
	if path := c.String("output"); path != "" && path != "-" {
		err = atomicfile.WriteOutput(path, patch, 0o600)
	} else {
		_, err = c.App.Writer.Write(patch)
	}
	if err != nil || len(remaining.Findings) == 0 && len(repairs) > 0 {
		return err
	}
	return remaining.Write(c.App.ErrWriter, getOutputFormat(c))
}

func listRepairs(c *cli.Context, repairs []scan.Repair) error {
	p := report.NewPrinter(c.App.ErrWriter)
	options := 0
	for _, repair := range repairs {
		options += len(repair.Changes)
		for _, change := range repair.Changes {
			p.Line(fmt.Sprintf("%s: %s", change.Option.Origin, change))
		}
	}
	if options > 0 {
		p.Line(fmt.Sprintf("jvet: repaired %s in %s", units.FormatCount(options, "option"), units.FormatCount(len(repairs), "file")))
	}
	return p.Flush()
}
