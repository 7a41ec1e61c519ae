package report

import (
	"bytes"
	"regexp"
	"testing"

	"jvet/advisor"
	"jvet/advisor/nativemem"
	"jvet/flagdb/units"
)

func newBreakdownReport() Report {
	r := newSampleReport()
	var usage nativemem.Usage
	for second := range units.Bytes(5) {
		usage.Add(nativemem.Sample{Uptime: units.Seconds(second), Heap: 100 * units.MB, Metaspace: 20 * units.MB, CodeCache: 2 * units.MB, Malloc: 50 * second * units.MB})
	}
	r.Run.NativeMemory, r.Run.Threads.Count, r.Run.PeakRSS = usage.Snapshot(), 31, 330*units.MB
	r.Run.Memory = []advisor.MemorySample{{Uptime: 4, RSS: 330 * units.MB}}
	return r
}

func assertMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("no match for %s in:\n%s", pattern, text)
		}
	}
}

func TestBreakdownInEachFormat(t *testing.T) {
	r := newBreakdownReport()
	assertMatches(t, renderReport(t, r, Text), `322 MB = malloc 200 \+ heap 100 \+ metaspace 20 \+ rest 2\n`, `malloc by 100 MB \(50 MB/s\)`)
	assertMatches(t, renderReport(t, r, Prometheus), `jvet_memory_bytes\{pid="7",part="code_cache"\} 2.097152e\+06`, `jvet_threads\{pid="7"\} 31`)
	assertMatches(t, renderReport(t, r, HTML), `(?s)class="red line".*class="malloc area" d="M0.00 100V.*V100z".*class="heap area"`, `<td>total</td><td>322 MB`)
	assertMatches(t, renderReport(t, r, JSONLine), `"growth":\[[^]]*\]\}`)
	if len(r.Run.NativeMemory.Samples) != 5 {
		t.Error("rendering a JSON line removed the report's samples")
	}
}

func TestComparisonOfRuns(t *testing.T) {
	killed, log := newBreakdownReport(), newSampleReport()
	killed.Run.OOMKilled, killed.Run.PeakRSS, log.Run = true, 495*units.MB, nil
	var text bytes.Buffer
	if err := (Comparison{Reports: []Report{newBreakdownReport(), killed, log}}).Write(&text, Text); err != nil {
		t.Fatal(err)
	}
	assertMatches(t, text.String(), `exit status +0 +OOM-killed +-`, `peak RSS +330 MB +495 MB \(\+50%\) +-`, `malloc at peak memory +200 MB`)
}

func TestLongestStallInSummary(t *testing.T) {
	r := newSampleReport()
	r.GC.Safepoints.Max = 0.06
	assertMatches(t, renderReport(t, r, Text), `longest 54 ms\n`)
	r.GC.Safepoints.Max = 2
	assertMatches(t, renderReport(t, r, Text), `longest stall 2.0 s`)
}
