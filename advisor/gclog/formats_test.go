package gclog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// sample is a log excerpt in a format that no installable JDK produces on demand.
type sample struct {
	name          string
	text          string
	collector     jvm.Collector
	pauses        string // as recorder.formatPauses returns them
	unparsedLines []int
}

var legacySamples = []sample{
	{"promotion failure with an interleaved concurrent phase", joinLines(
		"7.100: [GC 7.100: [ParNew (0: promotion failure size = 3)  (promotion failed): 900K->950K(1000K), 0.0100000 secs]7.110: [CMS7.200: [CMS-concurrent-mark: 0.300/0.400 secs] [Times: user=0.60 sys=0.00, real=0.40 secs]",
		" (concurrent mode failure): 3000K->2000K(4000K), 0.5000000 secs] 3900K->2000K(5000K), [CMS Perm : 70K->70K(200K)], 0.5200000 secs] [Times: user=0.52 sys=0.00, real=0.52 secs]",
	), jvm.CMS, "full 520 !0101", nil},
	{"young collection inside a remark", joinLines(
		"3.000: [GC[YG occupancy: 700 K (1000 K)]3.000: [GC 3.000: [ParNew: 700K->50K(1000K), 0.0040000 secs] 2700K->2060K(5000K), 0.0041000 secs] [Times: user=0.01 sys=0.00, real=0.00 secs]",
		"3.004: [Rescan (parallel) , 0.0010000 secs]3.005: [weak refs processing, 0.0001000 secs] [1 CMS-remark: 2010K(4000K)] 2060K(5000K), 0.0060000 secs]",
	), jvm.CMS, "remark 6", nil},
	{"decimal commas and incremental mode", joinLines(
		"1,250: [GC 1,250: [ParNew: 900K->90K(1000K), 0,0020000 secs] 1900K->1100K(5000K) icms_dc=5 , 0,0025000 secs]",
	), jvm.CMS, "young 2.5", nil},
	{"adaptive CMS", joinLines(
		"1.000: [GC [1 ASCMS-initial-mark: 2000K(4000K)] 2500K(5000K), 0.0010000 secs]",
		"1.500: [GC 1.500: [ASParNew: 900K->900K(1000K), 0.0000200 secs]1.500: [ASCMS: 3900K->1000K(4000K), 0.0300000 secs] 4800K->1000K(5000K), 0.0310000 secs]",
	), jvm.CMS, "initial mark 1, full 31", nil},
	{"JDK 5 without details", joinLines(
		"[ParNew 900K->100K(5000K), 0.0030000 secs]", "[GC 2500K(5000K), 0.0010000 secs]", "[GC 2600K(5000K), 0.0020000 secs]",
		"[Full GC[Unloading class demo.Generated1]", "[Unloading class demo.Generated2]", " 4000K->900K(5000K), 0.0400000 secs]",
	), jvm.CMS, "young 3, initial mark 1, remark 2, full 40", nil},
	{"failed scavenge, and text directly after the name", joinLines(
		"2.000: [GC-- [PSYoungGen: 900K->900K(1000K)] 4500K->4900K(5000K), 0.0070000 secs]",
		"2.100: [GCAdaptiveSizeStart: 2.104 collection: 9", " [PSYoungGen: 900K->90K(1000K)] 1900K->1100K(5000K), 0.0040000 secs]",
		"2.200: [Full GC (System) [PSYoungGen: 90K->0K(1000K)] [PSOldGen: 1010K->800K(4000K)] 1100K->800K(5000K) [PSPermGen: 70K->70K(200K)], 0.0200000 secs]",
	), jvm.Parallel, "young 7 !0100, young 4, full 20 (System.gc())", nil},
	{"heap printed inside the pause", joinLines(
		"4.000: [GC {Heap before gc invocations=3:", " def new generation   total 1000K, used 900K [0x10000000, 0x10100000, 0x10100000)",
		"4.000: [DefNew: 900K->90K(1000K), 0.0020000 secs] 1900K->1100K(5000K)Heap after gc invocations=4:",
		" tenured generation   total 4000K, used 1010K [0x10100000, 0x10500000, 0x10500000)", "}", ", 0.0030000 secs]",
	), jvm.Serial, "young 3", nil},
	{"early G1", joinLines(
		"0.500: [GC pause (young)0.504:  (initial-mark)0.504: [GC concurrent-mark-start]", ", 0.00400000 secs]", "   [ 9M->4M(32M)]",
		"0.600: [GC remark, 0.0010000 secs]", "0.610: [GC cleanup 6M->5M(32M), 0.0002000 secs]",
		"0.700: [GC pause (partial) (to-space overflow) 30M->29M(32M), 0.0500000 secs]",
		"0.800: [GC concurrent-string-deduplication, 40.0K->8.0K(32.0K), avg 80.0%, 0.0003000 secs]",
	), jvm.G1, "young 4, remark 1, cleanup 0.2, mixed 50 !1000", nil},
	{"Shenandoah on JDK 8", joinLines(
		"1.000: [Pause Init Mark, start]", "    Using 2 of 2 workers for init marking", "1.001: [Pause Init Mark, 0.500 ms]",
		"1.001: [Concurrent marking 20M->22M(64M), 9.000 ms]", "1.010: [Pause Final MarkTotal Garbage: 12M", " 22M->15M(64M), 1.500 ms]",
		"Pause Init Mark (G)                 600 us", "1.100: [Pause Full 60M->9000K(64M), 30.000 ms]",
	), jvm.Shenandoah, "initial mark 0.5, remark 1.5, full 30", nil},
	{"truncated lines in the middle and at both ends", joinLines(
		": 900K->90K(1000K), 0.0020000 secs] 1900K->1100K(5000K), 0.0021000 secs]",
		"5.000: [GC 5.000: [DefNew: 900K->90K(1000K), 0.0020000 secs] 1900K->1100K(5000K), 0.0022000 secs]",
		"6.000: [GC 6.000: [DefNew: 900K->9",
		"7.000: [GC 7.000: [DefNew: 900K->90K(1000K), 0.0020000 secs] 1900K->1100K(5000K), 0.0023000 secs]",
		"1100K(5000K), 0.0024000 secs]",
		"9.000: [GC 9.000: [DefNew: 900K->90K(1000K), 0.0020000 secs] 1900K->1100K(5000K), 0.002",
	), jvm.Serial, "young 2.2, young 2.3", []int{3, 5}},
	{"a pause within a phase of precleaning", joinLines(
		"1.000: [GC 1.000: [ParNew: 900K->90K(1000K), 0.0020000 secs] 1900K->1100K(5000K), 0.0021000 secs]",
		"2.000: [Preclean SoftReferences2.000: [GC 2.000: [ParNew: 900K->90K(1000K), 0.0020000 secs] 1900K->1100K(5000K), 0.0030000 secs]",
		", 0.0040000 secs]2.004: [CMS-concurrent-preclean: 0.001/0.004 secs]",
	), jvm.CMS, "young 2.1, young 3", nil},
	{"remark without details or initial mark", joinLines(
		"2.000: [GC 2.000: [GC 900K->800K(5000K), 0.0030000 secs]", " 800K(5000K), 0.0050000 secs]",
	), jvm.CMS, "remark 5", nil},
	{"G1 with only a full collection", joinLines(
		"5.000: [Full GC 30M->20M(32M), 0.5000000 secs]", "   [Eden: 0.0B(1.0M)->0.0B(1.0M) Survivors: 0.0B->0.0B Heap: 30.0M(32.0M)->20.0M(32.0M)]",
	), jvm.G1, "full 500", nil},
	{"long statistics within a pause of Shenandoah", joinLines(
		"1.010: [Pause Final MarkTotal Garbage: 12M", strings.Repeat("Garbage to be collected: 10M (83% of total), 40 regions\n", 20)+" 22M->15M(64M), 1.500 ms]",
	), jvm.Shenandoah, "remark 1.5", nil},
	{"interleaved timestamp around the name", joinLines(
		"1.000: 2020-01-01T00:00:00.000+0100[GC: 1.000 2500K(5000K): , 0.0010000 secs][CMS-concurrent-mark-start]",
	), jvm.CMS, "initial mark 1", nil},
	{"a safepoint line written into an event", joinLines(
		"Application time: 0.5000000 seconds1.000: [GC 1.000: [DefNew", ": 900K->90K(1000K), 0.0020000 secs] 1900K->1100K(5000K), 0.0030000 secs]",
	), jvm.Serial, "young 3", nil},
	{"an event written into the rows of a printout", joinLines(
		"1.000: [GC pause (young), 0.0010000 secs]", "   [Clear CT: 0.1 ms]", "   [Other: 0.1 ms]2.000: [GC pause (young) [G1Ergonomics target: 9.0 ms]",
		", 0.0020000 secs]", " garbage-first heap   total 9K, used 5K [0x1000, 0x2000, 0x3000)3.000: [GC pause (young)", ", 0.0030000 secs]",
	), jvm.G1, "young 1, young 2, young 3", nil},
	{"a pause with no sizes", joinLines(
		"1.000: [GC , 0.0020000 secs]", "1.002: [Full GC  900K->90K(5000K), 0.0200000 secs]", "[GC, 0.0030000 secs]",
	), jvm.UnknownCollector, "young 2, full 20, young 3", nil},
	{"the cause after the kind", joinLines(
		"1.000: [GC pause (young) (GCLocker Initiated GC) (to-space exhausted), 0.0030000 secs]",
	), jvm.G1, "young 3 (GCLocker Initiated GC) !1000", nil},
}

