package hotspot

import (
	"slices"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// MayHaveUnknownName reports whether a diagnostic of option can have an UnknownName in any release.
// It is much cheaper than Evaluate, and false for boolean and numeric flags.
func MayHaveUnknownName(option jvm.Option) bool {
	if match.AnyPrefix(option.Text, "-XX:+", "-XX:-", "-Xloggc:") && !strings.Contains(option.Text, "=") {
		return false
	}
	hasGrammar := func(known flagdb.KnownOption) bool {
		return known.ValueSyntax != "" && (!isSizeOption(known) || hasAlphabeticSuffix(known))
	}
	return slices.ContainsFunc(flagdb.MatchOptions(option.Text), hasGrammar) ||
		strings.Contains(option.Text, "=") && flagdb.LastEffectiveFlag(option.FlagName()).IsString()
}
