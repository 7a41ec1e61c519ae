package flagdb

import (
	"cmp"
	_ "embed" // for the tables
	"iter"
	"slices"
	"strings"
	"sync"
)

// The generator writes these files; docs/database.md describes them.
var (
	//go:embed data/flags.tsv
	FlagTable Table
	//go:embed data/logging.tsv
	LoggingTable Table
	//go:embed data/modules.tsv
	ModuleTable Table
	//go:embed data/spans.tsv
	SpanTable Table
	//go:embed data/vendors.tsv
	VendorTable Table
	//go:embed data/options.tsv
	OptionTable Table
	//go:embed data/rules.tsv
	RuleTable Table
	//go:embed data/defaults.tsv
	DefaultTable Table
)

// Table is a sorted list of lines of tab-separated fields. Lookups use a binary search on the embedded text, so that a
// check reads only the lines that it needs.
type Table string

// LinesWithPrefix returns the lines that have the prefix.
func (t Table) LinesWithPrefix(prefix string) iter.Seq[string] {
	text := string(t)
	first := 0
	for end := len(text); first < end; { // a binary search whose bounds are the starts of lines
		start := strings.LastIndexByte(text[:(first+end)/2], '\n') + 1
		if text[start:] >= prefix {
			end = start
		} else {
			_, later, _ := strings.Cut(text[start:], "\n")
			first = len(text) - len(later)
		}
	}
	return func(yield func(string) bool) {
		for line := range strings.Lines(text[first:]) {
			if !strings.HasPrefix(line, prefix) || !yield(strings.TrimSuffix(line, "\n")) {
				return
			}
		}
	}
}

// Rows returns the remaining fields of each line whose first field is key.
func (t Table) Rows(key string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range t.LinesWithPrefix(key + "\t") {
			if !yield(strings.Split(line[len(key)+1:], "\t")) {
				return
			}
		}
	}
}

// Keys returns the distinct first fields that start with prefix.
func (t Table) Keys(prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		previous := BuildsKey
		for line := range t.LinesWithPrefix(prefix) {
			key, _, _ := strings.Cut(line, "\t")
			if key != previous && !yield(key) {
				return
			}
			previous = key
		}
	}
}

// BuildsKey is the key of a measured table's first line, which lists the builds that it covers.
const BuildsKey = "#builds"

// ReleaseView resolves a table of "key, span of builds, value" lines for one release, which is either a measured build
// or between two.
type ReleaseView struct {
	Table
	Release, Before, After Release // After is unknown if Release is newer than every measured major release
}

// Builds returns the measured builds that the header line of t lists.
func (t Table) Builds() []Release {
	header, _, _ := strings.Cut(string(t), "\n")
	return buildLists.Get(header, func() (builds []Release) {
		for name := range strings.FieldsSeq(strings.TrimPrefix(header, BuildsKey)) {
			builds = append(builds, ParseReleaseName(name))
		}
		return slices.Clip(builds)
	})
}

var buildLists Cache[string, []Release]

// Cache memoizes values computed from the database, for scans that evaluate thousands of command lines. It never
// evicts, so keys must not come from arbitrary user input.
type Cache[K comparable, V any] struct{ values sync.Map }

// Get returns the value for key, and calls compute if it is not cached yet.
func (m *Cache[K, V]) Get(key K, compute func() V) V {
	value, isCached := m.values.Load(key)
	if !isCached {
		value = compute()
		m.values.Store(key, value)
	}
	return value.(V)
}

// ForRelease returns the view of t for release.
func (t Table) ForRelease(release Release) ReleaseView {
	m := ReleaseView{Table: t, Release: release}
	for _, build := range t.Builds() {
		if build.Compare(release) <= 0 {
			m.Before = build
		}
		if build.Compare(release) >= 0 && !m.After.Known() {
			m.After = build
		}
	}
	// Prefer another update of the same major release to a different major release.
	if m.Before.Major == release.Major && m.After.Major != release.Major {
		m.After = m.Before
	} else if m.After.Major == release.Major && m.Before.Major != release.Major {
		m.Before = m.After
	}
	return m
}

// Lookup returns the value of key, or "" if the release does not have it. certain is false if only one of the adjacent
// builds has key and no curated span records when that changed.
func (m ReleaseView) Lookup(key string) (value string, certain bool) {
	var before, after string
	for line := range m.LinesWithPrefix(key + "\t") {
		span, value, _ := strings.Cut(line[len(key)+1:], "\t")
		if Span(span).Contains(m.Before) {
			before = value
		}
		if m.After.Known() && Span(span).Contains(m.After) {
			after = value
		}
	}
	switch {
	case !m.After.Known():
		return before, before != ""
	case (before == "") == (after == "") && m.Before.Compare(m.Release) <= 0:
		return before, true
	}
	owner, _, _ := strings.Cut(key, "/") // a package uses its module's span
	for row := range SpanTable.Rows(owner) {
		if !Span(row[0]).Contains(m.Release) {
			return "", true
		} else if owner == key {
			return cmp.Or(before, after), true
		}
	}
	return cmp.Or(before, after), m.Before == m.After
}

// IsAbsent reports whether the release is known not to have key.
func (m ReleaseView) IsAbsent(key string) bool {
	value, certain := m.Lookup(key)
	return value == "" && certain
}

// ListPresent returns the keys with prefix that the release has, with prefix removed.
func (m ReleaseView) ListPresent(prefix string) []string {
	var names []string
	for key := range m.Keys(prefix) {
		if !m.IsAbsent(key) {
			names = append(names, key[len(prefix):])
		}
	}
	return names
}

// FindReleaseRange returns the first and last builds that have the key; they are unknown if none does.
func (t Table) FindReleaseRange(key string) (first, last Release) {
	for row := range t.Rows(key) {
		from, to := Span(row[0]).Bounds()
		if !first.Known() || from.Compare(first) < 0 {
			first = from
		}
		if to.Compare(last) > 0 {
			last = to
		}
	}
	return first, last
}
