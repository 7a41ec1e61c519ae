package syntax

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"jvet/advisor/scan/complexity"
	"jvet/flagdb/units"
)

func TestReadErrorBoundaries(t *testing.T) {
	for _, test := range []struct {
		name     string
		limit    int
		generate func(size int) string
		expected error
	}{
		{"start.sh", 2 << 20, func(size int) string { return "A=-Xmx1g #" + strings.Repeat("a", size-len("A=-Xmx1g #")) }, complexity.ErrTooLarge},
		{"pom.xml", 1999, func(depth int) string { return strings.Repeat("<a>", depth) + strings.Repeat("</a>", depth) }, complexity.ErrTooDeep},
	} {
		if _, err := Read(test.name, test.generate(test.limit)); err != nil {
			t.Errorf("%s at the limit: %v", test.name, err)
		}
		if _, err := Read(test.name, test.generate(test.limit+1)); !errors.Is(err, test.expected) {
			t.Errorf("%s above the limit: %v; expected %v", test.name, err, test.expected)
		}
	}
}

// Each generated file has a group with a container or an option at the limit, and none above it.
func TestReadDetectionBoundaries(t *testing.T) {
	for _, test := range []struct {
		description, name string
		limit             int
		generate          func(count int) string
		expected          string
	}{
		{"merge depth", "compose.yaml", 4, func(depth int) string {
			source := "x-0: &m0 {mem_limit: 1g}\n"
			for i := 1; i < depth; i++ {
				source += fmt.Sprintf("x-%d: &m%[1]d {<<: *m%d}\n", i, i-1)
			}
			return source + fmt.Sprintf("app: {<<: *m%d, command: [java, -Xmx1g]}\n", depth-1)
		}, "memory="},
		{"merge count", "compose.yaml", 8, func(count int) string {
			return "x-a: &a {}\nx-b: &b {mem_limit: 1g}\napp: {<<: [" + strings.Repeat("*a, ", count-1) + "*b], command: [java, -Xmx1g]}\n"
		}, "memory="},
		{"else arms without options", "start.sh.j2", 32, func(count int) string {
			return strings.Repeat("{% if a %}\n:\n{% else %}\n:\n{% endif %}\n", count-1) +
				"{% if a %}\nHEAP=1g\n{% else %}\nHEAP=2g\n{% endif %}\njava -Xmx$HEAP Main\n"
		}, "-Xmx2g"},
	} {
		for _, count := range []int{test.limit, test.limit + 1} {
			doc, err := Read(test.name, test.generate(count))
			if groups := formatGroups(doc); err != nil || strings.Contains(groups, test.expected) != (count == test.limit) {
				t.Errorf("%s %d, limit %d: groups %q, error %v", test.description, count, test.limit, groups, err)
			}
		}
	}
}

func TestKubernetesMemoryQuantities(t *testing.T) {
	for quantity, expected := range map[string]units.Bytes{
		"1Gi": units.GB, "1G": 1e9, "1073741824000m": units.GB, "512m": 0, "4Mi": 4 * units.MB, "4095Ki": 0,
	} {
		doc, err := Read("pod.yaml", "resources: {limits: {memory: "+quantity+"}}\ncommand: [java, -Xmx1g]\n")
		if err != nil {
			t.Fatal(err)
		}
		if actual := doc.Groups[0].Container.Machine.MemoryLimit; actual != expected {
			t.Errorf("memory: %s is %d bytes; expected %d", quantity, actual, expected)
		}
	}
}

func TestTemplateLoopBodyBoundary(t *testing.T) {
	const body = "{{ . }} {{ end"
	for size, expected := range map[int]int{200: 0, 201: 1} {
		trace, _ := ReadTrace("values.yaml", "a: {{ range .Values.opts }}"+strings.Repeat(" ", size-len(body))+body+" }}\n")
		if actual := len(trace.UsageOfVariable("opts").Restrictions); actual != expected {
			t.Errorf("a loop body of %d bytes has %d restrictions; expected %d", size, actual, expected)
		}
	}
}

func TestLiteralValuesBoundary(t *testing.T) {
	for size, expected := range map[int]bool{4095: true, 4096: false} {
		script, _ := ReadTrace("start.sh", "F="+strings.Repeat("a", size-1)+"\nF=env.sh\n. $F\n")
		sourced, _ := ReadTrace("env.sh", "")
		if actual := script.SharesShellWith(sourced); actual != expected {
			t.Errorf("after %d bytes of values, SharesShellWith = %t; expected %t", size, actual, expected)
		}
	}
}
