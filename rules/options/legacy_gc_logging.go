package options

import (
	"slices"
	"strconv"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// LegacyGCLogging returns the rule legacy-gc-logging.
func LegacyGCLogging() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.LegacyGCLogging,
		Title: "GC logging uses the options of JDK 8",
		Explanation: `From JDK 9, -Xlog replaces -Xloggc and the PrintGC flags. -Xloggc, PrintGC and
PrintGCDetails still have an effect, with a warning; the JVM rejects the others.

--fix writes one -Xlog with the same file, rotation, timestamps and detail. A log that JDK 8 did not rotate gets
filecount=0, because -Xlog would otherwise keep only about the last 100 MB.`,
		Check: checkLegacyLogging,
	}
}

func isLegacyLogging(f *advisor.Facts, diagnostic hotspot.Diagnostic) bool {
	legacyKinds := []flagdb.DiagnosticKind{flagdb.Removed, flagdb.Obsolete, flagdb.Deprecated, flagdb.Unrecognized}
	if f.Target.Release.Major < 9 || !slices.Contains(legacyKinds, diagnostic.Kind) {
		return false
	}
	_, legacy := curated.FindLogging(diagnostic.Option)
	return legacy && (diagnostic.Kind != flagdb.Unrecognized || suggestFlag(diagnostic.Option.FlagName()) == "")
}

func checkLegacyLogging(f *advisor.Facts) []advisor.Finding {
	var diagnosed []jvm.Option
	matches := func(diagnostic hotspot.Diagnostic) bool { return isLegacyLogging(f, diagnostic) }
	for _, diagnostic := range f.Outcome.Diagnostics {
		if matches(diagnostic) && isApplicable(f, diagnostic) {
			diagnosed = append(diagnosed, diagnostic.Option)
		}
	}
	if len(diagnosed) == 0 {
		return nil
	}
	log := readLegacyLog(f)
	primary := diagnosed[0] // the option that -Xlog replaces
	// A repair removes every option with the same text, so the first of several identical -Xloggc options is the primary
	// one.
	if i := slices.IndexFunc(diagnosed, func(o jvm.Option) bool { return o.Text == log.file.Text }); i >= 0 {
		primary = diagnosed[i]
	}
	combined := replaceOption(f, primary)
	for _, option := range log.options {
		if !slices.Contains(diagnosed, option) {
			combined.Remove = append(combined.Remove, option.Text)
		}
	}
	if xlog := log.formatXlog(f); xlog != "" {
		combined.Add = []string{xlog}
	}
	return reportDiagnostics(f, matches, func(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
		diagnostic.Detail = ""
		if diagnostic.Option == primary {
			reason := "From JDK 9, one -Xlog replaces all GC logging options."
			if f.CommandLine.IsIncomplete && log.file.Text == "" {
				reason += " If an -Xloggc is set elsewhere, the -Xlog must name its file."
			}
			return newDiagnosticFinding(f, diagnostic, combined, reason)
		}
		finding := newDiagnosticFinding(f, diagnostic, replaceOption(f, diagnostic.Option))
		if finding.IsRepair && len(combined.Add) > 0 {
			finding.Detail = evidence.Format("Delete it: the -Xlog that replaces %s covers it.", evidence.Options("replaced_option", primary.Text))
		}
		return finding
	})
}

// legacyLog is the GC log that the options of JDK 8 describe.
type legacyLog struct {
	options               []jvm.Option
	file                  jvm.Option
	values                map[string]string // the last value of each option; "+" for an enabled boolean flag
	selectors, decorators []string
}

