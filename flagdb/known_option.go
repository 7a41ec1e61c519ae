package flagdb

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// KnownOption is an entry of model/options.toml, matched to an option.
type KnownOption struct {
	Name, Suffix     string // the option is Name + Suffix
	Releases         Span
	Verdict          Verdict
	Kind             DiagnosticKind
	Sink             WarningSink
	IsLauncherOption bool
	ValueSyntax      string // the syntax of Suffix
	Sets             []string
	Replacements     []string
	Detail           string
	Platform         string
}

// KnownOptions returns all entries of OptionTable. An entry's Suffix is "*" if the option takes a suffix.
var KnownOptions = sync.OnceValue(func() (entries []KnownOption) {
	for line := range OptionTable.LinesWithPrefix("") {
		f := strings.Split(line, "\t")
		name := strings.TrimSuffix(f[0], "*")
		entries = append(entries, KnownOption{name, f[0][len(name):], Span(f[1]), Verdict(f[2]), DiagnosticKind(f[3]), WarningSink(f[4]),
			f[5] == "true", f[6], strings.Fields(f[7]), strings.Fields(f[8]), f[9], f[10]})
	}
	return entries
})

// FlagSettingOptions returns the entries of KnownOptions that set -XX flags.
var FlagSettingOptions = sync.OnceValue(func() (entries []*KnownOption) {
	for i, known := range KnownOptions() {
		if len(known.Sets) > 0 {
			entries = append(entries, &KnownOptions()[i])
		}
	}
	return entries
})

// Matches reports whether the option text matches k, which must be an entry of KnownOptions.
func (k *KnownOption) Matches(text string) bool {
	return text == k.Name || k.Suffix == "*" && strings.HasPrefix(text, k.Name)
}

// MatchOptions returns the entries that match the option in any release, the most specific first.
func MatchOptions(text string) []KnownOption {
	var matches []KnownOption
	entries := KnownOptions()
	for i := range entries {
		if entries[i].Matches(text) {
			matches = append(matches, entries[i])
			matches[len(matches)-1].Suffix = text[len(entries[i].Name):]
		}
	}
	slices.SortStableFunc(matches, func(a, b KnownOption) int { return cmp.Compare(len(a.Suffix), len(b.Suffix)) })
	return matches
}

// WarningSink identifies how the JVM emits a warning, and thus what suppresses it: "" for a VM warning, "always" for
// output of the launcher or the class library, or the tags of a log message.
type WarningSink string
