package memory

import (
	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/gclog"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/advisor/sizing"
	"jvet/advisor/stats"
	"jvet/flagdb/units"
	"jvet/rules/internal/remediation"
	"jvet/rules/internal/window"
)

// DirectMemoryLimit returns the rule direct-memory-limit.
func DirectMemoryLimit() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.DirectMemoryLimit,
		Title: "Direct buffers reach their limit",
		Explanation: "A direct buffer's memory is freed only after a collection finds the buffer unreachable. When buffers reach " +
			"MaxDirectMemorySize, which defaults to the heap size, the JDK calls System.gc(). The log shows that like any " +
			"other call, but non-heap memory is then about as large as the limit. DisableExplicitGC would turn these pauses " +
			"into an OutOfMemoryError. A small young generation frees the buffers in inexpensive collections before they " +
			"reach the limit.",
		Subsumes: []ruleid.ID{
			ruleid.ExplicitGC, ruleid.NativeMemoryGrowth, ruleid.HeapResizing, ruleid.GCOverhead, ruleid.SerialPauses,
		},
		ReportLive: true,
		Requires:   advisor.GCLog | advisor.Process,
		Check:      window.CheckEachWindow(checkDirectMemoryLimit),
	}
}

const (
	// The JDK's java.nio.Bits calls System.gc(), retries for about 0.5 s, and then throws. These bound the time
	// from the last collection to the exit.
	minDirectRetryTime = 300 * units.Millisecond
	maxDirectExitDelay = 3 * units.Second
	// These bound the time between the calls of consecutive failures.
	directRetryTime        = 511 * units.Millisecond
	maxDirectRetryInterval = 900 * units.Millisecond

	// The others are heuristics.

	// minDirectCallCount is the fewest System.gc() pauses that show a recurring pattern.
	minDirectCallCount = 3
	// The direct memory limit is raised by these factors, after an OutOfMemoryError and after pauses alone.
	exhaustedDirectGrowthFactor = 4
	directGrowthFactor          = 2
	// minDirectGrowthRatio is the smallest increase of the limit that justifies a change.
	minDirectGrowthRatio = 0.25
	// pausesPerConcurrentCall converts pauses to calls if System.gc() starts a concurrent cycle.
	pausesPerConcurrentCall = 3
	// directYoungRatio is the young generation as a fraction of the heap allocation between two calls.
	directYoungRatio = 2.0 / 3
	minDirectYoung   = 2 * units.MB
)

func checkDirectMemoryLimit(w *window.Window) *advisor.Finding {
	usage := evidence.Format("Non-heap memory was %s, and the direct memory limit is %s.",
		evidence.Bytes("non_heap", w.NonHeap), evidence.Bytes("direct_memory_limit", w.DirectMemoryLimit()))
	if memory := w.Run.NativeMemory; memory != nil && memory.HasDirectBuffers {
		usage = evidence.Format("Direct buffers used %s, and their limit is %s.",
			evidence.Bytes("direct_buffers", memory.Peak.DirectBuffers), evidence.Bytes("direct_memory_limit", w.DirectMemoryLimit()))
	}
	if isDirectMemoryExhausted(w) {
		r := raiseDirectMemoryLimit(w, exhaustedDirectGrowthFactor).With(remediation.Manual("If that also fills, buffers leak."))
		if w.Outcome.Setting("DisableExplicitGC").Bool() {
			r = remediation.New(w.Editor.Unset("DisableExplicitGC"), "The JDK frees buffers by calling System.gc(), so remove -XX:+DisableExplicitGC.")
		}
		return r.With(confirmOOMError(w, advisor.DirectBufferOOM)).Fail(describeOOMError(w, advisor.DirectBufferOOM)+": direct buffers reached their limit", "%s", usage)
	}
	calls := w.GC.Cause(gclog.CauseSystemGC)
	if !w.ReachesDirectMemoryLimit() || calls.Count < minDirectCallCount || !w.ExceedsAttributedOverhead(window.TotalExcludingMax(calls)) {
		return nil
	}
	r := raiseDirectMemoryLimit(w, directGrowthFactor)
	allocatedPerCall := w.GC.Allocated / units.Bytes(max(1, calls.FullGCCount, calls.Count/pausesPerConcurrentCall))
	// If young collections already occur between the calls, the buffers survive them.
	young := sizing.RoundDown(max(allocatedPerCall.Times(directYoungRatio), minDirectYoung))
	if young < max(w.GC.Young.PeakCapacity, w.GC.Eden.PeakCapacity) {
		fix := patch.Join(w.Editor.Unset(patch.YoungFlags()...), w.Editor.Set("-Xmn"+young.FormatOption()), remediation.RaiseInitialHeap(w).Fix)
		r = remediation.New(fix, "A young generation of %s frees the buffers earlier, in young collections.", evidence.Bytes("recommended_young", young)).With(r)
	}
	return r.With(remediation.Manual("Do not use -XX:+DisableExplicitGC: it would cause an OutOfMemoryError.")).
		Warn("direct buffers probably reach their limit and force full GCs", "%s took %s. %s",
			evidence.Count("explicit_gc", calls.Count, "System.gc() pause"), window.DescribeTime(w, "explicit_gc", calls.Total), usage)
}

