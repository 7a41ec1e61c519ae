package monitor

import (
	"cmp"
	"slices"

	"jvet/advisor/gclog"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/capture"
)

// perfDataSummary builds a summary from the JVM's performance counters. Counts and total times are exact.
// The longest pause, the causes and the live set are sampled from the last collection before each poll.
type perfDataSummary struct {
	isFound        bool
	previous       capture.CounterSnapshot
	young, old     stats.Group
	causes         []stats.Group
	afterFull      stats.ReclaimStats
	liveSet        units.Bytes
	heap, oldSpace stats.Space
}

// update reads counters, and reports whether the JVM has collected since the previous call.
func (c *perfDataSummary) update(counters *capture.Counters) bool {
	now, found := counters.Read()
	found = found && now.HasCollectors
	c.isFound = c.isFound || found
	if !found || now.Young == c.previous.Young && now.Old == c.previous.Old {
		return false
	}
	c.recordCause(now)
	c.young = stats.Group{Name: string(gclog.Young), Count: now.Young.Count, Total: now.Young.Total, Max: max(c.young.Max, now.Young.Last)}
	c.old = stats.Group{Name: string(gclog.Full), Count: now.Old.Count, Total: now.Old.Total, Max: max(c.old.Max, now.Old.Last)}
	c.heap = stats.Space{Capacity: now.HeapCapacity, PeakCapacity: max(c.heap.PeakCapacity, now.HeapCapacity)}
	c.oldSpace = stats.Space{Capacity: now.OldCapacity, PeakCapacity: max(c.oldSpace.PeakCapacity, now.OldCapacity)}
	// The old generation's usage is the live set only if no young collection has followed the full GC.
	if now.Old.LastEnd > c.previous.Old.LastEnd && now.Old.LastEnd >= now.Young.LastEnd {
		c.liveSet = now.OldUsed
		c.afterFull.Count++
		c.afterFull.Last, c.afterFull.LastCapacity = now.OldUsed, now.OldCapacity
		if now.OldUsed.RatioTo(now.OldCapacity) >= 0.9 {
			c.afterFull.HighOccupancyCount++
		}
	}
	c.previous = now
	return true
}

func (c *perfDataSummary) recordCause(now capture.CounterSnapshot) {
	if gclog.Cause(now.Cause) == gclog.CauseNoGC { // a collection is in progress
		now.Cause = cmp.Or(c.previous.Cause, now.Cause)
	}
	i := slices.IndexFunc(c.causes, func(g stats.Group) bool { return g.Name == now.Cause })
	if i < 0 {
		i, c.causes = len(c.causes), append(c.causes, stats.Group{Name: now.Cause})
	}
	cause, fullGCCount, fullGCTime := &c.causes[i], now.Old.Count-c.previous.Old.Count, now.Old.Total-c.previous.Old.Total
	cause.Count += now.Young.Count - c.previous.Young.Count + fullGCCount
	cause.Total += now.Young.Total - c.previous.Young.Total + fullGCTime
	cause.FullGCCount, cause.FullTotal = cause.FullGCCount+fullGCCount, cause.FullTotal+fullGCTime
}

func (c *perfDataSummary) buildSummary(collector jvm.Collector, elapsed units.Seconds) *stats.Summary {
	s := &stats.Summary{
		Collector: cmp.Or(collector, jvm.UnknownCollector), Elapsed: elapsed,
		PauseCount: c.young.Count + c.old.Count, PauseTotal: c.young.Total + c.old.Total, PauseMax: max(c.young.Max, c.old.Max),
		ByKind: []stats.Group{c.young}, Heap: c.heap, Old: c.oldSpace,
	}
	s.Throughput = 1 - s.PauseRatio()
	// Other collectors count the pauses of a concurrent cycle together with full GCs.
	if collector == jvm.Serial || collector == jvm.Parallel || collector == jvm.G1 {
		s.FullGCCount, s.ByKind, s.ByCause = c.old.Count, append(s.ByKind, c.old), slices.Clone(c.causes)
		s.AfterFull, s.LiveSet = c.afterFull, c.liveSet
	}
	for _, groups := range []*[]stats.Group{&s.ByKind, &s.ByCause} {
		*groups = slices.DeleteFunc(*groups, func(g stats.Group) bool { return g.Count == 0 })
		slices.SortFunc(*groups, func(a, b stats.Group) int { return cmp.Compare(b.Total, a.Total) })
	}
	return s
}
