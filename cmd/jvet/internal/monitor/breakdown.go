package monitor

import (
	"cmp"
	"slices"
	"time"

	"jvet/advisor/nativemem"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/limits"
	"jvet/launcher/procfs"
)

const (
	maxBreakdownSamples = 120
	// maxBreakdownInterval applies while the memory usage is constant.
	maxBreakdownInterval = 30 * time.Second
	// A sample is taken sooner once the usage has changed by minBreakdownChangeRatio.
	minBreakdownChangeRatio = 0.01
	// Sampling takes at most 1/breakdownCostFactor of the time, or 1/urgentCostFactor near the memory limit.
	breakdownCostFactor = 200
	urgentCostFactor    = 10
	minHeapDiscrepancy  = 8 * units.MB
)

// breakdownSampler is the state of the memory breakdown.
type breakdownSampler struct {
	usage       nativemem.Usage
	heap        nativemem.Range // the heap never moves
	sampledAt   time.Duration
	cost        time.Duration // of the last sample
	memoryUsage units.Bytes   // at sampledAt
}

func (m *Monitor) isBreakdownDue(now time.Duration) bool {
	last := &m.breakdown
	interval := max(min(now/8, maxBreakdownInterval), breakdownCostFactor*last.cost)
	if change := m.getMemoryUsage() - last.memoryUsage; max(change, -change).RatioTo(last.memoryUsage) >= minBreakdownChangeRatio {
		// A delay of at most a quarter of the uptime resolves fast growth in a short run.
		interval = min(breakdownCostFactor*last.cost, max(now/4, urgentCostFactor*last.cost))
		if m.isNearLimit() {
			interval = urgentCostFactor * last.cost
		}
	}
	return m.Capture.HotSpot && !m.isStartingUp(now) && now-last.sampledAt >= interval
}

// sampleBreakdown attributes usage and charged, which were just read, to parts.
func (m *Monitor) sampleBreakdown(now time.Duration, usage procfs.Usage, charged limits.Memory) {
	sampler, start := &m.breakdown, time.Now()
	parts, isMeasured := m.measureMappings()
	directBuffers, hasDirectBuffers := m.measureDirectBuffers()
	sampler.sampledAt, sampler.cost, sampler.memoryUsage = now, time.Since(start), m.getMemoryUsage()
	// A process that exits during the measurement appears to have no pages.
	after := procfs.ReadUsage(m.PID)
	if !isMeasured || after.RSS == 0 {
		return
	}
	// A heap that is much smaller than its contents was not recognized, or is swapped out. It must not count as malloc.
	if m.facts.Collector != jvm.ZGC && parts.Heap < m.lastCounters.OldUsed/2-minHeapDiscrepancy {
		sampler.heap = nativemem.Range{}
		return
	}
	private, shared := usage.AnonymousRSS-usage.SharedRSS, usage.SharedRSS
	remainder := max(0, private-parts.Total())
	metaspace := min(remainder, m.getMetaspace())
	parts.Metaspace, parts.Malloc = parts.Metaspace+metaspace, remainder-metaspace
	if hasDirectBuffers {
		sampler.usage.HasDirectBuffers = true
	} else {
		directBuffers = sampler.usage.Last.DirectBuffers // after a failed command, they must not appear to move to malloc
	}
	parts.DirectBuffers = min(parts.Malloc, directBuffers) // pages that were never written are not resident
	parts.Malloc -= parts.DirectBuffers
	var heapFile units.Bytes
	if m.facts.Collector == jvm.ZGC {
		heapFile, shared = procfs.MeasureHeapFile(m.PID), 0 // the RSS may count the heap three times
	}
	parts.Heap, parts.SharedMemory, parts.Kernel = parts.Heap+heapFile, shared, usage.EstimateKernelMemory()
	sample := nativemem.Sample{Uptime: units.SecondsOf(now), ReclaimableFiles: usage.RSS - usage.AnonymousRSS, ThreadCount: usage.ThreadCount}
	if charged.Unreclaimable() > 0 {
		parts.SharedMemory, parts.Kernel = max(0, charged.Shared-heapFile), charged.Kernel
		parts.OtherProcesses, sample.ReclaimableFiles = max(0, charged.Anonymous-private), charged.PageCache
	}
	sample.Breakdown = parts
	sampler.usage.Add(sample)
	if samples := sampler.usage.Samples; len(samples) > maxBreakdownSamples {
		i := findDropIndex(len(samples), func(i int) units.Seconds { return samples[i].Uptime })
		sampler.usage.Samples = slices.Delete(samples, i, i+1)
	}
}

// measureMappings returns the parts that can be recognized in the JVM's address space.
func (m *Monitor) measureMappings() (parts nativemem.Breakdown, isMeasured bool) {
	space, err := procfs.OpenAddressSpace(m.PID)
	if err != nil {
		return parts, false
	}
	defer space.Close()
	sampler, mappings := &m.breakdown, nativemem.ParseMappings(space.Maps)
	if !nativemem.HasStarted(mappings) {
		return parts, false
	}
	if sampler.heap.Size() == 0 && m.facts.Collector != jvm.ZGC {
		committed := cmp.Or(m.lastCounters.HeapCapacity, m.facts.Outcome.Ergonomics.InitialHeap)
		hasCompressedOops := m.facts.Outcome.Setting("UseCompressedOops").Value != "false"
		if sampler.heap, isMeasured = nativemem.FindHeap(mappings, cmp.Or(m.lastCounters.MaxHeap, m.facts.MaxHeap), committed, hasCompressedOops); !isMeasured {
			return parts, false
		}
	}
	m.run.CodeCache.Committed = nativemem.MeasureCommittedCode(mappings)
	return nativemem.MeasureMappings(mappings, sampler.heap, func(r nativemem.Range) units.Bytes { return space.MeasureAnonymous(r.Start, r.End) }), true
}

// getMetaspace returns the committed metaspace, from the counters or else from the GC log.
func (m *Monitor) getMetaspace() units.Bytes {
	if m.lastCounters.Metaspace == 0 && m.facts.GC != nil {
		return max(m.facts.GC.Metaspace.Capacity, m.facts.GC.Metaspace.Last)
	}
	return m.lastCounters.Metaspace
}
