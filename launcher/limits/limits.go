// Package limits reads the CPU and memory that this process may use, from its cgroups and the host.
package limits

import (
	"io/fs"
	"os"
	"runtime"
	"strings"

	"github.com/shirou/gopsutil/v3/mem"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Read returns the CPU and memory limits of this process, and its Cgroup. A value that is unavailable, such as a cgroup
// limit outside Linux, is zero.
func Read() (jvm.Machine, Cgroup) {
	host := jvm.Machine{HostCPUs: runtime.NumCPU()} // from the affinity mask, which reflects the cpuset
	if memory, err := mem.VirtualMemory(); err == nil {
		host.HostMemory = units.Bytes(memory.Total)
	}
	return readLimits(os.DirFS("/"), host)
}

func readLimits(root fs.FS, machine jvm.Machine) (jvm.Machine, Cgroup) {
	memory, cpu, pids := locateCgroups(root)
	cgroup := Cgroup{process: memory, memory: memory, pids: pids}
	machine.Cgroup = max(memory.version, cpu.version)
	if memory.version == 1 {
		machine.Cgroup = 1 // a hybrid host
	}
	for group := range memory.walkAncestors() {
		if limit := group.readMemoryLimit(); isLowerLimit(limit, machine.MemoryLimit) && !isLowerLimit(machine.HostMemory, limit) {
			machine.MemoryLimit, machine.InheritedMemory, cgroup.memory = limit, group.dir != memory.dir, group
		}
	}
	// In v1, hierarchical_memory_limit also covers ancestors above the mount, which are not visible in a container.
	if memory.version == 1 {
		limit := units.Bytes(memory.readKeyValues("memory.stat")["hierarchical_memory_limit"])
		if limit < unlimitedMemory && isLowerLimit(limit, machine.MemoryLimit) && !isLowerLimit(machine.HostMemory, limit) {
			machine.MemoryLimit, machine.InheritedMemory = limit, true
		}
	}
	for group := range memory.walkAncestors() {
		if memory.version != 2 {
			break
		}
		if high := units.Bytes(group.readInteger("memory.high", 0)); isLowerLimit(high, machine.UsableMemory()) {
			machine.MemoryHigh, cgroup.memory = high, group
		}
	}
	for group := range cpu.walkAncestors() {
		if quota := group.readCPUQuota(); isLowerLimit(quota, machine.CPUQuota) {
			machine.CPUQuota, machine.InheritedCPU, cgroup.cpu = quota, group.dir != cpu.dir, group
		}
	}
	machine.CPUShares = cpu.readCPUShares()
	if machine.Cgroup == 2 {
		rows, _ := fs.ReadFile(root, "proc/cgroups")
		machine.NoMemoryRow = !strings.Contains(string(rows), "\nmemory\t")
	}
	cgroup.hasMemoryLimit = machine.ContainerMemory() > 0
	return machine, cgroup
}

// isLowerLimit reports whether limit is lower than other, where 0 means unlimited.
func isLowerLimit[T units.Bytes | float64](limit, other T) bool {
	return limit > 0 && (other == 0 || limit < other)
}

// unlimitedMemory is above any real limit, and below the page-rounded maximum that v1 reports for no limit.
const unlimitedMemory units.Bytes = 1 << 62

func (g cgroupDir) readMemoryLimit() units.Bytes {
	name := "memory.max"
	if g.version == 1 {
		name = "memory.limit_in_bytes"
	}
	if limit := units.Bytes(g.readInteger(name, 0)); limit < unlimitedMemory {
		return limit
	}
	return 0
}

func (g cgroupDir) readCPUQuota() float64 {
	var quota, period int64
	if g.version == 1 {
		if quota = g.readInteger("cpu.cfs_quota_us", 0); quota > 0 {
			period = g.readInteger("cpu.cfs_period_us", 0)
		}
	} else {
		quota, period = g.readInteger("cpu.max", 0), g.readInteger("cpu.max", 1)
	}
	if quota <= 0 || period <= 0 {
		return 0
	}
	return float64(quota) / float64(period)
}

func (g cgroupDir) readCPUShares() int {
	const defaultShares, defaultWeight = 1024, 100
	if g.version == 1 {
		if shares := g.readInteger("cpu.shares", 0); shares != defaultShares {
			return int(shares)
		}
		return 0
	}
	weight := g.readInteger("cpu.weight", 0)
	if weight <= 0 || weight == defaultWeight {
		return 0
	}
	// Container runtimes map shares 2..262144 to weights 1..10000. The inverse loses precision, so the JVM rounds it to
	// whole CPUs.
	shares := 2 + (weight-1)*262142/9999
	if shares > defaultShares {
		shares = (shares + defaultShares/2) / defaultShares * defaultShares
	}
	return int(shares)
}
