package report

import (
	"strings"
	"testing"

	"jvet/advisor/sizing"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

func TestSizingInEachFormat(t *testing.T) {
	r := newSampleReport()
	r.Sizing = maskSizing(&sizing.Recommendation{
		MemoryLimit: 288 * units.MB, CurrentLimit: 512 * units.MB, Saved: 224 * units.MB, CPURequest: 0.5, Heap: 192 * units.MB,
		Patch: jvm.Patch{Remove: []string{"-Dpassword=hunter2"}, Add: []string{"-Xmx192m", "-Xlog:<b>"}},
		Basis: sizing.Measured, Confidence: sizing.Low, Evidence: sizing.Evidence{PageCache: 200 * units.MB},
	})
	for format, fragments := range map[Format][]string{
		Text:       {"Sizing: memory limit 288 MB (saves 224 MB), CPU request 0.5", "With that limit, add: -Xmx192m", "Confidence is low", "cache."},
		JSON:       {`"memory_limit_bytes": 301989888`, `"cpu_request": 0.5`},
		HTML:       {"memory: 288Mi", "memory: 288M\n", "MemoryMax=288M", "&lt;b&gt;"},
		Prometheus: {`jvet_sizing_saved_bytes{pid="7"} 2.34881024e+08`, `jvet_sizing_info{pid="7",basis="measured",confidence="low"} 1`},
	} {
		output := renderReport(t, r, format)
		for _, fragment := range fragments {
			if !strings.Contains(output, fragment) || strings.Contains(output, "hunter2") {
				t.Errorf("%s lacks %q, or has a secret:\n%s", format, fragment, output)
			}
		}
	}
}

func TestSizingWithInsufficientEvidence(t *testing.T) {
	r := newSampleReport()
	r.Sizing = &sizing.Recommendation{MemoryLimit: 512 * units.MB, Basis: sizing.Insufficient, Reason: "the application was idle"}
	if text := renderReport(t, r, Text); !strings.HasSuffix(text, "Sizing: keep the limit of 512 MB for now: the application was idle\n") {
		t.Error(text)
	}
	if lines := r.FormatSizingLines(); lines != nil {
		t.Errorf("the termination log gets %q", lines)
	}
}
