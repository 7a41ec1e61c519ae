package stats

import (
	"fmt"

	"jvet/advisor/gclog"
	"jvet/flagdb/units"
)

// Position identifies a log line. It omits the text, which may be application output.
type Position struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line"`
}

func (p Position) String() string {
	if p.File == "" {
		return fmt.Sprintf("line %d", p.Line)
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// UnreadableFile is a file, directory or archive member that may contain GC events and could not be read to its end.
type UnreadableFile struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Duplicate is a file with events that were already counted from another file.
type Duplicate struct {
	File     string `json:"file"`
	Original string `json:"original"` // the first such other file
	Events   int    `json:"events"`
}

// Rate is bytes per second.
type Rate float64

func (r Rate) String() string { return units.Bytes(r).String() + "/s" }

// Over returns the bytes that accumulate at rate r during duration.
func (r Rate) Over(duration units.Seconds) units.Bytes {
	return units.Bytes(float64(r) * float64(duration))
}

// Group aggregates the durations of events of one kind or cause.
type Group struct {
	Name  string        `json:"name,omitempty"`
	Count int           `json:"count"`
	Total units.Seconds `json:"total_s"`
	Max   units.Seconds `json:"max_s"`
	P50   units.Seconds `json:"p50_s,omitempty"` // in ByKind and ByCause only
	P99   units.Seconds `json:"p99_s,omitempty"`
	// FullGCCount and FullTotal cover the group's full collections. They are set only in ByCause.
	FullGCCount int           `json:"full_gcs,omitempty"`
	FullTotal   units.Seconds `json:"full_total_s,omitempty"`
}

// Mean returns the mean duration, or 0 for an empty group.
func (g Group) Mean() units.Seconds { return g.Total / units.Seconds(max(1, g.Count)) }

// Failures aggregates the pauses with a collection failure. Degenerated cycles are in Summary.ByKind.
type Failures struct {
	ConcurrentMode Group `json:"concurrent_mode,omitzero"`
	// Interrupted aggregates the explicit collections, such as System.gc(), that aborted a CMS cycle.
	Interrupted Group `json:"concurrent_mode_interrupted,omitzero"`
	Promotion   Group `json:"promotion,omitzero"`
	// Fragmented counts the promotion failures at which the old generation's free space exceeded the young generation's
	// usage.
	Fragmented int   `json:"promotion_with_room,omitempty"`
	Evacuation Group `json:"evacuation,omitzero"`
	// Allocations covers the whole log, and is not set in Summary.Recent.
	Allocations FailedAllocations `json:"allocations,omitzero"`
	// OutOfMemory counts the out-of-memory lines of ZGC, OpenJ9, Parallel's GC overhead limit and the application.
	OutOfMemory int `json:"out_of_memory,omitempty"`
}

// Cycles aggregates the collections that run concurrently with the application.
type Cycles struct {
	Count   int           `json:"count,omitempty"` // completed
	Aborted int           `json:"aborted,omitempty"`
	Total   units.Seconds `json:"total_s,omitempty"` // wall time of the concurrent work
	Max     units.Seconds `json:"max_s,omitempty"`
	// BackToBack counts the cycles that started after an idle time shorter than the previous cycle or, for CMS,
	// cmsPollInterval.
	BackToBack int `json:"back_to_back,omitempty"`
	// StartOccupancy is the mean occupancy at cycle start: of the old generation for CMS, otherwise of the heap.
	StartOccupancy units.Ratio `json:"start_occupancy,omitempty"`
	ByCause        []Group     `json:"by_cause,omitempty"` // of ZGC's cycles, whose pauses have no cause
}

// Safepoints aggregates all safepoints, including those that are not GC pauses.
type Safepoints struct {
	Count              int           `json:"count"`
	Total              units.Seconds `json:"total_s"`
	Max                units.Seconds `json:"max_s"`
	TimeToSafepoint    units.Seconds `json:"reaching_s,omitempty"` // the part of Total spent waiting for threads to stop
	MaxTimeToSafepoint units.Seconds `json:"reaching_max_s,omitempty"`
	ByName             []Group       `json:"by_operation,omitempty"` // from JDK 13 on
}

// CPU sums the user, sys and real times of pauses. The JVM rounds each to 10 ms.
type CPU struct {
	User units.Seconds `json:"user_s"`
	Sys  units.Seconds `json:"sys_s"`
	Real units.Seconds `json:"real_s"`
	// Parallelism is (user + sys) / real. If Real is below minTotalRealTime, only pauses of at least minMeasurablePause
	// count.
	Parallelism float64 `json:"parallelism,omitempty"`
	// StarvedPauses are those of at least minCPUAnomaly whose real time exceeds starvationFactor times their CPU time.
	// HighSysPauses are those whose sys time is at least minCPUAnomaly and exceeds their user time.
	StarvedPauses Group `json:"starved,omitzero"`
	HighSysPauses Group `json:"sys_heavy,omitzero"`
	Workers       int   `json:"workers,omitempty"` // the maximum over all pauses
}

// Space aggregates the sizes of the heap or one of its spaces over all collections that logged them.
type Space struct {
	MeanBefore units.Bytes `json:"mean_before_bytes,omitempty"`
	MeanAfter  units.Bytes `json:"mean_after_bytes,omitempty"`
	Peak       units.Bytes `json:"peak_bytes,omitempty"`
	PeakAfter  units.Bytes `json:"peak_after_bytes,omitempty"`
	First      units.Bytes `json:"first_bytes,omitempty"` // in use after the first collection
	Last       units.Bytes `json:"last_bytes,omitempty"`  // in use after the last, or at exit under Epsilon
	// DecreaseCount is the number of times that usage was lower than at the previous collection. It is set only for
	// metaspace.
	DecreaseCount int `json:"falls,omitempty"`

	// A capacity is the committed size, not the maximum size.
	FirstCapacity units.Bytes `json:"first_capacity_bytes,omitempty"`
	MeanCapacity  units.Bytes `json:"mean_capacity_bytes,omitempty"`
	PeakCapacity  units.Bytes `json:"peak_capacity_bytes,omitempty"`
	Capacity      units.Bytes `json:"capacity_bytes,omitempty"` // the last
	GrowCount     int         `json:"grew,omitempty"`
	ShrinkCount   int         `json:"shrank,omitempty"`
}

// ReclaimStats aggregates the results of whole-heap collections. Occupancy is used / committed after the collection: of
// the old generation for Serial, Parallel and CMS if it is logged, otherwise of the heap.
type ReclaimStats struct {
	Count              int         `json:"count"`
	HighOccupancyCount int         `json:"crowded,omitempty"` // occupancy of at least highOccupancy
	LowReclaimCount    int         `json:"futile,omitempty"`  // freed less than lowReclaim of the heap's capacity
	MeanFreed          units.Bytes `json:"mean_freed_bytes,omitempty"`
	MeanOccupancy      units.Ratio `json:"mean_occupancy,omitempty"`
	PeakOccupancy      units.Ratio `json:"peak_occupancy,omitempty"`
	PeakHeap           units.Bytes `json:"peak_heap_bytes,omitempty"` // the highest heap usage after a collection
	Last               units.Bytes `json:"last_bytes,omitempty"`
	LastCapacity       units.Bytes `json:"last_capacity_bytes,omitempty"`
}

// Tenuring describes how objects age in the survivor spaces.
type Tenuring struct {
	Collections  int         `json:"collections"`
	Threshold    int         `json:"threshold"` // of the last collection
	MaxThreshold int         `json:"max_threshold"`
	Mean         float64     `json:"mean_threshold"`
	Desired      units.Bytes `json:"desired_survivor_bytes,omitempty"`
	LoweredCount int         `json:"lowered,omitempty"`   // collections with a threshold below the maximum
	Overflows    int         `json:"overflows,omitempty"` // collections that lowered the threshold to 1
	// Ages is the last age table. Ages[0] is the size of the objects that survived one collection.
	Ages   []units.Bytes `json:"ages_bytes,omitempty"`
	Reason string        `json:"reason,omitempty"` // an explanation of Threshold, for display only
}

// Forecast predicts when the current promotion rate will fill the old generation. It is set only for Serial and
// Parallel.
type Forecast struct {
	TimeUntil       units.Seconds `json:"in_s,omitempty"`
	YoungGCsUntil   int           `json:"in_young_gcs"`
	YoungGCInterval int           `json:"every_young_gcs"` // from one full collection to the next
	Interval        units.Seconds `json:"every_s,omitempty"`
}

// Classic contains the metrics that only the Classic VM logs.
type Classic struct {
	Finalizers       int `json:"synchronous_finalizers,omitempty"`
	HandleFailures   int `json:"handle_allocation_failures,omitempty"`
	HandleExpansions int `json:"handle_expansions,omitempty"`
	// LowFreeExpansions counts the expansions that left less than lowHandleSpace free. MinExpansion is the smallest of
	// them.
	LowFreeExpansions int           `json:"tight_handle_expansions,omitempty"`
	MinExpansion      units.Bytes   `json:"least_handle_expansion_bytes,omitempty"`
	HandleSpace       units.Bytes   `json:"handle_space_bytes,omitempty"`
	HandleScan        units.Seconds `json:"handle_scan_s,omitempty"`
	ObjectSpace       units.Bytes   `json:"object_space_bytes,omitempty"`
	// InvalidValueCount is the number of out-of-range values, such as a negative free percentage.
	InvalidValueCount int `json:"implausible_figures,omitempty"`
}

// Sample is the memory usage after one whole-heap collection.
type Sample struct {
	Uptime    units.Seconds `json:"at_s"`
	Heap      units.Bytes   `json:"heap_bytes"`
	Capacity  units.Bytes   `json:"capacity_bytes,omitempty"`
	Metaspace units.Bytes   `json:"metaspace_bytes,omitempty"`
	Full      bool          `json:"full,omitempty"`            // false for a concurrent cycle, which leaves floating garbage
	Allocated units.Bytes   `json:"allocated_bytes,omitempty"` // from the start of the log to Uptime
}

// Collection is one pause or, if Kind is empty, one concurrent cycle.
type Collection struct {
	Uptime    units.Seconds `json:"at_s"`
	Kind      gclog.Kind    `json:"kind,omitempty"`
	Cause     gclog.Cause   `json:"cause,omitempty"`
	Duration  units.Seconds `json:"duration_s"`
	Heap      gclog.Change  `json:"heap,omitzero"`
	Old       gclog.Change  `json:"old,omitzero"`
	Metaspace gclog.Change  `json:"metaspace,omitzero"`
}

// Bin counts the pauses longer than the previous bin's UpperBound and no longer than its own.
type Bin struct {
	UpperBound units.Seconds `json:"up_to_s"`
	Count      int           `json:"count"`
}

// Bucket is an interval of the timeline: one collection in a short log, many in a long one. It stores minima and
// maxima, so that spikes are preserved. In a log without timestamps, Start and End are cumulative pause time.
type Bucket struct {
	Start          units.Seconds `json:"start_s"`
	End            units.Seconds `json:"end_s"`
	PauseCount     int           `json:"pauses"`
	FullGCCount    int           `json:"full_gcs,omitempty"`
	PauseTotal     units.Seconds `json:"pause_total_s"`
	PauseMax       units.Seconds `json:"pause_max_s"`
	StallTotal     units.Seconds `json:"stalled_s,omitempty"`
	HeapPeak       units.Bytes   `json:"heap_peak_bytes,omitempty"`  // maximum usage before a collection
	MinHeapAfterGC units.Bytes   `json:"heap_floor_bytes,omitempty"` // minimum usage after a collection
	Metaspace      units.Bytes   `json:"metaspace_bytes,omitempty"`  // minimum usage after a collection
	Committed      units.Bytes   `json:"heap_committed_bytes,omitempty"`
}