var unifiedSamples = []sample{
	{"full inside young, without start lines", joinLines(
		"[1.000s][info][gc] Using Serial",
		"[2.000s][info][gc] GC(3) Pause Full (Allocation Failure) 60M->9M(61M) 7.000ms",
		"[2.000s][info][gc] GC(2) Pause Young (Allocation Failure) 60M->9M(61M) 7.200ms",
		"[3.000s][info][gc] GC(4) Pause Full (System.gc()) 20M->9M(61M) 1.000ms",
		"[4.000s][info][gc] GC(5) Pause Young (Allocation Failure) 26M->9M(61M) 2.000ms",
	), jvm.Serial, "full 7.2 (Allocation Failure), full 1 (System.gc()), young 2 (Allocation Failure)", nil},
	{"young inside a remark", joinLines(
		"[2.000s] GC(8) Pause Young (CMS Final Remark) 40M->30M(61M) 2.000ms", "[2.000s] GC(8) User=0.00s Sys=0.00s Real=0.00s",
		"[2.001s] GC(7) Pause Remark 40M->30M(61M) 3.000ms",
	), jvm.CMS, "remark 3", nil},
	{"G1 with no header", joinLines(
		"[5,000s][info ][gc] GC(70) Pause Young (Mixed) (G1 Evacuation Pause) (Evacuation Failure: Allocation) 60M->58M(64M) 1,500ms",
		"[6,000s][info ][gc] GC(71) Pause Initial Mark (G1 Humongous Allocation) 60M->50M(64M) (5,998s, 6,000s) 2,000ms",
	), jvm.G1, "mixed 1.5 (G1 Evacuation Pause) !1000, young 2 (G1 Humongous Allocation)", nil},
	{"statistics that look like pauses", joinLines(
		"[1.000s][info][gc,phases] GC(0) Y: Pause Mark Start (Major) 0.012ms", "[1.010s][info][gc,phases] GC(1) y: Pause Mark End 0.020ms",
		"[1.010s][trace][gc,phases] GC(1) y: Pause Roots Setup (VM Thread) 0.001ms",
		"[9.000s][info][gc,stats ]   Old Pause: Pause Mark End     0.000 / 0.000     0.020 / 0.020     ms",
	), jvm.ZGC, "initial mark 0.012, remark 0.02", nil},
	{"debug lines with no decorations", joinLines(
		"Using Parallel", "GC(0) Pause Young (Allocation Failure) 9M->1M(20M) 2.000ms", "    Tenured generation:     37.04	  (no change)",
	), jvm.Parallel, "young 2 (Allocation Failure)", nil},
	{"Shenandoah with only a full collection", joinLines(
		"[1.000s] Cancelling GC: Allocation Failure", "[2.000s] GC(7) Pause Full 60M->9M(64M) 30.000ms",
	), jvm.Shenandoah, "full 30", nil},
	{"ZGC pause phases", joinLines(
		"[1.000s] GC(0) Pause Retire TLABS (VM Thread) 0.013ms", "[1.000s] GC(0) Pause Mark Try Complete (ZWorker#1) 0.002ms", "[1.000s] GC(0) Pause Mark End 0.400ms",
	), jvm.ZGC, "remark 0.4", nil},
	{"wrapped within the GC(n) prefix", joinLines(
		"[1.000s][info][gc] GC(0) Y: Pause Mark Start 0.010ms", "[1.001s][info][gc] GC(0) Y: Pau", "se Mark End 0.020ms",
		"[1.002s][info][gc] G", "C(0) Y: Pause Relocate Start 0.030ms",
	), jvm.ZGC, "initial mark 0.01, remark 0.02, relocate 0.03", nil},
	{"wrapped within its cause", joinLines(
		"[1.000s][info][gc] GC(0) Pause Full (System.", "gc()) 9M->1M(20M) 2.000ms",
	), jvm.UnknownCollector, "full 2 (System.gc())", nil},
	{"truncated and unknown lines", joinLines(
		"[1.000s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 20M->4M(6",
		"[2.000s][info][gc] GC(1) Pause Young (Normal) (G1 Eva[3.000s][info][gc] GC(2) Pause Cleanup 9M->9M(64M) 0.100ms",
		"[4.000s][info][gc] GC(3) Pause Sideways 9M->9M(64M) 5.000ms",
		"Pause for thought 1.500ms",
		"no newline from the application[5.000s][info][gc] GC(4) Pause Remark 9M->9M(64M) 0.700ms",
	), jvm.G1, "cleanup 0.1, remark 0.7", []int{1, 2, 3}},
}

