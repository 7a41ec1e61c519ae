package advisor

import (
	"cmp"
	"slices"

	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/advisor/sizing"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Advice is the findings, by descending severity and cost, and their fixes merged into one patch.
type Advice struct {
	Findings []Finding
	Patch    jvm.Patch
	Sizing   *sizing.Recommendation // nil unless there is a run that supports a limit
}

// Advise evaluates rules. Among findings of equal severity, the order of rules is the precedence of their fixes.
func Advise(facts *Facts, rules []Rule) Advice {
	advice := adviseOnOptions(facts, rules)
	r := recommendSize(facts, advice)
	namesLimit := func(f Finding) bool { return f.findRequiredMemory() > 0 || f.Detail.FindBytes(minSafeMemoryName) > 0 }
	if r.HasSize() && slices.ContainsFunc(advice.Findings, namesLimit) {
		sized := *facts
		sized.Sizing = r
		advice = adviseOnOptions(&sized, rules)
	}
	if advice.Sizing = r; len(advice.Findings) > 0 {
		advice.Findings[0].Detail = evidence.JoinLines(advice.Findings[0].Detail, describeLowerBound(r))
	}
	return advice
}

// RequiredMemory returns the evidence for a memory limit that a finding asks for. A rule passes that of Facts.Sizing if it is set.
func RequiredMemory(limit units.Bytes) evidence.Item {
	return evidence.Bytes(requiredMemoryName, limit)
}

// The names of the evidence for a memory limit.
const (
	requiredMemoryName = "required_memory"
	minSafeMemoryName  = "min_safe_memory"
)

// findRequiredMemory returns the value of RequiredMemory in f, or 0.
func (f Finding) findRequiredMemory() units.Bytes { return f.Detail.FindBytes(requiredMemoryName) }

// adviseOnOptions returns the advice without its sizing.
func adviseOnOptions(facts *Facts, rules []Rule) Advice {
	advice := collectFindings(facts, rules).Advice
	fixes := make([]jvm.Patch, len(advice.Findings))
	for i, finding := range advice.Findings {
		if finding.isTuning() {
			fixes[i] = finding.Fix
		}
	}
	merged, results := newMerger(facts).Merge(advice.Patch, fixes)
	for i, finding := range advice.Findings {
		advice.Findings[i].Detail = evidence.JoinLines(finding.Detail, describeHeapChange(facts, results[i]),
			describeOrigins(facts, finding, merged), describeOmission(facts, finding, merged, results[i].Rejection))
	}
	rankByCost(advice.Findings)
	advice.Patch = merged
	return advice
}

func newMerger(facts *Facts) patch.Merger {
	observed := patch.Observed{PeakLiveSet: facts.PeakLiveSet, MinHeap: facts.MinSafeHeap}
	if facts.Has(GCLog) {
		observed.PeakMetaspace, observed.OldRatio = facts.GC.Metaspace.Peak, facts.GC.Old.Capacity.RatioTo(facts.GC.Heap.Capacity)
	}
	return patch.Merger{Editor: facts.Editor, Budget: facts.Budget, MaxHeap: facts.MaxHeap, NonHeap: facts.NonHeap, Observed: observed}
}

// isTuning reports whether f has a fix that is eligible for the patch and is not a repair.
func (f Finding) isTuning() bool { return f.Severity > Info && !f.IsRepair && !f.Fix.IsZero() }

// collectFindings returns the sorted findings, and the patch of their repairs.
func collectFindings(facts *Facts, rules []Rule) RepairResult {
	findings := evaluateAll(facts, rules)
	result := applyRepairs(facts, rules, findings)
	findings = mergeSubsumed(append(findings, result.Findings...), rules)
	if slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity > Info }) {
		findings = slices.DeleteFunc(findings, func(f Finding) bool {
			return slices.ContainsFunc(rules, func(r Rule) bool { return r.OnlyIfNoWarnings && r.ID == f.Rule })
		})
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	result.Findings = findings
	return result
}

// describeOrigins returns the source of each option that finding and merged both remove and that is not on the command line.
func describeOrigins(facts *Facts, finding Finding, merged jvm.Patch) evidence.Text {
	if finding.IsRepair || !facts.Has(LaunchOptions) {
		return evidence.Text{}
	}
	var lines []evidence.Text
	for _, option := range facts.CommandLine.Options {
		isVisible := option.Origin == jvm.Origin{Source: jvm.CommandLine} || option == finding.Option
		if !isVisible && slices.Contains(finding.Fix.Remove, option.Text) && slices.Contains(merged.Remove, option.Text) {
			lines = append(lines, evidence.Format("%s comes from %s: change it there.", evidence.Options("removed_option", option.Text), option.Origin))
		}
	}
	return evidence.JoinLines(lines...)
}

// describeHeapChange returns a sentence if a fix lowers the heap of a run, or may lower one that its log does not show.
func describeHeapChange(facts *Facts, result patch.Result) evidence.Text {
	switch {
	case result.NewHeap == 0 || !facts.Has(RuntimeData):
	case result.NewHeap < facts.MaxHeap:
		return evidence.Format("The patch lowers the maximum heap from %s to %s.", evidence.Bytes("heap_before_patch", facts.MaxHeap), evidence.Bytes("heap_after_patch", result.NewHeap))
	case !facts.IsMaxHeapKnown:
		return evidence.Literal("The log does not show -Xmx; keep yours if it is larger.")
	}
	return evidence.Text{}
}

// describeOmission returns a sentence if merged omits the fix of finding.
func describeOmission(facts *Facts, finding Finding, merged jvm.Patch, rejection patch.Rejection) evidence.Text {
	isUnsafe := rejection > patch.Conflict
	if !finding.isTuning() || !isUnsafe && (len(finding.Fix.Add) == 0 || patch.Covers(merged, finding.Fix.Add)) {
		return evidence.Text{}
	}
	omitted := evidence.Format("%s", evidence.Options("omitted_options", finding.Fix.Add...))
	if len(finding.Fix.Add) == 0 {
		omitted = evidence.Literal("this change")
	}
	switch rejection {
	case patch.ExceedsLimit:
		return evidence.Format("The patch omits %s: with the non-heap memory, it does not fit in %s.", omitted, evidence.Bytes("patch_memory_limit", facts.Budget.Limit))
	case patch.BelowMinHeap:
		minHeap := evidence.Bytes("min_safe_heap", facts.MinSafeHeap)
		if facts.Sizing != nil {
			return evidence.Format("The patch omits %s: this run does not justify a heap below %s, which does not fit.", omitted, minHeap)
		}
		return evidence.Format("The patch omits %s: this run does not justify a heap below %s, which needs %s of memory.", omitted,
			minHeap, evidence.Bytes(minSafeMemoryName, facts.Budget.LimitFor(facts.MinSafeHeap)))
	case patch.BelowLiveSet:
		return evidence.Format("The patch omits %s: it leaves too little of the old generation for the largest live set, %s.", omitted, evidence.Bytes("largest_live_set", facts.PeakLiveSet))
	case patch.BelowMetaspacePeak:
		return evidence.Format("The patch omits %s: class metadata already used %s.", omitted, evidence.Bytes("largest_metaspace", facts.GC.Metaspace.Peak))
	}
	return evidence.Format("The patch omits %s because of a conflict with this JDK or another option.", omitted)
}
