package hotspot_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/launcher/cmdline"
	"jvet/launcher/hostfs"
)

// TestRecordedVerdicts compares the model with the verdicts recorded from real JVMs. The file's header describes its
// format.
func TestRecordedVerdicts(t *testing.T) {
	text, err := os.ReadFile("testdata/verdicts.txt")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(createWorkingDirectory(t))
	verdicts := map[byte]flagdb.Verdict{'.': flagdb.Starts, 'w': flagdb.Warns, 'F': flagdb.Fails}
	var targets []hotspot.Target
	for line := range strings.Lines(string(text)) {
		if builds, isHeader := strings.CutPrefix(line, "# Builds:"); isHeader {
			for version := range strings.FieldsSeq(builds) {
				target := newTarget(t, version, recordingHost)
				target.Host = hostfs.Local{}
				targets = append(targets, target)
			}
		}
		if strings.HasPrefix(line, "#") {
			continue
		}
		recorded, fields, _ := strings.Cut(line, " ")
		var args []string
		if err := json.Unmarshal([]byte(fields), &args); err != nil || len(recorded) != len(targets) {
			t.Fatalf("cannot read %q: %v", line, err)
		}
		for i, target := range targets {
			outcome := cmdline.Parse(target.Release, append(args, "-cp", ".", "Noop"), nil).Evaluate(target)
			for _, diagnostic := range outcome.Diagnostics {
				if diagnostic.UnknownName != "" && !hotspot.MayHaveUnknownName(diagnostic.Option) {
					t.Errorf("JDK %s: MayHaveUnknownName(%s) is false, but it has %q", target.Release, diagnostic.Option.Text, diagnostic.UnknownName)
				}
			}
			if want, isRecorded := verdicts[recorded[i]]; isRecorded && outcome.Verdict != want {
				t.Errorf("JDK %s, %q: got %s (%s), the JVM's verdict is %s", target.Release, args, outcome.Verdict, formatDiagnostics(outcome), want)
			}
		}
	}
}
