// Package options contains the rules about a JVM's options, which require no runtime data.
package options

import (
	"fmt"
	"slices"
	"strings"

	"jvet/advisor/evidence"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

// formatJDKName names a release by its major version, and up to JDK 8, whose updates differ most, by its update.
func formatJDKName(release flagdb.Release) string {
	switch {
	case !release.Known():
		return "the JVM"
	case release.Major > 8:
		return fmt.Sprint("JDK ", release.Major)
	}
	return "JDK " + release.String()
}

// formatWithOrigin formats an option and its origin. key is its evidence key.
func formatWithOrigin(key string, option jvm.Option) evidence.Text {
	if option.Origin.String() != "" {
		return evidence.Format("%s (%s)", evidence.Options(key, option.Text), option.Origin)
	}
	return evidence.Format("%s", evidence.Options(key, option.Text))
}

// joinSentences joins those that are not empty.
func joinSentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}
