package options

import (
	"slices"
	"strconv"
	"strings"

	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// BadValue returns the rule bad-value.
func BadValue() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.BadValue,
		Title: "An option's value is malformed or out of range",
		Explanation: `A boolean flag is written -XX:+Name or -XX:-Name, any other flag -XX:Name=value. A size is an integer
with the suffix k, m or g; a duration and a percentage have no suffix.

--fix writes the same value in valid syntax. It lowers a number above the range to the maximum, raises a stack size
that is too small, and deletes any other flag whose value cannot be repaired, unless that flag limits memory or
handles an error. From a flight recording it deletes only the invalid parameters, and none that is unknown to
every release.`,
		Check: checkDiagnosticKinds(describeBadValue, flagdb.BadSyntax, flagdb.BadValue),
	}
}

func describeBadValue(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	option := diagnostic.Option
	fix, found := suggestCorrection(f, diagnostic)
	switch clamped := clampToRange(f, option); {
	case found:
	case clamped != "":
		fix = replaceOption(f, option, clamped)
	case strings.Contains(option.Text, "FlightRecord") && strings.Count(option.Text, "=") > 1:
		fix = replaceOption(f, option, filterRecorderParameters(f, option)...)
	case strings.HasPrefix(option.Text, "-X") && !hasParseDiagnostic(f, option):
		fix = deleteIfSafe(f, option)
	}
	return newDiagnosticFinding(f, diagnostic, fix)
}

// filterRecorderParameters returns a Flight Recorder option with only the parameters that the JDK accepts. On JDK 8,
// defaultrecording=true in FlightRecorderOptions started a recording.
func filterRecorderParameters(f *advisor.Facts, option jvm.Option) (options []string) {
	const recording = "-XX:StartFlightRecording="
	end := len("-XX:") + strings.IndexAny(option.Text[len("-XX:"):], "=:") + 1
	name, parameters := option.Text[:end], strings.Split(option.Text[end:], ",")
	names := []string{name}
	if name != recording && slices.Contains(parameters, "defaultrecording=true") {
		names = append(names, recording)
		parameters = strings.Split(strings.ReplaceAll(option.Text[end:], "dumponexitpath=", "filename="), ",")
	}
	for _, name := range names {
		retained := slices.DeleteFunc(slices.Clone(parameters), func(p string) bool { return !isAccepted(f, name+p) })
		if len(retained) > 0 {
			options = append(options, name+strings.Join(retained, ","))
		} else if strings.HasPrefix(name, "-XX:Start") {
			options = append(options, recording+"settings=default")
		}
	}
	return options
}

const (
	// maxStackSize is the upper bound of -Xss from JDK 9.
	maxStackSize = units.GB
	// minRepairedStackSize is the smallest power of two above every release's minimum on Linux x64 (232k).
	minRepairedStackSize = 256 * units.KB
	// classSpaceAlignment is the size of a metaspace root chunk, to which the JVM rounds CompressedClassSpaceSize.
	classSpaceAlignment = 16 * units.MB
	// maxTenuringThreshold is the largest age that an object header stores. The flag's range includes 16, which disables promotion.
	maxTenuringThreshold = 15
	// maxMeaningfulBound separates a flag's real upper bound from that of its integer type, which is not a useful value.
	maxMeaningfulBound = 1 << 30
)

// clampToRange returns option with the nearest valid value, or "" if that would change its meaning.
func clampToRange(f *advisor.Facts, option jvm.Option) string {
	name, value := curated.SplitOption(option)
	number, err := units.ParseBytes(value)
	if err != nil {
		return ""
	}
	if name == "-Xss" && number > maxStackSize {
		return name + maxStackSize.FormatOption()
	}
	if name == "-Xss" {
		for size := minRepairedStackSize; size <= units.MB; size *= 2 {
			if size > number && isAccepted(f, name+size.FormatOption()) {
				return name + size.FormatOption()
			}
		}
	}
	if name == "CompressedClassSpaceSize" && number > units.MB && number < units.GB && number%classSpaceAlignment != 0 {
		return "-XX:" + name + "=" + number.RoundUp(classSpaceAlignment).FormatOption()
	}
	maxValue, err := strconv.ParseInt(f.Target.Flag(name).Max, 10, 64)
	if name == "MaxTenuringThreshold" {
		maxValue, err = maxTenuringThreshold, nil
	}
	if err != nil || int64(number) <= maxValue || curated.UnitOf(name) == curated.Percent || maxValue > maxMeaningfulBound && curated.UnitOf(name) != curated.Bytes {
		return ""
	}
	clamped := "-XX:" + name + "=" + units.Bytes(maxValue).FormatOption()
	if !isAccepted(f, clamped) {
		return ""
	}
	return clamped
}
