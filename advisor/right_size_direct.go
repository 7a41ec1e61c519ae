package advisor

import (
	"slices"

	"jvet/advisor/patch"
	"jvet/advisor/ruleid"
	"jvet/advisor/sizing"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// This file keeps a sizing from changing how direct buffers are freed. An unreachable buffer keeps its memory until
// the next young collection or, at MaxDirectMemorySize, until a full GC.

// All are heuristics.
const (
	// Malloc of at least directUsageRatio of the direct memory limit may be buffers that the limit restrains.
	directUsageRatio = 0.65
	// An explicit limit of which malloc reaches minUsedDirectRatio states the application's demand.
	minUsedDirectRatio = 0.25
	// Malloc beyond maxJVMMalloc of at least minBufferFactor times the young generation may grow in proportion to it.
	maxJVMMalloc    = 32 * units.MB
	minBufferFactor = 2
	// minYoungGrowthFactor is the smallest growth of the young generation that the non-heap headroom does not cover.
	minYoungGrowthFactor = 1.2
)

// addDirectMemoryFix adds to advised the remedies of direct-memory-limit that do not fit in the present container.
func addDirectMemoryFix(f *Facts, advice Advice, advised patch.Editor) patch.Editor {
	index := slices.IndexFunc(advice.Findings, func(finding Finding) bool { return finding.Rule == ruleid.DirectMemoryLimit })
	if index < 0 || advice.Findings[index].findRequiredMemory() == 0 {
		return advised
	}
	if fix := advice.Findings[index].Fix; !patch.Covers(advice.Patch, fix.Add) {
		advised = advised.Apply(fix)
	}
	return advised.Apply(advised.Set("-XX:MaxDirectMemorySize=" + sizing.RoundUp(2*f.DirectMemoryLimit()).FormatOption()))
}

// measureBuffers returns an upper bound of the peak size of direct buffers.
func measureBuffers(f *Facts) units.Bytes {
	usage := f.Run.NativeMemory
	if usage == nil {
		return f.NonHeap - f.GC.Metaspace.Peak
	}
	var size units.Bytes
	for _, sample := range append(slices.Clone(usage.Samples), usage.Peak) {
		size = max(size, sample.Malloc+sample.DirectBuffers)
	}
	return size
}

// measureUnusedDirectMemory returns sizing.Input.UnusedDirectMemory, which is 0 for a limit that is far above the usage.
func measureUnusedDirectMemory(f *Facts) units.Bytes {
	limit := f.Outcome.Setting("MaxDirectMemorySize")
	if !limit.Explicit() || !f.Has(GCLog) {
		return 0
	}
	if buffers := measureBuffers(f); buffers >= max(maxJVMMalloc, limit.Bytes().Times(minUsedDirectRatio)) {
		return max(0, limit.Bytes()-buffers)
	}
	return 0
}

// keepDirectMemoryLimit returns the patch that keeps a new heap size from changing the default limit of direct buffers,
// if the application may depend on that limit.
func keepDirectMemoryLimit(f *Facts, editor patch.Editor, heap units.Bytes) jvm.Patch {
	buffers := measureBuffers(f)
	if editor.IsSet("MaxDirectMemorySize") || buffers < min(heap, f.MaxHeap).Times(directUsageRatio) {
		return jvm.Patch{}
	}
	// Unreachable buffers can accumulate up to this limit, so it must stay within the headroom.
	return editor.Set("-XX:MaxDirectMemorySize=" + sizing.RoundDown(min(f.MaxHeap, sizing.AddNonHeapHeadroom(buffers))).FormatOption())
}

// keepSmallYoungGeneration returns the patch that keeps a fixed heap from enlarging the young generation, if more
// buffers would then accumulate between collections. A warning about anything else may call for a larger one.
func keepSmallYoungGeneration(f *Facts, advice Advice, advised, editor patch.Editor, heap units.Bytes) jvm.Patch {
	young := max(f.GC.Young.PeakCapacity, f.GC.Eden.PeakCapacity)
	if setting := advised.Outcome.Setting("MaxNewSize"); setting.Explicit() {
		young = setting.Bytes()
	}
	const defaultYoungRatio = 1.0 / 3 // NewRatio=2; G1 goes up to 60%
	hasOtherWarning := slices.ContainsFunc(advice.Findings, func(finding Finding) bool {
		return finding.Severity > Info && finding.Rule != ruleid.DirectMemoryLimit
	})
	if hasOtherWarning || young == 0 || editor.IsSet(patch.YoungFlags()...) || editor.Collector != f.Collector ||
		measureBuffers(f)-maxJVMMalloc < minBufferFactor*young || heap.Times(defaultYoungRatio) < young.Times(minYoungGrowthFactor) {
		return jvm.Patch{}
	}
	return editor.Set("-Xmn" + sizing.RoundUp(young).FormatOption())
}
