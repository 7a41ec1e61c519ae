package flagdb

import (
	"math"
	"strconv"
	"strings"
)

// Span is a set of releases in the database's notation: "8", "9-16", "8u191-8 10-". A major version alone includes all
// its updates, an omitted bound is unlimited, and the empty span contains no release.
type Span string

// Contains reports whether the release is in the span.
func (s Span) Contains(release Release) bool {
	for part := range strings.FieldsSeq(string(s)) {
		if from, to := Span(part).Bounds(); from.Compare(release) <= 0 && release.Compare(to) <= 0 {
			return true
		}
	}
	return false
}

// Bounds returns the first and last release of a span.
func (s Span) Bounds() (from, to Release) {
	first, last := string(s), string(s[strings.LastIndexAny(string(s), "- ")+1:])
	if end := strings.IndexAny(first, "- "); end >= 0 {
		first = first[:end]
	}
	from, to = ParseReleaseName(first), ParseReleaseName(last)
	if last == "" {
		to.Major = math.MaxInt
	}
	if !strings.ContainsAny(last, "u.") {
		to.Update = math.MaxInt
	}
	return from, to
}

// ParseReleaseName parses 8, 8u191 or 11.0.9. Unlike ParseVersion it neither validates name nor allocates.
func ParseReleaseName(name string) Release {
	var release Release
	if end := strings.IndexAny(name, "u."); end >= 0 {
		release.Update, _ = strconv.Atoi(name[strings.LastIndexAny(name, "u.")+1:])
		name = name[:end]
	}
	if name != "" {
		release.Major, _ = strconv.Atoi(name)
	}
	return release
}
