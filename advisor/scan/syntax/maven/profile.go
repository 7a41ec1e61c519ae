package maven

import (
	"strings"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/syntax/xmlfile"
	"jvet/advisor/scan/toolchain"
)

// evaluateProfile returns whether a profile is active on the document's release.
func (p *parser) evaluateProfile(profile *xmlfile.Element) condition.Truth {
	activation, release := profile.FindChild("activation"), p.Doc.Release
	versions := activation.FindChild("jdk").Text()
	removal, _, needsRemovedFile := toolchain.FindRemovedFile(activation.FindChild("file", "exists").Text())
	switch {
	case versions == "" && !needsRemovedFile: // the user selects it
		return condition.EvaluateName(profile.FindChild("id").Text(), release).And(condition.Independent)
	case !release.Known() || strings.Contains(versions, "$"):
		return condition.Undecided
	case versions == "":
		return condition.FromBool(release.Major < removal.Release)
	}
	truth := condition.FromBool(matchesJDK(versions, condition.FormatVersion(release)))
	for _, other := range activation.Children {
		if other.Name != "jdk" && other.Name != "activeByDefault" {
			return truth.And(condition.Independent)
		}
	}
	return truth
}

var versionRange = lazyregexp.New(`([\[(])\s*([\d._]*)\s*(,?)\s*([\d._]*)\s*([\])]?)`)

// matchesJDK reports whether the value of <jdk> matches version: a prefix, a negated prefix, or ranges.
func matchesJDK(versions, version string) bool {
	if prefix, isNegated := strings.CutPrefix(versions, "!"); isNegated {
		return !strings.HasPrefix(version, prefix)
	}
	for _, m := range versionRange.Get().FindAllStringSubmatch(versions, -1) {
		lower, upper := toolchain.CompareVersions(version, m[2]), toolchain.CompareVersions(version, m[4])
		if (m[2] == "" || lower > 0 || lower == 0 && m[1] == "[") && (m[4] == "" || upper < 0 || upper == 0 && m[5] == "]") {
			return true
		}
	}
	return strings.HasPrefix(version, versions)
}
