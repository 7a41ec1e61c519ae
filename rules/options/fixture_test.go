package options_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"mvdan.cc/sh/v3/shell"

	"jvet/advisor"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/lazyinit"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
	"jvet/launcher/hostfs"
	"jvet/rules"
	"jvet/testdata/jdks"
)

// newFacts parses environment, "[8>]17 [512m] [v2] [1cpu] [oracle]", and a shell command without "java". The host has
// 24 GB and 4 CPUs. A main class is appended if command names no program.
func newFacts(tb testing.TB, environment, command string) *advisor.Facts {
	tb.Helper()
	fields := strings.Fields(environment)
	from, to, upgrade := strings.Cut(fields[0], ">")
	if !upgrade {
		from, to = "", from
	}
	target := hotspot.Target{Host: hostfs.Local{}, Machine: jvm.Machine{HostMemory: 24 * units.GB, HostCPUs: 4, Cgroup: 1},
		VM: flagdb.HotSpot}
	target.Release, _ = flagdb.ParseRelease(to)
	for _, field := range fields[1:] {
		switch cpus, isCPUs := strings.CutSuffix(field, "cpu"); {
		case isCPUs:
			target.Machine.CPUQuota, _ = units.ParseDecimal(cpus)
		case field == "v2":
			target.Machine.Cgroup = 2
		case field == "stated":
			target.Machine.Cgroup = 0
		case field == "oracle":
			target.Vendor = "Oracle Corporation"
		default:
			target.Machine.MemoryLimit, _ = units.ParseBytes(field)
		}
	}
	lazyinit.Shell.Init()
	args, err := shell.Fields(command, nil)
	if err != nil {
		tb.Fatal(err)
	}
	program := slices.IndexFunc(append(slices.Clone(args), ""), func(argument string) bool {
		name, _, assigns := strings.Cut(argument, "=")
		return !assigns || !strings.Contains(name, "_OPT")
	})
	env, args := args[:program], args[program:]
	if !slices.Contains(args, "-jar") && !slices.Contains(args, "Main") {
		args = append(args, "Main")
	}
	facts := advisor.NewFacts(advisor.Input{Target: target, CommandLine: cmdline.Parse(target.Release, args, env)})
	facts.PreviousRelease, _ = flagdb.ParseRelease(from)
	return facts
}

// summarize returns the findings as "severity rule, …", and their full text.
func summarize(advice advisor.Advice) (summary, text string) {
	var parts []string
	for _, f := range advice.Findings {
		parts = append(parts, fmt.Sprint(f.Severity, " ", f.Rule))
		text += fmt.Sprintf("%s: %s. %s\n", f.Option.Origin, f.Message, f.Detail)
	}
	return strings.Join(parts, ", "), text
}

func readRealCommandLines(tb testing.TB) []string {
	tb.Helper()
	table, err := os.ReadFile(jdks.TestdataPath("preflight", "real-lines.tsv"))
	if err != nil {
		tb.Fatal(err)
	}
	var lines []string
	for row := range strings.Lines(string(table)) {
		if _, options, found := strings.Cut(row, "\t"); found {
			lines = append(lines, cmdline.ShellQuote(strings.Fields(options)))
		}
	}
	return lines
}

func applyRepair(facts *advisor.Facts) *advisor.Facts {
	return facts.WithPatch(advisor.Repair(facts, rules.All()).Patch)
}

// findingCase is a command line and its expected findings, in the notations of newFacts and summarize.
type findingCase struct {
	environment, command, findings string
	substrings                     []string // of the findings' text
}

// assertFindings evaluates all rules, so that a case also fails if another rule reports its command line.
func assertFindings(t *testing.T, cases []findingCase) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, c := range cases {
		summary, text := summarize(advisor.Advise(newFacts(t, c.environment, c.command), rules.All()))
		if summary != c.findings || slices.ContainsFunc(c.substrings, func(s string) bool { return !strings.Contains(text, s) }) {
			t.Errorf("%s: %s\ngot  %s\nwant %s, containing %q\n%s", c.environment, c.command, summary, c.findings, c.substrings, text)
		}
	}
}

// repairCase is a command line and its expected options after the repair.
type repairCase struct{ environment, command, repaired string }

func assertRepairs(t *testing.T, cases []repairCase) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, c := range cases {
		args := applyRepair(newFacts(t, c.environment, c.command)).CommandLine.Args
		assertEqual(t, c.environment+": "+c.command, strings.Join(args[:len(args)-1], " "), c.repaired)
	}
}

func assertEqual[T any](t *testing.T, label string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", label, diff)
	}
}
