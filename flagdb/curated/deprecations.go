package curated

import (
	_ "embed" // for the TOML
	"slices"
	"strings"

	"jvet/flagdb/jvm"
)

//go:embed deprecations.toml
var deprecationsText string

var deprecations lazyFile[struct {
	Deprecation []Deprecation
	Logging     []Logging
}]

// Deprecation describes options that some releases reject or warn about.
type Deprecation struct {
	Options          Names
	Reason           string
	Replacements     []string // equivalent options; {value} is the original option's value
	IsProtected      bool     `toml:"protected"`       // never delete it automatically
	IsVendorSpecific bool     `toml:"vendor_specific"` // it exists only in another JVM or a vendor's build
}

// FindDeprecation returns the entry for a deprecated or removed option.
func FindDeprecation(option jvm.Option) (Deprecation, bool) {
	names := NamesOf(option)
	return findFirst(deprecations.parse(deprecationsText).Deprecation, func(r Deprecation) bool {
		return r.Options.Matches(names) || r.IsVendorSpecific && slices.ContainsFunc(names, r.Options.hasPrefixOf)
	})
}

// ListReplacements returns the options that replace option. A disabled boolean flag needs none.
func (r Deprecation) ListReplacements(option jvm.Option) []string {
	if strings.HasPrefix(option.Text, "-XX:-") {
		return nil
	}
	_, value := SplitOption(option)
	var successors []string
	for _, replacement := range r.Replacements {
		successors = append(successors, strings.ReplaceAll(replacement, "{value}", value))
	}
	return successors
}

// Logging maps a GC logging option of JDK 8 to -Xlog.
type Logging struct {
	Options   Names
	Selectors []string // alternatives; the first that the release supports is used
	Decorator string
}

// FindLogging returns the -Xlog equivalent of a GC logging option of JDK 8.
func FindLogging(option jvm.Option) (Logging, bool) {
	names := NamesOf(option)
	return findFirst(deprecations.parse(deprecationsText).Logging, func(l Logging) bool { return l.Options.Matches(names) })
}
