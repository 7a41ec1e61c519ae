package hotspot

import (
	"fmt"
	"strconv"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// MaxLogFileCount is the largest filecount that -Xlog accepts.
const MaxLogFileCount = 1000

// readOutput validates an output and its options, and returns its name.
func (e *evaluator) readOutput(option jvm.Option, output, options string) string {
	var console string
	switch output {
	case "", "stdout", "#0":
		console = "stdout"
	case "stderr", "#1":
		console = "stderr"
	}
	if console != "" {
		if e.Release.Major >= 18 && !e.logging.opened[console] {
			e.checkOutputOptions(option, options, false)
		} else if options != "" {
			e.warnIgnoredOutputOptions(option, options, "The JVM ignores these output options for "+console+".")
		}
		e.logging.opened[console] = true
		return console
	}
	path, ok := e.parseLogPath(option, output)
	switch {
	case !ok:
	case e.logging.opened[path] && options != "":
		e.warnIgnoredOutputOptions(option, options, "An earlier option opened this file, so the JVM ignores these output options.")
	case !e.logging.opened[path]:
		e.checkOutputOptions(option, options, true)
		e.openLog(option, path, options)
	}
	return path
}

func (e *evaluator) parseLogPath(option jvm.Option, output string) (string, bool) {
	if number, isIndex := strings.CutPrefix(output, "#"); isIndex {
		if n, err := strconv.Atoi(number); err != nil || n >= 2+len(e.logging.opened) {
			e.reportError(flagdb.BadLogging, option, "No output has that index.")
		}
		return "", false
	}
	path := output
	if kind, rest, typed := strings.Cut(output, "="); typed && !strings.Contains(kind, `"`) {
		if path = rest; kind != "file" {
			e.reportUnknownName(flagdb.BadLogging, option, findUnknownOutputOption(kind), fmt.Sprintf("%q is not an output type; use stdout, stderr or file=PATH.", option.MaskExcerpt(kind)))
			return "", false
		}
	}
	if strings.Contains(path, `"`) {
		if len(path) < 2 || path[0] != '"' || strings.IndexByte(path[1:], '"') != len(path)-2 {
			e.reportError(flagdb.BadLogging, option, "Quotes must enclose the whole file name.")
			return "", false
		}
		path = path[1 : len(path)-1]
	}
	return path, true
}

func (e *evaluator) openLog(option jvm.Option, path, options string) {
	e.logging.opened[path] = true
	if path == "" {
		e.reportError(flagdb.BadLogging, option, "The file path is empty.")
	} else if reason := e.checkWritable(option, path); reason != "" {
		e.reportError(flagdb.BadPath, option, reason)
	} else if !match.InList(strings.ReplaceAll(options, ",", " "), "filecount=0") && e.isDevice(path) {
		e.reportError(flagdb.BadPath, option, fmt.Sprintf("%q is a device, which cannot be rotated; add the output option filecount=0.", option.MaskExcerpt(path)))
	}
}

func (e *evaluator) checkOutputOptions(option jvm.Option, options string, file bool) {
	if options == "" {
		return
	}
	for part := range strings.SplitSeq(options, ",") {
		switch key, value, assigned := strings.Cut(part, "="); {
		case assigned && file && key == "filecount":
			if n, err := strconv.ParseUint(value, 10, 32); err != nil || n > MaxLogFileCount {
				e.reportError(flagdb.BadLogging, option, fmt.Sprintf("filecount must be between 0 and %d.", MaxLogFileCount))
			}
		case assigned && file && key == "filesize":
			if _, ok := parseSize(e.Release, value); !ok {
				var replacements []string
				if normalized := normalizeSize(value); normalized != "" {
					replacements = []string{strings.Replace(option.Text, part, "filesize="+normalized, 1)}
				}
				e.reportError(flagdb.BadLogging, option, "filesize requires an integer with an optional suffix k, m or g.", replacements...)
			}
		case assigned && key == "foldmultilines" && e.Release.Major >= 18:
			if value != "true" && value != "false" {
				e.reportError(flagdb.BadLogging, option, "foldmultilines must be true or false.")
			}
		case file:
			e.reportUnknownName(flagdb.BadLogging, option, findUnknownOutputOption(key), fmt.Sprintf("%q is not an output option; use filecount=N or filesize=SIZE.", option.MaskExcerpt(part)))
		default:
			e.reportUnknownName(flagdb.BadLogging, option, findUnknownOutputOption(key), fmt.Sprintf("%q is not an option of stdout or stderr.", option.MaskExcerpt(part)))
		}
	}
}

// findUnknownOutputOption returns the name of the first of the comma-separated options that no release has, or "".
func findUnknownOutputOption(options string) string {
	for option := range strings.SplitSeq(options, ",") {
		if name, _, _ := strings.Cut(option, "="); !match.InList("filecount filesize foldmultilines", name) {
			return name
		}
	}
	return ""
}

func (e *evaluator) warnIgnoredOutputOptions(option jvm.Option, options, detail string) {
	e.reportDiagnostic("logging", Diagnostic{Kind: flagdb.BadLogging, Verdict: flagdb.Warns, Option: option, Detail: detail, UnknownName: findUnknownOutputOption(options)})
}

// readLogFile checks the file of -Xloggc.
func (e *evaluator) readLogFile(option jvm.Option, path string) {
	if e.Release.Major >= 9 {
		e.readOutput(option, path, "")
		return
	}
	name := path[len(extractDirectory(path)):]
	name = strings.Replace(strings.Replace(name, "%p", "p", 1), "%t", "t", 1)
	if name != "" && !match.OnlyCharacters(strings.ToLower(name), match.Digits+"abcdefghijklmnopqrstuvwxyz-_.") {
		e.reportError(flagdb.BadValue, option, "The file name may contain only letters, digits, the characters - _ . and one each of %p and %t.")
	} else if reason := e.checkWritable(option, path); reason != "" {
		e.reportWarning(vmWarningSink, flagdb.BadPath, option, reason)
	}
}
