package monitor

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"jvet/flagdb/units"
	"jvet/launcher/procfs"
)

const (
	// Names are sampled from minNamedThreadCount threads, whenever the count has grown by nameSampleGrowthRatio.
	minNamedThreadCount       = 40
	nameSampleGrowthRatio     = 1.25
	maxNameSampleSize         = 200
	maxThreadNameLength       = 15 // the kernel's
	minTruncatedPatternLength = 9  // shorter patterns end in a number
)

// sampleThreads records threadCount, and the most common name if the count has grown.
func (m *Monitor) sampleThreads(threadCount int) {
	threads := &m.run.Threads
	threads.Count, threads.PeakCount = threadCount, max(threads.PeakCount, threadCount)
	if threadCount >= minNamedThreadCount && float64(threadCount) >= float64(m.namedThreadCount)*nameSampleGrowthRatio {
		names := procfs.SampleThreadNames(m.PID, maxNameSampleSize)
		if name, count := findCommonName(names); count > 0 {
			threads.CommonName, threads.CommonNameRatio, m.namedThreadCount = name, units.Ratio(count)/units.Ratio(len(names)), threadCount
		}
	}
	if threads.TaskLimit > 0 {
		m.sampleTasks()
	}
}

// sampleTasks reads the state of pids.max.
func (m *Monitor) sampleTasks() {
	threads, tasks := &m.run.Threads, m.cgroup.ReadTasks()
	rejectedCount := max(0, tasks.RejectedCount-m.rejectedTasksAtLaunch)
	m.hasIncident = m.hasIncident || threads.RejectedTaskCount == 0 && rejectedCount > 0
	threads.TaskLimit, threads.PeakTaskCount, threads.RejectedTaskCount = tasks.Limit, max(threads.PeakTaskCount, tasks.Count), rejectedCount
}

// findCommonName returns the most frequent pattern among names, and its frequency.
func findCommonName(names []string) (pattern string, count int) {
	counts := map[string]int{}
	for _, name := range names {
		counts[toNamePattern(name)]++
	}
	// A longer number truncates more of a name, so "pool-*-thread-*" and "pool-*-thre*" are one pattern.
	patterns := slices.Sorted(maps.Keys(counts))
	for _, candidate := range patterns {
		total := 0
		for _, other := range patterns {
			if other == candidate || len(other) >= minTruncatedPatternLength && strings.HasSuffix(other, "*") && strings.HasPrefix(candidate, strings.TrimSuffix(other, "*")) {
				total += counts[other]
			}
		}
		if cmp.Or(total-count, len(candidate)-len(pattern)) > 0 {
			pattern, count = candidate, total
		}
	}
	return pattern, count
}

// toNamePattern replaces each number in name, and the end of a truncated name, with *.
func toNamePattern(name string) string {
	if len(name) >= maxThreadNameLength {
		name = strings.ToValidUTF8(name, "") + "0"
	}
	var pattern strings.Builder
	for _, r := range name {
		if !unicode.IsDigit(r) {
			pattern.WriteRune(r)
		} else if !strings.HasSuffix(pattern.String(), "*") {
			pattern.WriteByte('*')
		}
	}
	return pattern.String()
}
