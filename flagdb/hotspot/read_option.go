package hotspot

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// readKnownOption parses an option of model/options.toml. It returns false if this JVM has no such option.
func (e *evaluator) readKnownOption(option jvm.Option) bool {
	for _, known := range flagdb.MatchOptions(option.Text) {
		if known.Releases.Contains(e.Release) && (!known.IsLauncherOption || option.Origin.Source.IsReadByLauncher()) {
			if e.mayRunOn(known.Platform) {
				e.applyKnownOption(known, option)
			} else if !e.ignoresUnrecognized {
				e.reportError(flagdb.NotInBuild, option, "Only the JDK for "+strings.Replace(known.Platform, "darwin", "macOS", 1)+" has it.")
			}
			return true
		}
	}
	return false
}

func (e *evaluator) applyKnownOption(known flagdb.KnownOption, option jvm.Option) {
	if isSizeOption(known) && hasAlphabeticSuffix(known) {
		// It may be another option that only starts like this one, as OpenJ9's -Xmso does.
		e.reportUnknownName(flagdb.BadValue, option, known.Suffix, describeSize(known))
		return
	}
	if known.Verdict != flagdb.Starts {
		diagnostic := Diagnostic{Kind: known.Kind, Verdict: known.Verdict, Option: option, Detail: known.Detail}
		for _, replacement := range known.Replacements {
			diagnostic.Replacements = append(diagnostic.Replacements, strings.ReplaceAll(replacement, "{}", known.Suffix))
		}
		e.reportDiagnostic(known.Sink, diagnostic)
	}
	value, ok := e.parseSuffix(known, option)
	if !ok || known.Verdict == flagdb.Fails {
		return
	}
	e.setValue(known.Name, value, option)
	for _, assignment := range known.Sets {
		name, value, _ := strings.Cut(strings.ReplaceAll(assignment, "{}", value), "=")
		if validRange := describeViolatedRange(e.lookupFlag(name), value); validRange != "" && !jvm.HasPlaceholder(value) {
			e.reportError(flagdb.BadValue, option, fmt.Sprintf("The option sets %s to %s, which must be %s.", name, option.MaskExcerpt(value), validRange))
			return
		}
		e.setValue(name, value, option)
	}
}

// parseSuffix validates the text after the option's name, and returns the value to assign to the flags in known.Sets.
func (e *evaluator) parseSuffix(known flagdb.KnownOption, option jvm.Option) (string, bool) {
	if jvm.HasPlaceholder(known.Suffix) {
		return known.Suffix, true
	}
	switch known.ValueSyntax {
	case "size", "size-or-0", "stack":
		return e.readSize(known, option)
	case "fraction":
		fraction, err := strconv.ParseFloat(known.Suffix, 64)
		if err != nil || !(fraction >= 0 && fraction < 1.01) {
			e.reportError(flagdb.BadValue, option, "The value must be a fraction between 0 and 1.")
			return "", false
		}
		return strconv.Itoa(int(fraction * 100)), true
	case "log":
		e.readLogging(option, known.Suffix)
	case "log-file":
		e.readLogFile(option, known.Suffix)
	case "module":
		e.modules = append(e.modules, option)
	case "recording":
		e.checkRecording(option, known.Suffix)
	case "library":
		e.checkAgentLibrary(option)
	case "debugger":
		e.checkDebugger(option, known.Suffix)
	case "agent":
		e.checkAgent(option, known)
	}
	return known.Suffix, true
}

func isSizeOption(known flagdb.KnownOption) bool {
	return match.InList("size size-or-0 stack", known.ValueSyntax)
}

func hasAlphabeticSuffix(known flagdb.KnownOption) bool {
	return strings.IndexFunc(known.Suffix, unicode.IsLetter) == 0
}

func describeSize(known flagdb.KnownOption) string {
	return "The size must be an integer with an optional suffix k, m or g, such as " + known.Name + "512m."
}

func (e *evaluator) readSize(known flagdb.KnownOption, option jvm.Option) (string, bool) {
	size, ok := parseSize(e.Release, known.Suffix)
	switch {
	case !ok:
		var replacements []string
		if normalized := normalizeSize(known.Suffix); normalized != "" {
			replacements = []string{known.Name + normalized}
		}
		e.reportError(flagdb.BadValue, option, describeSize(known), replacements...)
	case size == 0 && known.ValueSyntax == "size":
		e.reportError(flagdb.BadValue, option, "The value cannot be 0.")
		ok = false
	case known.ValueSyntax == "stack":
		size = size/1024 + min(size%1024, 1) // ThreadStackSize is in KB
	}
	return strconv.FormatUint(size, 10), ok
}
