package advisor

import (
	"slices"

	"jvet/advisor/nativemem"
	"jvet/advisor/ruleid"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Run is what jvet observed of a JVM's process.
type Run struct {
	PID     int           `json:"pid"`
	Host    string        `json:"host,omitempty"` // PIDs are not unique across containers
	Elapsed units.Seconds `json:"elapsed_s"`
	Ended   bool          `json:"ended"`
	// ExitCode follows the shell's convention, 128+n after signal n. It is nil while the JVM runs, or if unavailable.
	ExitCode *int   `json:"exit_code,omitempty"`
	Signal   string `json:"signal,omitempty"` // the terminating signal, such as "SIGKILL"
	// OOMKilled is set if the JVM was terminated by SIGKILL and its cgroup counted an OOM kill.
	OOMKilled bool   `json:"oom_killed,omitempty"`
	HeapDump  string `json:"heap_dump,omitempty"` // path of a dump written during the run
	// EndedBy is the rule that made jvet terminate the JVM, as the user configured.
	EndedBy ruleid.ID `json:"ended_by,omitempty"`

	CPU       units.Seconds `json:"cpu_s,omitempty"`
	Throttled units.Seconds `json:"throttled_s,omitempty"` // by the CPU quota
	PeakRSS   units.Bytes   `json:"peak_rss_bytes,omitempty"`
	// PeakAnonymousRSS excludes memory-mapped files.
	PeakAnonymousRSS units.Bytes    `json:"peak_anonymous_rss_bytes,omitempty"`
	Resize           *Resize        `json:"resize,omitempty"` // nil if the limits did not change during the run
	Memory           []MemorySample `json:"memory,omitempty"` // bounded, oldest first, over the whole run
	// NativeMemory is nil for a run too short to sample, and where /proc does not show the JVM's pages.
	NativeMemory *nativemem.Usage `json:"native_memory,omitempty"`

	// Startup is the uptime at which class loading reached its plateau, or Elapsed if the JVM exited before. It is 0 if unknown.
	Startup          units.Seconds `json:"startup_s,omitempty"`
	LoadedClassCount int           `json:"loaded_classes,omitempty"`
	ClassLoadTime    units.Seconds `json:"class_load_s,omitempty"` // summed over threads

	Threads   Threads   `json:"threads,omitzero"`
	CodeCache CodeCache `json:"code_cache,omitzero"`
	// OOMErrors lists the errors that the exception log or an hs_err file shows.
	OOMErrors []OOMError `json:"out_of_memory_errors,omitempty"`
	Diagnosis *Diagnosis `json:"diagnosis,omitempty"` // nil unless JVET_DIAGNOSE is set

	NoLogReason string `json:"no_log,omitempty"`   // why there is no GC log, if there is none
	LogGapCount int    `json:"log_gaps,omitempty"` // number of times that part of the log was lost
}

// signalExitBase is added to a signal's number to form the exit code.
const signalExitBase = 128

// ExitedWith reports whether the JVM is known to have exited with code.
func (r *Run) ExitedWith(code int) bool { return r != nil && r.ExitCode != nil && *r.ExitCode == code }

// Succeeded reports whether the JVM is known to have exited with code 0.
func (r *Run) Succeeded() bool { return r.ExitedWith(0) }

// Failed reports whether the JVM was OOM-killed, crashed or exited with an error. Other signals do not count,
// because they are how a service is stopped. It returns false if r is nil.
func (r *Run) Failed() bool {
	return r != nil && (r.OOMKilled || r.Crashed() || r.ExitCode != nil && *r.ExitCode > 0 && *r.ExitCode < signalExitBase)
}

// Crashed reports whether the JVM aborted or had a fatal error in native code.
func (r *Run) Crashed() bool {
	return slices.Contains([]string{"SIGABRT", "SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE"}, r.Signal)
}

// ElapsedSinceLogStart returns the time that gc covers, including idle time between its last line and the end of r.
// r may be nil.
func (r *Run) ElapsedSinceLogStart(gc *stats.Summary) units.Seconds {
	if r == nil {
		return gc.Elapsed
	}
	return max(gc.Elapsed, r.Elapsed-gc.Start)
}

// PeakFootprint returns the peak RSS without the mapped files that the kernel can reclaim.
func (r *Run) PeakFootprint() units.Bytes { return computeFootprint(r.PeakRSS, r.PeakAnonymousRSS) }

// Footprint returns the RSS without the mapped files that the kernel can reclaim.
func (s MemorySample) Footprint() units.Bytes { return computeFootprint(s.RSS, s.AnonymousRSS) }

// JVMCodeSize is the resident part of the JDK's own files, which a JVM needs although the kernel could reclaim it.
// Simple programs on JDK 8 to 25 map 12 to 30 MB.
const JVMCodeSize = 32 * units.MB

func computeFootprint(rss, anonymousRSS units.Bytes) units.Bytes {
	if anonymousRSS == 0 { // not measured
		return rss
	}
	return min(rss, anonymousRSS+JVMCodeSize)
}

// Resize records that the container's limits were changed in place.
type Resize struct {
	Uptime   units.Seconds `json:"at_s"` // of the latest change
	AtLaunch jvm.Machine   `json:"at_launch"`
	// CPU and Throttled are the run's totals at the latest change.
	CPU       units.Seconds `json:"cpu_s,omitempty"`
	Throttled units.Seconds `json:"throttled_s,omitempty"`
}

// MemorySample is the memory usage at one uptime.
type MemorySample struct {
	Uptime units.Seconds `json:"at_s"`
	RSS    units.Bytes   `json:"rss_bytes"`
	// AnonymousRSS excludes memory-mapped files.
	AnonymousRSS units.Bytes `json:"anonymous_rss_bytes,omitempty"`
	// CgroupUsage is the unreclaimable memory of the whole cgroup; 0 without a limit.
	CgroupUsage units.Bytes   `json:"container_bytes,omitempty"`
	CPU         units.Seconds `json:"cpu_s,omitempty"` // since the launch
}
