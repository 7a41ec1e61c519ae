package memory

import (
	"cmp"

	"jvet/advisor"
	"jvet/advisor/nativemem"
	"jvet/advisor/ruleid"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/trend"
	"jvet/rules/internal/window"
)

// NativeMemoryGrowth returns the rule native-memory-growth.
func NativeMemoryGrowth() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.NativeMemoryGrowth,
		Title: "Non-heap memory keeps growing",
		Explanation: "The rule looks for steady growth of memory from malloc, direct buffers, shared memory and other processes in the " +
			"container. Where there is no memory breakdown, it uses the RSS without the heap and metaspace. A larger heap would " +
			"only reach the limit sooner.",
		ReportLive: true,
		Requires:   advisor.Process,
		Check:      window.CheckWholeRun(checkNativeMemoryGrowth),
	}
}

// All are heuristics.
const (
	// minNativeGrowth exceeds the roughly 100 MB that the JIT compiler and a warm-up account for.
	minNativeGrowth = 128 * units.MB
	// minSlowNativeGrowth applies to a measured part once the growth has lasted for certainLeakDuration.
	minSlowNativeGrowth = 32 * units.MB
	// minLiveNativeGrowthDuration is how long growth must last to be reported while the JVM runs.
	minLiveNativeGrowthDuration = units.Minute
	// largeNativeGrowth is reported even if the limit is beyond the forecast's horizon.
	largeNativeGrowth = units.GB
	// minBufferReclaimPauseCount is the number of collections from which unreachable direct buffers would have been freed.
	minBufferReclaimPauseCount = 10
)

func checkNativeMemoryGrowth(w *window.Window) *advisor.Finding {
	usage := w.Run.NativeMemory
	if usage == nil {
		return checkRSSGrowth(w)
	}
	for _, part := range []nativemem.Part{nativemem.DirectBuffers, nativemem.Malloc, nativemem.SharedMemory, nativemem.OtherProcesses} {
		growth, isGrowing := findPartGrowth(w, func(sample nativemem.Sample) units.Bytes { return sample.Sum(part) })
		headroom := w.Budget.Limit - usage.Last.Total()
		// The collector's data structures come from malloc too, and grow with the heap.
		if part == nativemem.Malloc && isGrowing {
			net, isNetGrowing := findPartGrowth(w, func(sample nativemem.Sample) units.Bytes { return measureApplicationMalloc(w, sample) })
			isGrowing = isNetGrowing && net.Size() >= growth.Size()/2
		}
		if isGrowing && isNativeGrowthSignificant(w, growth, headroom) {
			return investigatePartGrowth(w, part).Warn("non-heap memory keeps growing: "+describePart(part), "It grew %s. At that rate it fills the %s in another %s.",
				describeGrowth(growth), window.DescribeLimit(w), describeTimeToExhaust(growth, headroom))
		}
	}
	return nil
}

func isNativeGrowthSignificant(w *window.Window, growth trend.Growth, headroom units.Bytes) bool {
	isLarge := growth.Size() >= minNativeGrowth || w.Run.NativeMemory != nil && growth.Size() >= minSlowNativeGrowth && growth.Duration() >= certainLeakDuration
	return isLarge && (!w.IsRunning || growth.Duration() >= minLiveNativeGrowthDuration) &&
		(growth.ExhaustsWithinHorizon(headroom) || growth.Size() >= largeNativeGrowth)
}

func investigatePartGrowth(w *window.Window, part nativemem.Part) remediation.Remediation {
	r := remediation.Manual("No JVM option fixes a leak, and a larger heap would make it worse.")
	switch {
	case part == nativemem.Malloc && !mayBeDirectBuffers(w, measureApplicationMalloc(w, w.Run.NativeMemory.Last)):
		return investigateMalloc(w).With(r)
	case part == nativemem.Malloc:
		return separateDirectBuffers().With(limitBufferBacklog(w)).With(r)
	case part == nativemem.DirectBuffers:
		return limitBufferBacklog(w).With(r)
	}
	return r
}

// limitBufferBacklog is empty if there were enough collections to free unreachable direct buffers.
func limitBufferBacklog(w *window.Window) remediation.Remediation {
	if w.GC.PauseCount >= minBufferReclaimPauseCount {
		return remediation.Remediation{}
	}
	return remediation.Manual("Only a collection frees a direct buffer, and there were few; -XX:MaxDirectMemorySize limits the backlog.")
}

// checkRSSGrowth is for a run without a memory breakdown.
func checkRSSGrowth(w *window.Window) *advisor.Finding {
	if w.IsMultiMapped || !w.Has(advisor.GCLog) {
		return nil
	}
	growth, isGrowing := trend.FindGrowth(buildNativeSeries(w))
	if !isGrowing {
		return nil
	}
	headroom := w.Budget.Limit - w.Run.Memory[len(w.Run.Memory)-1].Footprint()
	if !isNativeGrowthSignificant(w, growth, headroom) {
		return nil
	}
	cause := "a probable native leak"
	r := remediation.Manual("No JVM option fixes a leak, and a larger heap would make it worse. Check direct buffers, threads and native libraries: " +
		"run with -XX:NativeMemoryTracking=summary and compare the output of \"jcmd PID VM.native_memory\" over time.")
	if w.GC.PauseCount < minBufferReclaimPauseCount {
		cause = "a native leak, or unreachable direct buffers"
		r = limitBufferBacklog(w).With(r)
	}
	return r.Warn("non-heap memory keeps growing: "+cause,
		"The RSS without the heap and metaspace grew %s. At that rate it fills the %s in another %s.",
		describeGrowth(growth), window.DescribeLimit(w), describeTimeToExhaust(growth, headroom))
}

// buildNativeSeries returns the footprint without metaspace and the committed heap, any of which may become resident.
func buildNativeSeries(w *window.Window) []trend.Point {
	var series []trend.Point
	var heap, metaspace units.Bytes
	timeline := w.GC.Timeline
	for _, sample := range w.Run.Memory {
		for ; len(timeline) > 0 && (timeline[0].Start <= sample.Uptime || heap == 0); timeline = timeline[1:] {
			heap, metaspace = max(heap, timeline[0].Committed, timeline[0].HeapPeak), max(metaspace, timeline[0].Metaspace)
		}
		size := max(0, sample.Footprint()-cmp.Or(heap, w.MaxHeap)-metaspace)
		series = append(series, trend.Point{Uptime: sample.Uptime, Work: float64(sample.Uptime), Size: size})
	}
	return series
}