var openJ9Samples = []sample{
	{"gencon", joinLines(
		`<verbosegc xmlns="http://www.ibm.com/j9/verbosegc" version="0123abc">`,
		`<initialized id="1" timestamp="2024-05-01T10:00:00.000">`, `  <attribute name="gcPolicy" value="-Xgcpolicy:gencon" />`,
		`  <attribute name="maxHeapSize" value="0x4000000" />`, `</initialized>`,
		`<exclusive-start id="2" timestamp="2024-05-01T10:00:01.000" intervalms="1000.0">`, `</exclusive-start>`,
		`<af-start id="3" totalBytesRequested="24" />`, `<gc-start id="4" type="scavenge">`,
		`  <mem-info id="5" free="1000" total="9900" percent="10">`, `    <mem type="nursery" free="0" total="3900">`,
		`      <mem type="allocate" free="0" total="3000" />`, `      <mem type="survivor" free="0" total="900" />`, `    </mem>`,
		`    <mem type="tenure" free="1000" total="6000" />`, `  </mem-info>`, `</gc-start>`,
		`<gc-end id="6" type="scavenge" durationms="2.000" usertimems="3.000" systemtimems="1.000">`,
		`  <mem-info id="7" free="3500" total="9900" percent="35">`, `    <mem type="nursery" free="2800" total="3900">`,
		`      <mem type="allocate" free="2800" total="3000" />`, `      <mem type="survivor" free="0" total="900" />`, `    </mem>`,
		`    <mem type="tenure" free="700" total="6000" />`, `  </mem-info>`, `</gc-end>`,
		`<exclusive-end id="8" timestamp="2024-05-01T10:00:01.002"`, `durationms="2.500" />`,
		`<exclusive-start id="9" timestamp="2024-05-01T10:00:02.000" />`, `<sys-start reason="explicit" id="10" />`,
		`<gc-start id="11" type="global" /><gc-end id="12" type="global" />`, `<exclusive-end id="13" durationms="40.000" />`,
		`<exclusive-start id="14" timestamp="2024-05-01T10:00:03.000" />`,
	), jvm.OpenJ9, "young 2.5 (Allocation Failure), full 40 (System.gc())", nil},
	{"unknown line prefix", joinLines(
		`web> <con>`, `web> <exclusive-start id="2" timestamp="2024-05-01T10:00:01.000">`, `web> <gc-start id="4" type="scavenge">`,
		`web> <exclusive-end id="8" durationms="2.500" />`,
	), jvm.OpenJ9, "young 2.5", nil},
	{"J9 5", joinLines(
		`<af type="nursery" id="1" timestamp="Tue Jan 08 09:00:00 2008">`, `  <time exclusiveaccessms="0.020" />`,
		`  <nursery freebytes="0" totalbytes="3000" />`, `  <gc type="scavenger" id="1">`, `  </gc>`,
		`  <nursery freebytes="2500" totalbytes="3000" />`, `  <time totalms="6.000" />`, `</af>`,
		`<con event="kickoff" timestamp="Tue Jan 08 09:00:01 2008">`, `</con>`,
		`<con event="collection" id="1" timestamp="Tue Jan 08 09:00:02 2008">`, `  <gc type="global" id="1">`, `  </gc>`, `  <time totalms="50.000" />`, `</con>`,
	), jvm.OpenJ9, "young 6 (Allocation Failure), full 50 (Concurrent Collection)", nil},
}

