package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"

	"github.com/urfave/cli/v2"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/jarscan"
	"jvet/advisor/report"
	"jvet/advisor/ruleid"
	"jvet/advisor/scan"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
)

// scanCode scans the code of request for the target and the previous release of input. It returns nil if there is none.
func scanCode(c *cli.Context, request jarscan.Request, input advisor.Input) *jarscan.Result {
	// The index stays live to the end, and the rest of a scan allocates little.
	defer debug.SetGCPercent(debug.SetGCPercent(50))
	status := newStatusLine(c)
	defer status.clear()
	request.Release, request.Installed, request.Previous = input.Target.Release, input.Target.Installed, input.PreviousRelease
	request.OnProgress = status.showProgress
	return jarscan.Scan(c.Context, request)
}

// reportMissingJar returns a note if the argument of -jar does not exist, as when only the options of another host are checked.
func reportMissingJar(line cmdline.CommandLine) []advisor.Finding {
	if len(line.Program) < 2 || line.Program[0] != "-jar" {
		return nil
	}
	if _, err := os.Stat(line.Program[1]); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return []advisor.Finding{{
		Rule: ruleid.UnreadableArchive, Severity: advisor.Info,
		Message: evidence.Format("%s was not checked: it does not exist here", evidence.Name("path", jvm.Mask(line.Program[1]))),
	}}
}

// splitCodePaths separates the archives and class directories among the arguments from the paths for the file scanner.
// If the JDK is stated, the archives directly in any other directory are code too.
func splitCodePaths(c *cli.Context) (codePaths, otherPaths []string) {
	for _, path := range c.Args().Slice() {
		switch info, err := os.Stat(path); {
		case err != nil:
			otherPaths = append(otherPaths, path) // the file scanner reports it
		case !info.IsDir() && jarscan.HasArchiveExtension(path):
			codePaths = append(codePaths, path)
		case info.IsDir() && jarscan.IsClassDirectory(path):
			codePaths, otherPaths = append(codePaths, path), append(otherPaths, path)
		default:
			otherPaths = append(otherPaths, path)
			if c.IsSet("jdk") || c.IsSet("java") {
				codePaths = append(codePaths, jarscan.ListArchives(path)...)
			}
		}
	}
	return codePaths, otherPaths
}

// scanFiles is scan.Paths, except that the paths need not contain a file to check if there is code.
func scanFiles(ctx context.Context, paths []string, settings scan.Settings, hasCode bool) (scan.Result, error) {
	if hasCode && len(paths) == 0 {
		return scan.Result{}, nil
	}
	result, err := scan.Paths(ctx, paths, settings)
	if hasCode && result.Files == 0 { // the only note without a file is that none was found
		result.Findings = slices.DeleteFunc(result.Findings, func(f advisor.Finding) bool { return f.Severity == advisor.Info })
	}
	return result, err
}

// addCodeFindings checks the archives and class directories in paths, and adds the outcome to r.
func addCodeFindings(c *cli.Context, paths []string, settings scan.Settings, r *report.Report) error {
	if len(paths) == 0 {
		return nil
	}
	input := advisor.Input{Target: hotspot.Target{Build: settings.Stated.Build, Installed: settings.Stated.Installed}, PreviousRelease: settings.From}
	if !input.Target.Release.Known() {
		input.Target.Build = settings.Installed()
	}
	if !input.Target.Release.Known() {
		return fmt.Errorf("cannot check %s: no JDK is installed; name a version with --jdk", paths[0])
	}
	rules := slices.DeleteFunc(slices.Clone(settings.Rules), func(rule advisor.Rule) bool { return rule.Requires&advisor.Code == 0 })
	checkCode := func(input advisor.Input) report.Report {
		input.Code = scanCode(c, jarscan.NewPathRequest(paths), input)
		facts := advisor.NewFacts(input)
		return report.New(facts, advisor.Advise(facts, rules))
	}
	code := checkCode(input)
	r.Code, r.Patch, r.Findings = code.Code, code.Patch, append(r.Findings, code.Findings...)
	for _, release := range settings.EarlierReleases {
		for _, finding := range checkCode(advisor.Input{Target: hotspot.Target{Release: release}}).Findings {
			// The newest release has the other problems too.
			if isTooNew := finding.Rule == ruleid.ClassVersion || finding.Rule == ruleid.NewerAPI; isTooNew && finding.Severity > advisor.Info {
				r.Findings = append(r.Findings, finding)
			}
		}
	}
	return nil
}
