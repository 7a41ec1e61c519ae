package stats

import (
	"slices"
	"strings"

	"jvet/advisor/gclog"
	"jvet/flagdb/units"
)

// FailedAllocations aggregates the allocations that probably ended in an OutOfMemoryError. Before HotSpot throws one,
// it repeats a full GC with soft references cleared, and that reclaims almost nothing.
type FailedAllocations struct {
	Count     int           `json:"count"`
	First     units.Seconds `json:"first_at_s"`
	Last      units.Seconds `json:"last_at_s"`
	HeapAfter units.Bytes   `json:"heap_after_bytes"` // at Last
}

// All are heuristics.
const (
	// maxRetryChange bounds what is allocated before a retry and what it reclaims. A unified log rounds sizes to this.
	maxRetryChange = units.MB
	// maxRetryReclaimRatio is the fraction of the free space that a retry may reclaim without being likely to succeed.
	maxRetryReclaimRatio = 0.1
	// minLargeObjectRatio is the fraction of the heap from which growth of the old generation is the requested object.
	minLargeObjectRatio = 0.05
	// Below maxLargeAllocationOccupancy, a retry shows that one large allocation did not fit. A thrashing JVM has similar
	// collections above it, so there the retry must follow within maxRetryDelay, and the occupancy must then fall to
	// maxRecoveredRatio of its value, as it does when the error unwinds the stack.
	maxLargeAllocationOccupancy = 0.8
	maxRetryDelay               = 2 * units.Millisecond
	maxRecoveredRatio           = 0.75
)

type failedAllocationTracker struct {
	confirmed FailedAllocations
	previous  Collection
	// pending is a retry whose outcome the next collection shows.
	pending Collection
}

func (t *failedAllocationTracker) add(c Collection) {
	if c.Kind != gclog.Full && t.previous.Kind != gclog.Full && t.pending.Kind != gclog.Full {
		return // only a full GC starts or continues a retry
	}
	previous, pending := t.previous, t.pending
	isImmediate := isAllocationFullGC(previous) && c.Heap.Before-previous.Heap.After < maxRetryChange
	if isImmediate && c.Kind == gclog.Young { // Parallel runs one before the retry
		t.previous.Uptime += c.Duration
		return
	}
	t.previous = c
	switch {
	case isLargeAllocation(pending):
		// G1's retry also defragments, and the object then appears in the old generation.
		if !strings.HasPrefix(string(pending.Cause), "G1") || c.Old.Before-pending.Old.After < pending.Heap.Capacity.Times(minLargeObjectRatio) {
			t.confirmed.record(pending)
		}
		t.pending = Collection{}
	case c.Heap.After < pending.Heap.After.Times(maxRecoveredRatio):
		t.confirmed.record(pending)
		t.pending = Collection{}
	case c.Kind == gclog.Full:
		t.pending = Collection{}
	}
	maxReclaimed := max(maxRetryChange, (c.Heap.Capacity - c.Heap.After).Times(maxRetryReclaimRatio))
	isPrompt := c.Uptime-previous.Uptime <= max(c.Duration, previous.Duration)+maxRetryDelay
	if isImmediate && isAllocationFullGC(c) && c.Heap.Before-c.Heap.After <= maxReclaimed && (isPrompt || isLargeAllocation(c)) {
		t.pending = c
	}
}

func (t *failedAllocationTracker) summarize() FailedAllocations {
	failures := t.confirmed
	if isLargeAllocation(t.pending) {
		failures.record(t.pending)
	}
	return failures
}

func (f *FailedAllocations) record(retry Collection) {
	if f.Count++; f.Count == 1 {
		f.First = retry.Uptime
	}
	f.Last, f.HeapAfter = retry.Uptime, retry.Heap.After
}

func isLargeAllocation(retry Collection) bool {
	return retry.Heap.After < retry.Heap.Capacity.Times(maxLargeAllocationOccupancy)
}

func isAllocationFullGC(c Collection) bool {
	causes := []gclog.Cause{gclog.CauseAllocationFailure, gclog.CauseErgonomics, "G1 Compaction Pause", gclog.CauseHumongousAllocation, "G1 Evacuation Pause"}
	return c.Kind == gclog.Full && c.Heap.Capacity > 0 && slices.Contains(causes, c.Cause)
}
