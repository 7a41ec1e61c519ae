package options

import (
	"fmt"
	"slices"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// ConflictingFlags returns the rule conflicting-flags.
func ConflictingFlags() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ConflictingFlags,
		Title: "A flag conflicts with another flag, a default or the machine",
		Explanation: `The JVM validates some flags against each other: the initial heap against the maximum, MaxHeapFreeRatio against
MinHeapFreeRatio. The other value may be a default, so a single flag can be rejected.

--fix never changes the maximum heap. It lowers an initial heap that exceeds it, overrides a default that conflicts
with a percentage, and otherwise deletes the reported flag.`,
		Check: checkDiagnosticKinds(describeConflict, flagdb.Constraint),
	}
}

func describeConflict(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	option := diagnostic.Option
	fix, found := suggestCorrection(f, diagnostic)
	maxHeap, initialHeap := f.Outcome.Setting("MaxHeapSize"), f.Outcome.Setting("InitialHeapSize")
	switch clamped, pair := clampToRange(f, option), withOppositeBound(f, option); {
	case found:
	case slices.Contains(initialHeap.SetBy, option) && maxHeap.Explicit() && initialHeap.Bytes() > maxHeap.Bytes():
		fix = replaceOption(f, option, "-Xms"+maxHeap.Bytes().FormatOption())
	case pair != nil && isAccepted(f, pair...):
		fix = replaceOption(f, option, pair...)
	case clamped != "":
		fix = replaceOption(f, option, clamped)
	case findSelectedCollector(option) != "" && diagnostic.Verdict != flagdb.Fails: // a warning does not justify changing the collector
	case !hasParseDiagnostic(f, option):
		fix = deleteIfSafe(f, option)
	}
	finding := newDiagnosticFinding(f, diagnostic, fix)
	for _, other := range diagnostic.Others {
		if other.Origin.String() != option.Origin.String() {
			finding.Detail = evidence.Join(finding.Detail, evidence.Format("The option conflicts with %s.", formatWithOrigin("conflicting_option", other)))
		}
	}
	return finding
}

// withOppositeBound returns option, one bound of a percentage range, with a compatible value for the opposite bound.
// It returns nil if an option sets that bound.
func withOppositeBound(f *advisor.Facts, option jvm.Option) []string {
	name := option.FlagName()
	value := f.Outcome.Setting(name).Int()
	for _, bounds := range [][2]string{{"MinHeapFreeRatio", "MaxHeapFreeRatio"}, {"G1NewSizePercent", "G1MaxNewSizePercent"}} {
		switch low, high := bounds[0], bounds[1]; {
		case name == high && !f.Outcome.Setting(low).Explicit():
			return []string{fmt.Sprintf("-XX:%s=%d", low, value/2), option.Text}
		case name == low && !f.Outcome.Setting(high).Explicit():
			return []string{fmt.Sprintf("-XX:%s=%d", high, (value+100)/2), option.Text}
		}
	}
	return nil
}
