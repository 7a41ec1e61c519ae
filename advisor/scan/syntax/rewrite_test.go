package syntax

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"jvet/advisor/scan/rewrite"
	"jvet/flagdb/lazyinit"

	"go.yaml.in/yaml/v4"
)

// generator writes a list of options with random quotes and separators.
type generator struct{ *rand.Rand }

func (l generator) pickOne(choices ...string) string { return choices[l.IntN(len(choices))] }

// generateOptions returns random options, and the expected result of applying planChanges to them.
func (l generator) generateOptions() (before, after []string) {
	for i := range 1 + l.IntN(4) {
		option := l.pickOne("-XX:+Drop", "-XX:+Drop", "-XX:+Old", "-XX:+Locked", "-Xss"+strconv.Itoa(i+1)+"m")
		before = append(before, option)
		after = append(after, strings.Fields(strings.NewReplacer("-XX:+Drop", "", "Old", "New", "-XX:+Locked", "-XX:+Unlock -XX:+Locked").Replace(option))...)
	}
	return before, after
}

func (l generator) formatOptions(options, quotes []string, separators ...string) string {
	var text string
	for i, option := range options {
		if i > 0 {
			text += l.pickOne(separators...)
		}
		quote := l.pickOne(quotes...)
		text += quote + option + quote
	}
	return text
}

func rewriteSource(t *testing.T, name, source string) string {
	doc, err := Read(name, source)
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	after, _, rejection := rewrite.Apply(doc, planChanges(doc))
	if rejection != nil {
		t.Fatalf("%v in\n%s", rejection, source)
	}
	return after.Source
}

var noQuotes, anyQuotes = []string{""}, []string{"", `"`, `'`}

// TestRewriteAgainstBash uses bash as the oracle for the arguments that a rewritten script passes to java.
func TestRewriteAgainstBash(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	l := generator{rand.New(rand.NewPCG(1, 2))}
	for range 150 {
		a, expectedA := l.generateOptions()
		b, expectedB := l.generateOptions()
		c, expectedC := l.generateOptions()
		continued := []string{" ", "  ", "\t", " \\\n", " \\\n  ", "\\\n  "}
		source := l.pickOne(`A="`, "A=\"\n  ", "A=\"\\\n  ", `A="$A `) + l.formatOptions(a, noQuotes, append(continued, "\n  ")...) + l.pickOne("", " ", "\n", " \\\n") + "\"\n" +
			l.pickOne("B=(", "B=( ", "B=(\n  ") + l.formatOptions(b, anyQuotes, append(continued, "\n  ", " # why\n  ")...) + l.pickOne(")", " )", "\n)") + "\n" +
			`java $A "${B[@]}"` + l.pickOne(continued...) + l.formatOptions(c, anyQuotes, continued...) + l.pickOne("\n", ";", " # why\n", "\n\n", " && ") + "echo end"
		after := rewriteSource(t, "start.sh", source)
		out, _ := exec.Command(bash, "-c", "unset A; java() { for a; do echo \"$a\"; done; }\n"+after).CombinedOutput()
		if expected := strings.Join(slices.Concat(expectedA, expectedB, expectedC, []string{"end\n"}), "\n"); string(out) != expected {
			t.Fatalf("%s\nbecame\n%s\nwith the result\n%s", source, after, out)
		}
	}
}

func TestRewriteAgainstYAMLParser(t *testing.T) {
	l := generator{rand.New(rand.NewPCG(1, 2))}
	for range 1000 {
		a, expectedA := l.generateOptions()
		b, expectedB := l.generateOptions()
		c, expectedC := l.generateOptions()
		value := l.formatOptions(a, noQuotes, " ", "  ", "\n    ")
		source := "env:\n  A: " + l.pickOne(value, value+" # why", `"`+value+`"`, `'`+value+`'`, "|\n    "+value, ">-\n    "+value, "\n    "+value) +
			"\ncommand: [java," + l.pickOne(" ", "\n  ") + l.formatOptions(b, anyQuotes, ",", ", ", " , ", ",\n  ", ", # why\n  ") + l.pickOne("]", " ]", ",]", "\n  ]") +
			"\nargs:" + l.pickOne("\n- ", " # why\n\n- ") + l.formatOptions(c, anyQuotes, "\n- ", " # why\n-   ", "\n\n- ") + l.pickOne("", "\n")
		after := rewriteSource(t, "pod.yaml", source)
		var actual struct {
			Env           map[string]string
			Command, Args []string
		}
		lazyinit.YAML.Init()
		err := yaml.Unmarshal([]byte(after), &actual)
		if err != nil || actual.Args == nil || !slices.Equal(slices.Concat(strings.Fields(actual.Env["A"]), actual.Command, actual.Args), slices.Concat(expectedA, []string{"java"}, expectedB, expectedC)) ||
			strings.Count(after, "# why") != strings.Count(source, "# why") {
			t.Fatalf("%s\nbecame\n%s\nwith the result %q, %v", source, after, actual, err)
		}
	}
}
