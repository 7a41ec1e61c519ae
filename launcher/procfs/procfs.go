// Package procfs reads the state of a process from /proc. On other systems only ReadUsage returns data.
package procfs

import "jvet/flagdb/units"

// Usage is the resource usage of a process. A zero field is unknown.
type Usage struct {
	RSS          units.Bytes
	AnonymousRSS units.Bytes // RSS without mapped files, which the kernel can reclaim
	SharedRSS    units.Bytes // the part of AnonymousRSS that is shared memory
	PageTables   units.Bytes
	ThreadCount  int
	CPU          units.Seconds
}

// EstimateKernelMemory returns the memory that the kernel uses for the process: its page tables and, per thread,
// a 16 KB stack and about 8 KB of task and mapping structures.
func (u Usage) EstimateKernelMemory() units.Bytes {
	return u.PageTables + units.Bytes(u.ThreadCount)*24*units.KB
}
