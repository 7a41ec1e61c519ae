package stats

import (
	"fmt"
	"strings"
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/units"
)

// The tests in this file use literal values instead of the constants, so that changing a constant fails a test.

func TestWindowThresholds(t *testing.T) {
	for _, c := range []struct {
		pauseCount      int
		uptime          units.Seconds
		expectedWindows int
	}{{20, 300, 1}, {20, 299.9, 0}, {19, 300, 0}} {
		log := NewLog()
		_, _ = log.Write([]byte("[0.000s] Using Serial\n"))
		for range c.pauseCount {
			log.aggregator.Pause(&gclog.Pause{Kind: gclog.Young})
		}
		log.aggregator.Pause(&gclog.Pause{Kind: gclog.Young, Uptime: c.uptime})
		assertEqual(t, fmt.Sprintf("window count for %+v", c), len(log.aggregator.accumulators)-1, c.expectedWindows)
	}
}

func summarizeCPUTimes(userSysReal ...[3]units.Seconds) CPU {
	var cpu cpuAccumulator
	for _, times := range userSysReal {
		cpu.add(&gclog.Pause{HasCPUTimes: true, User: times[0], Sys: times[1], Real: times[2], Duration: times[2]})
	}
	return cpu.buildCPU()
}

func TestCPUAnomalyThresholds(t *testing.T) {
	for times, expected := range map[[3]units.Seconds][2]int{
		{0, 0, 0.05}: {1, 0}, {0, 0, 0.04}: {0, 0},
		{0.5, 0, 1.01}: {1, 0}, {0.5, 0, 1}: {0, 0},
		{0.01, 0.05, 0.05}: {0, 1}, {0.01, 0.04, 0.05}: {0, 0}, {0.05, 0.05, 0.05}: {0, 0},
	} {
		cpu := summarizeCPUTimes(times)
		assertEqual(t, fmt.Sprint("starved and high-sys counts for ", times), [2]int{cpu.StarvedPauses.Count, cpu.HighSysPauses.Count}, expected)
	}
}

func TestParallelismThresholds(t *testing.T) {
	assertEqual(t, "parallelism of a 10 ms pause", summarizeCPUTimes([3]units.Seconds{0.04, 0, 0.01}).Parallelism, 0)
	assertEqual(t, "parallelism of a 20 ms pause", summarizeCPUTimes([3]units.Seconds{0.04, 0, 0.02}).Parallelism, 2)

	short := [3]units.Seconds{0.22, 0, 0.01}
	assertEqual(t, "parallelism at a total of 190 ms", summarizeCPUTimes([3]units.Seconds{0.18, 0, 0.18}, short).Parallelism, 1)
	assertEqual(t, "parallelism at a total of 200 ms", summarizeCPUTimes([3]units.Seconds{0.38, 0, 0.19}, short).Parallelism, 3)
}

func TestReclaimThresholds(t *testing.T) {
	for _, c := range []struct{ beforeMB, afterMB, highOccupancyCount, lowReclaimCount int }{
		{1000, 900, 1, 0}, {1000, 899, 0, 0}, {519, 500, 0, 1}, {520, 500, 0, 0},
	} {
		actual := summarizeText(fmt.Sprintf("[1.000s] GC(0) Pause Full %dM->%dM(1000M) 1.000ms\n", c.beforeMB, c.afterMB)).AfterFull
		if actual.HighOccupancyCount != c.highOccupancyCount || actual.LowReclaimCount != c.lowReclaimCount {
			t.Errorf("%+v: AfterFull = %+v", c, actual)
		}
	}
}

func TestLowHandleSpaceThreshold(t *testing.T) {
	for freePercent, expected := range map[int]int{4: 1, 5: 0} {
		s := summarizeText(fmt.Sprintf("<GC: expanded handle space by 4096 to 304096 bytes, %d%% free>\n", freePercent))
		assertEqual(t, fmt.Sprintf("LowFreeExpansions at %d%% free", freePercent), s.Classic.LowFreeExpansions, expected)
	}
}

func TestCMSBackToBackThreshold(t *testing.T) {
	for idleTime, expected := range map[units.Seconds]int{2.09: 1, 2.11: 0} {
		log := NewLog()
		_, _ = log.Write([]byte("[0.000s] Using Concurrent Mark Sweep\n"))
		log.aggregator.Cycle(&gclog.Cycle{Start: 9.5, End: 10})
		log.aggregator.Cycle(&gclog.Cycle{Start: 10 + idleTime, End: 13})
		assertEqual(t, fmt.Sprintf("BackToBack after %g s", float64(idleTime)), log.Summary().Cycles.BackToBack, expected)
	}
}

