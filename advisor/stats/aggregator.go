package stats

import (
	"cmp"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

const (
	maxAccumulators      = 3 // the whole log and two windows
	maxUnparsedPositions = 10
	maxLastCollections   = 16
)

// aggregator is the gclog.Handler of a Log. It computes the values that depend on earlier events once, and passes them
// to each accumulator.
type aggregator struct {
	parser *gclog.Parser
	// accumulators contains one for the whole log, then up to two for overlapping windows. The older window becomes
	// Summary.Recent.
	accumulators []*accumulator
	receivers    []*accumulator // accumulators, and that of an open episode

	episodes episodeTracker
	period   periodTracker

	previous  previousGC
	postCycle postCycleTracker
	promotion promotionTracker
	live      liveSeries
	last      collectionRing
	ages      []units.Bytes

	printedSurvivor units.Bytes
	hasExited       bool
	hasMarkedBytes  bool // a cycle has reported its marked live bytes
	restartCount    int
	runStart        units.Seconds

	file              string
	unparsedCount     int
	unparsedPositions []Position
}

// previousGC is the state after the last collection of the current run.
type previousGC struct {
	isKnown          bool
	heap, young, old units.Bytes
	metaspace        units.Bytes
	hasGenerations   bool // young and old are known

	cycleEnd, cycleDuration units.Seconds
}

func (e *aggregator) now() units.Seconds {
	_, now, _ := e.parser.Span()
	return now
}

func (e *aggregator) sumAllocated() units.Bytes { return units.Bytes(e.accumulators[0].allocated) }

func (e *aggregator) collector() jvm.Collector {
	collector, _ := e.parser.Collector()
	return collector
}

// openWindowIfDue starts a new window at uptime if the newest one has reached minWindowSpan and minWindowPauses. A
// short log therefore updates only one accumulator.
func (e *aggregator) openWindowIfDue(uptime units.Seconds) {
	start, _, hasTimestamps := e.parser.Span()
	newest := e.accumulators[len(e.accumulators)-1]
	if !hasTimestamps || uptime-max(start, e.runStart, newest.startTime) < minWindowSpan || newest.pauses.Count < minWindowPauses {
		return
	}
	if len(e.accumulators) == maxAccumulators {
		e.accumulators[1], e.accumulators[2] = e.accumulators[2], e.accumulators[1]
	} else {
		e.accumulators = append(e.accumulators, &accumulator{})
	}
	e.accumulators[len(e.accumulators)-1].reset(uptime)
	e.selectReceivers()
}

func (e *aggregator) selectReceivers() {
	if e.receivers = append(e.receivers[:0], e.accumulators...); e.episodes.isOpen && e.episodes.accumulator != e.accumulators[0] {
		e.receivers = append(e.receivers, e.episodes.accumulator)
	}
}

func (e *aggregator) Restart() {
	e.flushPostCycle()
	e.closeEpisode()
	e.period = periodTracker{start: e.now()}
	e.previous, e.promotion, e.live, e.last = previousGC{}, promotionTracker{}, liveSeries{}, collectionRing{}
	e.restartCount, e.runStart, e.hasExited, e.hasMarkedBytes = e.restartCount+1, e.now(), false, false
	e.accumulators = e.accumulators[:1]
	e.accumulators[0].startNewRun()
	e.selectReceivers()
}

func (e *aggregator) Pause(p *gclog.Pause) {
	e.hasExited = false
	e.openWindowIfDue(p.Uptime)
	e.trackEpisode(p)
	e.inferCause(p)
	if p.Metaspace.Known() {
		e.previous.metaspace = p.Metaspace.After
	}
	e.trackPostCycle(p)

	var delta allocationDelta
	if p.MovesObjects() && p.Heap.Known() {
		delta = e.computeDelta(p)
		e.last.add(Collection{
			Uptime: p.Uptime, Kind: p.Kind, Cause: p.Cause, Duration: p.Duration, Heap: p.Heap, Old: p.Old, Metaspace: p.Metaspace,
		})
		e.promotion.add(p, delta)
	}
	for _, t := range e.receivers {
		t.addPause(p, delta)
	}
	if p.Kind == gclog.Full && p.Heap.Known() {
		e.recordReclaim(reclaimResult{uptime: p.Uptime + p.Duration, allocated: e.sumAllocated(), isFull: true, heap: p.Heap, triggerSpace: e.selectTriggerSpace(p), live: p.Heap.After})
	}
}

// allocationDelta is the bytes allocated before a collection, and the bytes that it promoted.
type allocationDelta struct {
	allocated, promoted units.Bytes
	hasPromotion        bool // promoted is known
}

func (e *aggregator) computeDelta(p *gclog.Pause) (delta allocationDelta) {
	previous, hasGenerations := &e.previous, p.Young.Known() && p.Old.Known()
	switch {
	case !previous.isKnown && !e.isFirstSinceLaunch():
	case hasGenerations && (previous.hasGenerations || !previous.isKnown):
		// The generations are compared separately, because a concurrent sweep shrinks the old one and would offset
		// allocation.
		delta.allocated = max(0, p.Young.Before-previous.young)
		if p.Kind != gclog.Full || e.collector() == jvm.G1 { // otherwise Old.Before may include a failed promotion
			delta.allocated += max(0, p.Old.Before-previous.old)
		}
	default:
		delta.allocated = max(0, p.Heap.Before-previous.heap)
	}
	if hasGenerations && p.Kind == gclog.Young && p.Failures == 0 {
		delta.promoted, delta.hasPromotion = max(0, p.Old.After-p.Humongous.After-(p.Old.Before-p.Humongous.Before)), true
	}
	previous.isKnown, previous.hasGenerations, previous.heap, previous.young, previous.old = true, hasGenerations, p.Heap.After, p.Young.After, p.Old.After
	return delta
}

// isFirstSinceLaunch reports whether the current collection is the first of a run whose launch is in the log.
func (e *aggregator) isFirstSinceLaunch() bool {
	return e.parser.StartTime().HasLaunch && e.last.count == 0
}

// selectTriggerSpace returns the space whose exhaustion triggers a full collection.
func (e *aggregator) selectTriggerSpace(p *gclog.Pause) gclog.Change {
	if p.Old.Capacity > 0 && e.collector() != jvm.G1 {
		return p.Old
	}
	return p.Heap
}

func (e *aggregator) recordReclaim(r reclaimResult) {
	for _, t := range e.receivers {
		t.addReclaim(r)
	}
	sample := Sample{
		Uptime: r.uptime, Heap: r.live, Capacity: r.heap.Capacity, Metaspace: e.previous.metaspace, Full: r.isFull,
		Allocated: r.allocated,
	}
	if e.live.add(sample); e.episodes.isOpen && sample.Uptime >= e.episodes.accumulator.startTime {
		e.episodes.live.add(sample)
	}
}

func (e *aggregator) Cycle(c *gclog.Cycle) {
	previous := &e.previous
	e.hasMarkedBytes = e.hasMarkedBytes || c.Live > 0
	backToBack := false
	if !c.Minor || e.collector() == jvm.Shenandoah {
		if idleTime := max(0, c.Start-previous.cycleEnd); previous.cycleEnd > 0 {
			backToBack = idleTime < previous.cycleDuration || e.collector() == jvm.CMS && idleTime < cmsPollInterval
		}
		if _, _, hasTimestamps := e.parser.Span(); hasTimestamps {
			previous.cycleEnd, previous.cycleDuration = c.End, c.End-c.Start
		}
	}
	var allocated units.Bytes
	if c.Heap.Known() {
		switch {
		case !previous.isKnown && !e.isFirstSinceLaunch():
		case c.Freed > 0 || e.collector() == jvm.Shenandoah:
			allocated = max(0, c.Heap.After-previous.heap+c.Freed)
		default:
			allocated = c.Allocated
		}
		previous.isKnown, previous.hasGenerations, previous.heap = true, false, c.Heap.After
		e.last.add(Collection{Uptime: c.End, Cause: c.Cause, Duration: c.Duration, Heap: c.Heap, Metaspace: c.Metaspace})
	}
	if c.Metaspace.Known() {
		previous.metaspace = c.Metaspace.After
	}
	for _, t := range e.receivers {
		t.addCycle(c, backToBack, allocated)
	}
	switch {
	case c.Aborted || c.Minor:
	case !c.Heap.Known():
		e.postCycle.hasCycleEnded = e.postCycle.heap.Known()
		e.postCycle.isSweepLogged = e.postCycle.hasCycleEnded && c.Duration > 0
	default:
		e.recordReclaim(reclaimResult{uptime: c.End, allocated: e.sumAllocated(), heap: c.Heap, triggerSpace: c.Heap, live: cmp.Or(c.Live, c.Heap.After)})
	}
}

func (e *aggregator) Stall(duration units.Seconds) {
	for _, t := range e.receivers {
		t.stalls.add(duration)
		t.timeline.selectBucket(e.now()).StallTotal += duration
	}
}

func (e *aggregator) Safepoint(s gclog.Safepoint) {
	for _, t := range e.receivers {
		t.addSafepoint(s)
	}
}

func (e *aggregator) Threshold(desired units.Bytes, threshold, maximum int) {
	e.ages = e.ages[:0]
	for _, t := range e.receivers {
		t.addThreshold(desired, threshold, maximum)
	}
}

func (e *aggregator) Age(age int, size units.Bytes) {
	if age < 1 || age > maxAge {
		return
	}
	for len(e.ages) < age { // the JVM omits empty rows
		e.ages = append(e.ages, 0)
	}
	e.ages[age-1] = size
}

func (e *aggregator) AuxEvent(event gclog.AuxEvent) {
	switch event.Kind {
	case gclog.Exit:
		e.hasExited = true
	case gclog.SurvivorSpace:
		e.printedSurvivor = event.Capacity
	default:
		for _, t := range e.receivers {
			t.addAuxEvent(event, e.now())
		}
	}
}

func (e *aggregator) UnparsedLine(line int) {
	if e.unparsedCount++; len(e.unparsedPositions) < maxUnparsedPositions {
		e.unparsedPositions = append(e.unparsedPositions, Position{File: e.file, Line: line})
	}
}

// collectionRing is a ring buffer of the most recent collections.
type collectionRing struct {
	ring     [maxLastCollections]Collection
	count    int
	failures failedAllocationTracker // sees every collection that enters the ring
}

func (l *collectionRing) add(c Collection) {
	l.failures.add(c)
	l.ring[l.count%len(l.ring)] = c
	l.count++
}

func (l *collectionRing) listCollections() (list []Collection) {
	for i := max(0, l.count-len(l.ring)); i < l.count; i++ {
		list = append(list, l.ring[i%len(l.ring)])
	}
	return list
}
