package patch

import (
	"slices"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// Observed is what a run needed. A patch must leave room for it. A size is 0 if it was not observed.
type Observed struct {
	PeakLiveSet   units.Bytes
	PeakMetaspace units.Bytes
	OldRatio      units.Ratio // the old generation's fraction of the committed heap
	// MinHeap is the size below which no patch lowers the heap.
	MinHeap units.Bytes
}

// Rejection is the reason why a fix is omitted from the patch.
type Rejection int

// The rejections. The zero value means that the fix is valid.
const (
	Conflict           Rejection = iota + 1 // with the JDK or another option
	ExceedsLimit                            // the heap and the measured non-heap memory exceed the memory limit
	BelowMinHeap                            // the heap is lowered below Observed.MinHeap
	BelowLiveSet                            // the old generation or the CMS threshold is lowered below the live set
	BelowMetaspacePeak                      // the metaspace limit is lowered below its peak usage
)

const (
	// minLiveSetFactor is the least space for long-lived data, as a multiple of the live set. Below it, G1 uses its
	// reserve (G1ReservePercent=10) and the other collectors thrash.
	minLiveSetFactor = 1.1
	// defaultNewRatio is HotSpot's default -XX:NewRatio.
	defaultNewRatio = 2
)

// ComputeMinHeap returns the smallest heap in which collector, with its default generations, can keep liveSet.
func ComputeMinHeap(collector jvm.Collector, liveSet units.Bytes) units.Bytes {
	if hasFixedGenerations(collector) {
		liveSet += liveSet / defaultNewRatio
	}
	return liveSet.Times(minLiveSetFactor)
}

func hasFixedGenerations(collector jvm.Collector) bool {
	return slices.Contains([]jvm.Collector{jvm.Serial, jvm.Parallel, jvm.CMS}, collector)
}

// layout is the sizes that result from a list of options.
type layout struct {
	heap, old    units.Bytes
	cmsThreshold units.Bytes // the usage of the old generation at which CMS starts a cycle; 0 unless an option sets it
}

// computeLayout returns the layout after merged.
func (m Merger) computeLayout(merged jvm.Patch) layout {
	next, collector := m.Editor.Apply(merged), m.Editor.Collector
	if intersects(listFlags(merged.Add...), jvm.CollectorFlags()) {
		collector = next.Collector
	}
	l := layout{heap: m.findHeap(next, merged)}
	switch young, ratio := max(getExplicitSize(next, "MaxNewSize"), getExplicitSize(next, "NewSize")), next.Outcome.Setting("NewRatio"); {
	case young > 0 && young < l.heap:
		l.old = l.heap - young
	case !hasFixedGenerations(collector):
		l.old = l.heap
	case ratio.Explicit() && ratio.Int() > 0:
		l.old = l.heap - l.heap/units.Bytes(ratio.Int()+1)
	case collector == m.Editor.Collector && m.Observed.OldRatio > 0 && !intersects(listFlags(merged.Remove...), YoungFlags()):
		l.old = l.heap.Times(float64(m.Observed.OldRatio)) // CMS's default differs, and a saved log may omit options
	default:
		l.old = l.heap - l.heap/(defaultNewRatio+1)
	}
	if percent := next.Outcome.Setting("CMSInitiatingOccupancyFraction"); collector == jvm.CMS && percent.Explicit() && percent.Int() > 0 {
		l.cmsThreshold = l.old.Times(float64(percent.Int()) / 100)
	}
	return l
}

// findHeap returns the maximum heap size of next, which is the editor after merged.
func (m Merger) findHeap(next Editor, merged jvm.Patch) units.Bytes {
	switch {
	case !intersects(listFlags(slices.Concat(merged.Add, merged.Remove)...), maxHeapFlags):
		return m.MaxHeap
	case next.Outcome.Setting("MaxHeapSize").Explicit():
		return getExplicitSize(next, "MaxHeapSize")
	case next.Outcome.Ergonomics.MaxHeap > 0:
		return next.Outcome.Ergonomics.MaxHeap
	}
	return m.MaxHeap
}

func getExplicitSize(e Editor, flag string) units.Bytes {
	if setting := e.Outcome.Setting(flag); setting.Explicit() {
		return setting.Bytes()
	}
	return 0
}

// validatePatch checks what merged changes relative to base against the JDK, the memory limit and m.Observed.
func (m Merger) validatePatch(base, merged jvm.Patch) Rejection {
	previous, next := m.Editor.Apply(base), m.Editor.Apply(merged)
	before, after := m.computeLayout(base), m.computeLayout(merged)
	live := m.Observed.PeakLiveSet
	isLoweredBelow := func(flag string, size units.Bytes) bool {
		limit := getExplicitSize(next, flag)
		return limit > 0 && limit < size && limit != getExplicitSize(previous, flag)
	}
	switch {
	case AddsDiagnostic(previous.Outcome, next.Outcome):
		return Conflict
	case after.heap < min(before.heap, m.MaxHeap, m.Observed.MinHeap):
		return BelowMinHeap
	case after.old < min(before.old, live.Times(minLiveSetFactor)),
		after.cmsThreshold > 0 && after.cmsThreshold < live && (before.cmsThreshold == 0 || after.cmsThreshold < before.cmsThreshold):
		return BelowLiveSet
	case isLoweredBelow("MaxMetaspaceSize", m.Observed.PeakMetaspace), isLoweredBelow("MaxPermSize", m.Observed.PeakMetaspace):
		return BelowMetaspacePeak
	case m.overflowsWithDirectMemory(next, after.heap) && !m.overflowsWithDirectMemory(previous, before.heap):
		return ExceedsLimit
	}
	return 0
}

// overflowsWithDirectMemory reports whether next raises the direct memory limit, and that increase and heap cannot both fit.
func (m Merger) overflowsWithDirectMemory(next Editor, heap units.Bytes) bool {
	limit := getExplicitSize(m.Editor, "MaxDirectMemorySize")
	if limit == 0 {
		limit = m.MaxHeap
	}
	increase := getExplicitSize(next, "MaxDirectMemorySize") - limit
	return increase > 0 && m.Budget.Limit > 0 && heap+m.Budget.NonHeap+increase > m.Budget.Limit
}