var classicSamples = []sample{
	{"unknown line prefix", joinLines("web> <GC: freed 9 objects, 400 bytes in 3 ms, 50% free (500/1000)>"), jvm.Classic, "full 3", nil},
	{"wrapped", joinLines(
		"<GC: freed 900 objects, 40000 bytes in 12 ms, 50% free", "(50000/100000)>",
		"  <GC: init&scan: 1 ms, scan handles: 8 ms, sweep: 2 ms, compact: 1 ms>", "<GC: freed some objects>",
	), jvm.Classic, "full 12", []int{4}},
	{"IBM Classic VM", joinLines(
		"<AF[1]: Allocation Failure. need 500 bytes, 0 ms since last AF>", "<GC(1): GC cycle started Mon Mar  3 10:00:00 2003",
		"<GC(1): freed 400 bytes, 50% free (500/1000), in 7 ms>", "  <GC(1): mark: 5 ms, sweep: 2 ms, compact: 0 ms>",
		"<GC(2): GC cycle started Mon Mar  3 10:00:09 2003", "<GC(2): freed 300 bytes in 6 ms, 40% free (400/1000)>",
	), jvm.Classic, "full 7, full 6", nil},
}

func (r *recorder) formatPauses() string {
	var pauses []string
	for _, p := range r.Pauses {
		text := fmt.Sprintf("%s %.6g", p.Kind, float64(p.Duration/units.Millisecond))
		if p.Cause != "" {
			text += " (" + string(p.Cause) + ")"
		}
		if p.Failures != 0 {
			text += fmt.Sprintf(" !%04b", p.Failures)
		}
		pauses = append(pauses, text)
	}
	return strings.Join(pauses, ", ")
}

