package stats

import (
	"jvet/advisor/gclog"
	"jvet/flagdb/units"
)

// accumulator aggregates the events of the whole log or of one window.
type accumulator struct {
	startTime units.Seconds

	pauses        distribution
	kinds, causes distributionSet
	histogram     histogram
	timeline      timeline
	fullGCCount   int
	failures      Failures
	cpu           cpuAccumulator

	stalls     Group
	cycles     cycleAccumulator
	safepoints safepointAccumulator

	heap, young, eden, survivor, old, humongous, metaspace spaceAccumulator

	allocated, promoted   float64
	promotionCount        int
	lastCollection        units.Seconds
	afterFull, afterCycle reclaimAccumulator
	tenuring              Tenuring // Mean contains the sum until buildSummary divides it
	classic               Classic
}

type cycleAccumulator struct {
	Cycles
	causes         distributionSet
	occupancy      units.Ratio
	occupancyCount int
}

type safepointAccumulator struct {
	totals, timeToSafepoint Group
	operations              distributionSet
}

// reset clears the accumulator and reuses its memory, so that a long run does not allocate.
func (t *accumulator) reset(startTime units.Seconds) {
	*t = accumulator{
		startTime: startTime, kinds: t.kinds.resetAll(), causes: t.causes.resetAll(), timeline: timeline{buckets: t.timeline.buckets[:0]},
		cycles:     cycleAccumulator{causes: t.cycles.causes.resetAll()},
		safepoints: safepointAccumulator{operations: t.safepoints.operations.resetAll()},
	}
}

func (t *accumulator) startNewRun() {
	for _, space := range []*spaceAccumulator{&t.heap, &t.young, &t.eden, &t.survivor, &t.old, &t.humongous, &t.metaspace} {
		space.hasSampleInRun = false
	}
}

func (t *accumulator) addPause(p *gclog.Pause, delta allocationDelta) {
	t.pauses.add(p.Duration)
	t.histogram.add(p.Duration)
	t.kinds.findOrAdd(string(p.Kind)).add(p.Duration)
	if p.Kind == gclog.Full {
		t.fullGCCount++
	}
	if p.Cause != "" {
		cause := t.causes.findOrAdd(string(p.Cause))
		if cause.add(p.Duration); p.Kind == gclog.Full {
			cause.FullGCCount++
			cause.FullTotal += p.Duration
		}
	}
	if p.Failures != 0 {
		t.failures.add(p)
	}
	t.cpu.add(p)
	t.timeline.selectBucket(p.Uptime).addPause(p)
	t.metaspace.addMetaspace(p.Metaspace)
	if !p.MovesObjects() || !p.Heap.Known() {
		return
	}
	t.heap.add(p.Heap)
	t.old.add(p.Old)
	t.humongous.add(p.Humongous)
	if p.Kind != gclog.Full || t.young.count == 0 { // young sizes at a full collection are not representative
		t.young.add(p.Young)
		t.eden.add(p.Eden)
		t.survivor.add(p.Survivor)
	}
	t.allocated += float64(delta.allocated)
	t.lastCollection = p.Uptime + p.Duration
	if delta.hasPromotion {
		t.promoted += float64(delta.promoted)
		t.promotionCount++
	}
}

func (f *Failures) add(p *gclog.Pause) {
	if p.Failures&gclog.ConcurrentModeFailure != 0 {
		f.ConcurrentMode.add(p.Duration)
	}
	if p.Failures&gclog.ConcurrentModeInterrupted != 0 {
		f.Interrupted.add(p.Duration)
	}
	if p.Failures&gclog.EvacuationFailure != 0 {
		f.Evacuation.add(p.Duration)
	}
	if p.Failures&gclog.PromotionFailure != 0 {
		if f.Promotion.add(p.Duration); p.Young.Known() && p.Old.Capacity-p.Old.Before > p.Young.Before {
			f.Fragmented++
		}
	}
}

func (t *accumulator) addCycle(c *gclog.Cycle, backToBack bool, allocated units.Bytes) {
	cycles := &t.cycles
	if c.Aborted {
		cycles.Aborted++
	} else {
		cycles.Count++
	}
	cycles.Total += c.Duration
	cycles.Max = max(cycles.Max, c.Duration)
	if c.Cause != "" {
		cycles.causes.findOrAdd(string(c.Cause)).add(c.Duration)
	}
	if backToBack {
		cycles.BackToBack++
	}
	if c.Occupancy > 0 {
		cycles.occupancy += c.Occupancy
		cycles.occupancyCount++
	}
	t.metaspace.addMetaspace(c.Metaspace)
	if c.Heap.Known() {
		t.heap.add(c.Heap)
		bucket := t.timeline.selectBucket(c.End)
		bucket.addSizes(c.Heap, c.Metaspace.After)
		bucket.MinHeapAfterGC = minNonZero(bucket.MinHeapAfterGC, max(0, c.Heap.After-c.AllocatedDuring))
		t.allocated += float64(allocated)
		t.lastCollection = c.End
	}
}