func TestMaxAge(t *testing.T) {
	for age, expected := range map[int]int{16: 16, 17: 0} {
		s := summarizeText(fmt.Sprintf("Desired survivor size 1000 bytes, new threshold 15 (max 15)\n- age %d: 900 bytes, 900 total\n", age))
		assertEqual(t, fmt.Sprint("table length with age ", age), len(s.Tenuring.Ages), expected)
	}
}

func TestUsableHeapFromDesiredSurvivorSize(t *testing.T) {
	s := summarizeText("CommandLine flags: -XX:MaxHeapSize=104857600 -XX:+UseSerialGC\n",
		"Desired survivor size 1048576 bytes, new threshold 15 (max 15)\n", "1.000: [GC 9216K->1024K(49152K), 0.0010000 secs]\n")
	assertNear(t, "UsableHeap", s.UsableHeap, 96*mb, 0.001) // 48 MB usable of every 50
}

func TestForecastThresholds(t *testing.T) {
	for _, c := range []struct {
		youngCount, finalCapacityKB int
		hasForecast                 bool
	}{{3, 9000, true}, {2, 9000, false}, {3, 8999, false}} {
		text := "CommandLine flags: -XX:MaxHeapSize=10240000 -XX:+UseSerialGC\n"
		for i := range c.youngCount {
			text += fmt.Sprintf("%d.000: [GC [DefNew: 900K->0K(1000K), 0.0010000 secs] %dK->%dK(%dK), 0.0010000 secs]\n",
				i+1, 900+100*i, 100+100*i, c.finalCapacityKB-100*(c.youngCount-1-i))
		}
		assertEqual(t, fmt.Sprintf("forecast exists for %+v", c), summarizeText(text).NextFull != Forecast{}, c.hasForecast)
	}
}

func TestTrendThresholds(t *testing.T) {
	// The residuals +50, -50, -50, +50 have no slope of their own, and a standard error of 31.6 bytes per second.
	for _, c := range []struct {
		heaps    []units.Bytes
		expected Rate
	}{
		{[]units.Bytes{100, 200, 300, 400}, 100}, {[]units.Bytes{100, 200, 300}, 0},
		{[]units.Bytes{1050, 950 + 64, 950 + 128, 1050 + 192}, 64}, {[]units.Bytes{1050, 950 + 63, 950 + 126, 1050 + 189}, 0},
	} {
		var samples []Sample
		for i, heap := range c.heaps {
			samples = append(samples, Sample{Uptime: units.Seconds(i), Heap: heap})
		}
		assertNear(t, fmt.Sprintf("trend of %d", c.heaps), fitTrend(samples), c.expected, 1e-9)
	}
}

func TestRecentLivePeriod(t *testing.T) {
	for lastUptime, expectedCount := range map[units.Seconds]int{7199: 3, 7200: 2} {
		var live liveSeries
		for _, uptime := range []units.Seconds{1, 3600, lastUptime} {
			live.add(Sample{Uptime: uptime})
		}
		assertEqual(t, fmt.Sprintf("recent sample count at %g s", float64(lastUptime)), len(live.recentSeries().samples), expectedCount)
	}
}

func TestSummarySizeLimits(t *testing.T) {
	for _, c := range []struct {
		name   string
		limit  int
		format string
		count  func(*Summary) int
	}{
		{"UnparsedPositions", 10, "Sideways 1.000ms", func(s *Summary) int { return len(s.UnparsedPositions) }},
		{"Last", 16, "Young 9M->1M(20M) 1.000ms", func(s *Summary) int { return len(s.Last) }},
		{"Live", 128, "Full 9M->1M(20M) 1.000ms", func(s *Summary) int { return len(s.Live) }},
		{"Timeline", 400, "Young 9M->1M(20M) 1.000ms", func(s *Summary) int { return len(s.Timeline) }},
		{"ByCause", 32, "Young (Cause %[1]d) 1.000ms", func(s *Summary) int { return len(s.ByCause) - s.Cause(gclog.OtherName).Count }},
	} {
		var text strings.Builder
		for i := 1; i <= c.limit+1; i++ {
			fmt.Fprintf(&text, "[%[1]d.000s] GC(%[1]d) Pause "+c.format+"\n", i)
			if i < c.limit {
				continue
			}
			if count := c.count(summarizeText(text.String())); count > c.limit || i == c.limit && count != c.limit {
				t.Errorf("%s has %d elements after %d events; the limit is %d", c.name, count, i, c.limit)
			}
		}
	}
}
