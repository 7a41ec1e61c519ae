// Package sizing divides a memory limit between the heap, non-heap memory and a safety margin.
package sizing

import (
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

const (
	// MinHeap is the smallest heap that jvet recommends.
	MinHeap = 16 * units.MB
	// MinNonHeap is the non-heap memory of a trivial program.
	MinNonHeap = 24 * units.MB
	// DefaultNonHeap is the non-heap memory of a small program. A budget reserves at least that much
	// after a run, because a measurement can be too low.
	DefaultNonHeap = 36 * units.MB
	// MaxCompressedHeap is the largest whole number of gigabytes below hotspot.CompressedOopsLimit.
	MaxCompressedHeap = 31 * units.GB
	// MinUncompressedHeap is the smallest heap with 64-bit references that holds more objects than MaxCompressedHeap.
	MinUncompressedHeap = 48 * units.GB

	containerMarginRatio = 0.05
	hostMarginRatio      = 0.25
	minMargin            = 8 * units.MB
)

// Budget is the source of every heap size that jvet recommends: the limit, minus non-heap memory, minus a margin.
type Budget struct {
	Limit        units.Bytes // of the container, or else of the host; 0 if unknown
	IsHostMemory bool        // Limit is the host's memory, which other processes share
	// NonHeap is the memory that does not scale with the heap: classes, compiled code, stacks,
	// direct buffers, and other processes in the container.
	NonHeap    units.Bytes
	IsMeasured bool // NonHeap was measured in a run, not estimated
	Collector  jvm.Collector
}

// Usage is the memory usage observed in a run. A size is 0 if it was not observed.
type Usage struct {
	ResidentHeap  units.Bytes
	NonHeap       units.Bytes // including the collector's overhead
	LoggedNonHeap units.Bytes // lower bound derived from the GC log
	IsPartial     bool        // the JVM failed, possibly before it had loaded all its classes
}

// NewBudget returns the budget for a JVM that uses collector on machine.
func NewBudget(machine jvm.Machine, collector jvm.Collector, usage Usage) Budget {
	b := Budget{Limit: machine.UsableMemory(), Collector: collector}
	b.IsHostMemory = machine.ContainerMemory() != b.Limit
	b.NonHeap = max(estimateNonHeap(b.Limit), usage.LoggedNonHeap)
	if usage.NonHeap > 0 {
		measured := max(usage.NonHeap-usage.ResidentHeap.Times(float64(CollectorOverhead(collector))), DefaultNonHeap)
		if usage.IsPartial {
			measured = max(measured, (measured+b.NonHeap)/2)
		}
		b.NonHeap, b.IsMeasured = measured, true
	}
	return b
}

// estimateNonHeap scales with limit, because larger applications are deployed in larger containers.
func estimateNonHeap(limit units.Bytes) units.Bytes {
	return min(limit.Times(0.4), 128*units.MB+limit.Times(0.1), units.GB)
}

// CollectorOverhead returns the native memory of collector's data structures, as a fraction of the heap.
func CollectorOverhead(collector jvm.Collector) units.Ratio {
	if collector == jvm.Serial || collector == jvm.Epsilon {
		return 0.01
	}
	return 0.05
}

// overheadFactor is the memory used per byte of heap.
func (b Budget) overheadFactor() float64 { return float64(1 + CollectorOverhead(b.Collector)) }

func (b Budget) marginRatio() float64 {
	if b.IsHostMemory {
		return hostMarginRatio
	}
	return containerMarginRatio
}

// IsContainer reports whether Limit is known and is a container's.
func (b Budget) IsContainer() bool { return b.Limit > 0 && !b.IsHostMemory }

// Margin returns the part of the limit that is kept free.
func (b Budget) Margin() units.Bytes { return max(b.Limit.Times(b.marginRatio()), minMargin) }

// MaxHeap returns the largest heap that fits, rounded down. It returns 0 if the limit is unknown or MinHeap does not fit.
func (b Budget) MaxHeap() units.Bytes {
	heap := RoundDown((b.Limit - b.NonHeap - b.Margin()).Times(1 / b.overheadFactor()))
	if heap < MinHeap {
		return 0
	}
	return heap
}

// DefaultHeap returns MaxHeap, lowered to keep compressed oops where that is beneficial.
func (b Budget) DefaultHeap() units.Bytes { return KeepCompressedOops(b.MaxHeap(), b.Collector) }

// KeepCompressedOops returns MaxCompressedHeap if that holds more objects than heap under collector, and otherwise heap.
func KeepCompressedOops(heap units.Bytes, collector jvm.Collector) units.Bytes {
	if heap < MinUncompressedHeap && collector != jvm.ZGC {
		return min(heap, MaxCompressedHeap)
	}
	return heap
}

// LimitFor returns the memory limit that heap requires, rounded up.
func (b Budget) LimitFor(heap units.Bytes) units.Bytes {
	used := heap.Times(b.overheadFactor()) + b.NonHeap
	return RoundUp(max(used.Times(1/(1-b.marginRatio())), used+minMargin))
}

// Overflows reports whether heap must exceed the limit once it is fully resident: with no margin,
// and with only the measured non-heap memory or MinNonHeap.
func (b Budget) Overflows(heap units.Bytes) bool {
	nonHeap := MinNonHeap
	if b.IsMeasured && b.NonHeap < heap { // otherwise the heap is not the cause
		nonHeap = b.NonHeap
	}
	return b.Limit > 0 && heap.Times(b.overheadFactor())+nonHeap > b.Limit
}
