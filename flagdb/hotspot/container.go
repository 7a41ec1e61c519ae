package hotspot

import (
	"fmt"
	"math"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

// The releases that support each aspect of container detection.
const (
	containerSupport flagdb.Span = "8u191-8 10-"
	cgroupV2Support  flagdb.Span = "8u372-8 11.0.16-11 15-"
	// Other releases search /proc/cgroups for the memory controller, which newer kernels omit there.
	missingMemoryRowSupport flagdb.Span = "21.0.10-21 25-"
	parentMemoryV1Support   flagdb.Span = "8u272-8 11.0.5-11 13-"
	parentLimitSupport      flagdb.Span = "21.0.9-21 24-"
	cpuSharesSupport        flagdb.Span = "8u191-11.0.16 12-17.0.4 18-18.0.1"
)

// detectResources returns the memory and CPU count that the JVM detects.
func (e *evaluator) detectResources() jvm.Ergonomics {
	m := e.Machine
	var ergonomics jvm.Ergonomics
	memoryReason, cpuReason := e.explainUndetectedLimits()
	if m.Memory() != m.HostMemory && memoryReason != "" {
		m.MemoryLimit, ergonomics.LimitDetectionError = 0, memoryReason
		if e.isEnabled("UseCGroupMemoryLimitForHeap") && m.Cgroup != 2 {
			ergonomics.LimitDetectionError = ""
		}
	}
	if cpuReason != "" {
		if ergonomics.LimitDetectionError == "" && m.CPUQuota > 0 && math.Ceil(m.CPUs()) != float64(m.HostCPUs) && e.resolveSetting("ActiveProcessorCount").Int() <= 0 {
			ergonomics.LimitDetectionError = cpuReason
		}
		m.CPUQuota, m.CPUShares = 0, 0
	}
	ergonomics.Memory = m.Memory()
	ergonomics.CPUs, ergonomics.CPUReason = e.countCPUs(m)
	return ergonomics
}

// explainUndetectedLimits returns why the JVM cannot detect a memory limit and a CPU quota; "" means that it can.
func (e *evaluator) explainUndetectedLimits() (memory, cpu string) {
	m, r := e.Machine, e.Release
	switch {
	case !containerSupport.Contains(r):
		memory = fmt.Sprintf("JDK %s predates container support, which was added in 8u191 and 10", r)
	case e.isDisabled("UseContainerSupport"):
		memory = "-XX:-UseContainerSupport disables container support"
	case m.Cgroup == 2 && !cgroupV2Support.Contains(r):
		memory = fmt.Sprintf("JDK %s cannot read cgroup v2, which requires 8u372, 11.0.16 or 15", r)
	case m.NoMemoryRow && !missingMemoryRowSupport.Contains(r):
		memory = fmt.Sprintf("this kernel's /proc/cgroups omits the memory controller, so JDK %s detects no container; 21.0.10 and 25 do", r)
	}
	if cpu = memory; memory != "" || parentLimitSupport.Contains(r) {
		return memory, cpu
	}
	if m.InheritedMemory && (m.Cgroup == 2 || !parentMemoryV1Support.Contains(r)) {
		memory = fmt.Sprintf("the memory limit is set on a parent cgroup, which JDK %s does not read; 21.0.9 and 24 do", r)
	}
	if m.InheritedCPU {
		cpu = fmt.Sprintf("the CPU quota is set on a parent cgroup, which JDK %s does not read; 21.0.9 and 24 do", r)
	}
	return memory, cpu
}

func (e *evaluator) countCPUs(m jvm.Machine) (int, string) {
	if explicitValue := e.settings["ActiveProcessorCount"]; explicitValue.Int() > 0 {
		return int(min(explicitValue.Int(), math.MaxInt32)), explicitValue.effectiveOption().String() + " sets it"
	}
	cpus, reason := int(math.Ceil(m.CPUQuota)), fmt.Sprintf("the container's quota is %g", m.CPUQuota)
	if float64(cpus) != m.CPUQuota {
		reason += ", which is rounded up"
	}
	const sharesPerCPU = 1024
	if m.CPUShares > 0 && m.CPUShares != sharesPerCPU && (cpuSharesSupport.Contains(e.Release) || e.isEnabled("UseContainerCpuShares")) {
		byShares := (m.CPUShares + sharesPerCPU - 1) / sharesPerCPU
		if cpus == 0 || byShares < cpus && e.isDisabled("PreferContainerQuotaForCPUCount") {
			cpus, reason = byShares, fmt.Sprintf("this JDK derives it from the container's %d CPU shares, at %d per CPU", m.CPUShares, sharesPerCPU)
		}
	}
	if m.HostCPUs > 0 && (cpus == 0 || m.HostCPUs < cpus) {
		return m.HostCPUs, "that many are available to the process"
	} else if cpus == 0 {
		return 0, ""
	}
	return cpus, reason
}
