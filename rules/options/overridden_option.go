package options

import (
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/curated"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// OverriddenOption returns the rule overridden-option.
func OverriddenOption() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.OverriddenOption,
		Title: "An option has no effect, because another one overrides it",
		Explanation: `Of two options for the same setting, the later one takes precedence. The JVM parses JAVA_TOOL_OPTIONS, then
JDK_JAVA_OPTIONS, then the command line, then _JAVA_OPTIONS. Scripts override their defaults this way, so it gets an info finding.

Three cases are often unintended, and get a warning: _JAVA_OPTIONS overrides the command line, a size such as -Xmx overrides a
percentage such as MaxRAMPercentage regardless of their order, and a later -XX:FlightRecorderOptions discards the
redaction filters of an earlier one.`,
		Check: checkOverriddenOptions,
	}
}

func checkOverriddenOptions(f *advisor.Facts) []advisor.Finding {
	return append(findSuperseded(f), findRepeated(f)...)
}

// findSettingKey returns a key for the setting that option assigns, or "" if a later option for it does not override
// option.
func findSettingKey(option jvm.Option) string {
	name, _ := curated.SplitOption(option)
	switch flags := option.Flags(); {
	case strings.HasPrefix(name, "-D"):
		name, _, _ = strings.Cut(option.Text, "=")
		return name
	case name == "-Xloggc":
		return name
	case name == "-Xmn":
		return name // it sets two flags, which other options may override individually
	case len(flags) == 0 || !strings.HasPrefix(option.Text, "-XX:") && !strings.HasPrefix(name, "-Xm") && name != "-Xss":
		return ""
	case match.AnyPrefix(name, "OnError", "OnOutOfMemoryError", "StartFlightRecording", "VMOptionsFile", "CompileOnly"),
		name == "CompileCommand", strings.HasSuffix(name, "Intrinsic") && !strings.HasPrefix(name, "Use"):
		return "" // these accumulate
	case name == "-Xms":
		return "InitialHeapSize"
	default:
		return flags[0]
	}
}

func findRepeated(f *advisor.Facts) []advisor.Finding {
	last := map[string]int{}
	for i, option := range f.CommandLine.Options {
		if setting := findSettingKey(option); setting != "" && !strings.HasPrefix(setting, "Unlock") && !isRejectedOrIgnored(f, option) {
			last[setting] = i
		}
	}
	var findings []advisor.Finding
	for i, option := range f.CommandLine.Options {
		n, set := last[findSettingKey(option)]
		if !set || n <= i || isRejectedOrIgnored(f, option) {
			continue
		}
		overriding := f.CommandLine.Options[n]
		finding := advisor.Finding{
			Severity: advisor.Info, Option: option,
			Message: evidence.Format("%s is overridden by %s", evidence.Options("option", option.Text), evidence.Options("overriding_option", overriding.Text)),
			Detail:  evidence.Format("The JVM reads %s later, so it takes precedence.", formatWithOrigin("overriding_option", overriding)),
		}
		switch {
		case option.Text == overriding.Text && (f.Has(advisor.RuntimeData)):
			continue
		case option.Text == overriding.Text:
			finding.Message, finding.Detail = evidence.Format("%s is repeated", evidence.Options("option", option.Text)), evidence.Format("%s is identical; keep one.", formatWithOrigin("overriding_option", overriding))
		case overriding.Origin.Source == jvm.OverrideOptions && option.Origin.Source == jvm.CommandLine,
			strings.Contains(option.Text, "redact-") && !strings.Contains(overriding.Text, "redact-"):
			finding.Severity = advisorySeverity(f)
		}
		findings = append(findings, finding)
	}
	return findings
}

// findSuperseded finds flags that another flag overrides regardless of their order.
func findSuperseded(f *advisor.Facts) []advisor.Finding {
	var findings []advisor.Finding
	for _, precedence := range [][]string{ // the overriding flag, then those that it overrides
		{"MaxHeapSize", "MaxRAMPercentage", "MinRAMPercentage", "MaxRAMFraction", "MinRAMFraction"},
		{"InitialHeapSize", "InitialRAMPercentage", "InitialRAMFraction"},
		{"MaxNewSize", "NewRatio"},
	} {
		overridingOptions := f.Outcome.Setting(precedence[0]).SetBy
		if len(overridingOptions) == 0 || f.Outcome.Setting(precedence[0]).Int() == 0 {
			continue
		}
		overriding := overridingOptions[len(overridingOptions)-1]
		for _, overridden := range f.Editor.FindSetters(precedence[1:]...) {
			if isRejectedOrIgnored(f, overridden) {
				continue
			}
			findings = append(findings, advisor.Finding{
				Severity: advisorySeverity(f), Option: overridden,
				Message: evidence.Format("%s has no effect together with %s", evidence.Options("option", overridden.Text), evidence.Options("overriding_option", overriding.Text)),
				Detail:  evidence.Format("%s takes precedence regardless of the order. Delete one of them.", formatWithOrigin("overriding_option", overriding)),
			})
		}
	}
	return findings
}
