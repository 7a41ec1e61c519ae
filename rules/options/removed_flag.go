package options

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// RemovedFlag returns the rule removed-flag.
func RemovedFlag() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.RemovedFlag,
		Title: "An earlier JDK accepted the option; this one ignores or rejects it",
		Explanation: `HotSpot usually removes a flag in three steps: it warns about the flag, then ignores it, then rejects it.
Some flags skip the first two. "jvet explain FLAG" shows the releases of each step.

--fix writes the replacement if there is one, and otherwise deletes the flag. CMS becomes G1, without
the options that fix the size of the young generation: G1 meets its pause goal by adjusting that size.
The size of the permanent generation does not become a metaspace limit.`,
		Check: checkDiagnosticKinds(describeDeprecated, flagdb.Removed, flagdb.Obsolete),
	}
}

func describeDeprecated(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	deprecation, _ := curated.FindDeprecation(diagnostic.Option)
	diagnostic.Detail = cmp.Or(describeRemovalDates(f, diagnostic.Option), diagnostic.Detail)
	if diagnostic.Option.FlagName() == "MaxRAM" && jvm.HasPlaceholder(diagnostic.Option.Text) && !f.Outcome.Setting("MaxHeapSize").Explicit() {
		return newDiagnosticFinding(f, diagnostic, replaceOption(f, diagnostic.Option, "-Xmx"+string(jvm.DerivedValue)), deprecation.Reason)
	}
	if heap := computeHeapWithMaxRAM(f, diagnostic.Option); heap > 0 {
		finding := newDiagnosticFinding(f, diagnostic, replaceOption(f, diagnostic.Option, "-Xmx"+heap.FormatOption()), deprecation.Reason)
		finding.Detail = evidence.Join(finding.Detail, evidence.Format("That is the previous maximum heap, %s.", evidence.Bytes("previous_max_heap", heap)))
		return finding
	}
	fix := buildReplacementPatch(f, diagnostic, deprecation)
	var youngReason string
	isRemoved := func(o jvm.Option) bool { return slices.Contains(fix.Remove, o.Text) }
	if slices.Contains(fix.Add, jvm.G1.Option()) && slices.ContainsFunc(f.Editor.FindSetters(patch.YoungFlags()...), isRemoved) {
		youngReason = "A young generation of fixed size would prevent G1 from meeting its pause goal."
	}
	return newDiagnosticFinding(f, diagnostic, fix, deprecation.Reason, youngReason)
}

// describeRemovalDates names the releases in which the flag is deprecated, ignored and rejected.
func describeRemovalDates(f *advisor.Facts, option jvm.Option) string {
	var deprecated, removed, rejected int
	for _, entry := range hotspot.FlagHistory(option.FlagName()) {
		switch next := entry.To.Major + 1; {
		case entry.Status == flagdb.Accepted:
			deprecated, removed, rejected = 0, next, next
		case entry.Status == flagdb.AcceptedWarning:
			deprecated, removed, rejected = cmp.Or(deprecated, entry.From.Major), next, next
		case entry.Status == flagdb.Ignored:
			rejected = next
		case entry.Status == flagdb.StatusUnknown && entry.From.Major == removed:
			return ""
		}
	}
	current, newest := f.Target.Release.Major, flagdb.Newest().Major
	switch {
	case removed == 0 || removed > current && (deprecated == 0 || removed > newest):
		return ""
	case removed > current:
		return fmt.Sprintf("The flag has an effect until its removal in JDK %d.", removed)
	case rejected <= newest && (rejected > current || rejected > removed+1):
		return fmt.Sprintf("The flag is ignored since JDK %d, and rejected from JDK %d.", removed, rejected)
	case deprecated > 0:
		return fmt.Sprintf("The flag was deprecated in JDK %d and removed in %d.", deprecated, removed)
	}
	return fmt.Sprintf("The flag was removed in JDK %d.", removed)
}

