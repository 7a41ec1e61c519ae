package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jvet/advisor"
	"jvet/advisor/crashlog"
	"jvet/advisor/logfiles"
	"jvet/advisor/report"
	"jvet/advisor/ruleid"
	"jvet/cmd/jvet/internal/config"
)

// crashFiles is the hs_err files among the inputs of analyze.
type crashFiles struct {
	crashes  []crashlog.Crash
	logPaths []string  // the other inputs
	stdin    io.Reader // standard input, from its start
}

// readCrashFiles reads each of paths that is an hs_err file, and those directly in a directory.
func readCrashFiles(paths []string, stdin io.Reader) (crashFiles, error) {
	files := crashFiles{stdin: stdin}
	for _, path := range paths {
		isConsumed, err := files.readPath(path)
		if err != nil {
			return files, fmt.Errorf("%s: %w", path, err)
		}
		if !isConsumed {
			files.logPaths = append(files.logPaths, path)
		}
	}
	return files, nil
}

// readPath reports whether path contains only hs_err files. The log reader reports a path that cannot be opened.
func (f *crashFiles) readPath(path string) (isConsumed bool, err error) {
	if path == logfiles.Stdin {
		buffered := bufio.NewReaderSize(f.stdin, crashlog.HeaderSize)
		f.stdin = buffered
		return f.readStream(path, buffered)
	}
	info, _ := os.Stat(path)
	if info != nil && info.IsDir() {
		return f.readDirectory(path)
	}
	if info == nil || !info.Mode().IsRegular() { // reading a pipe would consume it
		return false, nil
	}
	if file, _ := os.Open(path); file != nil {
		defer file.Close()
		return f.readStream(path, bufio.NewReaderSize(file, crashlog.HeaderSize))
	}
	return false, nil
}

func (f *crashFiles) readDirectory(path string) (isConsumed bool, err error) {
	entries, _ := os.ReadDir(path)
	crashCount := len(f.crashes)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "hs_err") && !entry.IsDir() {
			if _, err := f.readPath(filepath.Join(path, entry.Name())); err != nil {
				return false, err
			}
		}
	}
	return len(entries) > 0 && len(f.crashes)-crashCount == len(entries), nil
}

func (f *crashFiles) readStream(path string, input *bufio.Reader) (isConsumed bool, err error) {
	prefix, _ := input.Peek(crashlog.HeaderSize)
	if prefix, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), prefix); !crashlog.HasHeader(prefix) {
		return false, nil
	}
	crash, err := crashlog.Parse(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	crash.File = path
	f.crashes = append(f.crashes, crash)
	return true, err
}

// addTo adds the crashes and their findings to result, before those of the GC log.
func (f *crashFiles) addTo(result *report.Report, s config.Settings) {
	result.Crashes = f.crashes
	for _, rule := range s.EnabledRules() {
		if rule.ID == ruleid.JVMCrash {
			findings := rule.Evaluate(advisor.NewFacts(advisor.Input{Crashes: f.crashes}))
			result.Findings = slices.Insert(result.Findings, 0, report.ConvertFindings(findings)...)
		}
	}
}
