package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/advisor/scan"
	"jvet/advisor/scan/toolchain"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/rules"
	"jvet/testdata/jdks"
)

// scanForReleases scans the working directory for a list such as "8,25".
func scanForReleases(t *testing.T, list string, mode scan.Mode) scan.Result {
	releases, err := parseReleases(list)
	if err != nil {
		t.Fatal(err)
	}
	last := len(releases) - 1
	settings := scan.Settings{Mode: mode, Rules: rules.All(), Stated: hotspot.Target{Release: releases[last], VM: flagdb.HotSpot}, EarlierReleases: releases[:last]}
	result, err := scan.Paths(t.Context(), []string{"."}, settings)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// TestGateFindings checks each case of testdata/gate, with both line endings. Its expectations are an optional line
// "jdk RELEASES", 25 by default, and a line "FILE:LINE SEVERITY RULE" for each warning and error. --fix must change
// only the files that have an .after entry.
func TestGateFindings(t *testing.T) {
	for _, c := range readRepairCases(t, "gate") {
		releases, expected := "25", c.expectations
		if rest, found := strings.CutPrefix(expected, "jdk "); found {
			releases, expected, _ = strings.Cut(rest, "\n")
		}
		for name, ending := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(c.name+" with "+name, func(t *testing.T) {
				files := map[string]string{}
				for name, content := range c.files {
					files[name] = strings.ReplaceAll(content, "\n", ending)
				}
				t.Chdir(writeFiles(t, files))
				var actual []string
				for _, f := range scanForReleases(t, releases, scan.Check).Findings {
					if f.Severity > advisor.Info {
						actual = append(actual, fmt.Sprintf("%s:%d %s %s\n", filepath.ToSlash(f.Option.Origin.File), f.Option.Origin.Line, f.Severity, f.Rule))
					}
				}
				if diff := gocmp.Diff(expected, strings.Join(actual, "")); diff != "" {
					t.Errorf("findings (-expected +actual):\n%s", diff)
				}
				scanForReleases(t, releases, scan.Fix)
				for name, content := range c.files {
					if diff := gocmp.Diff(strings.ReplaceAll(cmp.Or(c.after[name], content), "\n", ending), jdks.ReadText(t, name)); diff != "" {
						t.Errorf("%s after --fix (-expected +actual):\n%s", name, diff)
					}
				}
			})
		}
	}
}

// TestVersionConditionsOnRealJDKs runs scripts whose version test selects an option that no JDK accepts.
// jvet must report an error exactly if the script fails.
func TestVersionConditionsOnRealJDKs(t *testing.T) {
	const version = `v=$(java -version 2>&1 | awk -F '"' '/version/ {print $2}')` + "\n"
	tests := []string{
		version + `if [ "${v%%.*}" -ge 9 ]; then USE; fi`,
		version + `if [[ "$v" < "1.9" ]]; then USE; fi`,
		version + `if [ "$v" \> 9 ]; then USE; fi`,
		version + `[ "$v" -ge 11 ] 2>/dev/null || USE`,
		version + `case $v in 1.[78]*) ;; 11.*|17.*) ;; *) USE ;; esac`,
		version + `minor=$(echo $v | cut -d. -f2); if (( minor < 8 )); then USE; fi`,
		version + `if [[ $v =~ ^1\.8 ]]; then legacy=true; fi; if [ "$legacy" != true ]; then USE; fi`,
		version + `at_least() { if [ "${1%%.*}" -lt "$2" ]; then return 1; fi; return 0; }; if ! at_least "$v" 17; then USE; fi`,
		"n=`java -version 2>&1 | sed 's/.*version \"\\(.*\\)\\.\\(.*\\)\\..*\".*/\\1\\2/; 1q'`\n" + `if [ $n -lt 200 -a $n -ne 0 ]; then USE; fi`,
		`get_major() { java -version 2>&1 | head -1 | cut -d'"' -f2 | sed 's/^1\.//' | cut -d. -f1; }; test "$(get_major)" -le 11 && USE`,
		`java -version 2>&1 | grep -q '"1\.8'` + "\n" + `if [ $? -ne 0 ]; then USE; fi`,
		`if java -XX:+UseConcMarkSweepGC -version >/dev/null 2>&1; then USE; fi`,
		`if [ -f "$JAVA_HOME/lib/tools.jar" ]; then USE; fi`,
	}
	for _, major := range []int{8, 25} {
		home := filepath.Dir(filepath.Dir(jdks.RequireJava(t, major)))
		for _, test := range tests {
			// The launch is replaced in the real run, because only the branch matters.
			command := exec.Command("bash", "-c", strings.Replace(test, "USE", "exit 42", 1))
			command.Env = []string{"JAVA_HOME=" + home, "PATH=" + filepath.Join(home, "bin") + ":/usr/bin:/bin"}
			_ = command.Run()
			t.Chdir(writeFiles(t, map[string]string{"run.sh": strings.Replace(test, "USE", "OPTS=-XX:+UseNoSuchGC", 1)}))
			findings := scanForReleases(t, strconv.Itoa(major), scan.Check).Findings
			if isTaken := command.ProcessState.ExitCode() == 42; isTaken != slices.ContainsFunc(findings, func(f advisor.Finding) bool { return f.Rule == ruleid.UnknownOption }) {
				t.Errorf("JDK %d: the branch is taken: %v, findings %+v:\n%s", major, isTaken, findings, test)
			}
		}
	}
}

