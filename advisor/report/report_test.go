package report

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/stats"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

func newSampleReport() Report {
	exit := 0
	gc := &stats.Summary{
		Collector: jvm.Serial, PauseCount: 83, FullGCCount: 73, PauseTotal: 3.1, PauseMax: 0.054, PauseP99: 0.053, Elapsed: 4.2,
		LiveSet: 92 * units.MB, Histogram: []stats.Bin{{UpperBound: 0.05, Count: 80}, {UpperBound: 0.1, Count: 3}},
	}
	for i, heapAfterGC := range []units.Bytes{20, 70, 100, 127} {
		location := units.Seconds(i)
		gc.Timeline = append(gc.Timeline, stats.Bucket{Start: location, End: location, PauseCount: 1, FullGCCount: i / 2, PauseMax: 0.05, MinHeapAfterGC: heapAfterGC * units.MB})
	}
	return Report{
		Schema: Schema, JDK: flagdb.Build{Release: flagdb.Release{Major: 21, Update: 10}, VM: flagdb.HotSpot},
		Machine:    jvm.Machine{MemoryLimit: 512 * units.MB, CPUQuota: 2},
		Verdict:    flagdb.Starts,
		Ergonomics: jvm.Ergonomics{Collector: jvm.Serial, MaxHeap: 128 * units.MB},
		Run:        &advisor.Run{PID: 7, Ended: true, ExitCode: &exit, Elapsed: 4.2},
		GC:         gc, NonHeap: 39 * units.MB,
		Findings: []Finding{{
			Rule: "heap-too-small", Severity: advisor.Warning, Message: "the heap is too small for the live set",
			Detail: "The old generation was still full after 71 of 73 full collections. With no -Xmx the JVM took just 128 MB of the container.",
		}},
		Patch: jvm.Patch{Add: []string{"-Xmx384m"}},
	}
}

