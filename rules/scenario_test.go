package rules

import (
	"compress/gzip"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
	"jvet/testdata/jdks"
)

var shouldRecord = flag.Bool("record", false, "run the scenarios on real JVMs and save their reports")

// scenario is a workload of testdata/advice/scenarios.toml.
type scenario struct {
	Name             string
	JDK              int
	MemoryMB         units.Bytes `toml:"memory_mb"`
	CPUs             float64
	Options, Program string
	Rule             string // the expected warnings and errors; empty for a healthy run
	Metric           string // what the advice must improve
}

func loadScenarios(tb testing.TB) []scenario {
	tb.Helper()
	var file struct{ Scenario []scenario }
	_, err := toml.DecodeFile(jdks.TestdataPath("advice", "scenarios.toml"), &file)
	requireNoError(tb, err)
	return file.Scenario
}

func requireNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// launch runs the scenario through jvet, on its real JDK and under its real limits.
func (s scenario) launch(tb testing.TB, options []jvm.Option) report.Report {
	tb.Helper()
	argv := []string{jdks.BuildJvet(tb)}
	for _, option := range options {
		argv = append(argv, option.Text)
	}
	if !strings.HasPrefix(s.Program, "-") {
		argv = append(argv, "-cp", jdks.CompileClasses(tb), "Workload")
	}
	path := filepath.Join(tb.TempDir(), "report.json")
	cmd := jdks.NewLimitedCommand(tb, s.MemoryMB*units.MB, s.CPUs, append(argv, strings.Fields(s.Program)...)...)
	cmd.Dir, cmd.Env = jdks.TestdataPath("advice"), append(os.Environ(), "JVET_JAVA="+jdks.RequireJava(tb, s.JDK), "JVET_REPORT="+path, "JVET_HISTORY=off")
	output, _ := cmd.CombinedOutput() // the scenario may fail by design
	file, err := os.Open(path)
	if err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
	defer file.Close()
	r, err := report.Read(file)
	requireNoError(tb, err)
	return r
}

func (s scenario) parseOptions() []jvm.Option { return jvm.NewOptions(strings.Fields(s.Options)...) }

func (s scenario) recordingPath() string { return jdks.TestdataPath("advice", s.Name+".json.gz") }

func (s scenario) record(tb testing.TB) {
	tb.Helper()
	r := s.launch(tb, s.parseOptions())
	file, err := os.Create(s.recordingPath())
	requireNoError(tb, err)
	compressed := gzip.NewWriter(file)
	requireNoError(tb, json.NewEncoder(compressed).Encode(report.Report{Schema: r.Schema, JDK: r.JDK, Machine: r.Machine, Run: r.Run, GC: r.GC}))
	requireNoError(tb, compressed.Close())
	requireNoError(tb, file.Close())
}

// replay returns the facts of the recorded run.
func (s scenario) replay(tb testing.TB) *advisor.Facts {
	tb.Helper()
	file, err := os.Open(s.recordingPath())
	requireNoError(tb, err)
	defer file.Close()
	uncompressed, err := gzip.NewReader(file)
	requireNoError(tb, err)
	r, err := report.Read(uncompressed)
	requireNoError(tb, err)
	return advisor.NewFacts(advisor.Input{Target: hotspot.Target{Build: r.JDK, Machine: r.Machine}, CommandLine: cmdline.CommandLine{Options: s.parseOptions()}, Run: r.Run, GC: r.GC})
}

// listWarningRuleIDs returns the rules that have a warning or an error.
func listWarningRuleIDs(advice advisor.Advice) []string {
	var ids []string
	for _, finding := range advice.Findings {
		if finding.Severity > advisor.Info {
			ids = append(ids, string(finding.Rule))
		}
	}
	return ids
}

func TestRecordedRuns(t *testing.T) {
	for _, s := range loadScenarios(t) {
		t.Run(s.Name, func(t *testing.T) {
			if *shouldRecord {
				s.record(t)
			}
			advice := advisor.Advise(s.replay(t), All())
			if got := listWarningRuleIDs(advice); !slices.Equal(got, strings.Fields(s.Rule)) {
				t.Errorf("got %v, want [%s]\n%+v", got, s.Rule, advice.Findings)
			}
			if s.Metric != "" && advice.Patch.IsZero() || s.Rule == "" && !advice.Patch.IsZero() {
				t.Errorf("the patch is %+v", advice.Patch)
			}
		})
	}
}

func TestRegionSizeUnchangedIfHumongousObjectsSurvive(t *testing.T) {
	for _, s := range loadScenarios(t) {
		if want, listed := map[string]bool{"humongous-8": true, "humongous-17": false}[s.Name]; listed {
			added := strings.Join(advisor.Advise(s.replay(t), All()).Patch.Add, " ")
			if strings.Contains(added, "G1HeapRegionSize") != want {
				t.Errorf("%s: the patch adds %s", s.Name, added)
			}
		}
	}
}

// The result is the exit code, which does not depend on CPU speed.
func TestAdviceFixesOutOfMemoryError(t *testing.T) {
	s := scenario{JDK: 21, MemoryMB: 256, CPUs: 1, Program: "cache live=130 k=100"}
	before := s.launch(t, nil)
	if *before.Run.ExitCode == 0 || before.Findings[0].Rule != "out-of-memory" {
		t.Fatalf("exit %d, with %+v", *before.Run.ExitCode, before.Findings)
	}
	if after := s.launch(t, before.Patch.Apply(nil)); *after.Run.ExitCode != 0 {
		t.Errorf("exit %d with %+v", *after.Run.ExitCode, before.Patch)
	}
}
