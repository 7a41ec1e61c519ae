package rules

import (
	"fmt"
	"strings"
	"testing"

	"jvet/advisor"
	"jvet/advisor/gclog"
	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/rules/internal/ruletest"
)

type fixture = *ruletest.Fixture

func newG1(options ...string) fixture { return ruletest.NewService(21, jvm.G1, options...) }

func newCMS(options ...string) fixture { return ruletest.NewService(8, jvm.CMS, options...) }

func newParallel(options ...string) fixture { return ruletest.NewService(17, jvm.Parallel, options...) }

// withShortRun returns the mutation to a successful run of three minutes with the given live set.
func withShortRun(live ruletest.Curve) func(fixture) {
	return func(f fixture) {
		f.SetElapsed(180)
		f.GC.ByKind, f.GC.ByCause, f.GC.PauseTotal = nil, nil, units.Second
		f.SetLiveSet(live)
		f.SetRSS(ruletest.Constant(1400))
		f.SetExitCode(0)
	}
}

// TestRuntimeRulesTogether checks which rules report each problem after subsumption, and the merged patch.
// The thresholds of each rule are tested in its own package.
func TestRuntimeRulesTogether(t *testing.T) {
	for _, c := range []struct {
		name      string
		fixture   fixture
		mutate    func(fixture)
		ruleIDs   string // of the findings, in order; "?" marks an Info finding
		added     string
		substring string
	}{
		{"healthy G1", newG1(), func(fixture) {}, "", "", ""},
		{"healthy CMS", newCMS(), func(fixture) {}, "", "", ""},
		{"healthy Parallel", newParallel(), func(fixture) {}, "", "", ""},
		{"stopped by SIGTERM", newG1(), func(f fixture) { f.SetExitCode(143) }, "", "", ""},
		{"SIGKILL that the cgroup did not count", newG1(), func(f fixture) { f.SetExitCode(137) }, "", "", ""},
		{"application error", newG1(), func(f fixture) { f.SetExitCode(1) }, "", "", ""},
		{"counts and times only", newG1(), func(f fixture) { f.GC = &stats.Summary{PauseCount: 50, PauseTotal: 1} }, "", "", ""},
		{"idle", newG1(), func(f fixture) { f.GC = &stats.Summary{Collector: jvm.G1} }, "too-little-to-judge?", "", ""},

		{"slow leak", newG1(), func(f fixture) { f.SetLiveSet(ruletest.Linear(300, 800)) }, "heap-leak", "", "jcmd 7 GC.heap_dump"},
		{"short run with uniform growth", newG1(), withShortRun(ruletest.Linear(0, 1500)), "heap-leak", "", "probable leak"},
		{"batch job with large initial load", newG1(), withShortRun(ruletest.Linear(700, 1500)), "", "", ""},
		{"batch job with growth in last phase", newG1(), withShortRun(func(progress float64) float64 {
			return ruletest.Linear(0, 500)(progress) + ruletest.Linear(0, 3000)(max(0, progress-0.7))
		}), "", "", ""},
		{"late leak", newG1(), func(f fixture) {
			f.SetLiveSet(func(progress float64) float64 { return ruletest.Linear(300, 4000)(max(0, progress-0.85)) })
		}, "heap-leak", "", "is full in another"},
		{"leak in recent window only", newG1(), func(f fixture) {
			f.GC.AllocationRate, f.GC.Recent = stats.Rate(100*units.MB), newG1().GC
			f.GC.Recent.Live = nil
			for minute := range 60 {
				f.GC.Recent.Live = append(f.GC.Recent.Live, stats.Sample{Uptime: 9*units.Hour + units.Seconds(minute)*units.Minute, Heap: units.Bytes(300+10*minute) * units.MB})
			}
		}, "heap-leak", "", "10 MB/min"},
		{"warm-up", newG1(), func(f fixture) {
			f.SetLiveSet(func(progress float64) float64 { return ruletest.Linear(300, 900)(min(progress, 0.7)) })
		}, "", "", ""},
		{"uncollected garbage", newG1(), func(f fixture) { f.SetLiveSet(ruletest.Linear(300, 800)); f.GC.Live = nil }, "", "", ""},
		{"slow class-loader leak", newG1(), func(f fixture) {
			for i := range f.GC.Timeline {
				f.GC.Timeline[i].Metaspace += units.Bytes(i) * units.MB / 4
			}
		}, "class-loader-leak", "", ""},
		{"flat heap, rising RSS", newG1(), func(f fixture) { f.SetRSS(ruletest.Linear(2200, 3200)) }, "native-memory-growth", "", "a larger heap would make it worse"},
		{"heap becoming resident", newG1(), func(f fixture) { f.SetRSS(ruletest.Linear(400, 2200)) }, "", "", ""},
		{"heap becoming resident, then thread stacks", newG1(), func(f fixture) {
			withShortRun(ruletest.Linear(300, 300))(f)
			f.SetRSS(ruletest.Linear(100, 2400))
		}, "", "", ""},
		{"growing RSS with few collections", newG1(), func(f fixture) {
			f.GC.PauseCount = 4
			f.SetRSS(ruletest.Linear(2200, 3200))
		}, "native-memory-growth", "", "or unreachable direct buffers"},
		{"moderate -Xms with small live set", newG1("-Xms512m"), func(f fixture) {
			f.SetLiveSet(ruletest.Constant(10))
		}, "heap-too-large?", "", ""},
		{"heap approaching limit", newG1("-Xmx3900m"), func(f fixture) {
			f.GC.Heap.Peak = 2900 * units.MB
			f.SetLiveSet(ruletest.Constant(900))
			f.SetRSS(ruletest.Constant(3600))
		}, "memory-near-limit", "-Xmx3g", ""},
		{"OOM kill from non-heap memory", newG1("-Xmx1600m"), func(f fixture) {
			f.SetExitCode(137)
			f.Target.Machine.MemoryLimit, f.Run.OOMKilled, f.GC.Heap = 2000*units.MB, true, stats.Space{Peak: 1290 * units.MB, PeakCapacity: 1600 * units.MB}
			f.SetLiveSet(ruletest.Constant(40))
		}, "kernel-oom-kill", "-Xmx800m -XX:MaxDirectMemorySize=800m", "non-heap memory filled"},
		{"direct buffers approaching limit", newG1("-XX:MaxDirectMemorySize=8g"), func(f fixture) {
			f.GC.Heap.Peak = 2048 * units.MB
			f.SetRSS(func(progress float64) float64 { return ruletest.Linear(2200, 16000)(max(0, progress-0.9)) })
		}, "memory-near-limit native-memory-growth", "-Xmx1152m -XX:MaxDirectMemorySize=2304m", ""},
		{"high but constant usage", newG1(), func(f fixture) { f.GC.Heap.Peak = 2048 * units.MB; f.SetRSS(ruletest.Linear(3600, 3600)) }, "", "", ""},
		{"crash", newG1(), func(f fixture) { f.SetExitCode(134); f.Run.Signal = "SIGABRT" }, "jvm-crash", "", "hs_err_pid7.log"},
		{"thrashing", newG1(), func(f fixture) { f.AddThrashing(15, 1.95, 2000) }, "gc-death-spiral", "-Xms3456m -Xmx3456m", ""},
		{"thrashing with throttled safepoints", newG1(), func(f fixture) {
			f.AddThrashing(15, 1.95, 2000)
			for i := len(f.GC.Timeline) - 15; i < len(f.GC.Timeline); i++ {
				f.GC.Timeline[i].PauseTotal = 1.4
			}
			f.GC.Safepoints.Total = 1.4 * f.GC.PauseTotal
		}, "gc-death-spiral", "-Xms3456m -Xmx3456m", ""},
		{"brief thrashing", newG1(), func(f fixture) { f.AddThrashing(4, 1.95, 2000) }, "", "", ""},
		{"recovery from thrashing", newG1(), func(f fixture) { f.AddThrashing(15, 1.95, 2000); f.Run.Elapsed += units.Minute }, "", "", ""},
		{"full GCs in recent window only", newParallel(), func(f fixture) {
			recent := newParallel()
			recent.GC.Start, recent.GC.Elapsed, recent.GC.LiveSet = f.GC.Elapsed-600, 600, 1300*units.MB
			recent.AddPauses(gclog.Full, gclog.CauseErgonomics, 100, 1.5)
			f.GC.Recent = recent.GC
		}, "heap-too-small", "-Xms3456m -Xmx3456m", "the last 10 min of 10.0 h"},
		{"no headroom for larger heap", newParallel(), func(f fixture) {
			f.Target.Machine.MemoryLimit, f.GC.LiveSet = 2500*units.MB, 1300*units.MB
			f.AddPauses(gclog.Full, gclog.CauseErgonomics, 3000, 1.5)
		}, "heap-too-small", "", "needs 3712 MB of memory"},
		{"one large allocation", newG1(), func(f fixture) {
			f.SetExitCode(1)
			full := stats.Collection{Uptime: f.Run.Elapsed, Kind: gclog.Full, Heap: gclog.Change{Before: 300 * units.MB, After: 300 * units.MB}}
			f.GC.Last = []stats.Collection{full, full}
		}, "out-of-memory", "-Xmx3328m", "one large allocation"},
		{"application error after System.gc()", newG1(), func(f fixture) {
			f.SetExitCode(1)
			full := stats.Collection{Uptime: f.Run.Elapsed, Kind: gclog.Full, Cause: gclog.CauseSystemGC, Heap: gclog.Change{Before: 300 * units.MB, After: 300 * units.MB}}
			f.GC.Last = []stats.Collection{full, full}
		}, "", "", ""},
		{"maximum heap raised by -Xms", ruletest.NewService(17, jvm.G1), func(f fixture) {
			f.CommandLine.Options, f.GC.MaxHeap = jvm.NewOptions("-Xms3g"), 3*units.GB
			f.SetLiveSet(ruletest.Constant(600))
		}, "", "", ""},
		{"heap sized from host", ruletest.NewService(17, jvm.G1), func(f fixture) {
			f.LaunchOutcome = &f.Facts().Outcome // predicts a heap that fits
			f.CommandLine.Options, f.GC.MaxHeap, f.GC.Header.CPUs = f.CommandLine.Options[:1], 16*units.GB, 16
		}, "limits-not-seen", "-Xmx3456m -XX:ActiveProcessorCount=4", ""},
		{"slightly above compressed-oops limit", newG1("-Xmx33g"), func(f fixture) { f.Target.Machine.MemoryLimit = 0 }, "compressed-pointers-lost", "-Xmx31g", ""},
		{"far above compressed-oops limit", newG1("-Xmx48g"), func(f fixture) { f.Target.Machine.MemoryLimit, f.Target.Machine.HostMemory = 0, units.TB }, "", "", ""},

		{"premature promotion", newParallel(), func(f fixture) {
			f.GC.Promoted = f.GC.Allocated / 4
			f.AddPauses(gclog.Full, gclog.CauseErgonomics, 3000, 1)
		}, "premature-promotion", "-Xms3456m -Xmx3456m", ""},
		{"survivor overflow", newParallel("-XX:SurvivorRatio=64"), func(f fixture) {
			f.GC.Tenuring = stats.Tenuring{Collections: 2000, Overflows: 1900}
			f.AddPauses(gclog.Young, gclog.CauseAllocationFailure, 20000, 0.1)
		}, "forced-promotion", "", "Remove SurvivorRatio"},
		{"tenuring threshold 0 with CMS failures", newCMS("-XX:MaxTenuringThreshold=0"), func(f fixture) {
			f.GC.Promoted, f.GC.Failures.ConcurrentMode = 50*units.GB, ruletest.NewGroup(500, 4)
			f.AddPauses(gclog.Full, gclog.CauseAllocationFailure, 500, 4)
		}, "forced-promotion cms-concurrent-mode-failure", "-XX:CMSInitiatingOccupancyFraction=60 -XX:+UseCMSInitiatingOccupancyOnly", "Remove MaxTenuringThreshold"},
		{"harmless tenuring threshold 0", newCMS("-XX:MaxTenuringThreshold=0"), func(f fixture) { f.GC.Promoted = 50 * units.GB }, "", "", ""},
		{"missed pause goal below overhead threshold", newG1("-XX:MaxGCPauseMillis=2"), func(f fixture) {
			f.AddPauses(gclog.Young, gclog.CauseAllocationFailure, 300000, 0.004)
		}, "g1-pause-goal", "", "a goal of 2"},
		{"ZGC OOM-killed during heap expansion", ruletest.NewService(25, jvm.ZGC, "-Xmx6g"), func(f fixture) {
			f.GC.Last = []stats.Collection{{Uptime: 9 * units.Hour}}
			f.SetRSS(ruletest.Constant(2200))
			f.Run.OOMKilled = true
			f.SetExitCode(137)
		}, "kernel-oom-kill", "-Xmx3328m", "the heap is too large for the container"},
		{"unexpanded heap", newParallel(), func(f fixture) {
			f.GC.Heap = stats.Space{Peak: 500 * units.MB, FirstCapacity: 64 * units.MB, MeanCapacity: 500 * units.MB, PeakCapacity: 600 * units.MB}
			f.Run.PeakRSS, f.Run.Memory = 700*units.MB, nil
			f.AddPauses(gclog.Young, gclog.CauseAllocationFailure, 400000, 0.01)
		}, "heap-resizing", "-Xms2g", ""},
		{"high allocation rate", newG1(), func(f fixture) { f.AddPauses(gclog.Young, gclog.CauseAllocationFailure, 400000, 0.01) }, "gc-overhead", "-Xms3456m -Xmx3456m", ""},
		{"perm gen", ruletest.NewService(7, jvm.Parallel), func(f fixture) { f.AddPauses(gclog.Full, gclog.CauseMetadataThreshold, 5, 0.5) },
			"metaspace-collections", "-XX:PermSize=160m -XX:MaxPermSize=160m", ""},

		{"fragmentation", newCMS("-XX:CMSInitiatingOccupancyFraction=70"), func(f fixture) { f.GC.Failures.Promotion, f.GC.Failures.Fragmented = ruletest.NewGroup(3, 4), 3 },
			"cms-promotion-failure", "-XX:+UseG1GC", "fragmented"},
		{"continuous cycles", newCMS("-XX:CMSInitiatingOccupancyFraction=10"), func(f fixture) {
			f.GC.Cycles = stats.Cycles{Count: 900, BackToBack: 890, StartOccupancy: 0.25}
		}, "cms-back-to-back", "-XX:CMSInitiatingOccupancyFraction=75 -XX:+UseCMSInitiatingOccupancyOnly", ""},
		{"long remarks", newCMS(), func(f fixture) { f.AddPauses(gclog.Remark, "", 40, 0.9) }, "cms-long-remark", "-XX:+CMSScavengeBeforeRemark -XX:+ParallelRefProcEnabled", ""},
		{"CMS on one CPU", newCMS("-XX:ParallelGCThreads=1"), func(f fixture) {
			f.Target.Machine.CPUQuota, f.GC.Cycles = 1, stats.Cycles{Count: 900, Total: units.Hour}
		}, "cms-too-few-cpus", "-XX:+UseSerialGC", ""},
		{"incremental CMS", ruletest.NewService(7, jvm.CMS, "-XX:+CMSIncrementalMode"), func(f fixture) { f.GC.Variant = gclog.VariantIncremental }, "cms-incremental", "", ""},
		{"evacuation failure", newG1(), func(f fixture) { f.GC.Failures.Evacuation, f.GC.LiveSet = ruletest.NewGroup(6, 2), 900*units.MB }, "g1-evacuation-failure", "-Xms3456m -Xmx3456m", ""},
		{"few short evacuation failures", newG1(), func(f fixture) { f.GC.Failures.Evacuation = ruletest.NewGroup(6, 0.03) }, "", "", ""},
		{"marking starts late", newG1("-XX:InitiatingHeapOccupancyPercent=95"), func(f fixture) { f.AddPauses(gclog.Full, gclog.CauseAllocationFailure, 9, 1) }, "g1-full-gc", "", "too late at 95%"},
		{"degenerated cycles", ruletest.NewService(21, jvm.Shenandoah), func(f fixture) { f.AddPauses(gclog.Degenerated, "", 12, 0.7) }, "shenandoah-degenerated", "-Xms3584m -Xmx3584m", ""},
		{"Epsilon", ruletest.NewService(21, jvm.Epsilon), func(f fixture) { f.SetExitCode(3) }, "epsilon-exhausted", "-XX:+UseG1GC", ""},
		{"Classic VM", newG1(), func(f fixture) {
			f.Input = advisor.Input{GC: &stats.Summary{Collector: jvm.Classic, PauseCount: 9, Classic: stats.Classic{Finalizers: 700, LowFreeExpansions: 2, ObjectSpace: 12 * units.MB}}}
		}, "classic-handle-thrashing classic-finalizers", "", "-ms24m"},

		{"RMI's System.gc() in a saved log", newG1(), func(f fixture) { f.Run = nil; f.AddPauses(gclog.Full, gclog.CauseSystemGC, 10, 1.5) },
			"explicit-gc", "-XX:+ExplicitGCInvokesConcurrent", "RMI"},
		{"System.gc() that explains the overhead", newG1(), func(f fixture) { f.AddHighOverhead(); f.AddPauses(gclog.Full, gclog.CauseSystemGC, 700, 2) },
			"explicit-gc", "-XX:+DisableExplicitGC", "Also seen"},
		{"System.gc() with unrelated overhead", newG1(), func(f fixture) { f.AddHighOverhead(); f.AddPauses(gclog.Full, gclog.CauseSystemGC, 650, 2) },
			"gc-overhead explicit-gc", "-XX:+DisableExplicitGC -Xms3456m -Xmx3456m", ""},
		{"one heap dump", newG1(), func(f fixture) { f.AddPauses(gclog.Full, gclog.CauseHeapDump, 1, 1.5) }, "tool-collections?", "", ""},
		{"periodic class histogram", newG1(), func(f fixture) { f.AddPauses(gclog.Full, gclog.CauseHeapInspection, 600, 1.9) }, "tool-collections", "", ""},
		{"GCLocker", newG1(), func(f fixture) { f.AddPauses(gclog.Young, gclog.CauseGCLocker, 900, 0.02) }, "gc-locker?", "", ""},
		{"throttled pauses", newG1(), func(f fixture) { f.Run.Throttled, f.GC.CPU.StarvedPauses = 4*units.Hour, ruletest.NewGroup(200, 0.1) }, "cpu-throttled", "", "Also seen"},
		{"CPU-bound application at quota", newG1(), func(f fixture) { f.Run.Throttled = 4 * units.Hour }, "cpu-throttled?", "", ""},
		{"swapping", newG1(), func(f fixture) { f.GC.CPU.StarvedPauses = ruletest.NewGroup(20, 1) }, "gc-starved", "", ""},
		{"single blocked pause", newG1(), func(f fixture) { f.GC.CPU.StarvedPauses = ruletest.NewGroup(1, 9) }, "", "", ""},
		{"huge pages", newG1(), func(f fixture) { f.GC.CPU.HighSysPauses = ruletest.NewGroup(20, 1) }, "gc-system-time", "", ""},
		{"thread dumps", newG1(), func(f fixture) {
			f.GC.Safepoints = stats.Safepoints{Count: 40000, Total: units.Hour, ByName: []stats.Group{{Name: "ThreadDump", Count: 36000, Total: 3500}}}
		}, "safepoint-time", "", "ThreadDump"},

		{"pause limit within G1's range", newParallel("-Xmn600m"), func(f fixture) { f.MaxPause = 0.15; f.AddPauses(gclog.Full, gclog.CauseErgonomics, 2, 0.8) },
			"collector-for-goal", "-XX:+UseG1GC -XX:MaxGCPauseMillis=100", ""},
		{"pause limit requiring ZGC", newG1(), func(f fixture) { f.MaxPause = 0.005 }, "collector-for-goal", "-XX:+UseZGC -XX:+ZGenerational", ""},
		{"pause limit met", newG1(), func(f fixture) { f.MaxPause = 0.1 }, "", "", ""},
		{"throughput", ruletest.NewService(25, jvm.ZGC), func(f fixture) { f.Goal, f.GC.Cycles.Total = advisor.Throughput, 3*units.Hour }, "collector-for-goal", "-XX:+UseParallelGC", ""},
		{"footprint", newG1(), func(f fixture) {
			f.Goal = advisor.Footprint
			f.SetLiveSet(ruletest.Constant(100))
		}, "collector-for-goal heap-too-large", "-XX:+UseSerialGC -Xmx400m", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.mutate(c.fixture)
			advice := advisor.Advise(c.fixture.Facts(), listRuntimeRules())
			var ids []string
			var text string
			for _, finding := range advice.Findings {
				id := string(finding.Rule)
				if finding.Severity == advisor.Info {
					id += "?"
				}
				ids, text = append(ids, id), text+fmt.Sprintf("%s. %s\n", finding.Message, finding.Detail)
			}
			if strings.Join(ids, " ") != c.ruleIDs || strings.Join(advice.Patch.Add, " ") != c.added || !strings.Contains(text, c.substring) {
				t.Errorf("got %v adding %v, want [%s] adding [%s] and containing %q\n%s", ids, advice.Patch.Add, c.ruleIDs, c.added, c.substring, text)
			}
		})
	}
}
