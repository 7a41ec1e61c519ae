package advisor

import (
	"slices"
	"strings"
	"testing"

	"jvet/advisor/evidence"
	"jvet/advisor/ruleid"
	"jvet/advisor/stats"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
)

func newContainerFacts(major int, memory units.Bytes, cpus float64, options string) *Facts {
	return NewFacts(Input{
		Target: hotspot.Target{
			VM: flagdb.HotSpot, Release: flagdb.NewestUpdate(major),
			Machine: jvm.Machine{HostMemory: 256 * units.GB, HostCPUs: 16, MemoryLimit: memory, CPUQuota: cpus, Cgroup: 1},
		},
		CommandLine: cmdline.CommandLine{Options: jvm.NewOptions(strings.Fields(options)...)},
	})
}

func formatPatchedOptions(facts *Facts, fix jvm.Patch) string {
	var texts []string
	for _, option := range fix.Apply(facts.CommandLine.Options) {
		texts = append(texts, option.Text)
	}
	return strings.Join(texts, " ")
}

// newStubRule returns a rule that always has one finding.
func newStubRule(id ruleid.ID, severity Severity, fix jvm.Patch, subsumes ...ruleid.ID) Rule {
	return Rule{ID: id, Subsumes: subsumes, Check: func(*Facts) []Finding {
		return []Finding{{Severity: severity, Message: evidence.Format("%s happened", id), Fix: fix}}
	}}
}

func TestAdviseMergesSubsumedFindings(t *testing.T) {
	facts := newContainerFacts(21, units.GB, 2, "")
	advice := Advise(facts, []Rule{
		newStubRule("info", Info, facts.Editor.Set("-Xss1m"), "other"), // an Info finding subsumes nothing
		newStubRule("other", Warning, jvm.Patch{}),
		newStubRule("indirect", Error, facts.Editor.Set("-Xmn8m")),
		newStubRule("symptom", Warning, facts.Editor.Set("-Xmx64m"), "indirect"),
		newStubRule("root", Warning, facts.Editor.Set("-Xmx512m"), "symptom"),
	})
	var ids []ruleid.ID
	for _, finding := range advice.Findings {
		ids = append(ids, finding.Rule)
	}
	root := advice.Findings[0]
	if !slices.Equal(ids, []ruleid.ID{"root", "other", "info"}) || root.Severity != Error ||
		!strings.Contains(root.Detail.String(), "indirect happened; symptom happened") || formatPatchedOptions(facts, advice.Patch) != "-Xmx512m" {
		t.Errorf("%+v", advice)
	}
}

func TestAdviseReportsOnlyOmittedFixes(t *testing.T) {
	advice := Advise(newContainerFacts(21, units.GB, 2, ""), []Rule{
		newStubRule("accepted", Warning, jvm.Patch{Add: []string{"-Xlog:gc"}}),
		newStubRule("rejected", Warning, jvm.Patch{Add: []string{"-XX:+UseConcMarkSweepGC"}}),
	})
	if !advice.Findings[0].Detail.IsZero() || !strings.Contains(advice.Findings[1].Detail.String(), "omits -XX:+UseConcMarkSweepGC") {
		t.Errorf("%+v", advice)
	}
}

func newPanickingRule() Rule {
	return Rule{ID: "broken", Check: func(f *Facts) []Finding { return []Finding{{Message: evidence.Literal(f.GC.Variant)}} }}
}

func TestRulePanicIsRecoveredInProduction(t *testing.T) {
	shouldPropagatePanic = func() bool { return false }
	t.Cleanup(func() { shouldPropagatePanic = testing.Testing })
	findings := Advise(NewFacts(Input{}), []Rule{newPanickingRule(), newStubRule("working", Warning, jvm.Patch{})}).Findings
	if len(findings) != 2 || findings[0].Rule != "working" || findings[1].Rule != "broken" || findings[1].Severity != Info {
		t.Errorf("%+v", findings)
	}
}

func TestRulePanicPropagatesInTests(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("Advise recovered the panic")
		}
	}()
	Advise(NewFacts(Input{}), []Rule{newPanickingRule()})
}

func TestRuleRequirements(t *testing.T) {
	const always = CompleteCommandLine
	for name, c := range map[string]struct {
		input    Input
		expected Requirement
	}{
		"preflight":           {Input{}, always | Preflight | LaunchOptions},
		"incomplete":          {Input{CommandLine: cmdline.CommandLine{IsIncomplete: true}}, Preflight | LaunchOptions},
		"saved log":           {Input{GC: &stats.Summary{}}, always | GCLog | RuntimeData},
		"process without log": {Input{Run: &Run{}}, always | Process | RuntimeData | LaunchOptions},
		"process with log":    {Input{Run: &Run{}, GC: &stats.Summary{}}, always | GCLog | Process | RuntimeData | LaunchOptions},
		"upgrade": {
			Input{PreviousRelease: flagdb.NewestUpdate(8), Target: hotspot.Target{Release: flagdb.NewestUpdate(21)}},
			always | Preflight | LaunchOptions | Upgrade,
		},
	} {
		facts, rule := NewFacts(c.input), newStubRule("stub", Warning, jvm.Patch{})
		for rule.Requires = range Upgrade << 1 {
			if isEvaluated := len(rule.Evaluate(facts)) > 0; isEvaluated != (rule.Requires&^c.expected == 0) {
				t.Errorf("%s: with Requires %07b, evaluated = %t", name, rule.Requires, isEvaluated)
			}
		}
	}
}