// raiseDirectMemoryLimit multiplies the limit by at most factor, within the memory that the heap leaves free.
func raiseDirectMemoryLimit(w *window.Window, factor float64) remediation.Remediation {
	budget, limit := w.Budget, w.DirectMemoryLimit()
	headroom := budget.MaxHeap() - w.MaxHeap
	if headroom < limit.Times(minDirectGrowthRatio) {
		budget.NonHeap += limit
		required := budget.LimitFor(w.MaxHeap)
		if w.Sizing != nil {
			required = w.Sizing.MemoryLimit
		}
		return remediation.Manual("To double the limit, the JVM needs %s of memory.", advisor.RequiredMemory(required))
	}
	raised := sizing.RoundDown(min(limit+headroom, limit.Times(factor)))
	return remediation.New(w.Editor.Set("-XX:MaxDirectMemorySize="+raised.FormatOption()), "A limit of %s fits.", evidence.Bytes("recommended_direct_memory", raised))
}

// hasCaughtDirectErrors reports whether the log ends with System.gc() calls at the pace of a thread that fails to allocate a
// buffer, catches the error and tries again, while malloc is as large as the limit.
func hasCaughtDirectErrors(w *window.Window) bool {
	memory := w.Run.NativeMemory
	if memory == nil || memory.Last.Malloc+memory.Last.DirectBuffers < w.DirectMemoryLimit() || hasCompleteExceptionLog(w) {
		return false
	}
	var retryCount int
	var previous stats.Collection
	for _, collection := range w.GC.Last {
		if collection.Cause != gclog.CauseSystemGC {
			continue
		}
		if delay := collection.Uptime - previous.Uptime; previous.Uptime > 0 && delay >= directRetryTime && delay < maxDirectRetryInterval+collection.Duration {
			retryCount++
		}
		previous = collection
	}
	// An application that calls System.gc() on a timer has no reason to have set a limit that malloc reaches.
	return retryCount >= minDirectCallCount-1 && (w.Outcome.Setting("MaxDirectMemorySize").Explicit() || w.ReachesDirectMemoryLimit())
}

// isDirectMemoryExhausted reports whether an OutOfMemoryError for direct buffers was recorded, or the run has the timing of one.
func isDirectMemoryExhausted(w *window.Window) bool {
	if _, hasError := w.Run.FindOOMError(advisor.DirectBufferOOM); hasError || hasCaughtDirectErrors(w) {
		return true
	}
	if !w.Run.Failed() || w.Run.OOMKilled || !w.ReachesDirectMemoryLimit() || len(w.GC.Last) == 0 {
		return false
	}
	last := w.GC.Last[len(w.GC.Last)-1]
	exitDelay := w.Run.Elapsed - last.Uptime
	return exitDelay > minDirectRetryTime &&
		(w.Outcome.Setting("DisableExplicitGC").Bool() || last.Cause == gclog.CauseSystemGC && exitDelay < maxDirectExitDelay+last.Duration)
}
