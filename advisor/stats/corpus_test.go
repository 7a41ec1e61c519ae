package stats

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"jvet/flagdb/jvm"
	"jvet/testdata/jdks"
)

// recordedLog is a log that a real JDK wrote, with reference values that were computed independently of the parser.
type recordedLog struct {
	name, text              string
	collector               jvm.Collector
	pauseCount, fullGCCount int
	pauseTotal, pauseMax    float64
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func loadCorpus(t *testing.T) (logs []recordedLog) {
	t.Helper()
	table := strings.TrimSpace(string(must(os.ReadFile(jdks.TestdataPath("gclogs", "expected.tsv")))))
	for _, row := range strings.Split(table, "\n")[1:] {
		cells := strings.Split(row, "\t")
		logs = append(logs, recordedLog{
			cells[0], jdks.ReadRecordedLog(t, cells[0]), jvm.Collector(cells[1]), must(strconv.Atoi(cells[2])), must(strconv.Atoi(cells[3])),
			must(strconv.ParseFloat(cells[4], 64)), must(strconv.ParseFloat(cells[5], 64)),
		})
	}
	return logs
}

func summarizeText(chunks ...string) *Summary {
	log := NewLog()
	for _, chunk := range chunks {
		_, _ = log.Write([]byte(chunk))
	}
	_ = log.Close()
	return log.Summary()
}

func (r recordedLog) assertMatches(t *testing.T, s *Summary) {
	t.Helper()
	if s.Collector != r.collector || s.PauseCount != r.pauseCount || s.FullGCCount != r.fullGCCount || s.UnparsedLineCount != 0 || s.RunCount != 0 ||
		math.Abs(float64(s.PauseTotal)-r.pauseTotal) > 1e-7 || math.Abs(float64(s.PauseMax)-r.pauseMax) > 1e-7 {
		t.Errorf("%s: got %s, %d pauses (%d full), total %.7f, longest %.7f, %d runs, unparsed %v\nwant %s, %d (%d), %.7f, %.7f",
			r.name, s.Collector, s.PauseCount, s.FullGCCount, s.PauseTotal, s.PauseMax, s.RunCount, s.UnparsedPositions, r.collector, r.pauseCount, r.fullGCCount, r.pauseTotal, r.pauseMax)
	}
}

func TestRecordedLogs(t *testing.T) {
	for _, log := range loadCorpus(t) {
		s := summarizeText(log.text)
		log.assertMatches(t, s)

		var decoded Summary
		if err := json.Unmarshal(must(json.Marshal(s)), &decoded); err != nil {
			t.Fatal(err)
		}
		s.Header.Options = nil
		if diff := cmp.Diff(s, &decoded, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s changes in JSON: %s", log.name, diff)
		}
	}
}

func TestRandomChunkBoundaries(t *testing.T) {
	logs := loadCorpus(t)
	rapid.Check(t, func(t *rapid.T) {
		text := logs[rapid.IntRange(0, len(logs)-1).Draw(t, "log")].text
		log := NewLog()
		for rest := text; rest != ""; {
			n := min(len(rest), 1+rapid.IntRange(0, 1<<rapid.IntRange(0, 16).Draw(t, "scale")).Draw(t, "chunk size"))
			_, _ = log.Write([]byte(rest[:n]))
			if rest = rest[n:]; n%16 == 0 {
				log.Summary() // a snapshot must not change the result either
			}
		}
		_ = log.Close()
		if diff := cmp.Diff(summarizeText(text), log.Summary()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestSingleByteChunks(t *testing.T) {
	for _, log := range loadCorpus(t) {
		if diff := cmp.Diff(summarizeText(log.text), summarizeText(strings.Split(log.text, "")...)); diff != "" {
			t.Errorf("%s: %s", log.name, diff)
		}
	}
}

// TestSplitIntoTwoLogs checks that the two parts of a log together contain every pause except the one at the split
// offset.
func TestSplitIntoTwoLogs(t *testing.T) {
	logs := loadCorpus(t)
	rapid.Check(t, func(t *rapid.T) {
		log := logs[rapid.IntRange(0, len(logs)-1).Draw(t, "log")]
		offset := rapid.IntRange(0, len(log.text)).Draw(t, "offset")
		head, tail := summarizeText(log.text[:offset]), summarizeText(log.text[offset:])
		// A nested pause is counted separately if its enclosing pause is truncated.
		if pauses := head.PauseCount + tail.PauseCount; pauses < log.pauseCount-1 || pauses > log.pauseCount+1 || float64(max(head.PauseMax, tail.PauseMax)) > log.pauseMax+1e-7 {
			t.Fatalf("%s: %d and %d of %d pauses, longest %v and %v", log.name, head.PauseCount, tail.PauseCount, log.pauseCount, head.PauseMax, tail.PauseMax)
		}
	})
}

func mapLines(transform func(line string) string) func(string) string {
	return func(text string) string {
		var out strings.Builder
		for line := range strings.Lines(text) {
			out.WriteString(transform(line))
		}
		return out.String()
	}
}

func addPrefix(prefix string) func(string) string {
	return mapLines(func(line string) string { return prefix + line })
}

func replaceAll(old, replacement string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, old, replacement) }
}

func wrapAtWords(line string) string {
	var out strings.Builder
	column := 0
	for word := range strings.FieldsSeq(line) {
		if column > 0 && column+len(word) > 72 {
			out.WriteByte('\n')
			column = 0
		}
		out.WriteString(word + " ")
		column += len(word) + 1
	}
	return out.String() + "\n"
}

func TestParsePrefixedAndWrappedLogs(t *testing.T) {
	decimal := regexp.MustCompile(`([^.\d]\d+)\.(\d+[^.\d])`)
	fullRow := regexp.MustCompile(`.{80}`)
	const appOutput = "12:00:01,250 INFO [main] took 12.5 ms\n[2024-01-01T10:00:00,000][WARN ][pool] a=[1, 2] x->y\n\tat a.B.c(B.java:12)\ndone 42\n"
	for _, variant := range []struct {
		name       string
		transform  func(string) string
		isLossless bool // every metric is unchanged, not only the pause metrics
	}{
		{"CRLF", replaceAll("\n", "\r\n"), true},
		{"CR", replaceAll("\n", "\r"), true},
		{"blank lines", replaceAll("\n", "\n\n"), true},
		{"no-break spaces", replaceAll(" ", "\u00a0"), true},
		{"HTML-escaped arrows", replaceAll("->", "-&gt;"), true},
		{"BOM", func(text string) string { return "\ufeff" + text }, true},
		{"leading NULs from copytruncate", func(text string) string { return strings.Repeat("\x00", 100_000) + text }, true},
		{"journald", addPrefix("Mar  1 10:00:00 web-1 java[1234]: "), true},
		{"service wrapper", addPrefix("INFO   | jvm 1    | 2020/01/31 12:00:00 | "), true},
		{"compose", addPrefix("app-1  | "), true},
		{"compose with ANSI colors", addPrefix("\x1b[36mapp-1  | \x1b[0m"), true},
		{"kubectl", addPrefix("[pod/web-1/app] "), true},
		{"Docker JSON file", mapLines(func(line string) string { return `{"log":` + string(must(json.Marshal(line))) + "}\n" }), true},
		{"log service JSON export", mapLines(func(line string) string { return `{"pod":"a","message":` + string(must(json.Marshal(line))) + "}\n" }), true},
		{"docker logs", addPrefix("2024-03-01T10:00:00.123456789Z "), false}, // adds timestamps to a log that has none
		{"CRI", addPrefix("2024-03-01T10:00:00.123456789+01:00 stdout F "), false},
		{"decimal commas", func(text string) string { return decimal.ReplaceAllString(text, "$1,$2") }, false},
		{"lower case", strings.ToLower, false},
		{"upper case", strings.ToUpper, false},
		{"wrapped", mapLines(wrapAtWords), false},
		{"wrapped by a terminal", mapLines(func(line string) string { return fullRow.ReplaceAllString(line, "$0\n") }), false},
		{"application output", mapLines(func(line string) string { return line + appOutput }), false},
	} {
		t.Run(variant.name, func(t *testing.T) {
			for _, log := range loadCorpus(t) {
				s := summarizeText(variant.transform(log.text))
				if strings.HasPrefix(variant.name, "wrapped") {
					s.UnparsedLineCount = 0 // only pause lines are rejoined
				}
				if variant.name == "wrapped by a terminal" && s.Collector == jvm.UnknownCollector {
					s.Collector = log.collector // the only flag that names the collector may be wrapped
				}
				log.assertMatches(t, s)
				if !variant.isLossless {
					continue
				}
				if got, want := must(json.Marshal(s)), must(json.Marshal(summarizeText(log.text))); !bytes.Equal(got, want) {
					t.Errorf("%s: %s", log.name, cmp.Diff(summarizeText(log.text), s))
				}
			}
		})
	}
}

func TestConcatenatedRuns(t *testing.T) {
	var texts []string
	pauses, fullGCs := 0, 0
	for _, log := range loadCorpus(t) {
		texts, pauses, fullGCs = append(texts, log.text), pauses+log.pauseCount, fullGCs+log.fullGCCount
	}
	if s := summarizeText(texts...); s.RunCount != len(texts) || s.PauseCount != pauses || s.FullGCCount != fullGCs || s.UnparsedLineCount > 0 {
		t.Errorf("%d runs, %d pauses, %d full, unparsed %v; want %d, %d, %d", s.RunCount, s.PauseCount, s.FullGCCount, s.UnparsedPositions, len(texts), pauses, fullGCs)
	}
}

func FuzzSummary(f *testing.F) {
	for _, name := range []string{"jdk8-cms", "jdk8-g1", "jdk11-cms", "jdk17-shenandoah", "jdk25-genzgc", "jdk25-epsilon"} {
		text := jdks.ReadRecordedLog(f, name+".log.gz")
		f.Add(text[:min(len(text), 9000)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := summarizeText(text)
		if _, err := json.Marshal(s); err != nil || s.FullGCCount > s.PauseCount || s.PauseP50 > s.PauseMax+1e-6 || s.Throughput < 0 {
			t.Fatalf("%v: %+v", err, s)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"jdk8-serial", "jdk8-cms", "jdk8-g1", "jdk25-g1", "jdk25-genzgc", "jdk25-shenandoah"} {
		b.Run(name, func(b *testing.B) {
			text := jdks.ReadRecordedLog(b, name+".log.gz")
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				summarizeText(text)
			}
		})
	}
}