// buildReplacementPatch returns the patch that replaces a deprecated or removed option. It omits a replacement whose
// setting another option already assigns.
func buildReplacementPatch(f *advisor.Facts, diagnostic hotspot.Diagnostic, deprecation curated.Deprecation) jvm.Patch {
	if deprecation.IsProtected {
		return jvm.Patch{}
	}
	replacements := convertRAMFraction(diagnostic.Option)
	if len(replacements) == 0 {
		replacements = diagnostic.Replacements
	}
	if len(replacements) == 0 {
		replacements = deprecation.ListReplacements(diagnostic.Option)
	}
	fix := replaceOption(f, diagnostic.Option)
	for _, replacement := range jvm.NewOptions(replacements...) {
		collector := findSelectedCollector(replacement)
		isAlreadySet := slices.ContainsFunc(f.CommandLine.Options, func(o jvm.Option) bool {
			same := collector != "" && findSelectedCollector(o) != "" || findSettingKey(replacement) != "" && findSettingKey(o) == findSettingKey(replacement)
			same = same || o.Text == replacement.Text
			isPrimary := o.Text == jvm.CMS.Option() && findSelectedCollector(diagnostic.Option) == jvm.CMS // its finding also migrates ParNew
			return same && o.Text != diagnostic.Option.Text && (isPrimary || !hasDiagnostic(f, o))
		})
		switch {
		case isAlreadySet || !isAccepted(f, replacement.Text) && isWellFormed(f, replacement.Text):
		case collector != "" && findSelectedCollector(diagnostic.Option) == jvm.CMS:
			fix = patch.Join(fix, migrateCMSToG1(f))
		default:
			fix = patch.Join(fix, replaceOption(f, diagnostic.Option, replacement.Text))
		}
	}
	return fix
}

// convertRAMFraction returns the RAMPercentage equivalent of a RAMFraction option, or nil for any other option.
func convertRAMFraction(option jvm.Option) []string {
	name, value := curated.SplitOption(option)
	kind, isFraction := strings.CutSuffix(strings.TrimPrefix(name, "Default"), "RAMFraction")
	if isFraction && jvm.HasPlaceholder(value) {
		return []string{"-XX:" + kind + "RAMPercentage=" + string(jvm.DerivedValue)}
	}
	divisor, err := strconv.Atoi(value)
	if !isFraction || err != nil || divisor < 1 {
		return nil
	}
	return []string{"-XX:" + kind + "RAMPercentage=" + hotspot.FormatDouble(math.Round(1e6/float64(divisor))/1e4)}
}

// migrateCMSToG1 returns the patch that switches from CMS to G1. It does not remove options that have their own
// finding.
func migrateCMSToG1(f *advisor.Facts) jvm.Patch {
	fix := patch.Join(f.Editor.SwitchCollector(jvm.G1), f.Editor.Unset(patch.YoungFlags()...), f.Editor.Unset("SurvivorRatio", "OldPLABSize"))
	fix.Remove = slices.DeleteFunc(fix.Remove, func(text string) bool {
		return slices.ContainsFunc(f.Outcome.Diagnostics, func(diagnostic hotspot.Diagnostic) bool {
			return diagnostic.Option.Text == text &&
				(diagnostic.Kind == flagdb.Removed || diagnostic.Kind == flagdb.Obsolete || diagnostic.Kind == flagdb.Deprecated)
		})
	})
	return fix
}

// computeHeapWithMaxRAM returns the maximum heap that -XX:MaxRAM selected in the last release that supported it, or 0
// if it did not apply.
func computeHeapWithMaxRAM(f *advisor.Facts, option jvm.Option) units.Bytes {
	if option.FlagName() != "MaxRAM" || f.Outcome.Setting("MaxHeapSize").Explicit() {
		return 0
	}
	for _, entry := range hotspot.FlagHistory("MaxRAM") {
		if entry.Status == flagdb.AcceptedWarning {
			previousTarget := hotspot.Target{Release: entry.From, VM: flagdb.HotSpot, Machine: f.Target.Machine}
			return hotspot.Evaluate(previousTarget, f.CommandLine.Options).Ergonomics.MaxHeap
		}
	}
	return 0
}
