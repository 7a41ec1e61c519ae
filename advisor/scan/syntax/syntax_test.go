package syntax

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"jvet/advisor/scan/complexity"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/rewrite"
	"jvet/flagdb/jvm"
)

// sample is a file from testdata/scan with its expected results.
type sample struct {
	name, source string
	groups       string // from NAME.groups
	rewritten    string // from NAME.after, if there is one
}

func loadSamples(tb testing.TB) []sample {
	archives, _ := filepath.Glob("../../../testdata/scan/*.txtar")
	var all []sample
	for _, path := range archives {
		data, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		for _, file := range txtar.Parse(data).Files {
			switch filepath.Ext(file.Name) {
			case ".groups":
				all[len(all)-1].groups = string(file.Data)
			case ".after":
				all[len(all)-1].rewritten = string(file.Data)
			default:
				all = append(all, sample{name: file.Name, source: string(file.Data)})
			}
		}
	}
	if len(all) == 0 {
		tb.Fatal("no samples")
	}
	return all
}

// formatGroups returns one line per group: its options, then its container's settings.
func formatGroups(doc *extract.Document) string {
	var lines []string
	for _, group := range doc.Groups {
		var words []string
		for _, option := range group.Options {
			words = append(words, extract.NewReferenceReplacer(option).Replace(option.Text))
		}
		if group.IsComplete {
			words = append(words, "(complete)")
		}
		if group.IsUnverified {
			words = append(words, "(unverified)")
		}
		if c := group.Container; c != nil && c.Image != "" {
			words = append(words, "image="+c.Image)
		}
		if c := group.Container; c != nil && c.Machine != (jvm.Machine{}) {
			words = append(words, fmt.Sprintf("memory=%d cpus=%g", c.Machine.MemoryLimit, c.Machine.CPUQuota))
		}
		lines = append(lines, strings.Join(words, " ")+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// planChanges removes each -XX:+Drop…, and replaces the other options that are named here.
func planChanges(doc *extract.Document) []rewrite.Change {
	var changes []rewrite.Change
	for _, option := range doc.Options() {
		switch file, isLog := strings.CutPrefix(option.Text, "-Xloggc:"); {
		case strings.Contains(option.Text, "Drop"):
			changes = append(changes, rewrite.Change{Option: option, Replacements: nil})
		case option.Text == "-XX:+Old":
			changes = append(changes, rewrite.Change{Option: option, Replacements: []string{"-XX:+New"}})
		case option.Text == "-XX:+Locked":
			changes = append(changes, rewrite.Change{Option: option, Replacements: []string{"-XX:+Unlock", "-XX:+Locked"}})
		case isLog:
			changes = append(changes, rewrite.Change{Option: option, Replacements: []string{"-Xlog:gc*:file=" + file + ":time,uptime"}})
		}
	}
	return changes
}

func runWithLineEndings(t *testing.T, test func(t *testing.T, s sample)) {
	for _, s := range loadSamples(t) {
		t.Run(s.name, func(t *testing.T) { test(t, s) })
		s.source, s.rewritten = strings.ReplaceAll(s.source, "\n", "\r\n"), strings.ReplaceAll(s.rewritten, "\n", "\r\n")
		t.Run(s.name+" with CRLF", func(t *testing.T) { test(t, s) })
	}
}

func TestReadGroups(t *testing.T) {
	runWithLineEndings(t, func(t *testing.T, s sample) {
		doc, err := Read(s.name, s.source)
		if err != nil {
			t.Fatal(err)
		}
		for _, option := range doc.Options() {
			if start := option.ToolPrefix + option.Text[:2]; !strings.HasPrefix(s.source[option.Offset:], start) {
				t.Errorf("%s has the offset of %.20q", option.Text, s.source[option.Offset:])
			}
		}
		if s.rewritten != "" && s.groups == "" {
			return
		}
		expected := slices.Sorted(strings.Lines(s.groups))
		if diff := cmp.Diff(strings.Join(expected, ""), formatGroups(doc)); diff != "" {
			t.Errorf("(-expected +actual):\n%s", diff)
		}
	})
}

func TestRewriteSamples(t *testing.T) {
	runWithLineEndings(t, func(t *testing.T, s sample) {
		if s.rewritten == "" {
			return
		}
		doc, _ := Read(s.name, s.source)
		after, _, rejection := rewrite.Apply(doc, planChanges(doc))
		switch {
		case strings.HasPrefix(s.rewritten, "rejected"):
			if rejection == nil {
				t.Errorf("expected a rejection; the result is:\n%s", after.Source)
			}
		case rejection != nil:
			t.Errorf("unexpected rejection: %v", rejection)
		default:
			if diff := cmp.Diff(s.rewritten, after.Source); diff != "" {
				t.Errorf("(-expected +actual):\n%s", diff)
			}
		}
	})
}

func TestReadComplexityLimits(t *testing.T) {
	doubling := "A='-Xmx1g -Xms1g'\n" + strings.Repeat("A=\"$A $A\"\n", 60)
	calls := "f0() { A=-Xmx1g; }\n"
	for i := range 40 {
		calls += fmt.Sprintf("f%d() { f%d; f%[2]d; }\n", i+1, i)
	}
	nested := strings.Repeat("( ", 100_000) + "x" + strings.Repeat(" )", 100_000)
	for name, source := range map[string]string{
		"doubling.sh": doubling, "calls.sh": calls, "doubling.env": doubling, "nested.sh": nested,
		"chained.sh": strings.Repeat("a&&", 100_000) + "b",
		"large.sh":   "A=-Xmx1g\n" + strings.Repeat("#\n", complexity.MaxParseSize/2),
		"large.yaml": "javaOpts: -Xmx1g\ndata: " + strings.Repeat("a", complexity.MaxParseSize),
		"arms.yaml":  "javaOpts: >-\n" + strings.Repeat("  {{ if .a }}-Xss1m{{ end }}\n", 1000),
		"line.args":  strings.Repeat("-Xss1m ", 10_000),
		"pom.xml":    strings.Repeat("<a>", 10_000),
	} {
		if _, err := Read(name, source); err == nil || !strings.Contains(err.Error(), "limit exceeded") && !strings.Contains(err.Error(), "nesting is deeper") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestYAMLSizeLimitPerDocument(t *testing.T) {
	document := "---\njavaOpts: -Xmx1g\ndata: " + strings.Repeat("a", complexity.MaxParseSize/2) + "\n"
	if doc, err := Read("all.yaml", strings.Repeat(document, 3)); err != nil || len(doc.Groups) != 3 {
		t.Errorf("%d groups, %v", len(doc.Groups), err)
	}
}
