package report

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"jvet/testdata/jdks"
)

// FuzzRead renders any document that Read accepts in every format, and compares it with another.
func FuzzRead(f *testing.F) {
	for _, name := range []string{"analyze.json", "check.json", "check-files.json", "run.json"} {
		stored, err := os.ReadFile(jdks.TestdataPath("stored", name))
		var compact bytes.Buffer
		if err != nil || json.Compact(&compact, stored) != nil {
			f.Fatalf("%s: %v", name, err)
		}
		f.Add(compact.Bytes())
	}
	small, _ := json.Marshal(newSampleReport())
	f.Add(small)
	f.Add([]byte(`{"schema":1,"run":{},"gc":{"pauses":-1,"elapsed_s":1e308,"timeline":[{}],"pause_histogram":[{}],"recent":{}},"findings":[{}]}`))
	f.Fuzz(func(t *testing.T, document []byte) {
		r, err := Read(bytes.NewReader(document))
		if err != nil {
			return
		}
		check := func(result Writable, format Format) {
			var output strings.Builder
			if err := result.Write(&output, format); err != nil {
				t.Errorf("%s: %v", format, err)
			}
			if (format == Text || format == GitHub) && strings.Contains(output.String(), "\x1b") {
				t.Errorf("%s has an escape character: %q", format, &output)
			}
		}
		for _, format := range []Format{Text, JSON, JSONLine, HTML, Prometheus, SARIF, GitHub} {
			check(r, format)
		}
		if r.GC != nil {
			check(Comparison{Reports: []Report{r, newSampleReport(), r}}, Text)
		}
	})
}
