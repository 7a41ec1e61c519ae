package hotspot

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// maxModeledHeap exceeds any address space, and is low enough to align without overflow.
const maxModeledHeap = units.Bytes(math.MaxInt64 / 4)

// sizeSetting returns a flag's value, clamped to the range 0 to maxModeledHeap.
func (e *evaluator) sizeSetting(name string) units.Bytes {
	return min(max(e.resolveSetting(name).Bytes(), 0), maxModeledHeap)
}

// chooseHeap follows Arguments::set_heap_size and the collectors' alignment of its result.
func (e *evaluator) chooseHeap(ergonomics *jvm.Ergonomics) {
	e.checkHeapSizes()
	memory := e.memoryForHeap(*ergonomics)
	switch {
	case e.isExplicit("MaxHeapSize"):
		ergonomics.MaxHeap, ergonomics.HeapReason = e.sizeSetting("MaxHeapSize"), e.settings["MaxHeapSize"].effectiveOption().String()+" sets it"
	case memory == 0:
	case e.isEnabled("AggressiveHeap"):
		ergonomics.MaxHeap, ergonomics.HeapReason = max(min(memory/2, memory-160*units.MB), 0), "-XX:+AggressiveHeap uses half of the memory"
	default:
		ergonomics.MaxHeap, ergonomics.HeapReason = e.defaultMaxHeap(*ergonomics, memory)
	}
	e.checkDerivedHeap(ergonomics.MaxHeap, memory)
	ergonomics.InitialHeap = e.sizeSetting("InitialHeapSize")
	if ergonomics.InitialHeap == 0 && memory > 0 {
		const defaultOldSize = 5452592
		minSize := max(cmp.Or(e.sizeSetting("OldSize"), defaultOldSize)+e.sizeSetting("NewSize"), e.sizeSetting("MinHeapSize"))
		ergonomics.InitialHeap = min(max(memory.Times(e.ramPercentage("Initial")/100), minSize), ergonomics.MaxHeap)
	}

	alignment := 2 * units.MB // a page of the card table covers that much
	switch ergonomics.Collector {
	case jvm.G1:
		alignment = max(alignment, e.chooseRegionSize(*ergonomics))
	case jvm.Shenandoah:
		alignment = min(max(ergonomics.MaxHeap/targetRegionCount, 256*units.KB).FloorPowerOfTwo(), MaxDefaultRegionSize)
	case jvm.Epsilon:
		alignment = 4 * units.KB
	}
	ergonomics.MaxHeap, ergonomics.InitialHeap = ergonomics.MaxHeap.RoundUp(alignment), ergonomics.InitialHeap.RoundUp(alignment)
	e.overrideValue("MaxHeapSize", int64(ergonomics.MaxHeap))
	e.overrideValue("InitialHeapSize", int64(ergonomics.InitialHeap))
	e.setErgonomicDefault("MaxDirectMemorySize", int64(ergonomics.MaxHeap))
	e.setErgonomicDefault("SoftMaxHeapSize", int64(ergonomics.MaxHeap))
	e.chooseCompressedOops(*ergonomics)
	e.chooseYoungGeneration(*ergonomics)
}

// isSizedByPercentage reports whether an option derives the heap size from the available memory. From JDK 13 such an
// option removes the default caps.
func (e *evaluator) isSizedByPercentage() bool {
	for _, prefix := range []string{"Max", "Min", "Initial"} {
		if e.isExplicit(prefix+"RAMPercentage") || e.isExplicit(prefix+"RAMFraction") || e.isExplicit("MaxRAM") {
			return e.Release.Major >= 13
		}
	}
	return false
}

// memoryForHeap returns the memory size to which the RAM percentages apply, or 0 if it is unknown.
func (e *evaluator) memoryForHeap(ergonomics jvm.Ergonomics) units.Bytes {
	memory := ergonomics.Memory
	switch {
	case e.isUnmodeled:
		return 0
	case e.isExplicit("MaxRAM"):
		memory = e.sizeSetting("MaxRAM")
	case !e.isSizedByPercentage() && e.Release.Major <= 25:
		memory = min(memory, 128*units.GB)
	}
	if limit := e.Machine.MemoryLimit; e.isEnabled("UseCGroupMemoryLimitForHeap") && e.Machine.Cgroup != 2 && limit > 0 {
		memory = min(cmp.Or(memory, limit), limit)
	}
	return memory
}

// ramPercentage returns the flag prefix+"RAMPercentage", which the older prefix+"RAMFraction" also sets.
func (e *evaluator) ramPercentage(prefix string) float64 {
	percentage, fraction := e.resolveSetting(prefix+"RAMPercentage"), e.resolveSetting(prefix+"RAMFraction")
	if !percentage.Explicit() && (fraction.Explicit() || percentage.Value == "" && fraction.Value != "") {
		return 100 / max(fraction.Float(), 1)
	}
	return percentage.Float()
}