func TestToolchainFactsOnRealJDKs(t *testing.T) {
	for _, major := range []int{11, 17, 25} {
		bin := filepath.Dir(jdks.RequireJava(t, major))
		oldest := toolchain.OldestCompilerRelease(major)
		source := filepath.Join(writeFiles(t, map[string]string{"A.java": "class A {}"}), "A.java")
		for release, isAccepted := range map[int]bool{oldest: true, oldest - 1: false} {
			if out, err := exec.Command(filepath.Join(bin, "javac"), "--release", strconv.Itoa(release), source).CombinedOutput(); (err == nil) != isAccepted {
				t.Errorf("javac %d --release %d: %v: %s", major, release, err, out)
			}
		}
		for _, name := range []string{"javah", "xjc", "wsimport", "unpack200", "jjs", "rmic", "rmid"} {
			removal, _ := toolchain.Lookup(name)
			if _, err := exec.LookPath(filepath.Join(bin, name)); (err == nil) != (major < removal.Release) {
				t.Errorf("JDK %d, %s: %v; expected its removal in %d", major, name, err, removal.Release)
			}
		}
	}
}

// TestJointRepairScope repairs a GC log whose options are in two files, of which one may not be writable or checked.
func TestJointRepairScope(t *testing.T) {
	files := map[string]string{"a.sh": ". ./env.sh\njava $OPTS -Xloggc:gc.log Main\n", "env.sh": "OPTS='-Xmx1g -XX:+PrintGCDateStamps -XX:+PrintGCDetails'\n"}
	for name, c := range map[string]struct {
		args            []string
		hasHardLink     bool
		expectedStatus  int
		expectedMessage string
	}{
		"one path":  {[]string{"--fix", "a.sh"}, false, 1, "not under the paths that are checked"},
		"exclusion": {[]string{"--fix", "--exclude", "env.sh", "."}, false, 0, "needs a manual edit at env.sh:1"},
		"hard link": {[]string{"--fix", "."}, true, 2, "together with a file that cannot be replaced"},
		"check":     {[]string{"."}, false, 1, "-Xlog:gc*:file=gc.log:time,"},
		"diff":      {[]string{"--diff", "."}, false, 1, "+OPTS='-Xmx1g'"},
	} {
		t.Run(name, func(t *testing.T) {
			command := exec.Command(jdks.BuildJvet(t), append([]string{"check", "--jdk", "25"}, c.args...)...)
			if command.Dir = writeFiles(t, files); c.hasHardLink {
				if err := os.Link(filepath.Join(command.Dir, "env.sh"), filepath.Join(t.TempDir(), "link")); err != nil {
					t.Fatal(err)
				}
			}
			out, _ := command.CombinedOutput()
			if command.ProcessState.ExitCode() != c.expectedStatus || !strings.Contains(strings.Join(strings.Fields(string(out)), " "), c.expectedMessage) {
				t.Errorf("%v; expected status %d and %q in:\n%s", command.ProcessState, c.expectedStatus, c.expectedMessage, out)
			}
			for name, content := range files {
				if actual := jdks.ReadText(t, command.Dir, name); actual != content {
					t.Errorf("%s changed to %q", name, actual)
				}
			}
		})
	}
}
