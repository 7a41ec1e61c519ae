package cli

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jvet/advisor/report"
	"jvet/testdata/jdks"
)

// The files in testdata/stored were written or read by a released version. They are never regenerated,
// because every later release must read them without loss.

func TestReleasedReportRoundTrip(t *testing.T) {
	paths, _ := filepath.Glob(jdks.TestdataPath("stored", "*.json"))
	if len(paths) == 0 {
		t.Fatal("no stored reports")
	}
	for _, path := range paths {
		stored := jdks.ReadText(t, path)
		opened, err := report.Read(strings.NewReader(stored))
		if err != nil {
			t.Fatal(err)
		}
		var rewritten bytes.Buffer
		if err := opened.Write(&rewritten, report.JSON); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(parseJSONTree(t, stored), parseJSONTree(t, rewritten.String())); diff != "" {
			t.Errorf("%s changed in a round trip:\n%s", filepath.Base(path), diff)
		}
	}
}

func parseJSONTree(t *testing.T, text string) (tree map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatal(err)
	}
	return tree
}
