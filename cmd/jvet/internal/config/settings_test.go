package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"jvet/flagdb"
	"jvet/flagdb/units"
	"jvet/launcher"
)

func loadFromText(t *testing.T, file string, flags map[string]string) (Settings, []InvalidValue) {
	t.Helper()
	path := filepath.Join(t.TempDir(), fileName)
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("JVET_CONFIG", path)
	s, invalid, err := Load(Sources{Env: os.Environ(), Flags: flags})
	if err != nil {
		t.Fatal(err)
	}
	s.File = ""
	return s, invalid
}

func TestSourcePrecedence(t *testing.T) {
	t.Setenv("JVET_GOAL", "latency")
	t.Setenv("JVET_SHOW", "findings")
	t.Setenv("JVET_MODE", "sideways")
	s, invalid := loadFromText(t, "mode = 'exec'\ngoal = 'footprint'\nshow = 'always'", map[string]string{"show": "never"})
	if s.Mode != launcher.ExecMode || s.Goal != "latency" || s.Show != "never" || len(invalid) != 1 {
		t.Errorf("%+v, invalid values %v", s, invalid)
	}
}

func TestFileEncodingVariants(t *testing.T) {
	const clean = "max_pause = '50ms'\nstrict = true\nreport = ['a.json', 'b.prom']\n[[options]]\njdk = '>=17'\nadd = ['-Xss1m']\n"
	want, _ := loadFromText(t, clean, nil)
	if want.MaxPause != 50*units.Millisecond || !want.Strict || len(want.ReportPaths) != 2 || len(want.selectOptions(flagdb.Newest())) != 1 {
		t.Fatalf("%+v", want)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "BOM": "\ufeff" + clean, "UTF-16": utf16,
		"typed": "# mine\n\nMax-Pause = 50\nSTRICT = 'Yes'\nreport = 'a.json, b.prom'\n[[Options]]\nJDK = '>=17'\nAdd = ['-Xss1m']",
	} {
		if got, invalid := loadFromText(t, text, nil); !cmp.Equal(got, want) || len(invalid) > 0 {
			t.Errorf("%s: %+v, invalid values %v", name, got, invalid)
		}
	}
}

func TestParsePause(t *testing.T) {
	for text, want := range map[string]units.Seconds{
		"250ms": 0.25, "250 MS": 0.25, "250": 0.25, "0,25s": 0.25, "2s": 2, "250 millis": 0.25, "1 sec": 1, "500µs": 0.0005,
		"0.25": 0, "1,000ms": 0, "2m": 0, "0": 0, "-5ms": 0, "ms": 0, "soon": 0, // rejected: 0.25 has no unit
	} {
		var got units.Seconds
		if err := parsePause(&got, text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"1h30m": 90 * time.Minute, "10 min": 10 * time.Minute, "1,5 Hours": 90 * time.Minute, "30 secs": 30 * time.Second,
		"30": 0, "-3s": 0, "0s": 0, "1e30s": 0,
	} {
		if got, ok := ParseDuration(text); ok != (want > 0) || ok && got != want {
			t.Errorf("%q: got %v, %v", text, got, ok)
		}
	}
}

func TestJDKRangeSyntax(t *testing.T) {
	releases := []flagdb.Release{{Major: 8, Update: 112}, {Major: 8, Update: 472}, {Major: 11, Update: 1}, {Major: 17, Update: 18}, {Major: 21, Update: 8}}
	for written, want := range map[string]string{
		`"1.8"`: "8u112 8u472", `1.8`: "8u112 8u472", `17`: "17.0.18", `"11-17"`: "11.0.1 17.0.18", `">1.8, <21"`: "11.0.1 17.0.18",
		`">=8u191, <11"`: "8u472", `"<1.8.0_191"`: "8u112", `"11.0.1 || 21.0.8"`: "11.0.1 21.0.8",
	} {
		s, _ := loadFromText(t, "[[options]]\nadd = ['-Xss1m']\njdk = "+written, nil)
		var matched []string
		for _, release := range releases {
			if len(s.selectOptions(release)) > 0 {
				matched = append(matched, release.String())
			}
		}
		if got := strings.Join(matched, " "); got != want {
			t.Errorf("jdk = %s matches %q, want %q", written, got, want)
		}
	}
}

func TestHomeExpansion(t *testing.T) {
	home, err := os.UserHomeDir()
	if err != nil {
		t.Skip(err)
	}
	s, _ := loadFromText(t, "java = '~/jdk'\nreport = 'a.json, ~/b.json'\nkeep_log = '~/gc.log'", nil)
	if s.Java != home+"/jdk" || s.ReportPaths[1] != home+"/b.json" || s.LogCopyPath != home+"/gc.log" {
		t.Errorf("%+v", s)
	}
}

func TestKeepLogRejectsStdout(t *testing.T) {
	if s, invalid := loadFromText(t, "keep_log = '/dev/stdout'", nil); s.LogCopyPath != "" || len(invalid) != 1 {
		t.Errorf("%q, invalid values %v", s.LogCopyPath, invalid)
	}
}
