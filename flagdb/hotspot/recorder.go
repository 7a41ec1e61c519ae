package hotspot

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// newParameterDiagnostic returns the diagnostic for a parameter that option does not accept in this release.
func newParameterDiagnostic(verdict flagdb.Verdict, option jvm.Option, key, flagName string) Diagnostic {
	detail := fmt.Sprintf("-XX:%s has no parameter %q.", flagName, option.MaskExcerpt(key))
	diagnostic := Diagnostic{Kind: flagdb.BadValue, Verdict: verdict, Option: option, Detail: detail}
	if !flagdb.IsRecorderParameter(key) {
		diagnostic.UnknownName = key
	}
	return diagnostic
}

// splitParameters returns the comma-separated key=value pairs of text. It returns nil if text contains quotes, which
// may enclose a comma, and for Oracle's JDK 8, whose recorder has different parameters.
func (e *evaluator) splitParameters(text string) (pairs [][2]string) {
	isOracle8 := e.Release.Major == 8 && strings.Contains(e.Vendor, "Oracle")
	if !isOracle8 && !strings.ContainsAny(text, `"'`) {
		for _, part := range splitList(text) {
			key, value, _ := strings.Cut(part, "=")
			pairs = append(pairs, [2]string{key, value})
		}
	}
	return pairs
}

// checkRecording checks the parameters of -XX:StartFlightRecording.
func (e *evaluator) checkRecording(option jvm.Option, text string) {
	pairs, seen := e.splitParameters(text), map[string]bool{}
	for i, pair := range pairs {
		key, value := pair[0], pair[1]
		repeated := seen[key] && key != "settings" && match.InList(flagdb.RecordingKeys, key)
		seen[key] = true
		switch detail, normalized := e.validateRecordingValue(key, value); {
		case detail != "" && normalized != "" && value != "":
			e.reportError(flagdb.BadValue, option, key+detail, strings.Replace(option.Text, key+"="+value, key+"="+normalized, 1))
		case detail != "":
			e.reportError(flagdb.BadValue, option, key+detail)
		case repeated:
			e.reportError(flagdb.BadValue, option, key+" may be specified only once.")
		case key == "filename" && !strings.Contains(extractDirectory(value), "%") && extractDirectory(value) != "" && e.isMissing(extractDirectory(value)):
			e.reportError(flagdb.BadPath, option, describeMissingDirectory(option, extractDirectory(value)))
		case key == "settings":
			if !match.InList("default profile none", strings.TrimSuffix(value, ".jfc")) && e.isMissing(value) {
				e.reportError(flagdb.BadPath, option, fmt.Sprintf("The settings %q are neither default, profile nor a file.", option.MaskExcerpt(value)))
			}
		case match.InList(flagdb.RecordingKeys, key), key == "flush-interval" && e.Release.Major >= 14, key == "report-on-exit" && e.Release.Major >= 25:
		case e.Release.Major < 17:
			e.reportDiagnostic(unconditionalSink, newParameterDiagnostic(flagdb.Fails, option, key, "StartFlightRecording"))
		case strings.Contains(key, "#"), key == "help":
		case !slices.ContainsFunc(pairs[i+1:], func(later [2]string) bool { return later[0] == key }): // the last value is used
			e.checkRecordingSetting(option, key, value, pairs)
		}
	}
}

// checkRecordingSetting checks a parameter that sets an option of the .jfc files that pairs select.
func (e *evaluator) checkRecordingSetting(option jvm.Option, key, value string, pairs [][2]string) {
	values, exists := flagdb.LookupRecordingSetting(e.Release, key)
	for _, pair := range pairs {
		if pair[0] == "settings" && pair[1] == "none" {
			exists = false
		} else if pair[0] == "settings" && !match.InList("default profile", pair[1]) {
			return // a custom file defines its own options
		}
	}
	if !exists {
		e.reportDiagnostic("jfr+start", newParameterDiagnostic(flagdb.Warns, option, key, "StartFlightRecording"))
	} else if len(values) > 0 && !slices.Contains(values, value) && !jvm.HasPlaceholder(value) {
		e.reportError(flagdb.BadValue, option, fmt.Sprintf("%s must be one of %s.", key, strings.Join(values, ", ")))
	}
}

