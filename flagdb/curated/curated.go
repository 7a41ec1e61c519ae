// Package curated contains the facts that probing a JDK cannot provide: the replacements of removed options, the
// collector that each flag applies to, and behaviour changes between releases. Each embedded TOML file is parsed on
// first use.
package curated

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/lazyinit"
)

// Names lists -XX flags by name, and other options without their value: "MaxPermSize", "-Xloggc", "-Djava.ext.dirs". A
// trailing * matches any suffix.
type Names []string

// Contains reports whether n lists name. A * matches only flags that some release has, because a prefix implies
// nothing about a flag of a vendor's build or a later release.
func (n Names) Contains(name string) bool {
	return slices.Contains(n, name) || n.hasPrefixOf(name) && (strings.HasPrefix(name, "-") || flagdb.IsKnownFlag(name))
}

func (n Names) hasPrefixOf(name string) bool {
	return slices.ContainsFunc(n, func(pattern string) bool {
		prefix, isWildcard := strings.CutSuffix(pattern, "*")
		return isWildcard && strings.HasPrefix(name, prefix)
	})
}

// Matches reports whether n contains any of names, the result of NamesOf.
func (n Names) Matches(names []string) bool { return slices.ContainsFunc(names, n.Contains) }

// NamesOf returns every name under which option may be listed: with or without its value, and the flags that it sets.
func NamesOf(option jvm.Option) []string {
	name, _ := SplitOption(option)
	if strings.HasPrefix(option.Text, "-XX:") {
		return []string{name}
	}
	return append(option.Flags(), name, option.Text)
}

// NamesOfEach returns NamesOf for each of the options.
func NamesOfEach(options []jvm.Option) [][]string {
	names := make([][]string, len(options))
	for i, option := range options {
		names[i] = NamesOf(option)
	}
	return names
}

// SplitOption returns an option's name, in the notation of Names, and its value.
func SplitOption(option jvm.Option) (name, value string) {
	text := option.Text
	if flag, ok := strings.CutPrefix(text, "-XX:"); ok {
		name, value, _ = strings.Cut(strings.TrimLeft(flag, "+-"), "=")
		return name, value
	}
	for _, sizeOption := range [...]string{"-Xmx", "-Xms", "-Xmn", "-Xss", "-Xoss", "-mx", "-ms", "-ss", "-oss"} {
		if value, ok := strings.CutPrefix(text, sizeOption); ok && !strings.HasPrefix(value, "c") {
			return sizeOption, value
		}
	}
	if i := strings.IndexAny(text, "=:"); i >= 0 {
		return text[:i], text[i+1:]
	}
	return text, ""
}

// lazyFile is the content of an embedded TOML file, parsed on first use.
type lazyFile[T any] struct {
	once    sync.Once
	content T
}

func (f *lazyFile[T]) parse(text string) *T {
	f.once.Do(func() {
		lazyinit.TOML.Init()
		meta, err := toml.Decode(text, &f.content)
		if err != nil || len(meta.Undecoded()) > 0 {
			panic(fmt.Sprintf("curated: %v, unknown keys %v", err, meta.Undecoded())) // the tests parse every file
		}
	})
	return &f.content
}

// findFirst returns the first entry that satisfies predicate.
func findFirst[T any](entries []T, predicate func(T) bool) (entry T, found bool) {
	if i := slices.IndexFunc(entries, predicate); i >= 0 {
		return entries[i], true
	}
	return entry, false
}
