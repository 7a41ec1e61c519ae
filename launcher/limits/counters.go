package limits

import (
	"time"

	"jvet/flagdb/units"
)

// Cgroup reads the cgroup counters that change while a JVM runs. They are cumulative since the creation of the cgroup.
// The methods of the zero value return 0.
type Cgroup struct {
	process        cgroupDir // the process's memory cgroup, which counts OOM kills
	memory, cpu    cgroupDir // the cgroups that set the limits, which may be ancestors
	pids           cgroupDir // the process's own
	hasMemoryLimit bool
}

// OOMKillCount returns the number of processes in the cgroup that the OOM killer has killed.
func (c Cgroup) OOMKillCount() int {
	if c.process.version == 1 {
		return int(c.process.readKeyValues("memory.oom_control")["oom_kill"])
	}
	return int(c.process.readKeyValues("memory.events")["oom_kill"])
}

// ThrottledTime returns the total time for which the CPU quota throttled the cgroup, or 0 without a quota.
func (c Cgroup) ThrottledTime() units.Seconds {
	stat := c.cpu.readKeyValues("cpu.stat")
	return units.SecondsOf(time.Duration(stat["throttled_time"]) + time.Duration(stat["throttled_usec"])*time.Microsecond)
}

// Memory is the memory that is charged to a limit.
type Memory struct {
	Anonymous units.Bytes
	Shared    units.Bytes // includes files in a tmpfs
	Kernel    units.Bytes
	PageCache units.Bytes // the kernel reclaims it before an OOM kill
}

// Unreclaimable returns the memory other than the page cache.
func (m Memory) Unreclaimable() units.Bytes { return m.Anonymous + m.Shared + m.Kernel }

// ReadMemory returns the memory that is charged to the limit, or zero without a limit. The kernel counter of cgroup v1
// includes reclaimable caches, so there Kernel is at most kernelEstimate.
func (c Cgroup) ReadMemory(kernelEstimate units.Bytes) Memory {
	if !c.hasMemoryLimit {
		return Memory{}
	}
	stat := c.memory.readKeyValues("memory.stat")
	sum := func(keys ...string) (total units.Bytes) {
		for _, key := range keys {
			total += units.Bytes(stat[key])
		}
		return total
	}
	if c.memory.version == 1 {
		kernel := min(kernelEstimate, units.Bytes(c.memory.readInteger("memory.kmem.usage_in_bytes", 0)))
		return Memory{sum("total_rss"), sum("total_shmem"), kernel, max(0, sum("total_cache")-sum("total_shmem"))}
	}
	return Memory{sum("anon"), sum("shmem"), sum("kernel_stack", "pagetables", "slab_unreclaimable", "sock"), max(0, sum("file")-sum("shmem"))}
}

// UnreclaimableBytes returns the memory charged to the limit, excluding the page cache and, in cgroup v1, kernel memory.
func (c Cgroup) UnreclaimableBytes() units.Bytes { return c.ReadMemory(0).Unreclaimable() }

// Tasks is the state of a pids.max limit, which counts threads and processes.
type Tasks struct {
	Limit, Count  int
	RejectedCount int // forks and thread creations that failed
}

// ReadTasks returns the pids.max with the fewest tasks left among the cgroup and its ancestors, or zero without one.
func (c Cgroup) ReadTasks() Tasks {
	var tasks Tasks
	for group := range c.pids.walkAncestors() {
		limit := int(group.readInteger("pids.max", 0))
		if limit == 0 {
			continue
		}
		if count := int(group.readInteger("pids.current", 0)); tasks.Limit == 0 || limit-count < tasks.Limit-tasks.Count {
			tasks.Limit, tasks.Count = limit, count
		}
		// Depending on its version, the kernel counts a rejection in the process's cgroup or in the one with the limit.
		tasks.RejectedCount = int(max(int64(tasks.RejectedCount), group.readKeyValues("pids.events")["max"], c.pids.readKeyValues("pids.events")["max"]))
	}
	return tasks
}

// RemainingTaskCount returns the number of threads and processes that can still be created below pids.max.
// isLimited is false if there is no such limit.
func (c Cgroup) RemainingTaskCount() (count int, isLimited bool) {
	tasks := c.ReadTasks()
	return max(0, tasks.Limit-tasks.Count), tasks.Limit > 0
}
