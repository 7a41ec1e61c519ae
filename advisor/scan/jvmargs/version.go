package jvmargs

import (
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
)

// IsVersionName reports whether name is that of a variable or a function for the Java version.
func IsVersionName(name string) bool {
	return strings.ContainsAny(name, "jJ") && matchesVersionName(name)
}

var matchesVersionName = lazyregexp.NewMatcher(`(java|jdk|jvm|jre)(\w*version|(\w*_)?(ver|major|minor|release|spec|vendor|feature|modular)(_|$|num)|_?([gl][et]|at_?least)?_?\d\d?([^\dgmb]|$))` +
	`|(ver|version|major|old|new|legacy|modern|modular)_?(of_?)?(java|jdk|jvm|jre)($|_?\d)|^major(_?ver(sion)?)?$|openj9|jigsaw|jpms`)

// IsVersionProbe reports whether code detects the Java version without a version variable.
func IsVersionProbe(code string) bool {
	lower := strings.ToLower(code)
	hasKeyword := slices.ContainsFunc(probeKeywords, func(keyword string) bool { return strings.Contains(lower, keyword) })
	return (hasKeyword || strings.Contains(lower, "home") && strings.ContainsAny(lower, "0123456789")) && matchesVersionProbe(lower)
}

// probeKeywords are a fast prefilter for matchesVersionProbe.
var probeKeywords = []string{"version", "vendor", "matrix", "/release", "/jmods", "/lib/", "/jre"}

var matchesVersionProbe = lazyregexp.NewMatcher(`(java|jvm|jre|jdk)\S*\s[^|;&\n]*-(full|xinternal)?version\b|\s-version 2>&1|java\.(\w+\.)?(version|vendor)|matrix\.(java|jdk)` +
	`|(java|jre|jdk)\S*/(release|jmods|lib/modules|lib/jrt-fs\.jar|(jre/)?lib/(rt|tools)\.jar|jre)\b|(java|jre|jdk)_?home\W+.*(1\\?\.[678]|(java|jdk)-?\d)`)

// NamesRelease matches names that are specific to one release, such as JAVA8_OPTS.
var NamesRelease = lazyregexp.NewMatcher(namedReleasePattern)

const namedReleasePattern = `(?:java|jdk|jre|jvm)[_.-]?(?:1[._])?([6-9]|1\d|2\d)(?:[^\dgm]|$)`

var namedRelease = lazyregexp.New(namedReleasePattern)

// FindNamedRelease returns the release in a name that NamesRelease matches, or 0.
func FindNamedRelease(name string) (major int) {
	if m := namedRelease.Get().FindStringSubmatch(strings.ToLower(name)); m != nil {
		major, _ = strconv.Atoi(m[1])
	}
	return major
}

// TestsVersion reports whether the condition of a template or of a CI step depends on the Java version.
func TestsVersion(condition string) bool {
	lower := strings.ToLower(condition)
	return MentionsJava(lower) && strings.ContainsAny(lower, "0123456789") || strings.Contains(lower, "semver") ||
		IsVersionProbe(lower) || IsVersionName(strings.ReplaceAll(lower, ".", "_"))
}

// MentionsJava reports whether the lower-case string lower contains java, jdk, jvm or jre.
func MentionsJava(lower string) bool {
	return strings.Contains(lower, "java") || strings.Contains(lower, "jdk") || strings.Contains(lower, "jvm") || strings.Contains(lower, "jre")
}
