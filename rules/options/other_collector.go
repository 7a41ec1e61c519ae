package options

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/curated"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// OtherCollector returns the rule other-collector.
func OtherCollector() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.OtherCollector,
		Title: "A flag tunes a collector that is not in use",
		Explanation: `The JVM accepts the flags of every collector, and applies only those of the selected one. Such a flag is left over from an
earlier collector, or shows that the intended collector was never selected.`,
		Requires: advisor.CompleteCommandLine | advisor.LaunchOptions,
		Check:    checkOtherCollector,
	}
}

func checkOtherCollector(f *advisor.Facts) []advisor.Finding {
	collector := f.Collector
	isCollectorUncertain := slices.ContainsFunc(f.Outcome.Diagnostics, func(diagnostic hotspot.Diagnostic) bool {
		return findSelectedCollector(diagnostic.Option) != "" || diagnostic.Kind == flagdb.Unrecognized
	})
	if collector == jvm.UnknownCollector || collector == jvm.OpenJ9 || isCollectorUncertain {
		return nil
	}
	var findings []advisor.Finding
	for _, option := range f.CommandLine.Options {
		if option.FlagName() == "" || strings.HasPrefix(option.Text, "-XX:-") || hasDiagnostic(f, option) || !f.Target.Flag(option.FlagName()).HasEffect() {
			continue
		}
		collectors := curated.CollectorsOf(option.FlagName())
		if collectors == nil || slices.Contains(collectors, collector) {
			continue
		}
		finding := advisor.Finding{
			Severity: advisorySeverity(f), Option: option,
			Message: evidence.Format("%s has no effect with the %s collector", evidence.Options("option", option.Text), collector),
			Detail:  evidence.Format("The flag tunes %s. Delete it, or select that collector with %s.", collectors[0], collectors[0].Option()),
		}
		if hasCollectorOption(f) {
			finding.Fix, finding.Detail = replaceOption(f, option), evidence.Format("The flag tunes %s. Delete it.", collectors[0])
		}
		findings = append(findings, finding)
	}
	return findings
}