func renderReport(t *testing.T, r Report, format Format) string {
	t.Helper()
	var out bytes.Buffer
	if err := r.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextLayout(t *testing.T) {
	const want = `jvet: exit 0 after 4.2 s on JDK 21.0.10, Serial, heap 128 MB, container 512 MB and 2 CPUs
  paused 74% of the run: 83 pauses (73 full), p99 53 ms, longest 54 ms
  heap after GC  ▂▅▇█  92 MB live, 39 MB outside the heap

warning: the heap is too small for the live set [heap-too-small]
  The old generation was still full after 71 of 73 full collections. With no -Xmx the JVM took just
  128 MB of the container.

Next run, add: -Xmx384m
`
	if got := renderReport(t, newSampleReport(), Text); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestTextMaxLineWidth(t *testing.T) {
	r := newSampleReport()
	r.Findings[0].Message = strings.Repeat("a long conclusion ", 20)
	r.Run.OOMKilled = true
	for line := range strings.Lines(renderReport(t, r, Text)) {
		if utf8.RuneCountInString(line) > Width+1 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestTextWrappingWithLongFileName(t *testing.T) {
	r := newSampleReport()
	r.Run = nil
	for length := range 2 * Width {
		r.Source = "my logs/" + strings.Repeat("x", length)
		text := renderReport(t, r, Text)
		for _, phrase := range []string{r.Source, "JDK 21.0.10", "heap 128 MB", "container 512 MB and 2 CPUs"} {
			if !strings.Contains(text, phrase) {
				t.Fatalf("%q is split:\n%s", phrase, text)
			}
		}
	}
}

func TestTextWithCyclesAndNoLoggedPauses(t *testing.T) {
	r := newSampleReport()
	r.GC = &stats.Summary{Collector: jvm.ZGC}
	r.GC.Cycles.Count = 2
	if text := renderReport(t, r, Text); !strings.Contains(text, "2 concurrent cycles, whose pauses the log does not show") {
		t.Error(text)
	}
}

func TestPauseRatioIncludesTrailingIdleTime(t *testing.T) {
	r := newSampleReport()
	r.Run.Elapsed = 31
	if text := renderReport(t, r, Text); !strings.Contains(text, "paused 10% of the run") {
		t.Error(text)
	}
}

func TestNoFindingsMessageByExitCode(t *testing.T) {
	for exit, want := range map[int]string{0: "nothing to change\n", 143: "nothing to change\n", 1: "the program's own output\n"} {
		r := newSampleReport()
		r.Findings, r.Patch, r.Run.ExitCode = nil, jvm.Patch{}, &exit
		if text := renderReport(t, r, Text); !strings.HasSuffix(text, want) {
			t.Error(text)
		}
	}
}

func TestControlCharacterEscaping(t *testing.T) {
	const untrusted = "\x1b]0;x\a\n\u202e\"} 1<script>alert(1)</script>\xff"
	r := newSampleReport()
	r.JDK.Vendor, r.Options, r.Patch.Remove = untrusted, []string{untrusted}, []string{untrusted}
	r.GC.ByCause = []stats.Group{{Name: untrusted, Total: 1}}
	r.Findings[0] = Finding{Rule: "r", Severity: advisor.Error, Message: untrusted, Detail: untrusted, Origin: untrusted}
	if text := renderReport(t, r, Text); strings.ContainsAny(text, "\x1b\a\u202e") || !utf8.ValidString(text) {
		t.Errorf("text has control characters: %q", text)
	}
	if html := renderReport(t, r, HTML); strings.Contains(html, "<script") || strings.Contains(html, "ZgotmplZ") || strings.ContainsAny(html, "\x1b\a\u202e") {
		t.Errorf("HTML is not escaped:\n%s", html)
	}
	check := exec.Command(jdks.RequireTool(t, "promtool"), "check", "metrics")
	check.Stdin = strings.NewReader(renderReport(t, r, Prometheus))
	if output, err := check.CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%s", err, output)
	}
}

func TestPrometheusOmitsUnmeasuredMetrics(t *testing.T) {
	metrics := renderReport(t, newSampleReport(), Prometheus)
	for _, want := range []string{`jvet_gc_pauses_total{pid="7"} 83`, `jvet_findings{pid="7",rule="heap-too-small",severity="warning"} 1`} {
		if !strings.Contains(metrics, want+"\n") {
			t.Errorf("no %s in:\n%s", want, metrics)
		}
	}
	if strings.Contains(metrics, "promoted") {
		t.Errorf("promotion was not measured:\n%s", metrics)
	}
}

func TestJSONLineOmitsSeries(t *testing.T) {
	r := newSampleReport()
	if line := renderReport(t, r, JSONLine); strings.Count(line, "\n") != 1 || strings.Contains(line, "timeline") || r.GC.Timeline == nil {
		t.Errorf("got %s", line)
	}
}

func TestReadErrors(t *testing.T) {
	for text, want := range map[string]string{`{"schema": 2, "gc": []}`: "newer jvet", `{"name": "x"}`: "not a jvet report", `{"schema": 1,`: "unexpected EOF",
		`{"findings": [], "gc"`: "damaged", `{"schema": 1, "gc": {"recent": {"recent": {}}}}`: "nested"} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestComputeTicks(t *testing.T) {
	for want, ticks := range map[string][]tick{
		"0 MB 50 MB 100 MB":    computeTicks(0, float64(138*units.MB), byteUnits),
		"0 ms 0.01 ms 0.02 ms": computeTicks(0, 0.000026, timeUnits),
		"240 h 245 h 250 h":    computeTicks(239*3600, 251*3600, timeUnits),
		"0 s 1 s 2 s 3 s 4 s":  computeTicks(0, 4.2, timeUnits),
		"0 d 10 d 20 d 30 d":   computeTicks(0, 31*86400, timeUnits),
	} {
		var labels []string
		for _, tick := range ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEvidenceInJSON(t *testing.T) {
	r := Report{Schema: Schema, Findings: ConvertFindings([]advisor.Finding{
		{Severity: advisor.Info, Message: evidence.Format("%s", evidence.Bytes("heap", units.KB)), Detail: evidence.Format("%s", evidence.Options("option", "-Dkey=hunter2"))},
		{Severity: advisor.Info},
	})}
	line := renderReport(t, r, JSONLine)
	for _, want := range []string{`"evidence":{"heap_bytes":1024,"option":["-Dkey=` + jvm.Masked + `"]}`, `"evidence":{}`} {
		if !strings.Contains(line, want) {
			t.Errorf("no %s in %s", want, line)
		}
	}
	if decoded, err := Read(strings.NewReader(line)); err != nil || renderReport(t, decoded, JSONLine) != line {
		t.Errorf("round trip: %+v, %v", decoded, err)
	}
}
