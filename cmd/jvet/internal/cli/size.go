package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jvet/advisor"
	"jvet/advisor/logfiles"
	"jvet/advisor/patch"
	"jvet/advisor/report"
	"jvet/advisor/sizing"
	"jvet/cmd/jvet/internal/monitor"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
	"jvet/rules"
)

func newSizeCommand() *cli.Command {
	return &cli.Command{
		Name:      "size",
		Usage:     "Size the container from the JSON reports of one application's runs",
		UsageText: "jvet size [options] REPORT...\n\njvet size --format kubernetes reports/",
		Description: "Each REPORT is a file that JVET_REPORT wrote, or a directory of them. The result covers every run.\n" +
			"The saving and the change of options are relative to the last REPORT.",
		Flags:  newOutputFlags(report.Prometheus, report.Kubernetes, report.Compose, report.Systemd),
		Action: runSize,
	}
}

func runSize(c *cli.Context) error {
	paths, err := listReportPaths(c.Args().Slice())
	if err != nil {
		return err
	}
	result := report.MergedSizing{Schema: report.Schema}
	var recommendations []sizing.Recommendation
	var latestOptions []jvm.Option
	for _, path := range paths {
		saved, err := readRunReport(c, path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if saved.History != nil {
			if result.Application != "" && result.Application != saved.History.Application {
				return fmt.Errorf("%s is a report of %q, and an earlier one is of %q; size one application at a time", path, saved.History.Application, result.Application)
			}
			result.Application = saved.History.Application
		}
		recommendation := getSizing(saved)
		if result.Runs = append(result.Runs, report.RunSizing{Source: path, Sizing: recommendation}); recommendation != nil {
			recommendations, latestOptions = append(recommendations, *recommendation), findUserOptions(saved, *recommendation)
		}
	}
	if len(recommendations) == 0 {
		return errors.New("no report supports a sizing: each run was too short or too idle; size a run under load")
	}
	if result.Sizing = new(sizing.Merge(recommendations)); len(recommendations) > 1 {
		result.Sizing.Patch = rebaseSizingPatch(*result.Sizing, latestOptions)
	}
	return writeOutput(c, result)
}

// listReportPaths replaces each directory in operands with its JSON files, oldest first, and drops repeated files.
func listReportPaths(operands []string) (paths []string, err error) {
	if len(operands) == 0 {
		return nil, errors.New("size needs at least one JSON report; write one with JVET_REPORT=report.json")
	}
	visited := logfiles.FileIdentities{}
	for _, operand := range operands {
		files := []string{operand}
		if entries, err := os.ReadDir(operand); err == nil {
			if files = listJSONFiles(operand, entries); len(files) == 0 {
				return nil, fmt.Errorf("the directory %s contains no .json file", operand)
			}
		}
		for _, file := range files {
			if info, err := os.Stat(file); err != nil || visited.Add(info) { // the reader reports the error
				paths = append(paths, file)
			}
		}
	}
	return paths, nil
}

func listJSONFiles(directory string, entries []os.DirEntry) (paths []string) {
	modified := map[string]int64{}
	for _, entry := range entries {
		path := filepath.Join(directory, entry.Name())
		format, _ := report.FormatOf(path)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && format == report.JSON {
			paths, modified[path] = append(paths, path), info.ModTime().UnixNano()
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(modified[a], modified[b]) })
	return paths
}

func readRunReport(c *cli.Context, path string) (report.Report, error) {
	input := c.App.Reader
	if path != logfiles.Stdin {
		file, err := os.Open(path)
		if err != nil {
			return report.Report{}, monitor.RootCause(err)
		}
		defer file.Close()
		input = file
	}
	saved, err := report.Read(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	if err == nil && saved.Run == nil {
		err = errors.New("the report is not of a run, so it does not show non-heap memory; write one with JVET_REPORT=report.json")
	}
	return saved, err
}

// getSizing returns the sizing in saved. It computes one for a report that has none, as from an earlier release.
func getSizing(saved report.Report) *sizing.Recommendation {
	if saved.Sizing != nil {
		return saved.Sizing
	}
	facts := advisor.NewFacts(advisor.Input{
		Target: hotspot.Target{Build: saved.JDK, Machine: saved.Machine}, GC: saved.GC, Run: saved.Run,
		CommandLine: cmdline.CommandLine{Options: jvm.NewOptions(saved.Options...)},
	})
	return advisor.Advise(facts, rules.All()).Sizing
}

// findUserOptions returns the options of saved, or at least those that a sizing sets, without the changes of JVET_APPLY.
func findUserOptions(saved report.Report, r sizing.Recommendation) []jvm.Option {
	if r.Heap == 0 {
		return jvm.NewOptions(saved.Options...)
	}
	return r.Patch.Invert().Apply(jvm.NewOptions(r.Options...))
}

// rebaseSizingPatch returns the patch that gives a run with options the heap and collector options of merged.
func rebaseSizingPatch(merged sizing.Recommendation, options []jvm.Option) jvm.Patch {
	if merged.Heap == 0 {
		return jvm.Patch{}
	}
	present := patch.Editor{Options: options}.FindSetters(patch.SizingFlags()...)
	return patch.Diff(present, jvm.NewOptions(merged.Options...))
}
