package stats

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

const kb, mb = units.KB, units.MB

func assertEqual[T comparable](t *testing.T, label string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %#v, want %#v", label, got, want)
	}
}

func assertNear[T ~int | ~int64 | ~float64](t *testing.T, label string, got, want T, tolerance float64) {
	t.Helper()
	if math.Abs(float64(got-want)) > tolerance*math.Abs(float64(want)) {
		t.Errorf("%s = %#v, want %#v within %g%%", label, got, want, 100*tolerance)
	}
}

func TestUsageAfterCMSCycle(t *testing.T) {
	s := summarizeText(`2.000:
[GC (Allocation Failure) 2.000:
[ParNew: 90000K->10000K(100000K), 0.0290000 secs]
264000K->206000K(300000K), 0.0300000 secs]
[Times: user=0.13 sys=0.02, real=0.03 secs]
2.031: [GC (CMS Initial Mark)
[1 CMS-initial-mark: 196000K(200000K)]
208000K(300000K), 0.0003000 secs]
2.040: [CMS-concurrent-mark: 0.008/0.009 secs] [Times: user=0.90 sys=0.00, real=0.01 secs]
2.041: [GC (CMS Final Remark) [YG occupancy: 20000 K (100000 K)]
[1 CMS-remark: 196000K(200000K)] 216000K(300000K), 0.0020000 secs]
2.050: [CMS-concurrent-sweep: 0.005/0.006 secs]
2.051: [CMS-concurrent-reset: 0.001/0.001 secs]
2.100: [GC (Allocation Failure) 2.100: [ParNew: 95000K->9000K(100000K), 0.0040000 secs] 261000K->177000K(300000K), 0.0041000 secs]
[Times: user=0.03 sys=0.00, real=0.00 secs]
`)
	assertEqual(t, "old generation at the first GC", s.Last[0].Old, gclog.Change{Before: 174000 * kb, After: 196000 * kb, Capacity: 200000 * kb})
	assertEqual(t, "promoted", s.Promoted, (22000+2000)*kb)
	assertEqual(t, "allocated after the first collection", s.Allocated, 85000*kb)
	assertEqual(t, "usage after the cycle", s.AfterCycle.Last, 166000*kb)
	assertEqual(t, "occupancy after the cycle", s.AfterCycle.PeakOccupancy, 0.83)
	assertEqual(t, "live set", s.LiveSet, 166000*kb)
	assertEqual(t, "occupancy at the start", s.Cycles.StartOccupancy, 0.98)
	assertEqual(t, "concurrent time", s.Cycles.Total, 0.016)
	assertEqual(t, "parallelism", s.CPU.Parallelism, 5)
}

func TestIneffectiveFullGCs(t *testing.T) {
	s := summarizeText(`[Gc [parnew:1900k->1900k (2048K), 0.0000100 secs][Cms:8180k->8180k (8192K), 0.0100000 secs]10080k->10070k (10240K), [cms Perm:1501k->1500k (4096K)], 0.0101000secs] [times:user=0.01sys=0.00,real=0.01 secs]

[full gc [CMS:8180k->8180k (8192K), 0.0050000 secs] 10070k->10070k (10240K), [CMS perm:1500k->1500k (4096K) ], 0.0051000 secs]
`)
	assertEqual(t, "after full collections", s.AfterFull, ReclaimStats{
		Count: 2, HighOccupancyCount: 2, LowReclaimCount: 2, MeanFreed: 5 * kb, MeanOccupancy: 8180.0 / 8192, PeakOccupancy: 8180.0 / 8192,
		PeakHeap: 10070 * kb, Last: 8180 * kb, LastCapacity: 8192 * kb,
	})
	assertEqual(t, "perm gen", s.Metaspace.Last, 1500*kb)
	assertEqual(t, "PermGen", s.PermGen, true)
	stored := string(must(json.Marshal(s)))
	for _, key := range []string{"elapsed_s", "throughput", "_per_s", "safepoints", "tenuring", "max_heap", "next_full"} {
		if strings.Contains(stored, key) {
			t.Errorf("%s is in the JSON of a log that cannot support it", key)
		}
	}
}

