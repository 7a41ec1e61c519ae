package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/pattern"

	"jvet/advisor/baseline"
	"jvet/advisor/report"
	"jvet/advisor/scan"
	"jvet/cmd/jvet/internal/config"
	"jvet/cmd/jvet/internal/monitor"
	"jvet/flagdb/lazyinit"
	"jvet/flagdb/units"
	"jvet/launcher/atomicfile"
)

// This file has the parts of "jvet check PATH…" for running it as a gate in many repositories.

func newRepositoryFlags() []cli.Flag {
	return []cli.Flag{
		&cli.GenericFlag{Name: "exclude", Usage: "skip the paths that match `PATTERNS`, separated by commas: vendor, *.bat, src/**/old", Value: &flagValue{list: true}},
		&cli.StringFlag{Name: "baseline", Usage: "report only the findings that the baseline `FILE` does not list", TakesFile: true},
		&cli.StringFlag{Name: "write-baseline", Usage: "accept all current findings, by writing them to `FILE`", TakesFile: true, Action: checkOutput},
		&cli.BoolFlag{Name: "summary", Usage: "count the findings by rule and by directory instead of listing them", DisableDefaultText: true},
	}
}

// rejectRepositoryFlags returns an error if a flag that applies only to files is set.
func rejectRepositoryFlags(c *cli.Context) error {
	for _, flag := range newRepositoryFlags() {
		if name := flag.Names()[0]; c.IsSet(name) {
			return fmt.Errorf("--%s is for files and directories, not for a command line", name)
		}
	}
	return nil
}

// applyRepositorySettings sets the flags that .jvet-check.toml has and the command line does not. It returns the
// predicate for the excluded paths of both, or nil.
func applyRepositorySettings(c *cli.Context) (isExcluded func(path string) bool, err error) {
	settings, err := config.LoadRepositorySettings(c.Args().First())
	if err != nil {
		return nil, err
	}
	directory := filepath.Dir(settings.File)
	for name, value := range settings.Flags {
		if name == "baseline" {
			value = filepath.Join(directory, value)
		}
		if name == "exclude" || c.IsSet(name) && name != "ignore" || name == "jdk" && c.IsSet("java") {
			continue
		}
		if err := c.Set(name, value); err != nil {
			return nil, fmt.Errorf("%s: %w", settings.File, err)
		}
	}
	if _, err := parseFailLevel(c); err != nil {
		return nil, fmt.Errorf("%s: %w", settings.File, err)
	}
	var matchers []func(path string) bool
	for _, source := range [][2]string{{".", c.String("exclude")}, {directory, settings.Flags["exclude"]}} {
		for glob := range strings.FieldsFuncSeq(source[1], func(r rune) bool { return r == ',' }) {
			matcher, err := compileExclusion(source[0], strings.TrimSpace(glob), c.Args().Slice())
			if err != nil {
				return nil, fmt.Errorf("exclude pattern %q: %w", glob, err)
			}
			matchers = append(matchers, matcher)
		}
	}
	if matchers == nil {
		return nil, nil
	}
	return func(path string) bool {
		return slices.ContainsFunc(matchers, func(matches func(string) bool) bool { return matches(path) })
	}, nil
}

// compileExclusion returns the predicate for a glob. As in .gitignore, one without a slash matches a name at any depth, and
// one with a slash is relative to directory. For a path outside directory, it is relative to the one of roots that contains it.
func compileExclusion(directory, glob string, roots []string) (func(path string) bool, error) {
	glob = strings.TrimSuffix(filepath.ToSlash(glob), "/")
	prefix := "(^|/)"
	if strings.Contains(glob, "/") {
		prefix, glob = "^", strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	}
	lazyinit.Shell.Init()
	expression, err := pattern.Regexp(glob, pattern.Filenames|pattern.GlobLeadingDot)
	if err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile(prefix + "(?:" + expression + ")(/|$)")
	var bases []string
	for _, base := range append([]string{directory}, roots...) {
		if info, err := os.Stat(base); err == nil && info.IsDir() {
			bases = append(bases, scan.ResolvePath(base))
		}
	}
	return func(path string) bool {
		for _, base := range bases {
			if relative, err := filepath.Rel(base, path); err == nil && filepath.IsLocal(relative) {
				return relative != "." && compiled.MatchString(filepath.ToSlash(relative))
			}
		}
		return false
	}, err
}

// loadBaseline reads --baseline. It returns nil if that is not set, or is about to be replaced.
func loadBaseline(c *cli.Context) (*baseline.Baseline, error) {
	path := c.String("baseline")
	if path == "" || c.IsSet("write-baseline") {
		return nil, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the baseline %q: %w; create it with --write-baseline", path, monitor.RootCause(err))
	}
	accepted, err := baseline.Decode(path, content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &accepted, nil
}

// writeBaseline writes findings to --write-baseline, and returns that baseline.
func writeBaseline(c *cli.Context, findings []report.Finding) (*baseline.Baseline, error) {
	path := c.String("write-baseline")
	accepted := baseline.New(path, findings)
	if err := wrapWriteError(path, atomicfile.WriteOutput(path, accepted.Encode(), 0o644)); err != nil {
		return nil, err
	}
	printMessage(c.App.ErrWriter, fmt.Sprintf("wrote %s to %s", units.FormatCount(len(findings), "finding"), path))
	return &accepted, nil
}

// attachEdits adds a file's repair to each finding that it resolves. The edits are verified only as a whole.
func attachEdits(findings []report.Finding, repairs []scan.Repair) {
	byOrigin := map[string][]report.Edit{}
	for _, repair := range repairs {
		var edits []report.Edit
		for _, edit := range repair.Edits() {
			edits = append(edits, report.Edit{StartLine: edit.Start.Line, StartColumn: edit.Start.Column, EndLine: edit.End.Line, EndColumn: edit.End.Column, Text: edit.Text})
		}
		for _, change := range repair.Changes {
			byOrigin[change.Option.Origin.String()+change.Option.String()] = edits
		}
	}
	for i, finding := range findings {
		findings[i].Edits = byOrigin[finding.Origin+finding.Option]
	}
}
