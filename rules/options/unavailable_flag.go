package options

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/advisor/sizing"
	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// UnavailableFlag returns the rule unavailable-flag.
func UnavailableFlag() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.UnavailableFlag,
		Title: "The option requires a later JDK, or another vendor's build",
		Explanation: `Some options were added in a later release or update. Others are in the release but not in every build of
it: Oracle's builds have no Shenandoah, and some flags exist only in debug builds.

--fix selects the most similar collector that this JDK has, converts a GC -Xlog to the options of JDK 8, converts a
percentage of a known memory limit to -Xmx, and deletes the other options.`,
		Check: checkDiagnosticKinds(describeUnavailable, flagdb.TooNew, flagdb.NotInBuild),
	}
}

func describeUnavailable(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	option := diagnostic.Option
	name, value := curated.SplitOption(option)
	fix := deleteIfSafe(f, option)
	deprecation, _ := curated.FindDeprecation(option)
	var reason string
	switch percent, err := units.ParseDecimal(value); {
	case len(diagnostic.Replacements) > 0:
		fix = replaceOption(f, option, diagnostic.Replacements...)
	case deprecation.IsProtected:
		fix = jvm.Patch{}
	case findSelectedCollector(option) != "":
		fix = f.Editor.SwitchCollector(chooseFallbackCollector(f))
	case len(deprecation.Replacements) > 0:
		fix = buildReplacementPatch(f, diagnostic, deprecation)
	case name == "-Xlog" && option.String() != option.Text: // the translation could move masked text into a file name
		fix = jvm.Patch{}
	case name == "-Xlog":
		fix = replaceOption(f, option, convertXlogToLegacy(value)...)
	case name == "MaxRAMPercentage" && f.Outcome.Setting("MaxHeapSize").Explicit():
		fix = replaceOption(f, option)
	case name == "MaxRAMPercentage" && err == nil && f.Target.Machine.MemoryLimit > 0:
		fix = replaceOption(f, option, "-Xmx"+sizing.RoundDown(f.Target.Machine.MemoryLimit.Times(percent/100)).FormatOption())
	case name == "MaxRAMPercentage":
		reason = "Set the heap with -Xmx."
	}
	return newDiagnosticFinding(f, diagnostic, fix, reason)
}

// chooseFallbackCollector returns the substitute for a concurrent collector that this JDK does not have.
func chooseFallbackCollector(f *advisor.Facts) jvm.Collector {
	if f.Target.Flag("UseZGC").Unlock == "" && patch.SupportsCollector(f.Target, jvm.ZGC) {
		return jvm.ZGC
	}
	return jvm.G1
}

// convertXlogToLegacy returns the JDK 8 options equivalent to the -Xlog value.
func convertXlogToLegacy(value string) []string {
	log := parseXlog(value)
	if !slices.ContainsFunc(log.selectors, func(s string) bool { return strings.HasPrefix(s, "gc") }) {
		return nil
	}
	options := []string{"-verbose:gc"}
	if slices.ContainsFunc(log.selectors, func(s string) bool { return strings.HasPrefix(s, "gc*") }) {
		options = []string{"-XX:+PrintGCDetails"}
	}
	if slices.Contains(log.decorators, "time") || slices.Contains(log.decorators, "utctime") {
		options = append(options, "-XX:+PrintGCDateStamps")
	}
	if log.output == "" || log.output == "stdout" || log.output == "stderr" {
		return options
	}
	options = append(options, "-Xloggc:"+strings.Trim(strings.TrimPrefix(log.output, "file="), `"`))
	rotation := map[string]string{"filecount": "5", "filesize": "20m"} // the defaults of -Xlog
	for _, setting := range log.settings {
		key, value, _ := strings.Cut(setting, "=")
		rotation[key] = value
	}
	if rotation["filecount"] == "0" {
		return options
	}
	return append(options, "-XX:+UseGCLogFileRotation", "-XX:NumberOfGCLogFiles="+rotation["filecount"], "-XX:GCLogFileSize="+rotation["filesize"])
}
