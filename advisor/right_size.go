package advisor

import (
	"cmp"
	"fmt"
	"slices"

	"jvet/advisor/evidence"
	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/advisor/sizing"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// This file converts Facts to the input of package sizing, and its result to options.

// All are heuristics.
const (
	// minPressureCapacityRatio is the committed fraction of the heap from which GC overhead is due to the maximum size.
	minPressureCapacityRatio = 0.8
	// residentOverheadRatio is the part of the collector's overhead that is certain to be resident, and so to shrink with the heap.
	residentOverheadRatio = 0.4
	// minRegionCount is the fewest G1 regions for which an explicit region size stays.
	minRegionCount = 64
	// cpuWarmup is the time after start-up in which the compilers dominate the CPU usage.
	cpuWarmup = units.Minute
	// sharesPerCPU converts a CPU request to cgroup shares, as Kubernetes does.
	sharesPerCPU = 1024
)

// recommendSize returns the sizing of a run, or nil if there is no run or it supports no limit.
func recommendSize(f *Facts, advice Advice) *sizing.Recommendation {
	if !f.Has(Process) || f.Run.Elapsed < sizing.MinElapsed && !f.Run.Failed() || !f.HasStarted {
		return nil
	}
	advised := f.Editor
	if !advice.Patch.IsZero() {
		advised = f.Editor.Apply(advice.Patch)
	}
	advised = addDirectMemoryFix(f, advice, advised)
	input := newSizingInput(f, advice, advised)
	r := sizing.Recommend(input)
	if r.Heap > 0 {
		if r.Patch, r.Options = buildSizingPatch(f, advice, advised, r); r.Options == nil {
			input.Obstacle = "the JVM would reject the options for another size"
			r = sizing.Recommend(input)
		}
	}
	if r.Heap == 0 && r.Basis != sizing.LowerBound {
		r.Patch = advice.Patch
	}
	if r.MemoryLimit == 0 || f.Run.Elapsed < sizing.MinElapsed && r.Basis == sizing.Insufficient {
		return nil
	}
	if !f.Applied.IsZero() { // another limit invalidates what JVET_APPLY chose, and the user can change only their own options
		r.Patch = patch.Diff(f.Applied.Invert().Apply(f.CommandLine.Options), r.Patch.Apply(f.CommandLine.Options))
	}
	return &r
}

func newSizingInput(f *Facts, advice Advice, advised patch.Editor) sizing.Input {
	startup := sizing.ClampStartup(f.Run.Startup, f.Run.Elapsed)
	in := sizing.Input{
		Evidence: sizing.MeasureHeap(f.GC, startup, f.Run.Elapsed), Condition: classifyCondition(f, advice.Findings),
		Limit: f.Target.Machine.ContainerMemory(), CPUs: f.Target.Machine.CPUs(), MaxHeap: f.MaxHeap, Collector: f.Collector,
		AdvisedHeap: f.MaxHeap, StallRatio: f.StallRatio, PrefersSpeed: f.Goal == Throughput || f.Goal == Latency, Obstacle: findSizingObstacle(f),
	}
	in.LiveSet, in.NonHeap, in.PeakCPU = max(in.LiveSet, f.PeakLiveSet), measureFixedNonHeap(f), measurePeakCPU(f.Run)
	if usage := f.Run.NativeMemory; usage != nil && in.Limit > 0 {
		in.PageCache = usage.Last.ReclaimableFiles
	}
	in.ExtraNonHeap, in.UnusedDirectMemory = max(0, estimateRevocationPeak(f)-in.NonHeap), measureUnusedDirectMemory(f)
	for _, finding := range advice.Findings {
		if limit := finding.findRequiredMemory(); finding.Severity > Info && finding.Fix.IsZero() && limit > in.Required.MemoryLimit {
			in.Required = sizing.Container{MemoryLimit: limit, Heap: cmp.Or(finding.Detail.FindBytes("required_heap"), f.MaxHeap), NonHeap: f.Budget.NonHeap}
		}
	}
	if advised.Outcome.Ergonomics.MaxHeap != f.Outcome.Ergonomics.MaxHeap {
		in.AdvisedHeap = advised.Outcome.Ergonomics.MaxHeap
	}
	if advised.Collector != f.Outcome.Ergonomics.Collector {
		in.Collector = advised.Collector
	}
	// A larger heap would make Serial's full GCs long, unless the user chose Serial.
	lacksMemory := in.HasHeapPressure || in.IsHeapExhausted || in.IsOOMKilled
	if lacksMemory && in.Collector == jvm.Serial && !advised.HasExplicitCollector() && selectCollector(f, minG1Heap) == jvm.G1 &&
		in.LiveSet >= minG1LiveSet && patch.SupportsCollector(f.Target, jvm.G1) {
		in.Collector = jvm.G1
	}
	for _, flag := range []string{"MaxMetaspaceSize", "MaxDirectMemorySize", "ReservedCodeCacheSize"} {
		var before units.Bytes
		if setting := f.Outcome.Setting(flag); setting.Explicit() {
			before = setting.Bytes()
		} else if flag == "MaxDirectMemorySize" {
			before = f.MaxHeap
		}
		if before > 0 && advised.Exceeds(flag, before) {
			in.ExtraNonHeap += advised.Outcome.Setting(flag).Bytes() - before
		}
	}
	return in
}

// minG1LiveSet is somewhat below the live set from which the rule serial-pauses applies, to allow for headroom.
const minG1LiveSet = 120 * units.MB

func findSizingObstacle(f *Facts) string {
	switch {
	case !f.Has(GCLog):
		return "there is no GC log"
	case f.Target.VM != flagdb.HotSpot || !f.IsMaxHeapKnown || f.Collector == jvm.UnknownCollector:
		return "jvet has no model of this JVM's heap"
	case f.Collector == jvm.Epsilon:
		return "Epsilon never collects"
	case !f.Has(CompleteCommandLine):
		return "jvet could not read all options"
	}
	return ""
}

// hasWarning reports whether a warning or an error among findings is of one of ids, or subsumes one.
func hasWarning(findings []Finding, ids ...ruleid.ID) bool {
	return slices.ContainsFunc(findings, func(finding Finding) bool {
		return finding.Severity > Info && (slices.Contains(ids, finding.Rule) ||
			slices.ContainsFunc(finding.SubsumedRules, func(id ruleid.ID) bool { return slices.Contains(ids, id) }))
	})
}

func classifyCondition(f *Facts, findings []Finding) sizing.Condition {
	c := sizing.Condition{
		IsOOMKilled: f.Run.OOMKilled, HasFailed: f.Run.Failed(), IsNearlyIdle: isNearlyIdle(f),
		IsHeapExhausted:    hasWarning(findings, ruleid.OutOfMemory, ruleid.GCDeathSpiral),
		IsNonHeapExhausted: hasWarning(findings, ruleid.MetaspaceExhausted) || f.Run.Failed() && hasWarning(findings, ruleid.DirectMemoryLimit),
	}
	isHeapAtMax := f.Has(GCLog) && f.GC.Heap.PeakCapacity >= f.MaxHeap.Times(minPressureCapacityRatio) && !f.IsG1HeapUnderused()
	c.HasHeapPressure = hasWarning(findings, ruleid.HeapTooSmall) || isHeapAtMax && hasWarning(findings, ruleid.GCOverhead, ruleid.PrematurePromotion,
		ruleid.AllocationStalls, ruleid.ShenandoahDegenerated, ruleid.G1FullGC, ruleid.G1EvacuationFailure, ruleid.G1Humongous,
		ruleid.CMSConcurrentModeFailure, ruleid.CMSPromotionFailure)
	// A short run that died of growth may only have been loading its data.
	hasDiedEarly := (c.IsOOMKilled || c.IsHeapExhausted || c.IsNonHeapExhausted) && f.Run.Elapsed < sizing.MediumConfidenceElapsed
	c.IsLeaking = hasWarning(findings, ruleid.ThreadLeak) || !hasDiedEarly && hasWarning(findings, ruleid.HeapLeak, ruleid.ClassLoaderLeak, ruleid.NativeMemoryGrowth)
	return c
}

// measureFixedNonHeap returns the peak of the memory that does not scale with the heap, or 0 if it was not measured.
func measureFixedNonHeap(f *Facts) units.Bytes {
	nonHeap, heap := f.NonHeap, f.ResidentHeap
	if usage := f.Run.NativeMemory; usage != nil {
		nonHeap, heap = usage.PeakNonHeap, usage.Peak.Heap
		// The peak may lie between two breakdowns, as the total is sampled more often.
		var peak units.Bytes
		if !f.IsMultiMapped {
			peak = f.Run.PeakAnonymousRSS
		}
		for _, sample := range f.Run.Memory {
			peak = max(peak, sample.CgroupUsage)
		}
		nonHeap = max(nonHeap, peak-max(heap, f.ResidentHeap))
	}
	if nonHeap == 0 {
		return 0
	}
	nonHeap = max(sizing.DefaultNonHeap, nonHeap-heap.Times(float64(sizing.CollectorOverhead(f.Collector))*residentOverheadRatio))
	if f.Run.Failed() {
		nonHeap = max(nonHeap, f.Budget.NonHeap-JVMCodeSize)
	}
	if !f.IsMultiMapped && f.Run.PeakAnonymousRSS > 0 { // an application that maps its data slows down without it
		nonHeap += f.Run.PeakRSS - f.Run.PeakFootprint()
	}
	return nonHeap
}

// Measured with 200 threads that are 200 frames deep: a revocation adds about 50 MB on JDK 8, and up to 200 MB on 11 and 17.
const (
	revocationSizePerThread     = units.MB
	revocationSizePerThreadJDK8 = 256 * units.KB
	// minRevocationThreadCount is the thread count below which the usual headroom covers most of a revocation.
	minRevocationThreadCount = 100
)

// estimateRevocationPeak returns the non-heap memory during a bulk revocation of biased locks, or 0 if that is negligible.
// HotSpot then walks every thread's stack, and frees its temporary data only at the end. Whether that happens while
// the stacks are deep differs between runs, so a run's own peak is no bound.
func estimateRevocationPeak(f *Facts) units.Bytes {
	usage := f.Run.NativeMemory
	if usage == nil || usage.Peak.ThreadCount < minRevocationThreadCount || !f.Outcome.Setting("UseBiasedLocking").Bool() {
		return 0
	}
	sizePerThread := revocationSizePerThread
	if f.Target.Release.Major <= 8 {
		sizePerThread = revocationSizePerThreadJDK8
	}
	// The last sample, unlike the peak, is unlikely to include a revocation.
	return usage.Last.NonHeap() + sizePerThread*units.Bytes(usage.Peak.ThreadCount)
}

// measurePeakCPU returns the CPU usage in the busiest period after the warm-up or, in a short run, the mean.
func measurePeakCPU(run *Run) float64 {
	var points []sizing.Point
	for _, sample := range run.Memory {
		if sample.CPU > 0 && sample.Uptime >= sizing.ClampStartup(run.Startup+cpuWarmup, run.Elapsed) {
			points = append(points, sizing.Point{Uptime: sample.Uptime, Total: float64(sample.CPU)})
		}
	}
	if len(points) < 2 {
		return float64(run.CPU.RatioTo(run.Elapsed))
	}
	const minMeasuredCPU = 0.001 // 0 would mean that it was not measured
	return max(minMeasuredCPU, sizing.FindPeakRate(points))
}

// buildSizingPatch returns the change from the run's options to those for r, and the options that r depends on.
// advised has the patch for the present container applied. options is nil if the JVM would reject the result.
func buildSizingPatch(f *Facts, advice Advice, advised patch.Editor, r sizing.Recommendation) (fix jvm.Patch, options []string) {
	target := f.Target
	target.Machine.MemoryLimit, target.Machine.MemoryHigh = r.MemoryLimit, 0
	if r.CPURequest > 0 {
		target.Machine.CPUShares = int(r.CPURequest * sharesPerCPU)
	}
	editor := patch.NewEditor(target, advised.Options)
	apply := func(step jvm.Patch) {
		if !step.IsZero() {
			editor = editor.Apply(step)
		}
	}
	if !f.Editor.IsSet("MaxDirectMemorySize") && editor.Exceeds("MaxDirectMemorySize", r.MemoryLimit) { // advised for the present limit
		apply(editor.Unset("MaxDirectMemorySize"))
	}
	// Older JDKs derive their CPU count, and with it the size of thread pools, from the request.
	if cpus := advised.Outcome.Ergonomics.CPUs; editor.Outcome.Ergonomics.CPUs < cpus {
		apply(editor.Set(fmt.Sprintf("-XX:ActiveProcessorCount=%d", cpus)))
	}
	// The JVM's own choice of a collector changes with the limit.
	if editor.Collector != r.Collector {
		editor.Collector = advised.Collector
		apply(editor.SwitchCollector(r.Collector))
	}
	isResized := r.Heap != f.MaxHeap || r.MemoryLimit != r.CurrentLimit || editor.Outcome.Ergonomics.MaxHeap != f.Outcome.Ergonomics.MaxHeap
	if isResized {
		apply(patch.Join(editor.SetFixedHeap(r.Heap), editor.Unset("InitialRAMPercentage", "InitialRAMFraction")))
	}
	if r.Heap != f.MaxHeap {
		apply(patch.Join(editor.Unset(patch.YoungFlags()...), editor.Unset("OldSize"), keepDirectMemoryLimit(f, editor, r.Heap)))
		// CMS's default young generation does not grow with the heap.
		if r.Collector == jvm.CMS && hasWarning(advice.Findings, ruleid.YoungTooSmall, ruleid.GCOverhead, ruleid.PrematurePromotion) {
			apply(editor.Set("-XX:NewRatio=2"))
		}
		if editor.Exceeds("G1HeapRegionSize", r.Heap/minRegionCount) && r.Heap < f.MaxHeap {
			apply(editor.Unset("G1HeapRegionSize"))
		}
	}
	if isResized {
		apply(keepSmallYoungGeneration(f, advice, advised, editor, r.Heap))
	}
	if patch.AddsDiagnostic(f.Outcome, editor.Outcome) {
		return jvm.Patch{}, nil
	}
	options = []string{}
	for _, option := range editor.FindSetters(patch.SizingFlags()...) {
		options = append(options, option.Text)
	}
	return patch.Diff(f.CommandLine.Options, editor.Options), options
}

// describeLowerBound returns a sentence for the first finding of a run that exhausted its memory.
func describeLowerBound(r *sizing.Recommendation) evidence.Text {
	if r == nil || r.Basis != sizing.LowerBound {
		return evidence.Text{}
	}
	return evidence.Format("This run shows only a lower bound of its memory demand: with headroom, use a limit of at least %s.", evidence.Bytes("min_memory_limit", r.MemoryLimit))
}
