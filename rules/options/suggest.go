package options

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// This file suggests corrections for mistyped options. The model of the JDK decides which candidate is valid.

// correctArgument returns the intended options in argument. A part without a valid correction is unchanged.
func correctArgument(f *advisor.Facts, argument string) []string {
	options := splitMisquoted(argument)
	for i, option := range options {
		candidates := append([]string{option}, suggestOptions(f, option)...)
		if n := slices.IndexFunc(candidates, func(c string) bool { return isWellFormed(f, c) }); n >= 0 {
			options[i] = candidates[n]
		}
	}
	return options
}

// launcherOptionNames are the correctable options other than -XX, each with the separator before its value.
var launcherOptionNames = []string{
	"-Xmx", "-Xms", "-Xmn", "-Xss", "-Xloggc:", "-Xlog:", "-Xshare:", "-Xverify:", "-Xbootclasspath/a:", "-Xint", "-Xrs",
	"-javaagent:", "-agentlib:", "-agentpath:", "-verbose:", "-server", "--enable-preview",
	"--add-opens=", "--add-exports=", "--add-reads=", "--add-modules=", "--enable-native-access=", "--illegal-access=",
	"--illegal-native-access=", "--sun-misc-unsafe-memory-access=",
}

// suggestOptions returns candidate corrections of option, the most likely first.
func suggestOptions(f *advisor.Facts, option string) []string {
	bare := strings.TrimLeft(option, "-")
	lower := strings.ToLower(bare)
	for _, name := range launcherOptionNames {
		stem := strings.ToLower(strings.Trim(name, "-:="))
		if singular := strings.TrimSuffix(stem, "s"); strings.HasPrefix(lower, singular+"=") && strings.HasPrefix(stem, "add-") {
			stem = singular
		}
		if strings.HasPrefix(lower, stem) {
			value := strings.TrimLeft(bare[len(stem):], ":=")
			if flags := (jvm.Option{Text: name + "1g"}).Flags(); len(flags) > 0 && len(name) == len("-Xmx") {
				return addPrefix(name, suggestSizes(flags[0], value))
			}
			if takesValue := strings.ContainsAny(name, ":="); takesValue && value == "" {
				return nil
			} else if !takesValue && value == "true" {
				value = ""
			}
			return []string{name + value}
		}
	}
	switch {
	case strings.HasPrefix(lower, "xx") || strings.HasPrefix(lower, "x:"):
		flag := strings.TrimLeft(strings.TrimLeft(bare, "xX"), ":;=")
		if rest := strings.TrimPrefix(strings.TrimLeft(flag, "+-"), "X"); match.AnyPrefix(rest, "mx", "ms", "mn", "ss", "log:", "loggc") {
			return suggestOptions(f, "-X"+rest) // -XXmx1g, -XX:Xmx1g
		}
		return suggestFlagOptions(f, flag)
	case strings.HasPrefix(lower, "d") && strings.Contains(bare, "=") && (bare[0] == 'D' || len(option) == len(bare)+1):
		return []string{"-D" + bare[1:]}
	}
	return nil
}

// suggestFlagOptions corrects the text after "-XX:": the name, a sign in place of a value or the reverse, and the
// value.
func suggestFlagOptions(f *advisor.Facts, text string) []string {
	unsigned := strings.TrimLeft(text, "+-:")
	end := strings.IndexAny(unsigned+"=", "=:")
	name, value := suggestFlag(unsigned[:end]), strings.TrimLeft(unsigned[end:], "=:")
	// An unknown flag that only resembles a removed one must not become that flag, and then be deleted.
	if name == "" || !strings.EqualFold(name, unsigned[:end]) && !f.Target.Flag(name).HasEffect() {
		return nil
	}
	flag := lookupLastTypedFlag(f, name)
	if flag.Type != "bool" && (flag.Type != "" || value != "") {
		if value == "" && name == "StartFlightRecording" && !strings.HasPrefix(text, "-") {
			return []string{"-XX:" + name} // its parameters are optional
		} else if value == "" {
			return nil
		}
		return addPrefix("-XX:"+name+"=", suggestValues(flag, value))
	}
	off := strings.HasPrefix(text, "-")
	switch strings.ToLower(value) {
	case "false", "0", "off", "no":
		off = true
	case "", "true", "1", "on", "yes":
	default:
		return nil
	}
	if off {
		return []string{"-XX:-" + name}
	}
	return []string{"-XX:+" + name}
}

// A name is corrected automatically only within these limits. They are stricter than those of
// flagdb.SuggestFlags, because distinct flags can be a few edits apart.
const (
	charactersPerTypo = 6
	maxTypoCount      = 2
)

// suggestFlag returns the flag that differs from name by letter case, a commonly omitted part or a typo. It returns ""
// unless the match is unique.
func suggestFlag(name string) string {
	expanded := strings.Replace(strings.Replace(name, "OOME", "OOM", 1), "OOM", "OutOfMemory", 1)
	for _, fullName := range []string{name, expanded, expanded + "Error", name + "Size", name + "age", name + "GC", "Use" + name} {
		if flag := flagdb.FindFlagName(fullName); flag != "" {
			return flag
		}
	}
	best, minDistance := "", min(len(name)/charactersPerTypo, maxTypoCount)+1
	for _, candidate := range flagdb.SuggestFlags(name) {
		if distance := typoDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < minDistance {
			best, minDistance = candidate, distance
		} else if distance == minDistance {
			best = ""
		}
	}
	return best
}

// typoDistance is the edit distance, except that a transposition counts as one edit.
func typoDistance(typo, intended string) int {
	letters := func(name string) []byte { return slices.Sorted(slices.Values([]byte(name))) }
	distance := flagdb.EditDistance(typo, intended, max(len(typo), len(intended)))
	if distance == 2 && slices.Equal(letters(typo), letters(intended)) {
		return 1
	}
	return distance
}

// lookupLastTypedFlag returns the flag of this JDK or, if it has none, of the last release that had it.
func lookupLastTypedFlag(f *advisor.Facts, name string) flagdb.Flag {
	flag := f.Target.Flag(name)
	for _, entry := range slices.Backward(hotspot.FlagHistory(name)) {
		if flag.Type == "" {
			flag = entry.Flag
		}
	}
	return flag
}

func addPrefix(prefix string, values []string) []string {
	options := make([]string, len(values))
	for i, value := range values {
		options[i] = prefix + value
	}
	return options
}

// suggestCorrection returns the patch for a diagnostic: the model's replacements, or else a correction of a typo.
func suggestCorrection(f *advisor.Facts, diagnostic hotspot.Diagnostic) (fix jvm.Patch, found bool) {
	if len(diagnostic.Replacements) > 0 {
		return replaceOption(f, diagnostic.Option, diagnostic.Replacements...), true
	}
	options := correctArgument(f, diagnostic.Option.Text)
	if slices.Equal(options, []string{diagnostic.Option.Text}) || len(options) == 1 && !isWellFormed(f, options[0]) {
		return fix, false
	}
	return replaceOption(f, diagnostic.Option, options...), true
}
