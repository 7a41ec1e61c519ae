package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"jvet/advisor"
	"jvet/advisor/scan"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/rules"
	"jvet/testdata/jdks"
)

// repairCase is one directory of an archive in testdata/repair or testdata/gate.
type repairCase struct {
	name         string
	files, after map[string]string // a file without an entry in after must not change
	expectations string
}

// readRepairCases returns the cases of all archives in a directory of testdata. An entry without a slash starts a case and contains its expectations.
func readRepairCases(t *testing.T, directory string) (cases []repairCase) {
	paths, _ := filepath.Glob(jdks.TestdataPath(directory, "*.txtar"))
	for _, path := range paths {
		for _, file := range txtar.Parse([]byte(jdks.ReadText(t, path))).Files {
			name, isFile := strings.CutPrefix(file.Name, "./")
			if !isFile {
				cases = append(cases, repairCase{name, map[string]string{}, map[string]string{}, string(file.Data)})
			} else if name, isAfter := strings.CutSuffix(name, ".after"); isAfter {
				cases[len(cases)-1].after[name] = string(file.Data)
			} else {
				cases[len(cases)-1].files[name] = string(file.Data)
			}
		}
	}
	if len(cases) == 0 {
		t.Fatalf("testdata/%s has no cases", directory)
	}
	return cases
}

// TestRepairSafety repairs each case for JDK 21. Its expectations are lines of these forms:
//
//	without --jdk   JDK 21 is installed, and --jdk is not passed
//	path PATH       only that file is scanned
//	reports TEXT    a finding contains the text
//	no errors       no finding is an error
func TestRepairSafety(t *testing.T) {
	jdk21 := flagdb.Build{Release: flagdb.NewestUpdate(21), VM: flagdb.HotSpot}
	for _, c := range readRepairCases(t, "repair") {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(writeFiles(t, c.files))
			settings, path := scan.Settings{Mode: scan.Fix, Rules: rules.All(), Installed: func() flagdb.Build { return jdk21 }}, "."
			if !strings.Contains(c.expectations, "without --jdk") {
				settings.Stated.Build = jdk21
			}
			if _, rest, found := strings.Cut(c.expectations, "path "); found {
				path, _, _ = strings.Cut(rest, "\n")
			}
			result, err := scan.Paths(t.Context(), []string{path}, settings)
			if err != nil || result.Failed {
				t.Fatalf("scan: %v, %+v", err, result.Findings)
			}
			var report strings.Builder
			for _, f := range result.Findings {
				report.WriteString(f.Option.Origin.String() + ": " + f.Severity.String() + ": " + f.Message.String() + ". " + f.Detail.String() + "\n")
			}
			for line := range strings.Lines(c.expectations) {
				text, isReport := strings.CutPrefix(strings.TrimSpace(line), "reports ")
				if isReport && !strings.Contains(report.String(), text) || text == "no errors" && slices.ContainsFunc(result.Findings, func(f advisor.Finding) bool { return f.Severity == advisor.Error }) {
					t.Errorf("expected %q in:\n%s", text, &report)
				}
			}
			for name, expected := range c.files {
				if after, changes := c.after[name]; changes {
					expected = after
				}
				if diff := cmp.Diff(expected, jdks.ReadText(t, name)); diff != "" {
					t.Errorf("%s (-expected +actual):\n%s\n%s", name, diff, &report)
				}
			}
		})
	}
}

func TestRepairTomcatSetenv(t *testing.T) {
	scripts, _ := filepath.Glob("/usr/share/tomcat10/bin/*.sh")
	if len(scripts) == 0 {
		jdks.SkipOrFail(t, "tomcat10 is not installed")
	}
	files := map[string]string{"setenv.sh": `CATALINA_OPTS="$CATALINA_OPTS -XX:+UseConcMarkSweepGC"` + "\n" + `JAVA_OPTS="-Xmx1g -XX:MaxPermSize=256m"` + "\n"}
	for _, path := range scripts {
		files[filepath.Base(path)] = jdks.ReadText(t, path)
	}
	setenv := filepath.Join(writeFiles(t, files), "setenv.sh")
	settings := scan.Settings{Mode: scan.Fix, Stated: hotspot.Target{Release: flagdb.NewestUpdate(21), VM: flagdb.HotSpot}, Rules: rules.All()}
	if result, err := scan.Paths(t.Context(), []string{setenv}, settings); err != nil || len(result.Findings) > 0 {
		t.Errorf("%v, %+v\n%s", err, result.Findings, jdks.ReadText(t, setenv))
	}
}

// writeFiles writes executable files into a new directory.
func writeFiles(t *testing.T, files map[string]string) (directory string) {
	directory = t.TempDir()
	for name, content := range files {
		path := filepath.Join(directory, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	return directory
}
