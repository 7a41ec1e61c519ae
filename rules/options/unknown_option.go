package options

import (
	"fmt"
	"strings"

	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// UnknownOption returns the rule unknown-option.
func UnknownOption() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.UnknownOption,
		Title: "No JDK has an option of this name",
		Explanation: `Options are case-sensitive, start with an ASCII hyphen, and are separate arguments. If the correction of a typo is
unambiguous, jvet reports it and --fix applies it. Otherwise jvet lists the flags with similar
names. --fix never deletes an unknown option: it may belong to a vendor's build, a later JDK or the application.`,
		Check: checkDiagnosticKinds(describeUnknown, flagdb.Unrecognized),
	}
}

func describeUnknown(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	option := diagnostic.Option
	if deprecation, known := curated.FindDeprecation(option); known && suggestFlag(option.FlagName()) == "" {
		deprecation.IsProtected = deprecation.IsProtected || deprecation.IsVendorSpecific && !f.Target.IsLocal() // a scanned file may target that JVM
		return newDiagnosticFinding(f, diagnostic, buildReplacementPatch(f, diagnostic, deprecation), deprecation.Reason)
	}
	if fix, found := suggestCorrection(f, diagnostic); found {
		return newDiagnosticFinding(f, diagnostic, fix, describeInvisibleCharacters(option.Text))
	}
	if strings.HasPrefix(option.Text, "#") {
		return newDiagnosticFinding(f, diagnostic, jvm.Patch{}, "A variable or a -XX:VMOptionsFile cannot contain comments; an @file can.")
	}
	if !strings.HasPrefix(option.Text, "-") {
		return newDiagnosticFinding(f, diagnostic, jvm.Patch{}, "If it is part of the value before it, remove the space or quote the value.")
	}
	if !match.AnyPrefix(option.Text, "-X", "-x") && !isAccepted(f, option.Text) {
		return newDiagnosticFinding(f, diagnostic, jvm.Patch{}, "If it is meant for the application, it belongs after the jar or main class.")
	}
	hint := unknownOptionAdvice
	if candidate := flagdb.SuggestFlags(option.FlagName()); option.FlagName() != "" && len(candidate) > 0 {
		hint = fmt.Sprintf("Did you mean %s?", strings.Join(candidate, " or "))
	}
	return newDiagnosticFinding(f, diagnostic, jvm.Patch{}, hint)
}

func describeInvisibleCharacters(argument string) string {
	if strings.ContainsFunc(argument, func(r rune) bool { return normalizeRune(r) != r }) {
		return "The option contains a typographic dash or an invisible character, which is common in copied text."
	}
	return ""
}

// deleteIfSafe returns the patch that deletes option, or no patch if option locates the program, limits memory,
// handles an error or enables the debugger. An argument with a space is kept too, since it may contain a valid option.
func deleteIfSafe(f *advisor.Facts, option jvm.Option) jvm.Patch {
	name, _ := curated.SplitOption(option)
	lower := strings.ToLower(option.Text)
	limitsMemory := match.AnySubstring(lower, "xmx", "maxheap", "maxram", "maxmetaspacesize", "maxdirectmemory") && !match.AnySubstring(lower, "ratio", "soft")
	handlesError := match.AnySubstring(lower, "onoutofmemory", "onoom", "onerror")
	if limitsMemory || handlesError || strings.Contains(lower, "jdwp") || locatesProgram(name) || !strings.HasPrefix(lower, "-") || strings.Contains(lower, " ") {
		return jvm.Patch{}
	}
	return replaceOption(f, option)
}
