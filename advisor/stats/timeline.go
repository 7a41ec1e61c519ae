package stats

import (
	"jvet/advisor/gclog"
	"jvet/flagdb/units"
)

const maxBuckets = 400

// timeline stores one bucket per event until it has maxBuckets, and then widens the buckets.
type timeline struct {
	buckets []Bucket
	width   units.Seconds
}

// selectBucket returns the bucket for an event that starts at uptime, and appends one if necessary.
func (t *timeline) selectBucket(uptime units.Seconds) *Bucket {
	if n := len(t.buckets); n > 0 {
		last := &t.buckets[n-1]
		if uptime = max(uptime, last.Start); uptime < last.Start+t.width {
			last.End = max(last.End, uptime)
			return last
		}
	}
	for len(t.buckets) == maxBuckets {
		t.widenBuckets()
	}
	t.buckets = append(t.buckets, Bucket{Start: uptime, End: uptime})
	return &t.buckets[len(t.buckets)-1]
}

func (t *timeline) widenBuckets() {
	span := t.buckets[len(t.buckets)-1].Start - t.buckets[0].Start
	t.width = max(2*t.width, span/(maxBuckets/2), units.Millisecond)
	merged := t.buckets[:1]
	for _, bucket := range t.buckets[1:] {
		if last := &merged[len(merged)-1]; bucket.Start-last.Start < t.width {
			last.merge(bucket)
		} else {
			merged = append(merged, bucket)
		}
	}
	t.buckets = merged
}

func (t *timeline) listBuckets() (list []Bucket) {
	for _, bucket := range t.buckets {
		bucket.Start, bucket.End = roundToNanos(bucket.Start), roundToNanos(bucket.End)
		bucket.PauseTotal, bucket.StallTotal = roundToNanos(bucket.PauseTotal), roundToNanos(bucket.StallTotal)
		list = append(list, bucket)
	}
	return list
}

func (s *Bucket) merge(other Bucket) {
	s.End = max(s.End, other.End)
	s.PauseCount += other.PauseCount
	s.FullGCCount += other.FullGCCount
	s.PauseTotal += other.PauseTotal
	s.PauseMax = max(s.PauseMax, other.PauseMax)
	s.StallTotal += other.StallTotal
	s.addSizes(gclog.Change{Before: other.HeapPeak, After: other.MinHeapAfterGC, Capacity: other.Committed}, other.Metaspace)
}

func (s *Bucket) addPause(p *gclog.Pause) {
	s.End = max(s.End, p.Uptime+p.Duration)
	s.PauseCount++
	if p.Kind == gclog.Full {
		s.FullGCCount++
	}
	s.PauseTotal += p.Duration
	s.PauseMax = max(s.PauseMax, p.Duration)
	if p.MovesObjects() {
		s.addSizes(p.Heap, p.Metaspace.After)
	} else {
		s.addSizes(gclog.Change{Before: p.Heap.Before, Capacity: p.Heap.Capacity}, p.Metaspace.After)
	}
}

func (s *Bucket) addSizes(heap gclog.Change, metaspace units.Bytes) {
	s.HeapPeak = max(s.HeapPeak, heap.Before, heap.After)
	s.MinHeapAfterGC = minNonZero(s.MinHeapAfterGC, heap.After)
	s.Metaspace = minNonZero(s.Metaspace, metaspace)
	s.Committed = max(s.Committed, heap.Capacity)
}

func minNonZero(a, b units.Bytes) units.Bytes {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
