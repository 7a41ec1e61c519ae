// Package lazyregexp compiles regular expressions on first use, so that they add nothing to launch time.
package lazyregexp

import (
	"regexp"
	"strings"
	"sync"
)

// Regexp is a pattern that is compiled on first use.
type Regexp struct {
	pattern  string
	once     sync.Once
	compiled *regexp.Regexp
}

// New returns the Regexp for pattern. The compiler initializes a package-level one statically.
func New(pattern string) *Regexp { return &Regexp{pattern: pattern} }

// Get returns the compiled pattern.
func (r *Regexp) Get() *regexp.Regexp {
	r.once.Do(func() { r.compiled = regexp.MustCompile(r.pattern) })
	return r.compiled
}

// NewMatcher returns a case-insensitive predicate for pattern, which must be in lower case. Results
// are cached, because a repository repeats a few names thousands of times.
func NewMatcher(pattern string) func(name string) bool {
	const maxCachedLength = 100
	compiled := New(pattern)
	var cache sync.Map
	return func(name string) bool {
		if isMatch, ok := cache.Load(name); ok {
			return isMatch == true
		}
		isMatch := compiled.Get().MatchString(strings.ToLower(name))
		if len(name) <= maxCachedLength {
			cache.Store(strings.Clone(name), isMatch)
		}
		return isMatch
	}
}
