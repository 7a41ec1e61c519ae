package stats

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"jvet/advisor/gclog"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

// runAndSummarize runs a program from testdata/java, and returns the summary of its GC log and its output.
func runAndSummarize(t *testing.T, major int, options []string, program ...string) (*Summary, string) {
	t.Helper()
	logging := []string{"-Xlog:gc*,gc+age=trace:file=gc.log::filecount=0"}
	if major == 8 {
		logging = []string{"-Xloggc:gc.log", "-XX:+PrintGCDetails", "-XX:+PrintTenuringDistribution"}
	}
	java := exec.CommandContext(t.Context(), jdks.RequireJava(t, major), slices.Concat(options, logging, []string{"-cp", jdks.CompileClasses(t)}, program)...)
	java.Dir = t.TempDir()
	output, err := java.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return summarizeText(string(must(os.ReadFile(filepath.Join(java.Dir, "gc.log"))))), string(output)
}

func TestGCCountsMatchJVM(t *testing.T) {
	jdks.ForEachMajor(t, func(t *testing.T, major int, _ string) {
		for _, collector := range []jvm.Collector{jvm.Serial, jvm.Parallel, jvm.G1} {
			s, output := runAndSummarize(t, major, []string{"-Xmx32m", collector.Option()}, "CollectionCounter", "8000")
			parseCount := func(names string) int {
				return must(strconv.Atoi(regexp.MustCompile(`counted (?:` + names + `): (\d+)`).FindStringSubmatch(output)[1]))
			}
			young, full := parseCount("Copy|PS Scavenge|G1 Young Generation"), parseCount("MarkSweepCompact|PS MarkSweep|G1 Old Generation")
			assertEqual(t, "the collector", s.Collector, collector)
			assertEqual(t, "unparsed line count", s.UnparsedLineCount, 0)
			assertEqual(t, string(collector)+": full", s.FullGCCount, full)
			// The JVM counts a young collection that escalates to a full one as both.
			got := s.Kind(gclog.Young).Count + s.Kind(gclog.Mixed).Count
			if got > young || got < young && (collector != jvm.Serial || got+full < young) {
				t.Errorf("%s: %d young collections, and the JVM counted %d", collector, got, young)
			}
		}
	})
}

func TestAllocationMatchesJVM(t *testing.T) {
	for _, major := range []int{17, 25} { // ZGC is generational in 25
		for _, collector := range []jvm.Collector{jvm.Serial, jvm.Parallel, jvm.G1, jvm.ZGC, jvm.Shenandoah} {
			s, output := runAndSummarize(t, major, []string{"-Xmx128m", collector.Option()}, "Allocator")
			expectedBytes := must(strconv.ParseInt(strings.TrimSpace(output), 10, 64))
			assertNear(t, fmt.Sprint(collector, " on ", major), s.Allocated, units.Bytes(expectedBytes), 0.1)
		}
	}
}

func TestSerialTenuringAndForecast(t *testing.T) {
	s, _ := runAndSummarize(t, 25, []string{"-Xmx64m", "-Xms64m", "-XX:+UseSerialGC"}, "Aging")
	assertEqual(t, "the usable megabytes", s.UsableHeap/mb, 61)
	assertEqual(t, "the desired survivor size", s.Tenuring.Desired, 1_114_112)
	assertEqual(t, "the threshold", s.Tenuring.Threshold, 7)
	assertEqual(t, "Reason names age 7", strings.Contains(s.Tenuring.Reason, "is exceeded at age 7"), true)
	assertNear(t, "promoted by a young collection", s.PromotedPerYoung, 172*kb, 0.03)
	assertNear(t, "the forecast", s.NextFull.YoungGCInterval, 210, 0.1)
	assertNear(t, "the forecast against the run", s.NextFull.YoungGCInterval, s.Kind(gclog.Young).Count/s.FullGCCount, 0.12)
}