func TestClassicVM(t *testing.T) {
	s := summarizeText(`<GC: freed 1000 objects, 300000 bytes in 700 ms, 40% free (400000/1000000)>
  <GC: init&scan: 5 ms, scan handles: 600 ms, sweep: 45 ms, compact: 50 ms>
<GC: synchronously running 120 finalizers>
<GC: managing allocation failure. need 8 bytes, type=2, action=2>
<GC: managing allocation failure. need 8 bytes, type=2, action=3>
<GC: expanded handle space by 65536 to 300000 bytes, 25% free>
<GC: expanded handle space by 4096 to 304096 bytes, 1% free>
<GC: expanded object space by 9000000 to 99000000 bytes, -7% free>
`)
	assertEqual(t, "Classic", s.Classic, Classic{
		Finalizers: 120, HandleFailures: 1, HandleExpansions: 2, LowFreeExpansions: 1, MinExpansion: 4096,
		HandleSpace: 304096, HandleScan: 0.6, ObjectSpace: 99000000, InvalidValueCount: 1,
	})
	assertEqual(t, "the pause", s.Last[0], Collection{Kind: gclog.Full, Duration: 0.7, Heap: gclog.Change{Before: 900000, After: 600000, Capacity: 1000000}})
}

func TestRecordedLogMetrics(t *testing.T) {
	z := summarizeText(jdks.ReadRecordedLog(t, "jdk17-zgc.log.gz"))
	assertEqual(t, "ZGC's cycles", z.Cycles.Count, 9)
	assertEqual(t, "ZGC's stalls", z.Stalls.Count, strings.Count(jdks.ReadRecordedLog(t, "jdk17-zgc.log.gz"), "Allocation Stall (main)"))
	assertEqual(t, "ZGC's safepoints", z.Safepoints.Count, strings.Count(jdks.ReadRecordedLog(t, "jdk17-zgc.log.gz"), `Safepoint "`))

	// These logs are of the same program, so their live sets and allocation totals must agree.
	for _, name := range []string{"jdk9-g1", "jdk10-parallel", "jdk11-cms", "jdk17-serial", "jdk25-g1-plain", "jdk25-parallel", "jdk25-genzgc"} {
		s := summarizeText(jdks.ReadRecordedLog(t, name+".log.gz"))
		assertNear(t, name+": live", s.LiveSet, 27*mb, 0.1)
		if s.Collector == jvm.ZGC { // ZGC allocates a 2 MB page for each large array
			assertNear(t, name+": allocated", s.Allocated, 296*mb, 0.05)
		} else {
			assertNear(t, name+": allocated", s.Allocated, 296*mb, 0.02)
		}
	}
	for _, name := range []string{"jdk8-serial", "jdk8-parallel", "jdk8-cms", "jdk8-g1", "jdk8-g1-plain"} {
		assertNear(t, name+": allocated", summarizeText(jdks.ReadRecordedLog(t, name+".log.gz")).Allocated, 199*mb, 0.06)
	}
}

// formatShenandoahCycle returns a cycle that frees 100 MB of garbage and retains 50 MB plus duringMarking MB.
func formatShenandoahCycle(second, duringMarking int) string {
	return fmt.Sprintf(`[%[1]d.000s] GC(%[1]d) Pause Init Mark 0.100ms
[%[1]d.100s] GC(%[1]d) Collectable Garbage: 100M (100%%), Immediate: 0B (0%%), CSet: 100M (100%%)
[%[1]d.100s] GC(%[1]d) Pause Final Mark 0.100ms
[%[1]d.100s] GC(%[1]d) Concurrent cleanup %[2]dM->%[2]dM(256M) 0.100ms
[%[1]d.200s] GC(%[1]d) Pause Final Update Refs 0.100ms
[%[1]d.200s] GC(%[1]d) Concurrent cleanup %[3]dM->%[4]dM(256M) 0.100ms
`, second, 150+duringMarking, 180+duringMarking, 70+duringMarking)
}

func TestShenandoahAllocationExcludesEvacuation(t *testing.T) {
	text := "[0.001s] Using Shenandoah\n"
	for i, duringMarking := range []int{0, 0, 0, 40, 0, 0} {
		text += formatShenandoahCycle(i+1, duringMarking)
	}
	s := summarizeText(text)
	assertEqual(t, "allocated", s.Allocated, (6*100+70)*mb)
	assertEqual(t, "live set", s.LiveSet, 50*mb)

	s = summarizeText(strings.ReplaceAll(text, "Collectable", "Unlogged"))
	assertEqual(t, "allocated, without the garbage lines", s.Allocated, 0)
	assertEqual(t, "live set, without the garbage lines", s.LiveSet, 70*mb)
	assertEqual(t, "LiveSetBound", s.LiveSetBound, true)
}

