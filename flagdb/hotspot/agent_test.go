package hotspot_test

import (
	"archive/zip"
	"bytes"
	"os"
	"strings"
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/launcher/hostfs"
)

func buildJar(t *testing.T, manifest string, padding int) []byte {
	var jar bytes.Buffer
	w := zip.NewWriter(&jar)
	for name, content := range map[string]string{"META-INF/MANIFEST.MF": manifest, "padding": strings.Repeat("x", padding)} {
		entry, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = entry.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return jar.Bytes()
}

func TestAgentJarValidation(t *testing.T) {
	t.Chdir(t.TempDir())
	target := newTarget(t, "21", recordingHost)
	target.Host = hostfs.Local{}
	large := buildJar(t, "Premain-Class: a.Agent\n", 2<<20)
	for name, c := range map[string]struct {
		content []byte
		want    flagdb.Verdict
	}{
		"agent":      {buildJar(t, "Premain-Class: a.Agent\n", 0), flagdb.Starts},
		"large":      {large, flagdb.Starts},
		"library":    {buildJar(t, "Main-Class: a.Main\n", 0), flagdb.Fails},
		"truncated":  {large[:len(large)/2], flagdb.Fails},
		"error page": {[]byte("<html>Not Found</html>"), flagdb.Fails},
		"empty":      {nil, flagdb.Fails},
	} {
		if err := os.WriteFile("agent.jar", c.content, 0o600); err != nil {
			t.Fatal(err)
		}
		if outcome := hotspot.Evaluate(target, jvm.NewOptions("-javaagent:agent.jar=a=b")); outcome.Verdict != c.want {
			t.Errorf("%s: got %s (%s), want %s", name, outcome.Verdict, formatDiagnostics(outcome), c.want)
		}
	}
}
