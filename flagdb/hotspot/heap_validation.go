package hotspot

import (
	"fmt"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// checkHeapSizes validates the explicit heap sizes before alignment.
func (e *evaluator) checkHeapSizes() {
	maxSize := e.settings["MaxHeapSize"]
	if maxSize.Explicit() && maxSize.Bytes() < e.minHeapSize() {
		e.reportError(flagdb.BadValue, maxSize.effectiveOption(), "The heap must be at least 2 MB, and a number without a suffix is in bytes.")
		return
	}
	for _, name := range []string{"InitialHeapSize", "MinHeapSize"} {
		switch size := e.settings[name]; {
		case size.Bytes() > 0 && size.Bytes() < units.MB:
			e.reportError(flagdb.BadValue, size.effectiveOption(), "The initial heap must be at least 1 MB, and a number without a suffix is in bytes.")
		case maxSize.Explicit() && size.Bytes() > maxSize.Bytes():
			e.diagnostics = append(e.diagnostics, Diagnostic{Kind: flagdb.Constraint, Verdict: flagdb.Fails, Option: size.effectiveOption(), Others: []jvm.Option{maxSize.effectiveOption()},
				Detail: fmt.Sprintf("The initial heap (%s) exceeds the maximum heap (%s).", size.Bytes(), maxSize.Bytes())})
		case e.IsLocal() && e.Machine.HostMemory > 0 && size.Bytes() > e.Machine.HostMemory:
			e.reportUnknown(size.effectiveOption(), fmt.Sprintf("This machine has %s, so the kernel will probably fail to commit the initial heap.", e.Machine.HostMemory))
		default:
			continue
		}
		return // -Xms sets both
	}
}

// checkDerivedHeap rejects options that make ergonomics select a heap below minHeapSize.
func (e *evaluator) checkDerivedHeap(heap, memory units.Bytes) {
	if e.isExplicit("MaxHeapSize") || heap >= e.minHeapSize() || memory == 0 && !e.isExplicit("MaxRAM") {
		return
	}
	for _, name := range []string{"ErgoHeapSizeLimit", "MaxRAM", "MinRAMPercentage", "MinRAMFraction"} {
		if e.isExplicit(name) {
			e.reportError(flagdb.BadValue, e.settings[name].effectiveOption(), "The resulting heap is smaller than 2 MB.")
			return
		}
	}
}

func (e *evaluator) minHeapSize() units.Bytes {
	if e.Release.Major <= 8 {
		return units.MB
	}
	return 2 * units.MB
}
