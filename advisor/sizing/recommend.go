package sizing

import (
	"cmp"
	"math"

	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Basis states what a Recommendation rests on.
type Basis string

// The bases.
const (
	Measured     Basis = "measured"     // the run showed its demand
	LowerBound   Basis = "lower_bound"  // the run exhausted its memory before it showed its demand
	Growing      Basis = "growing"      // memory was still growing, so no limit is known to suffice
	Insufficient Basis = "insufficient" // the run showed too little, so the present limit stays
)

// Recommendation is the smallest container that the evidence supports, with the options for that container.
type Recommendation struct {
	MemoryLimit units.Bytes `json:"memory_limit_bytes"`
	CPURequest  float64     `json:"cpu_request,omitempty"` // 0 if the run does not show it
	Patch       jvm.Patch   `json:"patch"`
	// Options are the heap and collector options that MemoryLimit depends on, whether or not Patch adds them.
	Options []string `json:"options,omitempty"`

	Heap      units.Bytes   `json:"heap_bytes,omitempty"`
	NonHeap   units.Bytes   `json:"non_heap_bytes,omitempty"` // with headroom
	Collector jvm.Collector `json:"collector,omitempty"`
	// CurrentLimit is 0 without a container. Saved and Missing are its difference from MemoryLimit.
	CurrentLimit units.Bytes `json:"current_limit_bytes,omitempty"`
	Saved        units.Bytes `json:"saved_bytes,omitempty"`
	Missing      units.Bytes `json:"missing_bytes,omitempty"`

	Basis      Basis      `json:"basis"`
	Reason     string     `json:"reason,omitempty"` // why Basis is not Measured; a clause
	Confidence Confidence `json:"confidence"`
	Evidence   Evidence   `json:"evidence"`
}

// HasSize reports whether r, which may be nil, recommends a size, as opposed to keeping the limit for lack of evidence.
func (r *Recommendation) HasSize() bool {
	return r != nil && (r.Basis == Measured || r.Basis == LowerBound)
}

// Condition is what the rules concluded about a run's memory.
type Condition struct {
	IsOOMKilled        bool
	IsHeapExhausted    bool
	IsNonHeapExhausted bool // metaspace or direct memory reached its own limit
	HasHeapPressure    bool // the collector lacked free space, whatever the live set suggests
	IsLeaking          bool
	IsNearlyIdle       bool // the application allocated too little to show its demand
	HasFailed          bool // for any reason
}

// Container is a memory limit and its division.
type Container struct{ MemoryLimit, Heap, NonHeap units.Bytes }

// Input describes one run.
type Input struct {
	Evidence
	Condition
	Limit     units.Bytes   // of the container; 0 without one
	CPUs      float64       // available to the JVM; 0 if unknown
	MaxHeap   units.Bytes   // of the run
	Collector jvm.Collector // of the next run
	// AdvisedHeap is MaxHeap after the patch for the present container.
	AdvisedHeap units.Bytes
	// ExtraNonHeap is the amount by which that patch raises the limits of metaspace, direct memory and the code cache,
	// plus any peak that the run may have missed.
	ExtraNonHeap units.Bytes
	// UnusedDirectMemory is the part of an explicit MaxDirectMemorySize that buffers may still fill.
	// A lower limit leaves room for it, but it is no reason for a higher one.
	UnusedDirectMemory units.Bytes
	// Required is the largest container for which a warning without a fix asks; its MemoryLimit is 0 if there is none.
	Required Container
	// StallRatio is the part of the run in which the collector stopped the application.
	StallRatio units.Ratio
	// PrefersSpeed is set if the user's goal is throughput or latency.
	PrefersSpeed bool
	// Obstacle is the reason why the heap cannot be sized, such as a missing GC log; "" if it can.
	Obstacle string
}

// The headroom of a recommendation, relative to the observed peaks. All are heuristics.
const (
	// LiveSetHeadroom is the growth of the live set that the heap holds next to a full-sized young generation.
	LiveSetHeadroom units.Ratio = 1.0 / 3
	// NonHeapHeadroom is for more threads, buffers and compiled code. It is at least MinNonHeapHeadroom,
	// which also holds the JDK's mapped files.
	NonHeapHeadroom    units.Ratio = 0.25
	MinNonHeapHeadroom             = 40 * units.MB
	// CPUHeadroom applies to the busiest period of the run.
	CPUHeadroom units.Ratio = 0.25
)

// All are heuristics.
const (
	// A heap is liveSetFactor times the live set, which leaves a quarter of a fixed old generation free.
	// ZGC and Shenandoah get concurrentLiveSetFactor, plus cycleAllocationFactor times the allocation during a cycle.
	liveSetFactor           = 2
	concurrentLiveSetFactor = 3
	cycleAllocationFactor   = 4
	// g1UpperBoundFactor applies to a live set that includes promoted garbage. G1 can use its whole heap for old objects.
	g1UpperBoundFactor = 1.75
	// Below these multiples of a confirmed live set, a heap grows even without a finding.
	tightHeapFactor   = 1.6
	tightG1HeapFactor = 1.5
	// The smallest heaps that are recommended: smaller ones save little, and one large request can exhaust them.
	minRecommendedHeap = 64 * units.MB
	minConcurrentHeap  = 256 * units.MB
	// minEden keeps collections rare enough for tail latency at a low load. A smaller one saves little.
	minEden = 48 * units.MB
	// The young generation is sized for this fraction of the time in pauses. The prediction assumes that a pause
	// takes as long in a smaller young generation, so the real overhead is lower.
	maxYoungOverhead      = 0.05
	maxYoungOverheadSpeed = 0.01
	// Between these fractions of the time, stalls are taken to have limited the allocation rate.
	minLimitingStallRatio = 0.15
	maxLimitingStallRatio = 0.8
	// HotSpot: G1MaxNewSizePercent=60; NewRatio=2 and SurvivorRatio=8 leave eden 4/15 of the heap.
	g1EdenRatio    = 0.6
	fixedEdenRatio = 4.0 / 15
	// growthFactor applies to whatever a run lacked, because the run does not show how much it lacked.
	growthFactor = 1.5
	// warmupDuration is a heuristic. A Tomcat that was killed after 4 s had half the non-heap memory of one that ran on.
	warmupDuration = units.Minute
	// maxPressureGrowthFactor caps one step, because the pauses of a heap under pressure overstate its demand.
	maxPressureGrowthFactor = 3
	// exhaustedHeapFactor applies to a heap that overflowed.
	exhaustedHeapFactor = 2
	// A present limit stays unless the recommendation is below minChangeRatio of it, or it has less than
	// minHeadroomRatio of the headroom. The band exceeds the variation between runs, so sizing converges.
	minChangeRatio   = 0.75
	minHeadroomRatio = 0.25
	// cpuStepsPerCPU sets the granularity of a CPU request, and its minimum.
	cpuStepsPerCPU = 10
)

// Recommend returns the sizing for in, without Patch and Options. Heap is 0 if the present heap options are to stay.
// MemoryLimit is 0 if the run has no limit and supports none.
func Recommend(in Input) Recommendation {
	r := Recommendation{Collector: in.Collector, Evidence: in.Evidence}
	switch r.Basis, r.Reason = in.classify(); r.Basis {
	case Measured:
		r.Heap, r.NonHeap, r.MemoryLimit = in.sizeMeasured()
		r.Confidence = in.RateConfidence()
	case LowerBound:
		r.Heap, r.NonHeap, r.MemoryLimit = in.sizeExhausted()
		r.Confidence = Low
	default:
		r.MemoryLimit, r.Confidence = in.Limit, None
	}
	if r.Basis == Insufficient && in.Limit > 0 && in.Required.MemoryLimit > in.Limit {
		r.MemoryLimit, r.Basis, r.Reason, r.Confidence = in.Required.MemoryLimit, LowerBound, "no options fix a warning within the present limit", Low
		if in.Obstacle == "" {
			r.Heap, r.NonHeap = in.Required.Heap, in.Required.NonHeap
		}
	}
	if r.Basis == Measured {
		r.CPURequest = computeCPURequest(in.PeakCPU, in.CPUs)
	}
	r.setCurrentLimit(in.Limit)
	return r
}

func (r *Recommendation) setCurrentLimit(limit units.Bytes) {
	r.CurrentLimit, r.Saved, r.Missing = limit, 0, 0
	if limit > 0 {
		r.Saved, r.Missing = max(0, limit-r.MemoryLimit), max(0, r.MemoryLimit-limit)
	}
}

func (in Input) classify() (basis Basis, reason string) {
	switch {
	case in.IsLeaking:
		return Growing, "memory usage grows as in a leak, which no limit contains"
	case in.IsOOMKilled:
		return LowerBound, "the JVM was OOM-killed"
	case in.Obstacle != "":
		return Insufficient, in.Obstacle
	case in.IsHeapExhausted:
		return LowerBound, "the heap was exhausted"
	case in.IsNonHeapExhausted:
		return LowerBound, "metaspace or direct memory was exhausted"
	case in.HasFailed:
		return Insufficient, "the JVM failed, possibly before its peak load"
	case in.IsNearlyIdle:
		return Insufficient, "the application allocated too little to show its demand"
	}
	if reason := in.findShortfall(); reason != "" {
		return Insufficient, reason
	}
	return Measured, ""
}

func (in Input) isConcurrent() bool { return in.Collector == jvm.ZGC || in.Collector == jvm.Shenandoah }

// computeTargetHeap returns the heap for the run's live set and allocation rate.
func (in Input) computeTargetHeap() units.Bytes {
	live := in.LiveSet + in.LiveSetGrowth
	if in.isConcurrent() {
		return max(minConcurrentHeap, concurrentLiveSetFactor*live+cycleAllocationFactor*in.AllocationRate.Over(in.LongestCycle))
	}
	overhead, edenRatio, factor := maxYoungOverhead, fixedEdenRatio, float64(liveSetFactor)
	if in.PrefersSpeed {
		overhead = maxYoungOverheadSpeed
	}
	if in.Collector == jvm.G1 {
		if edenRatio = g1EdenRatio; in.MinLiveSet == 0 {
			factor = g1UpperBoundFactor
		}
	}
	eden := in.AllocationRate.Over(in.YoungPause).Times(1 / overhead)
	return max(minRecommendedHeap, live.Times(factor), eden.Times(1/edenRatio), live.Times(float64(1+LiveSetHeadroom))+max(eden, minEden)) + in.Humongous
}

// computeMinHeap returns the heap below which the run would lack memory. An upper bound of the live set never
// raises it: promoted garbage fills any heap in time, so each run would ask for more than the last.
func (in Input) computeMinHeap() units.Bytes {
	tightFactor := tightHeapFactor
	if in.Collector == jvm.G1 {
		tightFactor = tightG1HeapFactor
	}
	switch {
	case in.HasHeapPressure:
		return max(in.MaxHeap.Times(growthFactor), min(in.computeTargetHeap(), maxPressureGrowthFactor*in.MaxHeap))
	case in.MaxHeap < in.MinLiveSet.Times(tightFactor) && !in.isConcurrent():
		return liveSetFactor * in.MinLiveSet
	}
	return 0
}

// AddNonHeapHeadroom returns size plus the headroom for that much non-heap memory.
func AddNonHeapHeadroom(size units.Bytes) units.Bytes {
	return size + max(size.Times(float64(NonHeapHeadroom)), MinNonHeapHeadroom)
}

func (in Input) computeLimit(heap, nonHeap units.Bytes) units.Bytes {
	return Budget{NonHeap: nonHeap, Collector: in.Collector}.LimitFor(heap)
}

func (in Input) roundHeap(heap units.Bytes) units.Bytes {
	if heap = RoundUp(heap); in.MaxHeap <= MaxCompressedHeap {
		return KeepCompressedOops(heap, in.Collector)
	}
	return heap
}

func (in Input) sizeMeasured() (heap, nonHeap, limit units.Bytes) {
	minHeap := in.computeMinHeap()
	if in.StallRatio > minLimitingStallRatio { // the application allocates faster once the advice has removed the stalls
		in.AllocationRate /= stats.Rate(1 - min(in.StallRatio, maxLimitingStallRatio))
	}
	heap = max(in.roundHeap(minHeap), min(in.roundHeap(in.computeTargetHeap()), in.MaxHeap))
	used := in.NonHeap + in.ExtraNonHeap
	nonHeap = AddNonHeapHeadroom(used)
	limit = in.computeLimit(heap, nonHeap)
	if heap > in.MaxHeap {
		return heap, nonHeap, limit
	}
	reserved := AddNonHeapHeadroom(used + in.UnusedDirectMemory)
	if lowered := in.computeLimit(heap, reserved); in.Limit == 0 || lowered < in.Limit.Times(minChangeRatio) {
		return heap, reserved, lowered
	}
	for _, size := range []units.Bytes{in.MaxHeap, heap} {
		if in.computeLimit(size, used+(nonHeap-used).Times(minHeadroomRatio)) <= in.Limit {
			return size, nonHeap, in.Limit
		}
	}
	return heap, nonHeap, limit
}

// sizeExhausted never lowers the limit.
func (in Input) sizeExhausted() (heap, nonHeap, limit units.Bytes) {
	if in.Obstacle != "" {
		return 0, 0, RoundUp(in.Limit.Times(growthFactor))
	}
	// The allocation rate and the pauses of a JVM that is short of memory say nothing about a healthy one.
	in.YoungPause, in.LiveSetGrowth, in.MinLiveSet = 0, 0, in.LiveSet
	heap, nonHeap = in.computeTargetHeap(), in.NonHeap+in.ExtraNonHeap
	lacksNonHeap := in.Elapsed < warmupDuration // classes, compiled code and threads were still to come
	switch {
	case in.IsHeapExhausted:
		heap = max(heap, exhaustedHeapFactor*in.MaxHeap)
	case in.LiveSet == 0: // killed before its first collection
		heap = min(in.MaxHeap, cmp.Or(in.Limit, in.MaxHeap))
	case nonHeap > liveSetFactor*in.LiveSet || in.IsNonHeapExhausted:
		heap, lacksNonHeap = min(in.MaxHeap, max(heap, in.AdvisedHeap)), true
	}
	if lacksNonHeap {
		nonHeap = nonHeap.Times(growthFactor)
	}
	nonHeap = AddNonHeapHeadroom(nonHeap)
	available := Budget{Limit: in.Limit, NonHeap: nonHeap, Collector: in.Collector}.DefaultHeap()
	heap = in.roundHeap(max(heap, min(in.AdvisedHeap, available)))
	return heap, nonHeap, max(in.computeLimit(heap, nonHeap), in.Limit)
}

// computeCPURequest returns usage with headroom, rounded up, and at most available unless that is 0.
func computeCPURequest(usage, available float64) float64 {
	if usage <= 0 {
		return 0
	}
	request := math.Ceil(usage*float64(1+CPUHeadroom)*cpuStepsPerCPU) / cpuStepsPerCPU
	if available > 0 {
		return min(request, available)
	}
	return request
}