// validateRecordingValue returns the constraint that value violates, to follow key in a sentence, and the valid form
// of value if that is unambiguous.
func (e *evaluator) validateRecordingValue(key, value string) (detail, normalized string) {
	unit := strings.TrimLeft(value, match.Digits)
	number := strings.TrimSuffix(value, unit)
	strict := e.Release.Major >= 17 // earlier releases ignore letter case, and the end of a size
	switch key {
	case "delay", "duration", "maxage":
		if value != "0" && (number == "" || !match.InList("ns us ms s m h d", unit)) {
			if unit = strings.ToLower(cmp.Or(unit, "s")); number != "" && match.InList("s m h d sec min mins hr hour hours day days", unit) {
				normalized = number + unit[:1]
			}
			return " requires an integer with the unit s, m, h or d.", normalized
		}
		if span, err := time.ParseDuration(value); err == nil && key != "maxage" && span > 0 && span < time.Second {
			return " must be at least 1s.", "1s"
		}
	case "disk", "dumponexit", "path-to-gc-roots":
		if lower := strings.ToLower(value); !match.InList("true false", value) && (strict || value != "" && !match.InList("true false", lower)) {
			if match.InList("true yes on 1 false no off 0", lower) {
				normalized = strconv.FormatBool(match.InList("true yes on 1", lower))
			}
			return " must be true or false.", normalized
		}
	case "maxsize":
		if number == "" || strict && unit != "" && !match.InList("k m g kb mb gb b", strings.ToLower(unit)) {
			return " requires an integer with the unit k, m or g.", normalizeSize(value)
		}
	case "name":
		if value != "" && unit == "" {
			return " cannot be a number.", ""
		}
	}
	return "", ""
}

// checkRecorder checks the parameters of the last -XX:FlightRecorderOptions. The JVM does not parse earlier ones.
func (e *evaluator) checkRecorder() {
	setting := e.settings["FlightRecorderOptions"]
	if !setting.Explicit() || setting.Value == "help" && e.Release.Major >= flagdb.RedactionRelease {
		return
	}
	option, seen := setting.effectiveOption(), map[string]bool{}
	for _, pair := range e.splitParameters(setting.Value) {
		switch key, value := pair[0], pair[1]; {
		case match.InList(flagdb.RecordingKeys+" defaultrecording dumponexitpath", key):
			e.reportError(flagdb.BadValue, option, fmt.Sprintf("In OpenJDK, FlightRecorderOptions has no parameter %s; configure a recording with -XX:StartFlightRecording.", key))
		case e.Release.Major < flagdb.RecorderKeyRelease(key):
			e.reportError(flagdb.TooNew, option, fmt.Sprintf("%s requires JDK %d or later.", key, flagdb.RecorderKeyRelease(key)))
		case !match.InList(flagdb.RecorderKeys, key) && flagdb.RecorderKeyRelease(key) == 0:
			e.reportDiagnostic(unconditionalSink, newParameterDiagnostic(flagdb.Fails, option, key, "FlightRecorderOptions"))
		case seen[key]:
			e.reportError(flagdb.BadValue, option, key+" may be specified only once.")
		case flagdb.IsRedactionFilter(key):
			e.checkRedactionFilters(option, key, value)
		case key == "stackdepth" && strings.IndexAny(value, match.Digits) != 0:
			e.reportError(flagdb.BadValue, option, "stackdepth requires an integer.")
		case key == "samplethreads" && e.Release.Major >= 19:
			e.reportWarning("jfr+startup", flagdb.BadValue, option, "samplethreads is deprecated; the recording setting method-profiling replaces it.")
		}
		seen[pair[0]] = true
	}
}

// checkRedactionFilters validates a semicolon-separated list of glob patterns and @files. Its diagnostics have the
// kind Constraint, so that a space in a filter is not classified as a quoting error.
func (e *evaluator) checkRedactionFilters(option jvm.Option, key, value string) {
	list, extendsDefaults := strings.CutPrefix(value, "+")
	filters := strings.Split(list, ";")
	if value == "" {
		e.reportError(flagdb.Constraint, option, fmt.Sprintf("%s requires a filter; %[1]s=none disables redaction.", key))
		return
	}
	for i, filter := range filters {
		if path, isFile := strings.CutPrefix(filter, "@"); isFile && e.isMissing(path) {
			e.reportError(flagdb.BadPath, option, fmt.Sprintf("A filter file in %s does not exist.", key))
			return
		} else if filter == "none" && (i > 0 || extendsDefaults) {
			e.reportError(flagdb.Constraint, option, fmt.Sprintf("The keyword that disables redaction must be first in %s, with no plus sign.", key))
			return
		}
	}
	if !extendsDefaults && filters[0] != "none" {
		e.reportWarning("jfr+redact", flagdb.Constraint, option, fmt.Sprintf("%s replaces the default filters; write %[1]s=+FILTER to add to them.", key))
	}
}
