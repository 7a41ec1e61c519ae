package advisor

import (
	"cmp"

	"jvet/advisor/nativemem"
	"jvet/advisor/sizing"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// This file computes the derived fields of Facts, for NewFacts.

func findCollector(f *Facts) jvm.Collector {
	if f.Has(GCLog) && f.GC.Collector != "" && f.GC.Collector != jvm.UnknownCollector {
		return f.GC.Collector
	}
	if !f.Has(LaunchOptions) { // a saved log need not come from the default collector
		return jvm.UnknownCollector
	}
	return cmp.Or(f.Outcome.Ergonomics.Collector, jvm.UnknownCollector)
}

func findMaxHeap(f *Facts) (size units.Bytes, isKnown bool) {
	size = f.Outcome.Ergonomics.MaxHeap
	if !f.Has(GCLog) {
		return size, size > 0
	}
	if !f.Has(LaunchOptions) && !f.HasExplicitHeap {
		size = 0 // an option that the saved log omits may have set it
	}
	size = cmp.Or(f.GC.MaxHeap, size)
	return max(size, f.GC.Heap.PeakCapacity, f.GC.Heap.Peak), size > 0
}

func isMultiMapped(f *Facts) bool {
	return f.Collector == jvm.ZGC && !f.Outcome.Ergonomics.Generational && (!f.Has(GCLog) || f.GC.Variant == "")
}

// minSampledRatio is the fraction of the peak memory usage that the breakdown must have sampled to be used. Heuristic.
const minSampledRatio = 0.9

// findPeakBreakdown returns the largest breakdown, unless the usage rose much further between two samples.
func findPeakBreakdown(f *Facts) (peak nativemem.Sample, isMeasured bool) {
	if !f.Has(Process) || f.Run.NativeMemory == nil {
		return peak, false
	}
	peak = f.Run.NativeMemory.Peak
	return peak, peak.Total()+JVMCodeSize >= findPeakMemory(f).Times(minSampledRatio)
}

// minPressureRatio is the fraction of the memory limit from which a run without collections has a meaningful breakdown.
const minPressureRatio = 0.8

func estimateResidentHeap(f *Facts) units.Bytes {
	peak, isMeasured := findPeakBreakdown(f)
	hasCollected := f.Has(GCLog) && f.GC.Heap.Peak > 0
	switch {
	case isMeasured && hasCollected && !f.IsMultiMapped:
		return max(peak.Heap, min(f.GC.Heap.Peak, findPeakMemory(f)-peak.NonHeap()))
	case isMeasured && (hasCollected || peak.Total().RatioTo(f.Target.Machine.MemoryLimit) >= minPressureRatio):
		return peak.Heap
	}
	return estimateHeapFromLog(f)
}

func estimateHeapFromLog(f *Facts) units.Bytes {
	if !f.Has(GCLog) || f.GC.Heap.Peak == 0 {
		return 0
	}
	gc := f.GC
	committed := max(gc.Heap.PeakCapacity, gc.Heap.Peak)
	if f.Outcome.Setting("AlwaysPreTouch").Bool() {
		return committed
	}
	lowerBound := max(gc.Heap.Peak, min(committed, gc.Young.Peak+gc.Old.Peak))
	upperBound := max(gc.Heap.Peak, min(committed, gc.Allocated))
	switch {
	case f.Collector == jvm.ZGC || f.Collector == jvm.Shenandoah: // they allocate across the whole heap, whatever its occupancy
		return min(f.MaxHeap, upperBound+measureGrowthBeforeOOMKill(f))
	case f.Collector == jvm.G1 && gc.Heap.GrowCount > 0 && f.Has(Process) && !f.Run.OOMKilled:
		// G1 moves eden to newly committed regions, so RSS that could be heap probably is.
		heapWithOverhead := f.Run.PeakFootprint() - gc.Metaspace.Peak - sizing.DefaultNonHeap
		return max(lowerBound, min(upperBound, heapWithOverhead.Times(1/float64(1+sizing.CollectorOverhead(f.Collector)))))
	}
	return lowerBound
}

// measureGrowthBeforeOOMKill returns the growth of the cgroup's usage between the last collection and an OOM kill.
// A concurrent collector expands its heap during a cycle, and logs that only when the cycle ends.
func measureGrowthBeforeOOMKill(f *Facts) units.Bytes {
	if !f.Has(Process) || !f.Run.OOMKilled || len(f.GC.Last) == 0 {
		return 0
	}
	for _, sample := range f.Run.Memory {
		if sample.Uptime >= f.GC.Last[len(f.GC.Last)-1].Uptime && sample.CgroupUsage > 0 {
			return findPeakMemory(f) - sample.CgroupUsage
		}
	}
	return 0
}

func measureNonHeap(f *Facts) units.Bytes {
	if _, isMeasured := findPeakBreakdown(f); isMeasured && f.ResidentHeap > 0 {
		return max(findPeakMemory(f)-f.ResidentHeap, f.Run.NativeMemory.PeakNonHeap)
	}
	if !f.Has(GCLog | Process) {
		return 0
	}
	peak, residentHeap := findPeakMemory(f), f.ResidentHeap
	if residentHeap == 0 && f.MaxHeap > 0 && peak > 2*f.MaxHeap {
		residentHeap = f.MaxHeap // most of the memory was not heap, even if all of the heap was resident
	}
	if peak == 0 || residentHeap == 0 {
		return 0
	}
	return max(peak-residentHeap, f.GC.Metaspace.Peak+sizing.MinNonHeap)
}

// findPeakMemory returns the peak usage of the JVM or of its cgroup, whichever is larger. It requires Process.
func findPeakMemory(f *Facts) units.Bytes {
	var peak units.Bytes
	if !f.IsMultiMapped {
		peak = f.Run.PeakFootprint()
	}
	for _, sample := range f.Run.Memory {
		peak = max(peak, sample.CgroupUsage)
	}
	if limit := f.Target.Machine.MemoryLimit; limit > 0 && (f.Run.OOMKilled || peak > limit) {
		return limit
	}
	return peak
}

// maxRejectionTime exceeds the time in which a JVM rejects its options, even on a busy machine.
const maxRejectionTime = 10 * units.Second

// hasStarted does not rely on the existence of a live GC log: the JVM opens it before it has parsed all options.
func hasStarted(f *Facts) bool {
	switch hasLog := f.Has(GCLog); {
	case !f.Has(Process):
		return hasLog
	case hasLog && f.GC.PauseCount > 0, f.Run.Elapsed > maxRejectionTime:
		return true
	case hasLog && f.GC.Exited && len(f.CommandLine.Diagnostics) == 0:
		return true // not after a misplaced argument: the JVM also exits normally if it cannot find the main class
	default:
		return f.Run.ExitCode != nil && !f.Run.ExitedWith(1) && f.Run.Signal != "SIGABRT"
	}
}

func computeBudget(f *Facts) sizing.Budget {
	usage := sizing.Usage{ResidentHeap: f.ResidentHeap, NonHeap: f.NonHeap, IsPartial: f.Run.Failed()}
	if f.Has(GCLog) {
		usage.LoggedNonHeap = f.GC.Metaspace.Peak + sizing.DefaultNonHeap
	}
	return sizing.NewBudget(f.Target.Machine, f.Collector, usage)
}