func TestMinHeapExcludesAllocationDuringMinorCycle(t *testing.T) {
	s := summarizeText(`[0.010s] Using The Z Garbage Collector
[1.000s] GC(0) Minor Collection (Allocation Rate)
[1.050s] GC(0) y: Allocated:   -   40M (10%)   44M (11%)   60M (15%)
[1.050s] GC(0) Minor Collection (Allocation Rate) 300M(75%)->160M(40%) 0.050s
`)
	assertEqual(t, "MinHeapAfterGC", s.Timeline[len(s.Timeline)-1].MinHeapAfterGC, 100*mb)
	assertEqual(t, "heap usage after the cycle", s.Heap.Last, 160*mb)
}

func TestZGCMetricsWithoutDetails(t *testing.T) {
	s := summarizeText(`[0.010s][info][gc] Using The Z Garbage Collector
[7.000s][info][gc] GC(0) Garbage Collection (Warmup) 90M(90%)->20M(20%)
[8.000s][info][gc] GC(1) Garbage Collection (Allocation Rate) 90M(90%)->60M(60%)
`)
	assertEqual(t, "throughput", s.Throughput, 0)
	assertEqual(t, "allocated", s.Allocated, 0)
	assertEqual(t, "live set", s.LiveSet, 20*mb)
	assertEqual(t, "LiveSetBound", s.LiveSetBound, true)
}

func TestOverheadLimitInsidePause(t *testing.T) {
	s := summarizeText("1.000: [Full GC 900K->899K(900K) [PSPermGen: 70K->70K(200K)]\tGC time is exceeding GCTimeLimit of 98%\n, 0.5000000 secs]\n")
	assertEqual(t, "full GC and out-of-memory counts", [2]int{s.FullGCCount, s.Failures.OutOfMemory}, [2]int{1, 1})
}

func TestForecastWithGrowingOldGeneration(t *testing.T) {
	for growth, want := range map[int]Forecast{0: {TimeUntil: 6, YoungGCsUntil: 6, YoungGCInterval: 10, Interval: 10}, 100: {}} {
		var text string
		for i := range 4 {
			text += fmt.Sprintf("%d.000: [GC [DefNew: 900K->0K(1000K), 0.0010000 secs] %dK->%dK(%dK), 0.0010000 secs]\n",
				i+1, 900+100*i, 100+100*i, 2000+growth*i)
		}
		assertEqual(t, fmt.Sprintf("the forecast with a growth of %d KB", growth), summarizeText(text).NextFull, want)
	}
}

func TestG1LiveSetAfterMixedGCs(t *testing.T) {
	s := summarizeText(`[1.000s] GC(1) Pause Young (Concurrent Start) (G1 Evacuation Pause) 90M->70M(100M) 1.000ms
[1.000s] GC(2) Concurrent Mark Cycle
[1.200s] GC(2) Pause Remark 75M->72M(100M) 1.000ms
[1.300s] GC(2) Pause Cleanup 72M->72M(100M) 1.000ms
[1.400s] GC(2) Concurrent Mark Cycle 400.000ms
[2.000s] GC(3) Pause Young (Prepare Mixed) (G1 Evacuation Pause) 90M->71M(100M) 1.000ms
[3.000s] GC(4) Pause Young (Mixed) (G1 Evacuation Pause) 80M->50M(100M) 1.000ms
[4.000s] GC(5) Pause Young (Mixed) (G1 Evacuation Pause) 60M->40M(100M) 1.000ms
[5.000s] GC(6) Pause Young (Normal) (G1 Evacuation Pause) 90M->44M(100M) 1.000ms
`)
	assertEqual(t, "live set", s.LiveSet, 40*mb)
	assertEqual(t, "cycles", s.Cycles.Count, 1)
	assertEqual(t, "concurrent time", s.Cycles.Total, 0.4)
	assertEqual(t, "mixed", s.Kind(gclog.Mixed).Count, 2)
}

func formatPauseLine(uptime units.Seconds, kind string, after units.Bytes, millis float64) string {
	return fmt.Sprintf("[%.3fs][info][gc] GC(1) Pause %s (Allocation Failure) 900M->%dM(1000M) %.3fms\n", float64(uptime), kind, after/mb, millis)
}

func TestPercentiles(t *testing.T) {
	var short, long []string
	for i := 1; i <= 10; i++ {
		short = append(short, formatPauseLine(units.Seconds(i), "Young", mb, float64(i)))
	}
	for i := 1; i <= 10_000; i++ {
		long = append(long, formatPauseLine(units.Seconds(i), "Young", mb, float64(i)/10))
	}
	s := summarizeText(short...)
	assertEqual(t, "percentiles of a short log", [3]units.Seconds{s.PauseP50, s.PauseP90, s.PauseP99}, [3]units.Seconds{0.005, 0.009, 0.01})
	assertEqual(t, "histogram", fmt.Sprint(s.Histogram), "[{1.0 ms 1} {2.0 ms 1} {5.0 ms 3} {10 ms 5}]")
	s = summarizeText(long...)
	assertNear(t, "the median", s.PauseP50, 0.5, 0.0625)
	assertNear(t, "p99", s.Kind(gclog.Young).P99, 0.99, 0.0625)
}