func (e *evaluator) defaultMaxHeap(ergonomics jvm.Ergonomics, memory units.Bytes) (units.Bytes, string) {
	source := fmt.Sprintf("the %s that it detects", memory)
	if e.isExplicit("MaxRAM") {
		source = e.settings["MaxRAM"].effectiveOption().String()
	} else if memory != ergonomics.Memory {
		source = memory.String()
	}
	sizeByPercentage := func(prefix string) (units.Bytes, string) {
		percentage := e.ramPercentage(prefix)
		return units.Bytes(float64(memory) * percentage / 100), fmt.Sprintf("the JVM uses %.4g%% of %s (%sRAMPercentage)", percentage, source, prefix)
	}
	defaultHeap := e.sizeSetting("MaxHeapSize") // its default
	heap, reason := sizeByPercentage("Min")
	if heap >= defaultHeap {
		if heap, reason = sizeByPercentage("Max"); heap < defaultHeap {
			heap, reason = defaultHeap, fmt.Sprintf("%.4g%% of %s is below the JVM's minimum", e.ramPercentage("Max"), source)
		}
	}
	if limit := e.sizeSetting("ErgoHeapSizeLimit"); limit > 0 && limit < heap {
		heap, reason = limit, "-XX:ErgoHeapSizeLimit caps it"
	}
	limit := e.compressedOopsLimit(ergonomics.Collector) - e.sizeSetting("HeapBaseMinAddress")
	if limit > 0 && limit < heap && !e.isDisabled("UseCompressedOops") && (!e.isSizedByPercentage() || e.isExplicit("UseCompressedOops")) {
		heap, reason = limit, "the JVM limits its default to the range of compressed oops"
	}
	for _, name := range []string{"InitialHeapSize", "MinHeapSize"} {
		if e.isExplicit(name) && e.sizeSetting(name) > heap {
			heap, reason = e.sizeSetting(name), "it cannot be less than "+e.settings[name].effectiveOption().String()
		}
	}
	return heap, reason
}

func (e *evaluator) chooseCompressedOops(ergonomics jvm.Ergonomics) {
	isAddressable := ergonomics.MaxHeap <= e.compressedOopsLimit(ergonomics.Collector) && ergonomics.Collector != jvm.ZGC
	if e.isEnabled("UseCompressedOops") && !isAddressable && ergonomics.Collector != jvm.ZGC {
		e.reportWarning(vmWarningSink, flagdb.Constraint, e.settings["UseCompressedOops"].effectiveOption(),
			fmt.Sprintf("Compressed oops cannot address a heap of %s, so the JVM disables them.", ergonomics.MaxHeap))
	}
	e.ergonomicValues["UseCompressedOops"] = strconv.FormatBool(isAddressable && !e.isDisabled("UseCompressedOops"))
}

func (e *evaluator) compressedOopsLimit(collector jvm.Collector) units.Bytes {
	return computeCompressedOopsLimit(e.Release, collector, e.isExplicit("G1HeapRegionSize"), cmp.Or(e.sizeSetting("ObjectAlignmentInBytes"), defaultObjectAlignment))
}

func (e *evaluator) chooseRegionSize(ergonomics jvm.Ergonomics) units.Bytes {
	size := e.sizeSetting("G1HeapRegionSize")
	if size > 0 {
		size = roundG1RegionSize(e.Release, size)
	} else {
		size = DefaultG1RegionSize(e.Release, ergonomics.InitialHeap, ergonomics.MaxHeap)
	}
	e.overrideValue("G1HeapRegionSize", int64(size))
	return size
}

func (e *evaluator) chooseYoungGeneration(ergonomics jvm.Ergonomics) {
	generationAlignment := 64 * units.KB
	if ergonomics.Collector == jvm.Parallel {
		generationAlignment = 512 * units.KB
	}
	youngSize := func(heap units.Bytes) units.Bytes {
		return heap / (cmp.Or(e.sizeSetting("NewRatio"), 2) + 1) / generationAlignment * generationAlignment
	}
	minSize, maxSize := youngSize(ergonomics.InitialHeap), youngSize(ergonomics.MaxHeap)
	switch ergonomics.Collector {
	case jvm.Serial, jvm.Parallel:
	case jvm.CMS:
		if !e.isExplicit("NewRatio") {
			perThread := min(e.sizeSetting("CMSYoungGenPerWorker"), units.TB).Times(1.3)
			maxSize = min(maxSize, perThread*units.Bytes(min(ergonomics.GCThreads, 1024))/generationAlignment*generationAlignment)
			minSize = min(minSize, maxSize)
		}
	case jvm.G1:
		if region := e.sizeSetting("G1HeapRegionSize"); !e.isExplicit("NewRatio") && region > 0 {
			minSize, maxSize = 0, ergonomics.MaxHeap/region*min(e.sizeSetting("G1MaxNewSizePercent"), 100)/100*region
		}
	default:
		minSize, maxSize = 0, 0
	}
	if e.isExplicit("MaxNewSize") {
		minSize = min(minSize, e.sizeSetting("MaxNewSize"))
	}
	if e.isExplicit("NewSize") && maxSize > 0 {
		maxSize = max(maxSize, e.sizeSetting("NewSize"))
	}
	e.setErgonomicDefault("NewSize", int64(minSize))
	e.setErgonomicDefault("MaxNewSize", int64(maxSize))
}
