package scan

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// newFixSettings returns settings with one rule, which removes every option that has a diagnostic on JDK 21.
func newFixSettings() Settings {
	removeRejected := advisor.Rule{ID: "rejected-option", Check: func(facts *advisor.Facts) (findings []advisor.Finding) {
		for _, diagnostic := range facts.Outcome.Diagnostics {
			findings = append(findings, advisor.Finding{
				Severity: advisor.Error, Option: diagnostic.Option, IsRepair: true, Fix: jvm.Patch{Remove: []string{diagnostic.Option.Text}},
			})
		}
		return findings
	}}
	target := hotspot.Target{Release: flagdb.NewestUpdate(21), VM: flagdb.HotSpot}
	return Settings{Mode: Fix, Stated: target, Rules: append([]advisor.Rule{{ID: ruleid.UnreadableFile}, {ID: ruleid.ImageJDK}, {ID: ruleid.ManualRepair}}, removeRejected)}
}

func writeTempFile(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRepairEncodingsAndLineEndings(t *testing.T) {
	encodings := map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "UTF-8 with a BOM": unicode.UTF8BOM, "Windows-1252": charmap.Windows1252,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	for name, encoding := range encodings {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			encode := func(text string) []byte {
				encoded, _ := encoding.NewEncoder().Bytes(bytes.ReplaceAll([]byte(text), []byte("\n"), []byte(end)))
				return encoded
			}
			path := writeTempFile(t, "start.sh", encode("# café\nOPTS=\"-Dé=1 -XX:+AggressiveOpts \\\n  -XX:+UseSplitVerifier \\\n  -Xmx1g\""))
			result, err := Paths(t.Context(), []string{path}, newFixSettings())
			actual, _ := os.ReadFile(path)
			if expected := encode("# café\nOPTS=\"-Dé=1 \\\n  -Xmx1g\""); err != nil || !bytes.Equal(actual, expected) {
				t.Errorf("%s, %q: %q, %v", name, end, actual, err)
			} else if origin := result.Repairs[0].Changes[0].Option.Origin; origin.Line != 2 || origin.Column != 13 {
				t.Errorf("%s, %q: at %d:%d", name, end, origin.Line, origin.Column)
			}
		}
	}
}

func TestRepairHardLinkRejection(t *testing.T) {
	content := []byte("JAVA_OPTS=-XX:+AggressiveOpts\n")
	path := writeTempFile(t, "start.sh", content)
	if err := os.Link(path, path+".other"); err != nil {
		t.Fatal(err)
	}
	result, _ := Paths(t.Context(), []string{path}, newFixSettings())
	actual, _ := os.ReadFile(path)
	remaining, _ := os.ReadDir(filepath.Dir(path))
	if !result.Failed || result.Findings[len(result.Findings)-1].Rule != ruleid.ManualRepair || !bytes.Equal(actual, content) || len(remaining) != 2 {
		t.Errorf("%q, %v, %+v", actual, remaining, result)
	}
}

func TestPartialRepair(t *testing.T) {
	const unrepairable = "FROM x\nENV A_OPTS -Xmx1g \\\n# why\n  -XX:+AggressiveOpts\nUSER app\n"
	path := writeTempFile(t, "Dockerfile", []byte(unrepairable+"ENV B_OPTS=-XX:+UseSplitVerifier\n"))
	result, _ := Paths(t.Context(), []string{path}, newFixSettings())
	actual, _ := os.ReadFile(path)
	if string(actual) != unrepairable+"ENV B_OPTS=\"\"\n" || len(result.Findings) != 2 || result.Findings[1].Rule != ruleid.ManualRepair {
		t.Errorf("%q, %+v", actual, result.Findings)
	}
}

func TestFileSizeLimit(t *testing.T) {
	path := writeTempFile(t, "huge.yaml", make([]byte, maxFileSize+1))
	if result, _ := Paths(t.Context(), []string{path}, newFixSettings()); !result.Failed || result.Findings[0].Message.String() != "cannot be checked: size limit exceeded: the file is larger than 16 MB" {
		t.Errorf("%+v", result)
	}
}

func TestPartialRepairWithManyRejections(t *testing.T) {
	unrepairable := strings.Repeat("GC=-XX:+AggressiveOpts\njava \"$GC\" Main\n", 2*maxAttempts)
	path := writeTempFile(t, "start.sh", []byte(unrepairable+"java -XX:+AggressiveOpts Main\n"))
	result, _ := Paths(t.Context(), []string{path}, newFixSettings())
	if actual, _ := os.ReadFile(path); string(actual) != unrepairable+"java Main\n" || len(result.Findings) != 4*maxAttempts {
		t.Errorf("%d findings in %q", len(result.Findings), actual)
	}
}
