package jvm

import (
	"cmp"

	"jvet/flagdb/units"
)

// CgroupVersion is 1 or 2, and 0 where there are no cgroups or the user specified the limits.
type CgroupVersion int

// Machine is the host and the container in which a JVM runs. A zero field is unknown or unlimited.
type Machine struct {
	HostMemory  units.Bytes `json:"host_memory_bytes,omitempty"`
	HostCPUs    int         `json:"host_cpus,omitempty"` // the CPUs in the process's affinity mask and cpuset
	MemoryLimit units.Bytes `json:"memory_limit_bytes,omitempty"`
	// MemoryHigh is cgroup v2's memory.high, if it is below MemoryLimit. The JVM ignores it, and the kernel throttles above it.
	MemoryHigh units.Bytes `json:"memory_high_bytes,omitempty"`
	CPUQuota   float64     `json:"cpu_quota,omitempty"`  // in CPUs
	CPUShares  int         `json:"cpu_shares,omitempty"` // on the cgroup v1 scale; 0 for the default

	Cgroup CgroupVersion `json:"cgroup,omitempty"`
	// InheritedMemory and InheritedCPU mark a limit set on a parent cgroup, which not every JDK reads.
	InheritedMemory bool `json:"inherited_memory_limit,omitempty"`
	InheritedCPU    bool `json:"inherited_cpu_quota,omitempty"`
	// NoMemoryRow marks a kernel whose /proc/cgroups omits the memory controller,
	// which makes older JDKs ignore the container.
	NoMemoryRow bool `json:"no_memory_row,omitempty"`
}

// Memory returns the memory available to a process, whether or not the JVM detects the limit.
func (m Machine) Memory() units.Bytes {
	if m.MemoryLimit > 0 && (m.HostMemory == 0 || m.MemoryLimit < m.HostMemory) {
		return m.MemoryLimit
	}
	return m.HostMemory
}

// ContainerMemory returns the lower of MemoryHigh and MemoryLimit, or 0 if neither is set.
func (m Machine) ContainerMemory() units.Bytes { return cmp.Or(m.MemoryHigh, m.MemoryLimit) }

// UsableMemory returns what a process can use without being throttled or killed.
func (m Machine) UsableMemory() units.Bytes { return cmp.Or(m.MemoryHigh, m.Memory()) }

// CPUs returns the CPU capacity available to a process, whether or not the JVM detects the quota.
func (m Machine) CPUs() float64 {
	if m.CPUQuota > 0 && (m.HostCPUs == 0 || m.CPUQuota < float64(m.HostCPUs)) {
		return m.CPUQuota
	}
	return float64(m.HostCPUs)
}
