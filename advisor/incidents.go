package advisor

import (
	"strings"

	"jvet/flagdb/units"
)

// Threads describes the JVM's threads, and the limit on them. Counts include the JVM's own threads.
type Threads struct {
	Count     int `json:"count"`
	PeakCount int `json:"peak_count"`
	// CommonName is the most frequent name, with * for numbers and truncated text. It is sampled once there are many threads.
	CommonName      string      `json:"common_name,omitempty"`
	CommonNameRatio units.Ratio `json:"common_name_ratio,omitempty"` // of the sampled threads

	TaskLimit     int `json:"pids_max,omitempty"`
	PeakTaskCount int `json:"peak_task_count,omitempty"` // of all processes that share TaskLimit
	// RejectedTaskCount is the number of threads and processes that TaskLimit rejected during the run.
	RejectedTaskCount int `json:"rejected_task_count,omitempty"`
	// StartFailureCount is the number of threads that the JVM could not start, for any reason. It is logged from JDK 11.
	StartFailureCount int `json:"start_failure_count,omitempty"`
}

// CodeCache describes the memory for compiled code.
type CodeCache struct {
	Committed units.Bytes   `json:"committed_bytes,omitempty"`
	FullAt    units.Seconds `json:"full_at_s,omitempty"` // the uptime at which the JVM logged that it disabled the compiler
}

// OOMKind is the exhausted resource of an OutOfMemoryError.
type OOMKind string

// The kinds. A report contains these instead of the error's message, which an application may choose.
const (
	HeapOOM         OOMKind = "heap"
	MetaspaceOOM    OOMKind = "metaspace"
	DirectBufferOOM OOMKind = "direct_buffers"
	ThreadOOM       OOMKind = "thread"
	ArraySizeOOM    OOMKind = "array_size"
	OtherOOM        OOMKind = "other"
)

// ParseOOMKind returns the kind of an OutOfMemoryError with the given message.
func ParseOOMKind(message string) OOMKind {
	for _, pattern := range []struct {
		substring string
		kind      OOMKind
	}{
		{"java heap space", HeapOOM}, {"gc overhead limit", HeapOOM}, {"metaspace", MetaspaceOOM}, {"compressed class space", MetaspaceOOM},
		{"direct buffer memory", DirectBufferOOM}, {"native thread", ThreadOOM}, {"requested array size", ArraySizeOOM}, {"required array", ArraySizeOOM},
	} {
		if strings.Contains(strings.ToLower(message), pattern.substring) {
			return pattern.kind
		}
	}
	return OtherOOM
}

// OOMError records that OutOfMemoryErrors of one kind were thrown, whether or not they were caught.
type OOMError struct {
	Kind  OOMKind       `json:"kind"`
	First units.Seconds `json:"first_at_s"`
	Last  units.Seconds `json:"last_at_s"`
}

// FindOOMError returns the errors of the given kind, if any were recorded.
func (r *Run) FindOOMError(kind OOMKind) (OOMError, bool) {
	for _, thrown := range r.OOMErrors {
		if thrown.Kind == kind {
			return thrown, true
		}
	}
	return OOMError{}, false
}

// Diagnosis is the state of the measurements that JVET_DIAGNOSE adds.
type Diagnosis struct {
	// Failure is the reason why the last attach command failed.
	Failure string `json:"failure,omitempty"`
	// HasExceptionLog is set once the JVM has logged exceptions. ExceptionLogPauseCount counts the suspensions for their cost.
	HasExceptionLog        bool `json:"exception_log,omitempty"`
	ExceptionLogPauseCount int  `json:"exception_log_pause_count,omitempty"`
	HistogramCount         int  `json:"histogram_count,omitempty"`
	// Classes lists the classes that grew most between two histograms, by descending growth. If there was only one
	// histogram, it lists the largest, and Interval is 0.
	Classes  []ClassUsage  `json:"classes,omitempty"`
	Interval units.Seconds `json:"interval_s,omitempty"`
}

// ClassUsage is the live instances of one class.
type ClassUsage struct {
	Name          string      `json:"name"`
	InstanceCount int         `json:"instance_count"`
	Size          units.Bytes `json:"size_bytes"`
	Growth        units.Bytes `json:"growth_bytes,omitempty"`
}
