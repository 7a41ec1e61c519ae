package stats

import (
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/units"
)

func TestFailedAllocationDetection(t *testing.T) {
	// Each collection takes 10 ms in a heap of 100 MB.
	full := func(uptime units.Seconds, beforeMB, afterMB units.Bytes) Collection {
		heap := gclog.Change{Before: beforeMB * units.MB, After: afterMB * units.MB, Capacity: 100 * units.MB}
		return Collection{Uptime: uptime, Kind: gclog.Full, Cause: gclog.CauseAllocationFailure, Duration: 0.01, Heap: heap}
	}
	explicit := full(1.01, 40, 40)
	explicit.Cause = gclog.CauseSystemGC
	compaction := full(1.01, 40, 40)
	compaction.Cause, compaction.Old.After = "G1 Compaction Pause", 40*units.MB
	young := func(heapMB, oldMB units.Bytes) Collection {
		return Collection{Kind: gclog.Young, Heap: gclog.Change{Before: heapMB * units.MB, After: heapMB * units.MB}, Old: gclog.Change{Before: oldMB * units.MB}}
	}
	for name, test := range map[string]struct {
		collections []Collection
		want        int
	}{
		"large allocation":            {[]Collection{full(1, 60, 79), full(1.01, 79, 79)}, 1},
		"soft references cleared":     {[]Collection{full(1, 60, 40), full(1.01, 40, 33)}, 0},
		"dead wood compacted":         {[]Collection{full(1, 60, 40), full(1.01, 40, 35)}, 1},
		"young collection in between": {[]Collection{full(1, 60, 40), young(40, 0), full(1.02, 40, 40)}, 1},
		"G1 without the object":       {[]Collection{full(1, 60, 40), compaction, young(70, 44)}, 1},
		"G1 with the object":          {[]Collection{full(1, 60, 40), compaction, young(70, 45)}, 0},
		"allocation in between":       {[]Collection{full(1, 60, 40), full(1.01, 41, 41)}, 0},
		"explicit collection":         {[]Collection{full(1, 60, 40), explicit}, 0},
		"thrashing":                   {[]Collection{full(1, 80, 80), full(1.01, 80, 80), full(1.02, 80, 80)}, 0},
		"full heap, then recovery":    {[]Collection{full(1, 99, 99), full(1.01, 99, 99), full(1.1, 99, 74)}, 1},
		"full heap, small decrease":   {[]Collection{full(1, 99, 99), full(1.01, 99, 99), full(1.1, 99, 75), full(9, 99, 5)}, 0},
		"thrashing, then recovery":    {[]Collection{full(1, 99, 99), full(1.013, 99, 99), full(1.1, 99, 5)}, 0},
	} {
		var tracker failedAllocationTracker
		for _, collection := range test.collections {
			tracker.add(collection)
		}
		if got := tracker.summarize().Count; got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
