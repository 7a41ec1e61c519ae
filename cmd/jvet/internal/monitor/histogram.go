package monitor

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"jvet/advisor"
	"jvet/flagdb/units"
)

// A class histogram stops the application for a full GC, so it is taken only as the heap fills: at firstHistogramOccupancy,
// and then at each histogramOccupancyStep above the live data that the previous one measured. All are heuristics.
const (
	firstHistogramOccupancy = 0.25
	histogramOccupancyStep  = 0.15
	// If the live data grew by less than minHistogramGrowthRatio of the heap, the occupancy was garbage. The next histogram
	// then waits for the uptime so far, and at least minHistogramDelay.
	minHistogramGrowthRatio = 0.05
	minHistogramDelay       = time.Minute
	maxHistogramUsageRatio  = 0.95 // of the memory limit

	histogramTimeout   = time.Minute
	maxHistogramRows   = 500
	reportedClassCount = 5
)

type histogram struct {
	uptime  time.Duration
	total   units.Bytes
	classes []advisor.ClassUsage // the largest, by descending size
}

// histogramTracker decides when to take a histogram, and compares it with the previous one.
type histogramTracker struct {
	previous  histogram
	notBefore time.Duration
}

func (t *histogramTracker) isDue(now time.Duration, occupied, maxHeap units.Bytes) bool {
	threshold := max(maxHeap.Times(firstHistogramOccupancy), t.previous.total+maxHeap.Times(histogramOccupancyStep))
	return maxHeap > 0 && occupied >= threshold && now >= t.notBefore
}

// add records current in diagnosis.
func (t *histogramTracker) add(current histogram, maxHeap units.Bytes, diagnosis *advisor.Diagnosis) {
	previous := t.previous
	t.previous = current
	diagnosis.HistogramCount++
	if current.total-previous.total < maxHeap.Times(minHistogramGrowthRatio) {
		t.notBefore = current.uptime + max(current.uptime, minHistogramDelay)
		return
	}
	classes := slices.Clone(current.classes)
	if previous.total > 0 {
		sizes := map[string]units.Bytes{}
		for _, class := range previous.classes {
			sizes[class.Name] += class.Size // two loaders may define the same name
		}
		for i := range classes {
			classes[i].Growth = classes[i].Size - sizes[classes[i].Name]
		}
		classes = slices.DeleteFunc(classes, func(class advisor.ClassUsage) bool { return class.Growth <= 0 })
		slices.SortStableFunc(classes, func(a, b advisor.ClassUsage) int { return cmp.Compare(b.Growth, a.Growth) })
		diagnosis.Interval = units.SecondsOf(current.uptime - previous.uptime)
	}
	diagnosis.Classes = slices.Clone(classes[:min(len(classes), reportedClassCount)])
}

func (m *Monitor) takeHistogramIfDue(now time.Duration) {
	tracker, occupied := &m.diagnoser.histograms, m.lastCounters.OldUsed
	if m.lastCounters.MaxHeap == 0 && m.facts.GC != nil { // the counters are disabled
		occupied = m.facts.GC.Heap.Last
	}
	// Near the memory limit, the collection's own memory could cause an OOM kill.
	if !tracker.isDue(now, occupied, m.facts.MaxHeap) || m.getMemoryUsage().RatioTo(m.facts.Target.Machine.UsableMemory()) > maxHistogramUsageRatio {
		return
	}
	var current histogram
	if m.runCommand("GC.class_histogram", histogramTimeout, func(output io.Reader) { current = parseHistogram(output) }) {
		current.uptime = now
		tracker.add(current, m.facts.MaxHeap, m.run.Diagnosis)
		m.lastCounters.OldUsed = 0 // it predates the collection
	}
}

// parseHistogram parses rows such as "1: 7207 332928 [B (java.base@17)".
func parseHistogram(output io.Reader) histogram {
	var parsed histogram
	for lines := bufio.NewScanner(output); lines.Scan(); {
		fields := strings.Fields(lines.Text())
		if len(fields) < 3 {
			continue
		}
		instanceCount, _ := strconv.Atoi(fields[1])
		size, err := strconv.ParseInt(fields[2], 10, 64)
		// G1 fills the unused end of a region with such objects.
		if err != nil || len(fields) < 4 || strings.Contains(fields[3], "jdk.internal.vm.Filler") {
			continue
		}
		parsed.total += units.Bytes(size)
		if len(parsed.classes) < maxHistogramRows {
			parsed.classes = append(parsed.classes, advisor.ClassUsage{Name: formatClassName(fields[3]), InstanceCount: instanceCount, Size: units.Bytes(size)})
		}
	}
	return parsed
}

// formatClassName converts an array's descriptor, such as "[[B" or "[Ljava.lang.Object;", to Java syntax.
func formatClassName(descriptor string) string {
	element := strings.TrimLeft(descriptor, "[")
	if element == descriptor {
		return descriptor
	}
	primitives := map[string]string{"B": "byte", "C": "char", "D": "double", "F": "float", "I": "int", "J": "long", "S": "short", "Z": "boolean"}
	return cmp.Or(primitives[element], strings.TrimSuffix(strings.TrimPrefix(element, "L"), ";")) + strings.Repeat("[]", len(descriptor)-len(element))
}
