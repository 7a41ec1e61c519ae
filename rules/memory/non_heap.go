package memory

import (
	"cmp"
	"slices"
	"strconv"

	"jvet/advisor/evidence"
	"jvet/advisor/nativemem"
	"jvet/advisor/sizing"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/trend"
	"jvet/rules/internal/window"
)

// This file finds the part of non-heap memory that fills a container.

// All are heuristics.
const (
	// minExplainedRatio is the fraction of the non-heap memory that the breakdown must cover. It covers less after a sudden allocation.
	minExplainedRatio = 0.6
	// baseMalloc is what an idle JVM allocates for itself, apart from the collector's overhead.
	baseMalloc = 16 * units.MB
	// maxLibraryDirectRatio is the direct memory limit, relative to malloc, below which buffers cannot be the main part of it.
	maxLibraryDirectRatio = 0.6
)

// findDominantPart returns the largest part of non-heap memory at the peak. ThreadStacks includes kernel memory.
func findDominantPart(w *window.Window) (part nativemem.Part, isMeasured bool) {
	usage := w.Run.NativeMemory
	if usage == nil || usage.Peak.NonHeap() < w.NonHeap.Times(minExplainedRatio) {
		return "", false
	}
	peak := usage.Peak
	peak.Malloc = measureApplicationMalloc(w, peak)
	if peak.Kernel < 4*peak.ThreadStacks { // otherwise it is socket buffers or page tables; an idle thread's stack is about 40 KB
		peak.ThreadStacks, peak.Kernel = peak.ThreadStacks+peak.Kernel, 0
	}
	parts := slices.DeleteFunc(nativemem.ListParts(), func(part nativemem.Part) bool { return part == nativemem.Heap })
	return slices.MaxFunc(parts, func(a, b nativemem.Part) int { return cmp.Compare(peak.Sum(a), peak.Sum(b)) }), true
}

// measureApplicationMalloc returns sample.Malloc without an estimate of the JVM's own share.
func measureApplicationMalloc(w *window.Window, sample nativemem.Sample) units.Bytes {
	return max(0, sample.Malloc-baseMalloc-sample.Heap.Times(float64(sizing.CollectorOverhead(w.Collector))))
}

// mayBeDirectBuffers reports whether direct buffers could be the main part of a malloc size.
func mayBeDirectBuffers(w *window.Window, size units.Bytes) bool {
	return !w.Run.NativeMemory.HasDirectBuffers && w.DirectMemoryLimit() >= size.Times(maxLibraryDirectRatio)
}

// describePart returns the name of part as the subject of a sentence, in lower case.
func describePart(part nativemem.Part) string {
	return map[nativemem.Part]string{
		nativemem.Metaspace: "class metadata", nativemem.CodeCache: "compiled code", nativemem.ThreadStacks: "threads",
		nativemem.DirectBuffers: "direct buffers", nativemem.Malloc: "memory from malloc", nativemem.SharedMemory: "shared memory and tmpfs files",
		nativemem.Kernel: "kernel memory", nativemem.OtherProcesses: "other processes",
	}[part]
}

// reducePart returns the remediation for a container that part fills. heap is the size to which the heap may shrink.
func reducePart(w *window.Window, part nativemem.Part, heap units.Bytes) remediation.Remediation {
	usage := w.Run.NativeMemory
	if growth, isLeak := findThreadLeak(w); isLeak && part == nativemem.ThreadStacks {
		return remediation.Manual("%s", describeThreadGrowth(w, growth)).With(boundThreads(w))
	}
	if part == nativemem.ThreadStacks {
		return remediation.Manual("%s", evidence.Join(evidence.Format("The stacks and kernel memory of %s use %s.", evidence.Count("thread", usage.Peak.ThreadCount, "thread"),
			evidence.Bytes("thread_memory", usage.Peak.ThreadStacks+usage.Peak.Kernel)), window.DescribeThreadNames(w))).With(shrinkHeap(w, heap))
	}
	rate := evidence.Text{}
	if i := slices.IndexFunc(usage.Growth, func(g nativemem.Growth) bool { return g.Part == part }); i >= 0 {
		rate = evidence.Format(", growing by %s", evidence.Rate("growth", usage.Growth[i].Rate))
	}
	r := remediation.Manual("The largest part of that is %s: %s%s.", describePart(part), evidence.Bytes(string(part), usage.Peak.Sum(part)), rate)
	switch {
	case part == nativemem.DirectBuffers:
		return r.With(capDirectMemory(w, heap)).With(remediation.Manual("If they then cause an OutOfMemoryError, they leak."))
	case part == nativemem.Malloc && mayBeDirectBuffers(w, measureApplicationMalloc(w, usage.Peak)):
		return r.With(separateDirectBuffers()).With(capDirectMemory(w, heap))
	case part == nativemem.Malloc:
		r = r.With(investigateMalloc(w))
	}
	if _, isLeak := findPartGrowth(w, func(sample nativemem.Sample) units.Bytes { return sample.Sum(part) }); isLeak {
		return r.With(remediation.Manual("A smaller heap would only delay the next failure."))
	}
	return r.With(shrinkHeap(w, heap))
}

func separateDirectBuffers() remediation.Remediation {
	return remediation.Manual("That includes direct buffers and native libraries; JVET_DIAGNOSE=1 measures them separately.")
}

// investigateMalloc is for memory from malloc that direct buffers do not explain.
func investigateMalloc(w *window.Window) remediation.Remediation {
	excluded := remediation.Manual("Direct buffers are limited to %s, so they cannot explain it.", evidence.Bytes("direct_memory_limit", w.DirectMemoryLimit()))
	if usage := w.Run.NativeMemory; usage.HasDirectBuffers {
		excluded = remediation.Manual("That excludes the %s of direct buffers.", evidence.Bytes("direct_buffers", usage.Peak.DirectBuffers))
	}
	return excluded.With(remediation.Manual("Check native libraries, and streams with a Deflater or Inflater that are never closed. " +
		"With glibc, MALLOC_ARENA_MAX=2 reduces fragmentation."))
}

// findPartGrowth returns the steady growth of the size that getSize selects from the breakdown, if there is any.
func findPartGrowth(w *window.Window, getSize func(nativemem.Sample) units.Bytes) (trend.Growth, bool) {
	if w.Run.NativeMemory == nil {
		return trend.Growth{}, false
	}
	var series []trend.Point
	for _, sample := range w.Run.NativeMemory.Samples {
		series = append(series, trend.Point{Uptime: sample.Uptime, Work: float64(sample.Uptime), Size: getSize(sample)})
	}
	return trend.FindGrowth(series)
}

// formatPID returns the pid for a command that the user may run.
func formatPID(w *window.Window) string {
	if w.IsRunning {
		return strconv.Itoa(w.Run.PID)
	}
	return "PID"
}
