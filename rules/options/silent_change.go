package options

import (
	"fmt"
	"slices"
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

// SilentChange returns the rule silent-change.
func SilentChange() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.SilentChange,
		Title: "The same options behave differently after an upgrade",
		Explanation: `With --from, jvet evaluates the options on both releases, for this machine or for --memory and --cpus.
A different collector, heap size or CPU count gets a warning. A changed default that affects these options gets an info finding.`,
		Requires: advisor.Upgrade,
		Check:    checkSilentChanges,
	}
}

// minHeapChange is the relative change of the maximum heap above which it is reported.
// It excludes differences in alignment, which are at most one region.
const minHeapChange units.Ratio = 0.05

func checkSilentChanges(f *advisor.Facts) []advisor.Finding {
	var findings []advisor.Finding
	if !f.CommandLine.IsIncomplete {
		findings = compareErgonomics(f)
	}
	names := curated.NamesOfEach(f.CommandLine.Options)
	for _, change := range curated.ChangesBetween(f.PreviousRelease, f.Target.Release) {
		with := slices.IndexFunc(names, change.Requires.Matches)
		if len(change.Requires) > 0 && with < 0 || len(change.Requires) == 0 && f.CommandLine.IsIncomplete ||
			change.Collector != "" && change.Collector != f.Collector || slices.ContainsFunc(names, change.Excludes.Matches) {
			continue
		}
		finding := advisor.Finding{Severity: advisor.Info, Message: evidence.Format("from JDK %s, %s", change.Since, change.Summary), Detail: evidence.Literal(change.Detail)}
		if with >= 0 {
			finding.Option = f.CommandLine.Options[with]
		}
		findings = append(findings, finding)
	}
	return findings
}

func compareErgonomics(f *advisor.Facts) []advisor.Finding {
	earlier := hotspot.Target{Release: f.PreviousRelease, VM: flagdb.HotSpot, Machine: f.Target.Machine}
	previous, current := hotspot.Evaluate(earlier, f.CommandLine.Options).Ergonomics, f.Outcome.Ergonomics
	if slices.ContainsFunc(f.Outcome.Diagnostics, func(diagnostic hotspot.Diagnostic) bool {
		return diagnostic.Verdict == flagdb.Fails && strings.Contains(diagnostic.Option.FlagName(), "RAM")
	}) {
		previous.MaxHeap = 0 // the rejection has its own finding, whose repair preserves the size
	}
	var findings []advisor.Finding
	addWarning := func(option jvm.Option, message evidence.Text, detail ...string) {
		findings = append(findings, advisor.Finding{Severity: advisor.Warning, Option: option, Message: message, Detail: evidence.Literal(joinSentences(detail...))})
	}
	explainCause := func(reason string) string {
		if reason == "" {
			return ""
		}
		return fmt.Sprintf("On %s that is because %s.", formatJDKName(f.Target.Release), reason)
	}
	selection := slices.IndexFunc(f.CommandLine.Options, func(o jvm.Option) bool { return findSelectedCollector(o) != "" })
	switch known := previous.Collector != jvm.UnknownCollector && current.Collector != jvm.UnknownCollector; {
	case !known || selection >= 0 && isRejectedOrIgnored(f, f.CommandLine.Options[selection]):
	case previous.Collector != current.Collector:
		var advice string
		if patch.SupportsCollector(f.Target, previous.Collector) {
			advice = fmt.Sprintf("To keep %s, add %s.", previous.Collector, previous.Collector.Option())
		}
		addWarning(jvm.Option{}, evidence.Format("the collector changes from %s to %s", previous.Collector, current.Collector), explainCause(current.CollectorReason), advice)
	case !previous.Generational && current.Generational && selection >= 0:
		addWarning(f.CommandLine.Options[selection], evidence.Format("%s becomes generational", current.Collector),
			"Generational mode usually needs less heap and CPU, but measure again, and review any flags that tune it.")
	}
	if difference := current.MaxHeap - previous.MaxHeap; previous.MaxHeap > 0 && current.MaxHeap > 0 && max(difference, -difference).RatioTo(previous.MaxHeap) > minHeapChange {
		verb, advice := "shrinks", ""
		if difference > 0 {
			verb = "grows"
		}
		if !f.Budget.Overflows(previous.MaxHeap) {
			advice = fmt.Sprintf("To keep the size, add -Xmx%s.", previous.MaxHeap.FormatOption())
		}
		addWarning(f.Editor.FindHeapOption(), evidence.Format("the maximum heap %s from %s to %s", verb, evidence.Bytes("previous_max_heap", previous.MaxHeap), evidence.Bytes("max_heap", current.MaxHeap)), explainCause(current.HeapReason), advice)
	}
	if previous.CPUs > 0 && current.CPUs > 0 && previous.CPUs != current.CPUs {
		addWarning(jvm.Option{}, evidence.Format("the CPU count that the JVM detects changes from %d to %d", previous.CPUs, current.CPUs), explainCause(current.CPUReason),
			"GC threads and many thread pools are sized from it; -XX:ActiveProcessorCount sets it.")
	} else if previous.CPUs > 0 && current.CPUs == 0 && f.Target.Machine.CPUShares > 0 { // the host's CPU count is unknown
		addWarning(jvm.Option{}, evidence.Format("the CPU count that the JVM detects changes from %d to that of the node", previous.CPUs),
			"A CPU request no longer limits it.", "GC threads and many thread pools are sized from it; set a CPU limit or -XX:ActiveProcessorCount.")
	}
	return findings
}
