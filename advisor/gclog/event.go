// Package gclog is a streaming parser for JVM GC logs. Parser splits the input into lines and passes each to the parser
// of its format; those share a logState, which emits events to a Handler.
package gclog

import (
	"jvet/flagdb/units"
)

// Handler receives the events of a log. Pointer arguments are valid only during the call.
//
// Event times are monotonic. They are the JVM's uptime, or the time since the first line, and each run continues from
// the end of the previous one. In a log without timestamps they are the cumulative pause time.
type Handler interface {
	// Restart is called between the events of two JVM runs.
	Restart()
	Pause(*Pause)
	Cycle(*Cycle)
	// Stall reports an allocation stall: a thread that waited for memory outside a pause.
	Stall(duration units.Seconds)
	Safepoint(Safepoint)
	// Threshold starts a tenuring table, and Age reports one row of it.
	Threshold(desired units.Bytes, threshold, maximum int)
	Age(age int, size units.Bytes)
	AuxEvent(AuxEvent)
	// UnparsedLine reports the number of a line that resembles a GC event but could not be parsed.
	UnparsedLine(line int)
}

// Kind is the type of a pause.
type Kind string

// The pause kinds. A G1 pause that starts a cycle is Young. ZGC and Shenandoah pauses map to the closest G1 equivalent,
// if there is one.
const (
	Young       Kind = "young"
	Mixed       Kind = "mixed"
	Full        Kind = "full"
	InitialMark Kind = "initial mark"
	Remark      Kind = "remark"
	Cleanup     Kind = "cleanup"
	Relocate    Kind = "relocate"
	Degenerated Kind = "degenerated"
)

// Change is the usage of one memory space before and after a collection. It is zero if the log omits the sizes.
type Change struct {
	Before   units.Bytes `json:"before_bytes"`
	After    units.Bytes `json:"after_bytes"`
	Capacity units.Bytes `json:"capacity_bytes,omitempty"` // committed after the collection
}

// Known reports whether the log contains the sizes.
func (c Change) Known() bool { return c.Before|c.After|c.Capacity != 0 }

func (c Change) add(other Change) Change {
	return Change{c.Before + other.Before, c.After + other.After, c.Capacity + other.Capacity}
}

// subtract returns c without part, clamped at 0: the JVM rounds each size separately, so a difference may be negative.
func (c Change) subtract(part Change) Change {
	return Change{max(0, c.Before-part.Before), max(0, c.After-part.After), max(0, c.Capacity-part.Capacity)}
}

// Failure is a bit set of collection failures.
type Failure uint8

// The failure bits.
const (
	ConcurrentModeFailure Failure = 1 << iota
	ConcurrentModeInterrupted
	PromotionFailure
	EvacuationFailure
)

// Pause is one completed stop-the-world event, including any event nested in it.
type Pause struct {
	Uptime, Duration units.Seconds
	Kind             Kind
	Cause            Cause
	Failures         Failure

	Heap, Young, Eden, Survivor, Old, Humongous, Metaspace Change

	HasCPUTimes     bool // the log contains User, Sys and Real
	User, Sys, Real units.Seconds
	Workers         int
}

// MovesObjects reports whether the pause evacuates or compacts objects, unlike the pauses of a concurrent cycle.
func (p *Pause) MovesObjects() bool {
	return p.Kind == Young || p.Kind == Mixed || p.Kind == Full || p.Kind == Degenerated
}

// Cycle is one concurrent collection that has ended.
type Cycle struct {
	Start, End units.Seconds
	Duration   units.Seconds // of its concurrent phases
	Cause      Cause
	Minor      bool // it collected only the young generation
	Aborted    bool
	Occupancy  units.Ratio // at its start

	// These are set only for ZGC and Shenandoah.
	Heap, Metaspace Change
	Live            units.Bytes // the marked bytes; for Shenandoah, plus those allocated during marking
	Freed           units.Bytes // exceeds the decrease of Heap, because the application keeps allocating
	Allocated       units.Bytes // since the previous cycle; generational ZGC sets this instead of Freed
	AllocatedDuring units.Bytes // allocated during a minor cycle of ZGC, and so part of Heap.After
}

// Safepoint is one stop of all application threads, for GC or another VM operation.
type Safepoint struct {
	Operation              string
	Total, TimeToSafepoint units.Seconds
}

// AuxEvent is a single-line event other than a pause, a cycle or a safepoint.
type AuxEvent struct {
	Kind           AuxKind
	Count          int
	Size, Capacity units.Bytes
	Free           units.Ratio
	Duration       units.Seconds
}

// AuxKind is the type of an AuxEvent, and determines which of its fields are set.
type AuxKind int

// The auxiliary event kinds. Finalizers and those after it occur only in Classic VM logs.
const (
	Exit                 AuxKind = iota + 1
	OutOfMemory                  // an OutOfMemoryError or its collector-specific equivalent
	HeapUsage                    // Size of Capacity, from Epsilon
	MetaspaceUsage               // Size, from a printout of the heap
	SurvivorSpace                // Capacity, from a printout of the heap
	Finalizers                   // Count that ran synchronously
	HandleFailure                // no handle was free
	HandleScan                   // Duration
	HandleExpansion              // by Size to Capacity, leaving Free
	ObjectSpaceExpansion         // the same fields as HandleExpansion
)
