package options

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// TwoCollectors returns the rule two-collectors.
func TwoCollectors() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.TwoCollectors,
		Title: "More than one collector is selected",
		Explanation: `Each collector has its own flag, so a later one does not override an earlier one: the JVM fails to start. Often an
image or a platform selects one in JAVA_TOOL_OPTIONS and the command line another.

--fix keeps the one that the JVM parses last. To leave a variable unchanged, disable its collector on the
command line instead, as in -XX:-UseSerialGC -XX:+UseG1GC.`,
		Check: checkDiagnosticKinds(describeTwoCollectors, flagdb.MultipleCollectors),
	}
}

func describeTwoCollectors(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	selectors := slices.DeleteFunc(slices.Clone(f.CommandLine.Options), func(o jvm.Option) bool {
		return o != diagnostic.Option && !slices.Contains(diagnostic.Others, o)
	})
	retained := selectors[len(selectors)-1]
	var fix jvm.Patch
	var descriptions evidence.Text
	for _, selector := range selectors {
		if findSelectedCollector(selector) != findSelectedCollector(retained) {
			fix, diagnostic.Option = patch.Join(fix, replaceOption(f, selector)), selector
		}
		description := formatWithOrigin(strings.ToLower(string(findSelectedCollector(selector)))+"_option", selector)
		if descriptions.IsZero() {
			descriptions = description
		} else {
			descriptions = evidence.Format("%s and %s", descriptions, description)
		}
	}
	diagnostic.Detail = ""
	finding := newDiagnosticFinding(f, diagnostic, fix)
	finding.Detail = evidence.Join(evidence.Format("%s select different collectors, and the later one does not override the earlier.", descriptions), finding.Detail)
	finding.Message = evidence.Format("%s together with %s", finding.Message, evidence.Options("conflicting_option", retained.Text))
	return finding
}

// findSelectedCollector returns the collector that option selects, or "".
func findSelectedCollector(option jvm.Option) jvm.Collector {
	switch option.Text {
	case "-Xconcgc", "-Xincgc":
		return jvm.CMS
	case "-XX:+AggressiveHeap":
		return jvm.Parallel
	}
	if flag, isEnabled := strings.CutPrefix(option.Text, "-XX:+"); isEnabled {
		if collector := jvm.CollectorSelectedBy(flag); collector != jvm.UnknownCollector {
			return collector
		}
	}
	return ""
}

func hasCollectorOption(f *advisor.Facts) bool {
	return slices.ContainsFunc(f.CommandLine.Options, func(o jvm.Option) bool { return findSelectedCollector(o) != "" })
}