func readLegacyLog(f *advisor.Facts) legacyLog {
	log := legacyLog{values: map[string]string{}}
	for _, option := range f.CommandLine.Options {
		if _, legacy := curated.FindLogging(option); !legacy {
			continue
		}
		log.options = append(log.options, option)
		name, value := curated.SplitOption(option)
		if name == "-Xloggc" {
			log.file = option
		}
		if value == "" && !strings.HasPrefix(option.Text, "-XX:-") {
			value = "+"
		}
		log.values[name] = value
	}
	for _, option := range log.options {
		if name, _ := curated.SplitOption(option); log.values[name] == "" {
			continue
		}
		mapping, _ := curated.FindLogging(option)
		i := slices.IndexFunc(mapping.Selectors, func(s string) bool { return isGeneralSelector(s) || isAccepted(f, "-Xlog:"+s) })
		if i >= 0 && !slices.Contains(log.selectors, mapping.Selectors[i]) {
			log.selectors = append(log.selectors, mapping.Selectors[i])
		}
		if mapping.Decorator != "" && !slices.Contains(log.decorators, mapping.Decorator) {
			log.decorators = append(log.decorators, mapping.Decorator)
		}
	}
	return log
}

func isGeneralSelector(selector string) bool { return selector == "gc" || selector == "gc*" }

// formatXlog returns the equivalent -Xlog option, or "" if the options log nothing.
func (l legacyLog) formatXlog(f *advisor.Facts) string {
	// A later selector overrides an earlier one, so the general one goes first.
	selectors := slices.DeleteFunc(slices.Clone(l.selectors), isGeneralSelector)
	for _, general := range []string{"gc*", "gc"} {
		if slices.Contains(l.selectors, general) {
			selectors = slices.Insert(selectors, 0, general)
			break
		}
	}
	if len(selectors) == 0 {
		return ""
	}
	output, rotation := "stdout", ""
	switch file := l.values["-Xloggc"]; {
	case file == "/dev/stderr":
		output = "stderr"
	case file == "" || file == "+" || file == "/dev/stdout":
	case strings.Contains(file, ":"):
		output, rotation = `file="`+file+`"`, l.formatRotation(f)
	default:
		output, rotation = "file="+file, l.formatRotation(f)
	}
	option := "-Xlog:" + strings.Join(selectors, ",")
	if output == "stdout" && len(l.decorators) == 0 {
		return option
	}
	decorators := strings.Join(append(l.decorators, "uptime", "level", "tags"), ",")
	return strings.TrimSuffix(strings.Join([]string{option, output, decorators, rotation}, ":"), ":")
}

func (l legacyLog) formatRotation(f *advisor.Facts) string {
	count, size := l.values["NumberOfGCLogFiles"], l.values["GCLogFileSize"]
	for _, option := range f.CommandLine.Options {
		if strings.HasPrefix(option.Text, "-Xlog:") && slices.Contains(strings.FieldsFunc(option.Text, isXlogSeparator), l.values["-Xloggc"]) {
			return "" // the first option for a file sets its rotation
		}
	}
	switch {
	case l.values["UseGCLogFileRotation"] != "" && count != "0" && size != "0":
	case f.CommandLine.IsIncomplete || !l.isWrittenForJDK8(f):
		return "" // -Xloggc rotates by default from 9
	default:
		return "filecount=0"
	}
	if n, err := strconv.Atoi(count); err == nil && n > hotspot.MaxLogFileCount {
		count = strconv.Itoa(hotspot.MaxLogFileCount)
	}
	var parts []string
	if count != "" {
		parts = append(parts, "filecount="+count)
	}
	if size != "" {
		parts = append(parts, "filesize="+size)
	}
	return strings.Join(parts, ",")
}

func isXlogSeparator(r rune) bool { return r == ':' || r == '=' || r == '"' }

// isWrittenForJDK8 reports whether the command line last ran on JDK 8 or earlier.
func (l legacyLog) isWrittenForJDK8(f *advisor.Facts) bool {
	if f.PreviousRelease.Known() {
		return f.PreviousRelease.Major <= 8
	}
	return slices.ContainsFunc(f.Outcome.Diagnostics, func(diagnostic hotspot.Diagnostic) bool {
		return diagnostic.Verdict == flagdb.Fails && isLegacyLogging(f, diagnostic)
	})
}
