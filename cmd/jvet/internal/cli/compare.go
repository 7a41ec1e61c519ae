package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jvet/advisor/logfiles"
	"jvet/advisor/report"
	"jvet/cmd/jvet/internal/config"
)

func newCompareCommand() *cli.Command {
	return &cli.Command{
		Name:        "compare",
		Usage:       "Compare GC logs or saved JSON reports",
		UsageText:   "jvet compare [options] A B...",
		Description: "Each of A, B... is a log, a directory or archive of rotated logs, or a JSON report. Changes are shown against A.",
		Flags:       append(newSettingFlags(analyzeSettings...), newReportFlags(0)...),
		Action: func(c *cli.Context) error {
			if c.NArg() < 2 {
				return errors.New("compare needs at least two GC logs or JSON reports")
			}
			s, err := loadCommandSettings(c, analyzeSettings...)
			if err != nil {
				return err
			}
			comparison := report.Comparison{Schema: report.Schema}
			for _, path := range c.Args().Slice() {
				r, err := loadReport(c, s, path)
				if err != nil {
					return err
				}
				r.Source = path
				comparison.Reports = append(comparison.Reports, r)
			}
			return writeResult(c, comparison)
		},
	}
}

// loadReport reads path as a JSON report if its name or content shows one, and otherwise as a log.
func loadReport(c *cli.Context, s config.Settings, path string) (report.Report, error) {
	input := c.App.Reader
	if path != logfiles.Stdin {
		file, err := os.Open(path)
		if err != nil {
			return analyzeLogs(c, s, nil, path) // reports the error
		}
		defer file.Close()
		input = file
	}
	// Only the first JSON value is consumed, which in a log of JSON lines is the first line.
	var consumed bytes.Buffer
	saved, err := report.Read(transform.NewReader(io.TeeReader(input, &consumed), unicode.BOMOverride(transform.Nop)))
	if format, _ := report.FormatOf(path); format == report.JSON || !errors.Is(err, report.ErrNotReport) {
		if err == nil && saved.GC == nil {
			err = errors.New("the report has no GC statistics; compare reports of a run or of jvet analyze")
		}
		if err != nil {
			return saved, fmt.Errorf("%s: %w", path, err)
		}
		return saved, nil
	}
	if info := statStream(input); info != nil && info.Mode()&fs.ModeNamedPipe != 0 {
		path = logfiles.Stdin // a pipe cannot be read again from its start
	}
	return analyzeLogs(c, s, io.MultiReader(&consumed, input), path)
}
