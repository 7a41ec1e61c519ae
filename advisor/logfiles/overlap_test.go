package logfiles

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"jvet/advisor/stats"
	"jvet/testdata/jdks"
)

func TestOverlappingFiles(t *testing.T) {
	withDate := func(date, text string) string {
		return strings.ReplaceAll("\n"+text, "\n[", "\n["+date+"T10:00:00.000+0000][")
	}
	for name, c := range map[string]struct {
		files        []string
		pauses, runs int
		duplicates   string
	}{
		"compressed copy": {[]string{header + formatYoungPauses(1, 10), compressGzip(header + formatYoungPauses(1, 10)), formatYoungPauses(11, 20)}, 20, 0, "[{b a 10}]"},
		"snapshot":        {[]string{header + formatYoungPauses(1, 10), header + formatYoungPauses(1, 20)}, 20, 0, "[{b a 10}]"},
		"one shared line": {[]string{formatYoungPauses(1, 10), formatYoungPauses(10, 20)}, 20, 0, "[{b a 1}]"},
		"excerpt":         {[]string{formatYoungPauses(5, 7), formatYoungPauses(1, 20)}, 20, 0, "[{a b 3}]"},
		"concatenation":   {[]string{formatYoungPauses(1, 10), formatYoungPauses(11, 20), formatYoungPauses(1, 20)}, 20, 0, "[{c a 10} {b c 10}]"},
		"CRLF copy":       {[]string{formatYoungPauses(1, 10), strings.ReplaceAll(formatYoungPauses(1, 10), "\n", "\r\n")}, 10, 0, "[{b a 10}]"},
		"other prefix":    {[]string{formatYoungPauses(1, 10), strings.ReplaceAll("\n"+formatYoungPauses(1, 15), "\n[", "\napp-1  | [")}, 15, 0, "[{b a 10}]"},
		"other date":      {[]string{withDate("2024-01-01", formatYoungPauses(1, 10)), withDate("2024-01-02", formatYoungPauses(1, 10))}, 20, 2, "[]"},
		"legacy pauses in one millisecond": {[]string{
			"1.000: [GC (Allocation Failure)  900K->500K(2000K), 0.0001000 secs]\n",
			"1.000: [GC (Allocation Failure)  950K->550K(2000K), 0.0001000 secs]\n"}, 2, 0, "[]"},
		"two runs with one pause in common": {
			[]string{header + formatYoungPauses(1, 10), header + formatYoungPauses(1, 1) + strings.ReplaceAll(formatYoungPauses(2, 10), "1.000ms", "2.000ms")}, 20, 2, "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			writeSequence(t, t.TempDir(), c.files)
			s, err := Reader{}.Read(".")
			if err != nil || s.PauseCount != c.pauses || s.RunCount != c.runs || fmt.Sprint(s.Duplicates) != c.duplicates {
				t.Errorf("%v, %+v", err, s)
			}
		})
	}
}

// writeSequence changes to directory and writes the files a, b, c and so on with ascending modification times.
func writeSequence(t *testing.T, directory string, contents []string) {
	t.Helper()
	t.Chdir(directory)
	for i, content := range contents {
		name, modified := string(rune('a'+i)), time.Unix(int64(1e9+i), 0)
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(name, modified, modified); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDuplicatePrefersDetailedLog(t *testing.T) {
	detailed := slices.Collect(strings.Lines(jdks.ReadRecordedLog(t, "jdk25-g1.log.gz")))
	plain := slices.DeleteFunc(slices.Clone(detailed), func(line string) bool { return !strings.Contains(strings.ReplaceAll(line, " ", ""), "][gc]") })
	writeSequence(t, t.TempDir(), []string{strings.Join(plain, ""), strings.Join(detailed, "")})
	expected, _ := Reader{}.Read("b")
	s, err := Reader{}.Read(".")
	if err != nil || len(s.Duplicates) != 1 || s.Duplicates[0].File != "a" || diffSummaries(expected, s) != "" {
		t.Errorf("%v, %+v", err, s)
	}
}

func diffSummaries(expected, actual *stats.Summary) string {
	return cmp.Diff(expected, actual, cmpopts.IgnoreFields(stats.Summary{}, "Duplicates"))
}

// TestOverlappingPartsOfRecordedLogs covers a log with a prefix and a suffix that overlap, and adds an excerpt or a copy.
// It then checks that disjoint parts have no duplicates.
func TestOverlappingPartsOfRecordedLogs(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	paths, _ := filepath.Glob(jdks.TestdataPath("gclogs", "*.log.gz"))
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.Contains(path, "epsilon") }) // it has no events
	directory := t.TempDir()
	rapid.Check(t, func(rt *rapid.T) {
		lines := slices.Collect(strings.Lines(jdks.ReadRecordedLog(t, filepath.Base(rapid.SampledFrom(paths).Draw(rt, "log")))))
		drawPart := func(minStart, maxStart, minEnd, maxEnd int) string {
			drawIndex := func(low, high int) int { return rapid.IntRange(len(lines)*low/10, len(lines)*high/10).Draw(rt, "line") }
			return strings.Join(lines[drawIndex(minStart, maxStart):drawIndex(minEnd, maxEnd)], "")
		}
		writeSequence(t, directory, []string{drawPart(0, 0, 7, 10), drawPart(0, 3, 10, 10), drawPart(0, 3, 7, 10), strings.Join(lines, "")})
		expected, _ := Reader{}.Read("d")
		s, err := Reader{}.Read(rapid.Permutation([]string{"a", "b", "c"}).Draw(rt, "paths")...)
		if err != nil {
			rt.Fatal(err)
		}
		if diff := diffSummaries(expected, s); diff != "" || len(s.Duplicates) != 2 {
			rt.Fatalf("duplicates %v\n%s", s.Duplicates, diff)
		}

		rotation := rapid.IntRange(len(lines)*3/10, len(lines)*7/10).Draw(rt, "rotation")
		writeSequence(t, directory, []string{strings.Join(lines[:rotation], ""), strings.Join(lines[rotation:], "")})
		if s, err = (Reader{}).Read("a", "b"); err != nil || s.Duplicates != nil || diffSummaries(expected, s) != "" {
			rt.Fatalf("disjoint parts: %v, %+v", err, s)
		}
	})
}
