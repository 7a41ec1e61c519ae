package nativemem

import (
	"slices"

	"jvet/flagdb/units"
)

// The kernel does not label a JVM's mappings, so this file recognizes them by their permissions and sizes.

const (
	// maxGuardSize is the guard below a Java thread's stack with 64 KB pages. It is 16 KB with 4 KB pages.
	maxGuardSize = 256 * units.KB
	// maxStackSize separates a stack from one that the kernel merged with the mapping above it, for which defaultStackSize is assumed.
	maxStackSize     = 16 * units.MB
	defaultStackSize = units.MB
	// minStackSize is below the smallest -Xss.
	minStackSize = 64 * units.KB
	// minStartedStackCount is the number of threads from which HotSpot has reserved its heap.
	minStartedStackCount = 5
	// compressedAddressLimit is above every heap with compressed oops, and below the addresses that the kernel chooses.
	compressedAddressLimit = 1 << 38
)

// isStack reports whether mappings[i] lies directly above a guard.
func isStack(mappings []Mapping, i int) bool {
	if i == 0 || mappings[i].kind != writableMapping && mappings[i].kind != executableMapping || mappings[i].Size() < minStackSize {
		return false
	}
	guard := mappings[i-1]
	// Compressed class space has small reserved gaps too, but they start at a 64 KB commit granule.
	isGranuleGap := guard.Start%uint64(minStackSize) == 0 && guard.End%uint64(minStackSize) == 0 && guard.Start < compressedAddressLimit
	return guard.kind == reservedMapping && guard.End == mappings[i].Start && guard.Size() <= maxGuardSize && !isGranuleGap
}

// HasStarted reports whether mappings are those of a JVM that has reserved its heap.
func HasStarted(mappings []Mapping) bool {
	stackCount := 0
	for i := range mappings {
		if isStack(mappings, i) {
			stackCount++
		}
	}
	return stackCount >= minStartedStackCount
}

// FindHeap returns the address range of a heap with the given maximum and committed sizes. Among the contiguous anonymous
// ranges of that size it prefers, in order: an address that is low only with compressed oops, a committed size within a
// factor of two, an end at a mapping boundary, and the closest committed size.
func FindHeap(mappings []Mapping, maxSize, committed units.Bytes, hasCompressedOops bool) (heap Range, found bool) {
	var bestRank []units.Bytes
	for i, first := range mappings {
		candidate := Range{first.Start, first.Start + uint64(maxSize)}
		end, writable := first.Start, units.Bytes(0)
		for _, mapping := range mappings[i:] {
			if end >= candidate.End || mapping.Start != end || mapping.kind == otherMapping || mapping.kind == executableMapping {
				break
			}
			if end = mapping.End; mapping.kind != reservedMapping {
				writable += Range{mapping.Start, min(end, candidate.End)}.Size()
			}
		}
		if end < candidate.End || writable == 0 {
			continue
		}
		isLow := first.Start < compressedAddressLimit
		var rank []units.Bytes
		for _, isPreferred := range []bool{
			isLow == hasCompressedOops, writable <= 2*committed && committed <= 2*writable,
			end == candidate.End || isLow && writable == maxSize, // on JDK 8, class space may be merged with a full heap
		} {
			rank = append(rank, map[bool]units.Bytes{false: 1}[isPreferred])
		}
		rank = append(rank, max(writable-committed, committed-writable))
		if !found || slices.Compare(rank, bestRank) < 0 {
			heap, found, bestRank = candidate, true, rank
		}
	}
	return heap, found
}

// MeasureMappings returns the sizes of the heap, the code cache, the thread stacks and, as Metaspace, the class-data archive.
// measure returns the resident anonymous memory in a range.
func MeasureMappings(mappings []Mapping, heap Range, measure func(Range) units.Bytes) Breakdown {
	var b Breakdown
	for i, mapping := range mappings {
		switch {
		case mapping.kind == reservedMapping, mapping.kind == otherMapping:
		case mapping.Start < heap.End && mapping.End > heap.Start:
			b.Heap += measure(Range{max(mapping.Start, heap.Start), min(mapping.End, heap.End)})
		case mapping.kind == archiveMapping:
			b.Metaspace += measure(mapping.Range)
		case mapping.kind == mainStackMapping, isStack(mappings, i) && mapping.Size() <= maxStackSize:
			b.ThreadStacks += measure(mapping.Range)
		case mapping.kind == executableMapping:
			b.CodeCache += measure(mapping.Range)
		case isStack(mappings, i):
			b.ThreadStacks += measure(Range{mapping.Start, mappings[i-1].Start + uint64(defaultStackSize)})
		}
	}
	return b
}

// MeasureCommittedCode returns the committed size of the code cache, which never shrinks.
func MeasureCommittedCode(mappings []Mapping) (size units.Bytes) {
	for i, mapping := range mappings {
		if mapping.kind == executableMapping && !isStack(mappings, i) {
			size += mapping.Size()
		}
	}
	return size
}
