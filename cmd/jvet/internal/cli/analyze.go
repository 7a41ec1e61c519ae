package cli

import (
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"jvet/advisor"
	"jvet/advisor/gclog"
	"jvet/advisor/logfiles"
	"jvet/advisor/report"
	"jvet/cmd/jvet/internal/config"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
)

var analyzeSettings = []string{"goal", "max-pause", "ignore"}

func newAnalyzeCommand() *cli.Command {
	return &cli.Command{
		Name:      "analyze",
		Usage:     "Read a saved GC log or an hs_err file, and report what to change",
		UsageText: "jvet analyze [options] LOG... [-- JAVA-OPTIONS...]",
		Description: `A LOG is a file (plain, gzip, bzip2, xz or zstd), a zip or tar archive, a directory, or - for standard input.
All of them are read as one log, in the order in which they were written. --jdk, --memory, --cpus and
the options after -- supply values that are missing from the log's header. An hs_err file may be given alone or with the log.`,
		Flags:  slices.Concat(newTargetFlags(), newSettingFlags(analyzeSettings...), newReportFlags(0, report.HTML, report.Prometheus)),
		Action: runAnalyze,
	}
}

func runAnalyze(c *cli.Context) error {
	paths := c.Args().Slice()
	if len(paths) == 0 {
		if args, _ := getJavaArgs(c); isTerminal(c.App.Reader) || len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			return errors.New("nothing to analyze: name a GC log, or pipe one in")
		}
		paths = []string{logfiles.Stdin}
	}
	s, err := loadCommandSettings(c, analyzeSettings...)
	if err != nil {
		return err
	}
	files, err := readCrashFiles(paths, c.App.Reader)
	if err != nil {
		return err
	}
	result := report.Report{Schema: report.Schema, Findings: []report.Finding{}}
	if len(files.logPaths) > 0 {
		if logResult, err := analyzeLogs(c, s, files.stdin, files.logPaths...); err == nil {
			result = logResult
		} else if len(files.crashes) == 0 {
			return err
		} else {
			printMessage(c.App.ErrWriter, err.Error())
		}
	}
	result.Source = strings.Join(paths, ", ")
	files.addTo(&result, s)
	return writeResult(c, result)
}

// analyzeLogs reports on one log, which may be in many files. It uses no property of this machine.
func analyzeLogs(c *cli.Context, s config.Settings, stdin io.Reader, paths ...string) (report.Report, error) {
	requested, err := parseTargetFlags(c)
	if err != nil {
		return report.Report{}, err
	}
	progress := newStatusLine(c)
	gc, err := logfiles.Reader{Stdin: stdin, Progress: progress.showProgress, Warn: func(message string) {
		progress.clear()
		printMessage(c.App.ErrWriter, message)
	}}.Read(paths...)
	progress.clear()
	if err != nil {
		return report.Report{}, err
	}

	target := buildLogTarget(gc.Header, requested)
	args, _ := getJavaArgs(c)
	facts := advisor.NewFacts(advisor.Input{
		Target: target, CommandLine: buildLogCommandLine(target.Release, gc.Header, args), GC: gc, Goal: s.Goal, MaxPause: s.MaxPause,
	})
	result := report.New(facts, advisor.Advise(facts, s.EnabledRules()))
	result.Source = strings.Join(paths, ", ")
	// These are predictions, and the log shows what the JVM did.
	result.Verdict, result.Ergonomics = "", jvm.Ergonomics{}
	return result, nil
}

// buildLogTarget returns the target that header describes, overridden by requested.
func buildLogTarget(header gclog.Header, requested hotspot.Target) hotspot.Target {
	target := requested
	target.Release, target.VM = cmp.Or(requested.Release, header.Release), cmp.Or(header.VM, requested.VM)
	// A JVM in a container logs the container's limits, so the host may be larger.
	if header.Memory > 0 {
		target.Machine.HostMemory = max(header.Memory, requested.Machine.MemoryLimit)
	}
	if cpus := cmp.Or(header.CPUs, header.TotalCPUs); cpus > 0 {
		target.Machine.HostCPUs = max(cpus, int(math.Ceil(requested.Machine.CPUQuota)))
	}
	return target
}

// buildLogCommandLine returns args if there are any, and otherwise the header's options. They are not merged,
// because the header repeats the user's options in another syntax and adds ergonomic ones.
func buildLogCommandLine(release flagdb.Release, header gclog.Header, args []string) cmdline.CommandLine {
	if len(args) > 0 {
		return cmdline.ParseTokens(release, jvm.NewOptions(args...))
	}
	// The header omits -Xloggc, without which the rotation options would be reported as errors.
	options := slices.DeleteFunc(slices.Clone(header.Options), func(option string) bool { return strings.Contains(option, "GCLogFile") })
	line := cmdline.ParseTokens(release, jvm.NewOptions(options...))
	for i := range line.Options {
		line.Options[i].Origin.Source = "the log's header"
	}
	line.IsIncomplete = line.IsIncomplete || len(line.Options) == 0
	return line
}
