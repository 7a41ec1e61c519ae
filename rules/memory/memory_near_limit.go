package memory

import (
	"slices"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// NearLimit returns the rule memory-near-limit.
func NearLimit() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.MemoryNearLimit,
		Title: "Memory usage is close to the container's limit",
		Explanation: "An OOM kill may terminate the whole container, including jvet, so this warning is printed beforehand. " +
			"Unreclaimable memory must have exceeded 97% of the limit, or 85% while the heap can still grow by more than the " +
			"remainder or non-heap memory is growing fast.",
		Subsumes:   []ruleid.ID{ruleid.HeapExceedsLimit},
		ReportLive: true,
		Requires:   advisor.Process,
		Check:      window.CheckWholeRun(checkMemoryNearLimit),
	}
}

// All are heuristics.
const (
	// Usage is reported from criticalUsageRatio of the limit, or from highUsageRatio if it is projected to reach the limit.
	criticalUsageRatio = 0.97
	highUsageRatio     = 0.85
	// eventualResidentRatio is the fraction of the maximum heap that becomes resident over time.
	eventualResidentRatio = 0.95
	// projectionStartRatio selects the last third of the run, whose growth is projected once more.
	projectionStartRatio = 2.0 / 3
)

func checkMemoryNearLimit(w *window.Window) *advisor.Finding {
	if !w.Budget.IsContainer() {
		return nil
	}
	limit, peak := w.Budget.Limit, findPeakCgroupUsage(w.Run)
	var pendingHeap units.Bytes
	if w.ResidentHeap > 0 {
		pendingHeap = max(0, w.MaxHeap.Times(eventualResidentRatio)-w.ResidentHeap)
	}
	usageRatio := peak.RatioTo(limit)
	if usageRatio < highUsageRatio || usageRatio < criticalUsageRatio && peak+pendingHeap < limit && !isNonHeapApproachingLimit(w) {
		return nil
	}
	message := "memory usage is close to the container's limit, at which the kernel will " + describeLimitAction(w.Target.Machine) + " the JVM"
	usage := evidence.Format("The container has used %s of its %s.", evidence.Bytes("peak_usage", peak), evidence.Bytes("memory_limit", limit))
	if w.MaxHeap == 0 {
		return remediation.Manual("Raise the container's limit.").Warn(message, "%s", usage)
	}
	return reduceFootprint(w).Warn(message, "%s %s", usage, describeMemoryUsage(w))
}

// findPeakCgroupUsage ignores the samples before the limits last changed.
func findPeakCgroupUsage(run *advisor.Run) units.Bytes {
	var peak units.Bytes
	for _, sample := range run.Memory {
		if run.Resize == nil || sample.Uptime >= run.Resize.Uptime {
			peak = max(peak, sample.CgroupUsage)
		}
	}
	return peak
}

// isNonHeapApproachingLimit reports whether recent growth, if repeated, reaches the limit. It requires a memory sample.
func isNonHeapApproachingLimit(w *window.Window) bool {
	samples := w.Run.Memory
	latest := samples[len(samples)-1]
	earlier := samples[slices.IndexFunc(samples, func(sample advisor.MemorySample) bool { return sample.Uptime >= latest.Uptime*projectionStartRatio })]
	return w.IsRunning && !isHeapDominant(w) && latest.CgroupUsage+(latest.CgroupUsage-earlier.CgroupUsage) >= w.Budget.Limit
}