func TestRecentWindowInLongRun(t *testing.T) {
	const month = 30 * units.Day
	var text []string
	for uptime := units.Minute; uptime < month; uptime += units.Minute {
		kind, millis := "Young", 10.0
		if int(uptime)%3600 == 0 {
			kind = "Full"
		}
		if uptime == 7*units.Day+units.Minute {
			millis = 9000
		}
		text = append(text, formatPauseLine(uptime, kind, 100*mb, millis))
	}
	for second := 0; second < 3600; second += 2 {
		text = append(text, formatPauseLine(month+units.Seconds(second), "Full", 100*mb+units.Bytes(second)*200*kb, 1500))
	}
	s := summarizeText(text...)

	assertNear(t, "overall pause ratio", s.PauseRatio(), 0.0012, 0.05)
	assertNear(t, "recent pause ratio", s.Recent.PauseRatio(), 0.75, 0.02)
	assertNear(t, "the recent trend", s.Recent.LiveTrend, Rate(200*kb), 0.05)
	if len(s.Timeline) > maxBuckets || len(s.Live) > maxSamples {
		t.Errorf("%d buckets and %d samples", len(s.Timeline), len(s.Live))
	}
	pauses := 0
	for _, bucket := range s.Timeline {
		pauses += bucket.PauseCount
	}
	assertEqual(t, "the pauses in the timeline", pauses, len(text))
	assertEqual(t, "timeline contains the spike", slices.ContainsFunc(s.Timeline, func(bucket Bucket) bool {
		return bucket.PauseMax == 9 && bucket.Start <= 7*units.Day+units.Minute && bucket.End >= 7*units.Day+units.Minute
	}), true)
}

func TestSteadyStateAllocations(t *testing.T) {
	for name, event := range map[string]string{
		"unified": `[%[1]d.000s][info][gc,start] GC(%[1]d) Pause Full (Allocation Failure)
[%[1]d.000s][debug][gc,age ] GC(%[1]d) Desired survivor size 1000 bytes, new threshold 7 (max threshold 15)
[%[1]d.000s][trace][gc,age ] GC(%[1]d) - age   1:  900 bytes,  900 total
[%[1]d.000s][info][gc      ] GC(%[1]d) Pause Full (Allocation Failure) 9M->1M(20M) 1.000ms
[%[1]d.000s][info][safepoint] Safepoint "GenCollectForAllocation", Time since last: 9 ns, Reaching safepoint: 9 ns, Total: 99 ns
`,
		"legacy": `%[1]d.000: [GC (Allocation Failure) %[1]d.000: [ParNew
Desired survivor size 1000 bytes, new threshold 7 (max 15)
: 900K->90K(1000K), 0.0020000 secs] 1900K->1100K(5000K), 0.0025000 secs] [Times: user=0.00 sys=0.00, real=0.00 secs]
%[1]d.003: Total time for which application threads were stopped: 0.0030000 seconds, Stopping threads took: 0.0000100 seconds
`,
	} {
		var halves [2][]byte
		for i := range 40_000 {
			halves[i/20_000] = fmt.Appendf(halves[i/20_000], event, i)
		}
		log, next := NewLog(), 0
		// AllocsPerRun consumes the first half in its warm-up call.
		assertEqual(t, name+": allocations", testing.AllocsPerRun(1, func() { _, _ = log.Write(halves[next]); next++ }), 0)
	}
}

func TestGapDiscardsOpenEvent(t *testing.T) {
	log := NewLog()
	_, _ = log.Write([]byte("1.000: [Full GC (System.gc()) 1.000: [Tenured\n: 9"))
	log.MarkGap()
	_, _ = log.Write([]byte("9.000: [GC (Allocation Failure) 900K->90K(5000K), 0.0010000 secs]\n"))
	_ = log.Close()
	s := log.Summary()
	assertEqual(t, "pause, full GC and unparsed line counts", [3]int{s.PauseCount, s.FullGCCount, s.UnparsedLineCount}, [3]int{1, 0, 0})
	assertEqual(t, "uptime of the pause", s.Last[0].Uptime, 9)
}
