//go:build !linux

package procfs

import (
	"syscall"

	"github.com/shirou/gopsutil/v3/process"

	"jvet/flagdb/units"
)

// ReadUsage returns the resource usage of a running process.
func ReadUsage(pid int) Usage {
	var usage Usage
	jvm := process.Process{Pid: int32(pid)}
	if memory, err := jvm.MemoryInfo(); err == nil {
		usage.RSS = units.Bytes(memory.RSS)
	}
	if times, err := jvm.Times(); err == nil {
		usage.CPU = units.Seconds(times.User + times.System)
	}
	return usage
}

// HasSignalHandler returns true, because this system does not expose the handlers of process pid.
func HasSignalHandler(int, syscall.Signal) bool { return true }

// MeasureHeapFile returns 0, because ZGC uses a memory file only on Linux.
func MeasureHeapFile(int) units.Bytes { return 0 }
