package options

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
	"jvet/flagdb/units"
)

// WrongUnit returns the rule wrong-unit.
func WrongUnit() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.WrongUnit,
		Title: "A value is accepted, but its unit is probably not the intended one",
		Explanation: `Every numeric flag accepts the suffixes k, m and g as powers of 1024, regardless of its unit. MaxGCPauseMillis=200m is therefore 58 hours,
and ThreadStackSize=512k, whose unit is kilobytes, is 512 MB. A size without a suffix is in bytes, and a
percentage ranges up to 100, not 1.`,
		ReportLive: true,
		Check:      checkWrongUnits,
	}
}

func checkWrongUnits(f *advisor.Facts) []advisor.Finding {
	var findings []advisor.Finding
	for _, option := range f.CommandLine.Options {
		if effectiveValue, reason, intended := detectWrongUnit(option); effectiveValue != "" && !isRejectedOrIgnored(f, option) {
			fix := replaceOption(f, option, intended)
			findings = append(findings, advisor.Finding{
				Severity: advisor.Warning, Option: option, Fix: fix,
				Message: evidence.Format("%s means %s", evidence.Options("option", option.Text), effectiveValue), Detail: evidence.Join(evidence.Literal(reason), describeFix(option, fix)),
			})
		}
	}
	return findings
}

const (
	// maxPlausibleStack is 100 times the default stack on Linux x64, more than deep recursion requires.
	maxPlausibleStack = 100 * units.MB
	// minPlausibleSize is the minimum of GCLogFileSize, the smallest useful value of the flags whose unit is bytes.
	minPlausibleSize = 8 * units.KB
	// minImplausibleDuration is the value of 1m. The suffix k is plausible for a duration: 60k ms is about a minute.
	minImplausibleDuration = units.MB
	// minMistakenFraction is the smallest percentage that is read as a fraction of 1: a heap below 10% of the memory is rarely intended.
	minMistakenFraction = 0.1
)

// detectWrongUnit returns the value as the JVM interprets it, the reason, and the probably intended option.
// effectiveValue is "" if the unit is plausible.
func detectWrongUnit(option jvm.Option) (effectiveValue, reason, intended string) {
	name, value := curated.SplitOption(option)
	flags := option.Flags()
	size, err := units.ParseBytes(value)
	if len(flags) == 0 || err != nil {
		return "", "", ""
	}
	digits := strings.TrimRight(value, "kKmMgGtT")
	suffixed, prefix := digits != value, strings.TrimSuffix(option.Text, value)
	switch unit := curated.UnitOf(flags[0]); {
	case suffixed && (unit == curated.Milliseconds || unit == curated.Seconds) && size >= minImplausibleDuration:
		timeUnit := units.Second
		if unit == curated.Milliseconds {
			timeUnit = units.Millisecond
		}
		// The suffix m means milliseconds for a pause, and minutes for an interval or delay.
		if minutes, err := time.ParseDuration(strings.ToLower(value)); err == nil && match.AnySubstring(name, "Interval", "Delay") {
			digits = fmt.Sprintf("%.0f", minutes.Seconds()/float64(timeUnit))
		}
		return formatLongDuration(units.Seconds(size) * timeUnit), fmt.Sprintf("The flag's unit is %s, and the suffix multiplies the number by a power of 1024.", unit), prefix + digits
	case unit == curated.Kilobytes && option.FlagName() != "" && size*units.KB > maxPlausibleStack && (suffixed || size%units.KB == 0):
		return fmt.Sprintf("%s for each stack", size*units.KB), "The flag's unit is kilobytes.", prefix + strconv.Itoa(int(size/units.KB))
	case unit == curated.Bytes && !suffixed && size > 0 && size < minPlausibleSize:
		return fmt.Sprintf("%d bytes", size), "A size without a suffix is in bytes.", prefix + inferSizeUnit(flags[0], size).FormatOption()
	case name == "MaxRAMPercentage" || name == "MinRAMPercentage":
		if fraction, err := units.ParseDecimal(value); err == nil && fraction >= minMistakenFraction && fraction < 1 {
			return fmt.Sprintf("%g%% of the memory", fraction), "The value is a percentage, not a fraction of 1.", fmt.Sprintf("%s%.1f", prefix, fraction*100)
		}
	}
	return "", "", ""
}

func formatLongDuration(duration units.Seconds) string {
	if duration >= 2*units.Hour && duration < 10*units.Day {
		return fmt.Sprintf("%.0f hours", float64(duration/units.Hour))
	}
	return duration.String()
}

// isRejectedOrIgnored reports whether the JVM rejects option, or ignores it with a warning.
func isRejectedOrIgnored(f *advisor.Facts, option jvm.Option) bool {
	return slices.ContainsFunc(f.Outcome.Diagnostics, func(diagnostic hotspot.Diagnostic) bool {
		return diagnostic.Option == option && (diagnostic.Verdict == flagdb.Fails || diagnostic.Kind == flagdb.Obsolete)
	})
}