func (t *accumulator) addReclaim(r reclaimResult) {
	if r.isFull {
		t.afterFull.add(r)
	} else {
		t.afterCycle.add(r)
	}
}

func (t *accumulator) addSafepoint(s gclog.Safepoint) {
	t.safepoints.totals.add(s.Total)
	t.safepoints.timeToSafepoint.add(s.TimeToSafepoint)
	if s.Operation != "" {
		t.safepoints.operations.findOrAdd(s.Operation).add(s.Total)
	}
}

func (t *accumulator) addThreshold(desired units.Bytes, threshold, maximum int) {
	tenuring := &t.tenuring
	tenuring.Collections++
	tenuring.Desired, tenuring.Threshold, tenuring.MaxThreshold = desired, threshold, maximum
	tenuring.Mean += float64(threshold)
	if threshold < maximum {
		if tenuring.LoweredCount++; threshold == 1 {
			tenuring.Overflows++
		}
	}
}

func (t *accumulator) addAuxEvent(event gclog.AuxEvent, now units.Seconds) {
	switch event.Kind {
	case gclog.OutOfMemory:
		t.failures.OutOfMemory++
	case gclog.HeapUsage:
		usage := gclog.Change{Before: event.Size, After: event.Size, Capacity: event.Capacity}
		t.allocated += float64(max(0, event.Size-t.heap.Last))
		t.heap.add(usage)
		t.timeline.selectBucket(now).addSizes(usage, 0)
		t.lastCollection = now
	case gclog.MetaspaceUsage:
		t.metaspace.addMetaspace(gclog.Change{Before: event.Size, After: event.Size})
	default:
		t.classic.add(event)
	}
}

func (c *Classic) add(event gclog.AuxEvent) {
	switch event.Kind {
	case gclog.Finalizers:
		c.Finalizers += event.Count
	case gclog.HandleFailure:
		c.HandleFailures++
	case gclog.HandleScan:
		c.HandleScan += event.Duration
	case gclog.ObjectSpaceExpansion:
		c.ObjectSpace = event.Capacity
	case gclog.HandleExpansion:
		c.HandleExpansions++
		if c.HandleSpace = event.Capacity; event.Free >= 0 && event.Free < lowHandleSpace {
			c.LowFreeExpansions++
			c.MinExpansion = minNonZero(c.MinExpansion, event.Size)
		}
	}
	if event.Free < 0 || event.Free > 1 {
		c.InvalidValueCount++
	}
}

// buildSummary returns the metrics that depend only on the accumulator.
func (t *accumulator) buildSummary() *Summary {
	totals, timeToSafepoint := t.safepoints.totals.roundTotals(), t.safepoints.timeToSafepoint.roundTotals()
	s := &Summary{
		PauseCount: t.pauses.Count, PauseTotal: roundToNanos(t.pauses.Total), PauseMax: t.pauses.Max, FullGCCount: t.fullGCCount,
		PauseP50: t.pauses.estimatePercentile(50), PauseP90: t.pauses.estimatePercentile(90), PauseP99: t.pauses.estimatePercentile(99),
		ByKind: t.kinds.listGroups(), ByCause: t.causes.listGroups(), Histogram: t.histogram.listBins(t.pauses.Max), Timeline: t.timeline.listBuckets(),
		Stalls: t.stalls.roundTotals(), Failures: t.failures, Cycles: t.cycles.Cycles, CPU: t.cpu.buildCPU(),
		Safepoints: Safepoints{
			Count: totals.Count, Total: totals.Total, Max: totals.Max, TimeToSafepoint: timeToSafepoint.Total, MaxTimeToSafepoint: timeToSafepoint.Max,
			ByName: t.safepoints.operations.listGroups(),
		},
		Heap: t.heap.buildSpace(), Young: t.young.buildSpace(), Eden: t.eden.buildSpace(), Survivor: t.survivor.buildSpace(),
		Old: t.old.buildSpace(), Humongous: t.humongous.buildSpace(), Metaspace: t.metaspace.buildSpace(),
		Allocated: units.Bytes(t.allocated), Promoted: units.Bytes(t.promoted), PromotedPerYoung: computeMean(t.promoted, t.promotionCount),
		AfterFull: t.afterFull.buildStats(), AfterCycle: t.afterCycle.buildStats(), Tenuring: t.tenuring, Classic: t.classic,
	}
	s.Cycles.Total, s.Cycles.Max = roundToNanos(s.Cycles.Total), roundToNanos(s.Cycles.Max)
	s.Cycles.StartOccupancy = t.cycles.occupancy / units.Ratio(max(1, t.cycles.occupancyCount))
	s.Cycles.ByCause = t.cycles.causes.listGroups()
	s.Tenuring.Mean /= float64(max(1, t.tenuring.Collections))
	return s
}