func TestParseSamples(t *testing.T) {
	for _, s := range slices.Concat(legacySamples, unifiedSamples, openJ9Samples, classicSamples) {
		t.Run(s.name, func(t *testing.T) {
			r, p := parseChunks(s.text)
			if collector, _ := p.Collector(); collector != s.collector || r.formatPauses() != s.pauses || !slices.Equal(r.UnparsedLines, s.unparsedLines) {
				t.Errorf("got %s: %s; unparsed %v\nwant %s: %s; unparsed %v", collector, r.formatPauses(), r.UnparsedLines, s.collector, s.pauses, s.unparsedLines)
			}
		})
	}
}

func TestPauseSizes(t *testing.T) {
	const k, m = units.KB, units.MB
	for name, c := range map[string]struct {
		text string
		want Pause
	}{
		"a printout that ends in a digit": {joinLines("[GC (Allocation Failure) AdaptiveSizeStop: collection: 1", " 900K->90K(5000K), 0.0010000 secs]"), Pause{
			Heap: Change{900 * k, 90 * k, 5000 * k},
		}},
		"legacy G1": {joinLines(
			"1.000: [GC pause (young), 0.0010000 secs]", "   [Parallel Time: 0.9 ms, GC Workers: 4]",
			"   [Eden: 8192.0K(8192.0K)->0.0B(7168.0K) Survivors: 0.0B->1024.0K Heap: 20.5M(64.0M)->14.0M(64.0M)]",
			" [Times: user=0.04 sys=0.01, real=0.02 secs]",
		), Pause{
			Heap: Change{20*m + 512*k, 14 * m, 64 * m}, Eden: Change{8 * m, 0, 7 * m}, Survivor: Change{0, m, 0},
			Young: Change{8 * m, m, 7 * m}, Old: Change{12*m + 512*k, 13 * m, 57 * m},
			Workers: 4, HasCPUTimes: true, User: 0.04, Sys: 0.01, Real: 0.02,
		}},
		"G1 region size inferred without a header": {joinLines(
			"[9.000s] GC(9) Eden regions: 10->0(9)", "[9.000s] GC(9) Survivor regions: 1->2(2)", "[9.000s] GC(9) Old regions: 4->5",
			"[9.000s] GC(9) Humongous regions: 2->1", "[9.000s] GC(9) Metaspace: 4000K->4000K(1056768K)",
			"[9.000s] GC(9) Pause Young (Normal) (G1 Evacuation Pause) 63M->29M(128M) 1.000ms",
		), Pause{
			Heap: Change{63 * m, 29 * m, 128 * m}, Eden: Change{40 * m, 0, 36 * m}, Survivor: Change{4 * m, 8 * m, 8 * m},
			Young: Change{44 * m, 8 * m, 44 * m}, Old: Change{24 * m, 24 * m, 84 * m}, Humongous: Change{8 * m, 4 * m, 0},
			Metaspace: Change{4000 * k, 4000 * k, 0},
		}},
		"OpenJ9": {openJ9Samples[0].text, Pause{
			Heap: Change{8000, 5500, 9000}, Young: Change{3000, 200, 3000}, Old: Change{5000, 5300, 6000},
			HasCPUTimes: true, User: 0.003, Sys: 0.001, Real: 0.002,
		}},
	} {
		r, _ := parseChunks(c.text)
		got := r.Pauses[0]
		got.Uptime, got.Duration, got.Kind, got.Cause = 0, 0, "", ""
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestHeaderFields(t *testing.T) {
	hotSpot := func(major, update int) flagdb.Build {
		return flagdb.Build{Release: flagdb.Release{Major: major, Update: update}, VM: flagdb.HotSpot}
	}
	for text, want := range map[string]Header{
		joinLines("OpenJDK 64-Bit Server VM (25.92-b14) ...", "Memory: 4k page, physical 2097152k(900k free)",
			"CommandLine flags:", "-XX:MaxHeapSize=1048576 -XX:OnError=kill -9 [%p]", "-XX:-UseCompressedOops"): {
			Build: hotSpot(8, 92), Memory: 2 * units.GB, MaxHeap: units.MB, NoCompressedOops: true,
			Options: []string{"-XX:MaxHeapSize=1048576", "-XX:OnError=kill -9 [%p]", "-XX:-UseCompressedOops"},
		},
		joinLines("[0.004s] Using G1", "[0.005s] Version: 21.0.2+13-LTS (release)", "[0.005s] CPUs: 16 total, 2 available",
			"[0.005s] Memory: 512M", "Memory: 7M", "[0.005s] Heap Region Size: 1M", "[0.005s] Heap Max Capacity: 128M", "[0.005s] Parallel Workers: 2"): {
			Build: hotSpot(21, 2), CPUs: 2, TotalCPUs: 16, Memory: 512 * units.MB, RegionSize: units.MB, MaxHeap: 128 * units.MB, ParallelWorkers: 2,
		},
	} {
		_, p := parseChunks(text)
		if diff := cmp.Diff(want, p.Header()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestSpanAndRestartCount(t *testing.T) {
	const young = " GC(0) Pause Young (Allocation Failure) 9M->1M(20M) 500.000ms"
	const legacy = "[GC 900K->90K(5000K), 0.5000000 secs]"
	for name, c := range map[string]struct {
		text       string
		start, end units.Seconds
		restarts   int
	}{
		"uptime":                  {joinLines("[10.000s]"+young, "[14.000s]"+young), 9.5, 14, 0},
		"milliseconds":            {joinLines("[1700000000000ms][10000ms][77]"+young, "[1700000004000ms][14000ms][77]"+young), 9.5, 14, 0},
		"dates across a zone":     {joinLines("[2024-03-31T01:59:58.000+0100]"+young, "[2024-03-31T03:00:02.000+0200]"+young), 0, 4.5, 0},
		"date in the prefix only": {joinLines("2024-01-01T00:00:10.000000000Z "+legacy, "2024-01-01T00:00:14.000000000Z "+legacy), 0, 4.5, 0},
		"from the launch":         {joinLines("[0.004s] Using Serial", "[14.000s]"+young), 0, 14, 0},
		"decreasing uptime":       {joinLines("10.000: "+legacy, "14.000: "+legacy, "1.000: "+legacy, "3.000: "+legacy), 10, 17, 1},
		"a second header":         {joinLines("[0.004s] Using Serial", "[2.000s]"+young, "[0.004s] Using Serial", "[5.000s]"+young), 0, 7, 1},
		"dated safepoint first": {joinLines(
			"2024-01-01T00:00:10.000+0000: 10.000: Total time for which application threads were stopped: 0.0001000 seconds",
			"2024-01-01T00:00:14.000+0000: 14.000: "+legacy), 10, 14.5, 0},
		"a later timestamp within the first pause": {joinLines("10.000: [GC pause (young)10.400: [GC concurrent-mark-start]", ", 0.5000000 secs]"), 10, 10.5, 0},
		"IBM's dates":                      {classicSamples[2].text, 0, 9.006, 0},
		"uptime appended to a zone offset": {joinLines("10.000: "+legacy, "2020-01-01T00:00:00.000+010012.000: "+legacy, "14.000: "+legacy), 10, 14.5, 0},
		"interleaved timestamps":           {joinLines("10.000: "+legacy, "10.60010.600: : [GC concurrent-mark-start]", "14.000: "+legacy), 10, 14.5, 0},
	} {
		r, p := parseChunks(c.text)
		if start, end, known := p.Span(); !known || start != c.start || end != c.end || r.RestartCount != c.restarts {
			t.Errorf("%s: %v to %v with %d restarts, want %v to %v with %d", name, float64(start), float64(end), r.RestartCount, float64(c.start), float64(c.end), c.restarts)
		}
	}
}
