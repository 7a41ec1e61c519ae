package options

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// This file prevents a repair from deleting a security option, or a part of an option that is not in the database. An
// entirely unknown option never gets a deleting fix.

// findProtectedDeletion returns the reason for which fix must not be applied, or "".
func findProtectedDeletion(f *advisor.Facts, diagnostic hotspot.Diagnostic, fix jvm.Patch) string {
	for _, removed := range fix.Remove {
		if deletesSecuritySetting(removed, fix.Add) {
			return "The option affects security, so --fix does not delete it."
		}
		if !isMisquoted(diagnostic) && deletesUnknownName(f, removed, fix.Add) { // splitting an argument deletes nothing
			return unknownOptionAdvice
		}
	}
	return ""
}

const unknownOptionAdvice = "A vendor's build or a later JDK may support it, so --fix does not delete it."

// deletesUnknownName reports whether the option removed has a name that no release has, and added neither keeps nor corrects it.
func deletesUnknownName(f *advisor.Facts, removed string, added []string) bool {
	if !hotspot.MayHaveUnknownName(jvm.Option{Text: removed}) {
		return false
	}
	// In isolation the option has its diagnostics even if the command line suppresses them.
	return slices.ContainsFunc(evaluateInIsolation(f, removed), func(diagnostic hotspot.Diagnostic) bool {
		name := strings.ToLower(diagnostic.UnknownName)
		isCorrected := len(diagnostic.Replacements) > 0 && slices.Contains(added, diagnostic.Replacements[0])
		return name != "" && !isCorrected && countMarkers([]string{removed}, name) > countMarkers(added, name)
	})
}

// countMarkers returns how often the lower-case markers occur in the options, in any letter case.
func countMarkers(options []string, markers ...string) (count int) {
	for _, option := range options {
		option = strings.ToLower(option)
		for _, marker := range markers {
			count += strings.Count(option, marker)
		}
	}
	return count
}

// securityMarkers identify a security option, in lower case. The markers of a group denote the same setting.
var securityMarkers = [...][]string{
	{"security."}, {"fips"}, {"net.ssl"}, {".tls."}, {"serialfilter"}, {"authenticate"}, {"redact"},
	{"disableattach"}, {"-enabledynamicagentloading"}, {"disable-@files"}, {"limit-modules"},
	{"verify:all"}, {"verify:remote", "verifyremote"}, {"+bytecodeverification"}, {"+verifysharedspaces"},
	{"native-access=deny"}, {"memory-access=deny"}, {"mutation=deny"},
}

func isSecurityOption(option string) bool { return deletesSecuritySetting(option, nil) }

// deletesSecuritySetting reports whether the option removed has a security setting that added does not contain.
func deletesSecuritySetting(removed string, added []string) bool {
	if strings.HasPrefix(removed, "--add-") { // it only names a package such as sun.security.ssl
		return false
	}
	removed = strings.ToLower(removed)
	for parameter := range strings.SplitSeq(removed, ",") {
		// A redaction filter must survive verbatim: splitting it at a space changes what it matches.
		if start := strings.Index(parameter, "redact-"); start >= 0 && countMarkers(added, strings.TrimRight(parameter[start:], "\r\"'")) == 0 {
			return true
		}
	}
	return slices.ContainsFunc(securityMarkers[:], func(group []string) bool {
		return match.AnySubstring(removed, group...) && countMarkers([]string{removed}, group...) > countMarkers(added, group...)
	})
}
