// Package nativemem attributes the memory of a JVM and its container to parts such as the heap, thread stacks and malloc.
package nativemem

import (
	"slices"

	"jvet/advisor/stats"
	"jvet/flagdb/units"
)

// Part is a category of memory. Its value is the label in metrics, and the stem of its JSON keys.
type Part string

// The parts. They do not overlap.
const (
	Heap          Part = "heap"
	Metaspace     Part = "metaspace" // with the modified pages of the class-data archive
	CodeCache     Part = "code_cache"
	ThreadStacks  Part = "thread_stacks"
	DirectBuffers Part = "direct_buffers" // counted as Malloc unless Native Memory Tracking is on
	// Malloc is all other anonymous memory: that of native libraries, the compilers and the collector.
	Malloc         Part = "malloc"
	SharedMemory   Part = "shared_memory" // includes files in a tmpfs
	Kernel         Part = "kernel"
	OtherProcesses Part = "other_processes"
)

// ListParts returns every part, in the order of display.
func ListParts() []Part {
	return []Part{Heap, Metaspace, CodeCache, ThreadStacks, DirectBuffers, Malloc, SharedMemory, Kernel, OtherProcesses}
}

// Breakdown is the resident memory that the kernel cannot reclaim, by part.
type Breakdown struct {
	Heap           units.Bytes `json:"heap_bytes"`
	Metaspace      units.Bytes `json:"metaspace_bytes"`
	CodeCache      units.Bytes `json:"code_cache_bytes"`
	ThreadStacks   units.Bytes `json:"thread_stacks_bytes"`
	DirectBuffers  units.Bytes `json:"direct_buffers_bytes,omitempty"`
	Malloc         units.Bytes `json:"malloc_bytes"`
	SharedMemory   units.Bytes `json:"shared_memory_bytes,omitempty"`
	Kernel         units.Bytes `json:"kernel_bytes"`
	OtherProcesses units.Bytes `json:"other_processes_bytes,omitempty"`
}

func (b *Breakdown) getField(part Part) *units.Bytes {
	fields := []*units.Bytes{&b.Heap, &b.Metaspace, &b.CodeCache, &b.ThreadStacks, &b.DirectBuffers, &b.Malloc, &b.SharedMemory, &b.Kernel, &b.OtherProcesses}
	return fields[slices.Index(ListParts(), part)]
}

// Sum returns the total size of parts.
func (b Breakdown) Sum(parts ...Part) (total units.Bytes) {
	for _, part := range parts {
		total += *b.getField(part)
	}
	return total
}

// Total returns the size of all parts.
func (b Breakdown) Total() units.Bytes { return b.Sum(ListParts()...) }

// NonHeap returns the size of all parts except the heap.
func (b Breakdown) NonHeap() units.Bytes { return b.Total() - b.Heap }

// Sample is a breakdown at one uptime.
type Sample struct {
	Uptime units.Seconds `json:"at_s"`
	Breakdown
	// ReclaimableFiles is the cgroup's page cache or, without a memory limit, the JVM's mapped files. Total excludes it.
	ReclaimableFiles units.Bytes `json:"reclaimable_files_bytes"`
	ThreadCount      int         `json:"thread_count"` // of the JVM's process
}

// Usage is the memory of a run over time.
type Usage struct {
	Last Sample `json:"last"`
	Peak Sample `json:"peak"` // the sample with the largest total
	// PeakNonHeap is the largest NonHeap of any sample.
	PeakNonHeap units.Bytes `json:"peak_non_heap_bytes"`
	// HasDirectBuffers is set if direct buffers were measured apart from malloc.
	HasDirectBuffers bool     `json:"direct_buffers_measured,omitempty"`
	Growth           []Growth `json:"growth,omitempty"`  // by descending size
	Samples          []Sample `json:"samples,omitempty"` // bounded, oldest first, over the whole run
}

// Growth is the increase of one part in the second half of a run.
type Growth struct {
	Part Part        `json:"part"`
	Size units.Bytes `json:"size_bytes"`
	Rate stats.Rate  `json:"bytes_per_s"`
}

// Add appends sample, and updates the peaks.
func (u *Usage) Add(sample Sample) {
	u.Last, u.Samples, u.PeakNonHeap = sample, append(u.Samples, sample), max(u.PeakNonHeap, sample.NonHeap())
	if sample.Total() >= u.Peak.Total() {
		u.Peak = sample
	}
}

// A part has grown if it gained minGrowth and minGrowthRatio of the total. Heuristics: less is the compilers' scratch memory.
const (
	minGrowth      = 8 * units.MB
	minGrowthRatio = 0.02
)

// Snapshot returns an independent copy of u with Growth set, or nil if there is no sample.
func (u *Usage) Snapshot() *Usage {
	if len(u.Samples) == 0 {
		return nil
	}
	snapshot := *u
	snapshot.Samples = slices.Clone(u.Samples)
	middle := u.Samples[0]
	for _, sample := range u.Samples {
		if sample.Uptime <= u.Last.Uptime/2 {
			middle = sample
		}
	}
	for _, part := range ListParts() {
		if size := u.Last.Sum(part) - middle.Sum(part); size >= max(minGrowth, u.Last.Total().Times(minGrowthRatio)) {
			snapshot.Growth = append(snapshot.Growth, Growth{part, size, stats.Rate(float64(size) / float64(u.Last.Uptime-middle.Uptime))})
		}
	}
	slices.SortStableFunc(snapshot.Growth, func(a, b Growth) int { return int(b.Size/units.KB - a.Size/units.KB) })
	return &snapshot
}
