package host

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
)

// ContainerUnseen returns the rule container-unseen.
func ContainerUnseen() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.ContainerUnseen,
		Title: "The JVM cannot detect its container's limits",
		Explanation: "A JVM that cannot read its cgroup sizes the heap and its thread pools from the host, and is OOM-killed when the " +
			"heap grows past the limit. Container support exists from 8u191 and 10, and for cgroup v2 from 8u372, 11.0.16 and " +
			"15. On kernels whose /proc/cgroups has no memory row, some later updates also miss the limits. An explicit -Xmx " +
			"is safe on all of them.",
		ReportLive: true,
		Check:      checkContainerUnseen,
	}
}

func checkContainerUnseen(f *advisor.Facts) []advisor.Finding {
	ergonomics, machine := f.Outcome.Ergonomics, f.Target.Machine
	finding := advisor.Finding{Severity: advisor.Info, Message: evidence.Format("JDK %s cannot detect the container's limits", f.Target.Release)}
	if isStatedLimit := machine.Cgroup == 0 && machine.MemoryLimit > 0; isStatedLimit && ergonomics.LimitDetectionError == "" && f.Has(advisor.Preflight) {
		cgroupV2Target := f.Target // most hosts use cgroup v2
		cgroupV2Target.Machine.Cgroup = 2
		ergonomics = hotspot.Evaluate(cgroupV2Target, f.CommandLine.Options).Ergonomics
		finding.Message = evidence.Format("%s on a host with cgroup v2", finding.Message)
	}
	if ergonomics.LimitDetectionError == "" {
		return nil
	}
	var heapImpact, cpuImpact evidence.Text
	if isHeapSizedFromHost(f, ergonomics) {
		r := limitHeapToContainer(f, ergonomics.MaxHeap)
		finding.Severity, finding.Fix, heapImpact = advisor.Warning, r.Fix, r.Text
	}
	if machine.CPUQuota > 0 && float64(ergonomics.CPUs) >= machine.CPUQuota+1 {
		cpuImpact = evidence.Format("It sizes its thread pools for %s, with a quota of %s.",
			evidence.CPUs("detected_cpus", float64(ergonomics.CPUs)), evidence.CPUs("cpu_quota", machine.CPUQuota))
	}
	if heapImpact.IsZero() && cpuImpact.IsZero() {
		return nil
	}
	if support := f.Outcome.Setting("UseContainerSupport"); support.Explicit() && !support.Bool() {
		finding.Option = support.SetBy[len(support.SetBy)-1]
	}
	finding.Detail = evidence.Join(evidence.Format("Cause: %s.", ergonomics.LimitDetectionError), heapImpact, cpuImpact)
	return []advisor.Finding{finding}
}

// isHeapSizedFromHost reports whether ergonomics derives from the host's memory a heap that may exceed the container's limit.
func isHeapSizedFromHost(f *advisor.Facts, ergonomics jvm.Ergonomics) bool {
	limit := f.Target.Machine.MemoryLimit
	isExplicit := f.Outcome.Setting("MaxHeapSize").Explicit() || f.Outcome.Setting("MaxRAM").Explicit()
	return limit > 0 && !isExplicit && f.Has(advisor.CompleteCommandLine) &&
		ergonomics.Memory != limit && (ergonomics.MaxHeap == 0 || f.Budget.Overflows(ergonomics.MaxHeap))
}

// limitHeapToContainer takes a maxHeap of 0 if the JVM's choice is unknown.
func limitHeapToContainer(f *advisor.Facts, maxHeap units.Bytes) remediation.Remediation {
	limit := evidence.Bytes("memory_limit", f.Target.Machine.MemoryLimit)
	r := remediation.Manual("It sizes the heap from the host, in a container of %s.", limit)
	if maxHeap > 0 {
		r = remediation.Manual("It lets the heap grow to %s, in a container of %s.", evidence.Bytes("max_heap", maxHeap), limit)
	}
	if size := f.Budget.MaxHeap(); size > 0 {
		r = r.With(remediation.New(f.Editor.SetHeap(size), "Set -Xmx%s, or use a JVM that detects the limit.", size.FormatOption()))
	}
	return r
}
