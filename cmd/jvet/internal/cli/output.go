package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/cmd/jvet/internal/monitor"
	"jvet/launcher/atomicfile"
)

const neverFail = "never"

// newReportFlags returns the flags of every command that reports. failOn is the default of --fail-on, 0 for never.
func newReportFlags(failOn advisor.Severity, formats ...report.Format) []cli.Flag {
	level := neverFail
	if failOn > 0 {
		level = failOn.String()
	}
	return append(newOutputFlags(formats...), &cli.StringFlag{
		Name: "fail-on", Value: level, Usage: "exit 1 for a finding at `LEVEL` or above: info, warning, error or never",
		Action: func(c *cli.Context, _ string) error { _, err := parseFailLevel(c); return err },
	})
}

// newOutputFlags returns --format, which accepts text, json and extraFormats, and --output.
func newOutputFlags(extraFormats ...report.Format) []cli.Flag {
	names := []string{string(report.Text), string(report.JSON)}
	for _, format := range extraFormats {
		if !slices.Contains(names, string(format)) {
			names = append(names, string(format))
		}
	}
	choices := strings.Join(names, ", ")
	return []cli.Flag{
		&cli.StringFlag{
			Name: "format", Usage: "write `FORMAT`: " + choices, DefaultText: "by the extension of --output, else text",
			Action: func(_ *cli.Context, name string) error {
				if !slices.Contains(names, strings.ToLower(name)) {
					return fmt.Errorf("--format %q is not one of %s", name, choices)
				}
				return nil
			},
		},
		&cli.StringFlag{
			Name: "output", Aliases: []string{"o"}, Usage: "write to `FILE` instead of standard output", TakesFile: true,
			Action: func(c *cli.Context, path string) error {
				if format, known := report.FormatOf(path); known && !c.IsSet("format") && !slices.Contains(names, string(format)) {
					return fmt.Errorf("this command cannot write a %s file; its formats are %s", filepath.Ext(path), choices)
				}
				return checkOutput(c, path)
			},
		},
	}
}

// checkOutput rejects a path that is not writable or is also an input, before any long operation.
func checkOutput(c *cli.Context, path string) error {
	if path == "" || path == "-" {
		return nil
	}
	inputs := c.Args().Slice()
	output, _ := os.Stat(path)
	if os.SameFile(output, statStream(c.App.Reader)) && output.Mode().IsRegular() || slices.ContainsFunc(inputs, func(input string) bool { return atomicfile.IsSameFile(input, path) }) {
		return fmt.Errorf("%q is also an input; choose another file", path)
	}
	return wrapWriteError(path, atomicfile.CheckOutput(path))
}

func writeFile(path string, data []byte) error {
	return wrapWriteError(path, atomicfile.WriteOutput(path, data, 0o600))
}

func wrapWriteError(path string, err error) error {
	if err != nil {
		return fmt.Errorf("cannot write %q: %w", path, monitor.RootCause(err))
	}
	return nil
}

func getOutputFormat(c *cli.Context) report.Format {
	if c.IsSet("format") {
		return report.Format(strings.ToLower(c.String("format")))
	}
	format, _ := report.FormatOf(c.String("output"))
	return format
}

// parseFailLevel returns the severity of --fail-on, or 0 for never.
func parseFailLevel(c *cli.Context) (advisor.Severity, error) {
	var level advisor.Severity
	if name := c.String("fail-on"); name != "" && !strings.EqualFold(name, neverFail) && level.UnmarshalText([]byte(name)) != nil {
		return 0, fmt.Errorf("--fail-on %q is not one of info, warning, error, never", name)
	}
	return level, nil
}

// writeResult writes result as --output and --format specify. It returns exitFinding if --fail-on is met.
func writeResult(c *cli.Context, result report.Document) error {
	if err := writeOutput(c, result); err != nil {
		return err
	}
	return checkFailLevel(c, result.MaxSeverity())
}

func writeOutput(c *cli.Context, result report.Writable) error {
	path := c.String("output")
	if path == "" || path == "-" {
		return result.Write(c.App.Writer, getOutputFormat(c))
	}
	var rendered bytes.Buffer
	if err := result.Write(&rendered, getOutputFormat(c)); err != nil {
		return err
	}
	return writeFile(path, rendered.Bytes())
}

func checkFailLevel(c *cli.Context, maxSeverity advisor.Severity) error {
	if level, _ := parseFailLevel(c); level > 0 && maxSeverity >= level {
		return exitFinding
	}
	return nil
}
