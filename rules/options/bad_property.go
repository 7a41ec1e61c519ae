package options

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// BadProperty returns the rule bad-property.
func BadProperty() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.BadProperty,
		Title: "A system property causes a startup error or warning",
		Explanation: `The JVM validates a few properties at startup. java.ext.dirs and java.endorsed.dirs are fatal from JDK 9, and
java.security.manager from 24.

--fix deletes the first two unless their directories may contain the program's jars, which you must then move to the
class path. It never deletes a security option.`,
		Check: checkDiagnosticKinds(describeBadProperty, flagdb.BadProperty),
	}
}

func describeBadProperty(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	deprecation, isDeprecated := curated.FindDeprecation(diagnostic.Option)
	if isDeprecated {
		diagnostic.Detail = deprecation.Reason
	}
	if !isDeprecated && len(diagnostic.Replacements) == 0 || mayLoadJars(f, diagnostic.Option) {
		return newDiagnosticFinding(f, diagnostic, jvm.Patch{})
	}
	return newDiagnosticFinding(f, diagnostic, buildReplacementPatch(f, diagnostic, deprecation))
}

// mayLoadJars reports whether a property lists a directory outside the JDK that contains jars or cannot be inspected.
// Many start scripts set their entire class path that way.
func mayLoadJars(f *advisor.Facts, option jvm.Option) bool {
	name, directories := curated.SplitOption(option)
	return strings.HasSuffix(name, ".dirs") && slices.ContainsFunc(filepath.SplitList(directories), func(directory string) bool {
		if strings.HasSuffix(filepath.ToSlash(filepath.Clean(directory)), "jre/lib/ext") {
			return false
		}
		if !f.Target.IsLocal() {
			return true
		}
		entries, err := fs.ReadDir(f.Target.Host, filepath.Clean(directory))
		return errors.Is(err, fs.ErrPermission) || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) == ".jar" })
	})
}