func TestAdviseReportsOriginOfReplacedOption(t *testing.T) {
	facts := newContainerFacts(21, units.GB, 2, "-Xmx64m")
	facts.CommandLine.Options[0].Origin.Source = jvm.ToolOptions
	detail := Advise(facts, []Rule{newStubRule("small", Warning, facts.Editor.SetHeap(512*units.MB))}).Findings[0].Detail
	if !strings.Contains(detail.String(), "-Xmx64m comes from JAVA_TOOL_OPTIONS") {
		t.Error(detail)
	}
}

func TestAdviseMergesFixes(t *testing.T) {
	for _, c := range []struct {
		name, options string
		fixes         []string // options to set, or a collector to switch to
		want          string
	}{
		{"earlier fix takes precedence", "-Xmx64m", []string{"-Xmx512m", "-Xmx128m -Xss1m"}, "-Xmx512m -Xss1m"},
		{"initial heap clamped to maximum", "-Xmx600m", []string{"-Xmx256m", "-Xms600m"}, "-Xmx256m -Xms256m"},
		{"heap clamped to limit", "", []string{"-Xmx4g"}, "-Xmx704m"},
		{"rejected fix omitted", "", []string{"-XX:+UseConcMarkSweepGC -Xss1m", "-Xss2m"}, "-Xss2m"},
		{"single collector", "-XX:+UseParallelGC -Xmn8m", []string{"G1", "Serial"}, "-XX:+UseG1GC"},
		{"G1 flag before switch", "-XX:+UseG1GC -XX:G1ReservePercent=20", []string{"-XX:G1HeapRegionSize=4m", "Serial"}, "-XX:+UseSerialGC"},
		{"G1 flag after switch", "-XX:+UseG1GC", []string{"Serial", "-XX:G1HeapRegionSize=4m"}, "-XX:+UseSerialGC"},
	} {
		t.Run(c.name, func(t *testing.T) {
			facts := newContainerFacts(21, units.GB, 2, c.options)
			var rules []Rule
			for _, text := range c.fixes {
				fix := facts.Editor.Set(strings.Fields(text)...)
				if text[0] != '-' {
					fix = facts.Editor.SwitchCollector(jvm.Collector(text))
				}
				rules = append(rules, newStubRule(ruleid.ID(text), Warning, fix))
			}
			if got := formatPatchedOptions(facts, Advise(facts, rules).Patch); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestSize(t *testing.T) {
	for _, c := range []struct {
		jdk            int
		memory         units.Bytes
		cpus           float64
		goal           Goal
		options, added string
	}{
		{21, 128 * units.MB, 1, "", "", "-Xmx68m"},
		{21, 512 * units.MB, 2, "", "", "-Xmx304m"},
		{21, units.GB, 2, "", "", "-XX:+UseG1GC -Xmx704m"},
		{21, units.GB, 1, "", "", "-Xmx704m"},
		{21, units.GB, 2, "", "-XX:ActiveProcessorCount=1", "-Xmx704m"},
		{21, 512 * units.MB, 2, "", "-Xmn400m", ""},
		{8, 4 * units.GB, 4, Throughput, "", "-Xmx3g"},
		{21, 4 * units.GB, 4, Latency, "", "-XX:+UseZGC -XX:+ZGenerational -Xmx3g"},
		{21, 40 * units.GB, 4, "", "", "-Xmx31g"},
		{21, units.GB, 2, "", "-XX:MaxDirectMemorySize=400m", "-Xmx336m"},
		{21, units.GB, 2, "", "-XX:MaxRAMPercentage=50", "-XX:+UseG1GC"},
		{21, units.GB, 2, "", "-XX:+UseParallelGC", "-Xmx704m"},
		{21, units.GB, 2, "", "-Xmx256m -XX:+UseSerialGC", ""},
		{21, units.GB, 1, "", "-Xms900m", ""},
		{21, 0, 2, "", "", ""},
	} {
		input := newContainerFacts(c.jdk, c.memory, c.cpus, c.options).Input
		input.Goal = c.goal
		if fix := Size(NewFacts(input)); strings.Join(fix.Add, " ") != c.added || len(fix.Remove) > 0 {
			t.Errorf("%+v: got %+v", c, fix)
		}
	}
}
