package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

func TestSettingsFileLimits(t *testing.T) {
	for text, expected := range map[string]string{
		"a = " + strings.Repeat("[", 500_000):                                                       "more than 2000 tables",
		"a" + strings.Repeat(".a", 20_000) + " = 1":                                                 "more than 2000 tables",
		strings.Repeat("\n", int(maxSettingsSize)+1):                                                "larger than",
		"[[options]]\nadd = [" + strings.Repeat(`"-Da.b.c=[d]", '-De.f=g', # h.i`+"\n", 1000) + "]": "<nil>",
	} {
		var l loader
		path := filepath.Join(t.TempDir(), fileName)
		if err := errors.Join(os.WriteFile(path, []byte(text), 0o600), l.readFile(path)); !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("%.20q: error %v, expected %q", text, err, expected)
		}
	}
}

// FuzzSettingsFile decodes any text as jvet.toml, and uses what it accepts.
func FuzzSettingsFile(f *testing.F) {
	stored, err := os.ReadFile(jdks.TestdataPath("stored", "jvet.toml"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(stored))
	f.Add("max_pause = 0.5\nreport = [['~/a.json'], {a = 1}]\nmode = 1979-05-27\noptions = [{jdk = '1.8.0_191 - 11', add = ['--add-opens', '']}]")
	f.Add("[[options]]\njdk = 17\nadd = ['-Xmx', '1g', '@file']\n[options.nested]\n[goal]\na.b = nan")
	f.Fuzz(func(t *testing.T, text string) {
		var l loader
		if l.decodeFile(text) != nil {
			return
		}
		if !(l.MaxPause >= 0 && l.MaxPause < units.Seconds(1<<63)) {
			t.Errorf("max_pause is %v", float64(l.MaxPause))
		}
		for _, release := range []flagdb.Release{{}, {Major: 8, Update: 472}, flagdb.Newest()} {
			l.selectOptions(release)
		}
		l.EnabledRules()
	})
}

func TestReleasedSettingsFile(t *testing.T) {
	s, invalid := loadFromText(t, jdks.ReadText(t, jdks.TestdataPath("stored", "jvet.toml")), nil)
	if len(invalid) > 0 || s.MaxPause != 0.05 || len(s.ReportPaths) != 2 || !s.Fix || !s.Size || !s.TerminateOnThrashing || len(s.Options) != 2 {
		t.Errorf("got %+v, invalid values %v", s, invalid)
	}
}
