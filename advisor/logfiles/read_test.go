package logfiles

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"jvet/testdata/jdks"
)

// formatYoungPauses returns one pause line for each second from first to last.
func formatYoungPauses(first, last int) string {
	var text strings.Builder
	for second := first; second <= last; second++ {
		fmt.Fprintf(&text, "[%d.000s][info][gc] GC(%d) Pause Young (Allocation Failure) 9M->1M(20M) 1.000ms\n", second, second)
	}
	return text.String()
}

const header = "[0.004s][info][gc] Using Serial\n"

func compressGzip(text string) string {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return compressed.String()
}

func buildZip(namesAndTexts ...string) string {
	var compressed bytes.Buffer
	w := zip.NewWriter(&compressed)
	for i := 0; i < len(namesAndTexts); i += 2 {
		member, _ := w.Create(namesAndTexts[i])
		_, _ = member.Write([]byte(namesAndTexts[i+1]))
	}
	_ = w.Close()
	return compressed.String()
}

func buildTar(namesAndTexts ...string) string {
	var compressed bytes.Buffer
	w := tar.NewWriter(&compressed)
	for i := 0; i < len(namesAndTexts); i += 2 {
		_ = w.WriteHeader(&tar.Header{Name: namesAndTexts[i], Size: int64(len(namesAndTexts[i+1]))})
		_, _ = w.Write([]byte(namesAndTexts[i+1]))
	}
	_ = w.Close()
	return compressed.String()
}

func TestRotatedSetInputForms(t *testing.T) {
	first, second, third := header+formatYoungPauses(1, 10), formatYoungPauses(11, 20), strings.TrimSpace(formatYoungPauses(21, 30))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(first + second + third)
	jdks.ChdirWithFiles(t, map[string]string{
		"set/gc.log": third, "set/gc.log.0": second, "set/old/gc.log.4.gz": compressGzip(first), "set/gc.log.1": "",
		"set/app.log": "started\n", "set/heap.hprof": "JAVA PROFILE\x00\x00", "set/.git/gc.log": first, "set/app.jar": buildZip("gc.log", first),
		"set.zip": buildZip("a", third, "b.gz", compressGzip(first), "c", second, "__MACOSX/._a", "\x00\x05"),
		"set.tar": buildTar("c", third, "a.gz", compressGzip(first), "b", second), "in/set.tgz": compressGzip(buildTar("b", second+third, "a", first, "._a", first)),
		"utf16": utf16, "all.gz": compressGzip(first) + compressGzip(second+third),
	})
	for _, paths := range [][]string{
		{"set"}, {"set.zip"}, {"set.tar"}, {"in/set.tgz"}, {"in"}, {"utf16"}, {"all.gz"}, {Stdin}, {"set/gc.log", "set"},
		{"set/gc.log", "set/gc.log.1", "set/old/gc.log.4.gz", "set/gc.log.0"},
	} {
		s, err := Reader{Stdin: strings.NewReader(compressGzip(first + second + third))}.Read(paths...)
		if err != nil {
			t.Errorf("%v: %v", paths, err)
		} else if s.PauseCount != 30 || s.RunCount != 0 || s.Elapsed != 30 {
			t.Errorf("%v: %d pauses in %v, with %d runs", paths, s.PauseCount, s.Elapsed, s.RunCount)
		}
	}
}

func TestSortByDateAcrossRuns(t *testing.T) {
	withDate := func(date, text string) string {
		return strings.ReplaceAll("\n"+text, "\n[", "\n["+date+"T10:00:00.000+0000][")
	}
	jdks.ChdirWithFiles(t, map[string]string{
		"a": withDate("2024-01-04", formatYoungPauses(50, 59)), "b": withDate("2024-01-03", header+formatYoungPauses(1, 5)),
		"c": withDate("2024-01-02", formatYoungPauses(11, 20)), "d": withDate("2024-01-01", header+formatYoungPauses(1, 10)),
	})
	if s, err := (Reader{}).Read("."); err != nil || s.RunCount != 2 || s.Elapsed != 20+59 {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestUnparsedLinePositions(t *testing.T) {
	jdks.ChdirWithFiles(t, map[string]string{"a": formatYoungPauses(1, 5), "b": formatYoungPauses(6, 7) + "[8.000s][info][gc] GC(8) Pause Sideways 1.000ms\n"})
	if s, err := (Reader{}).Read("b", "a"); err != nil || fmt.Sprint(s.UnparsedPositions) != "[b:3]" {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestTruncatedArchiveWarning(t *testing.T) {
	compressed := compressGzip(formatYoungPauses(1, 5000))
	jdks.ChdirWithFiles(t, map[string]string{"gc.log.gz": compressed[:len(compressed)/2]})
	var warning string
	var done, total int64
	s, err := Reader{Warn: func(m string) { warning = m }, Progress: func(d, t int64) { done, total = d, t }}.Read("gc.log.gz")
	if err != nil || s.PauseCount < 1000 || !strings.Contains(warning, "gc.log.gz: it is truncated") || done != total || total != int64(len(compressed)/2) {
		t.Errorf("%v, %q, %d of %d", err, warning, done, total)
	}
}

func TestPipedArchives(t *testing.T) {
	whole := compressGzip(buildTar("b", formatYoungPauses(11, 5000), "a", formatYoungPauses(1, 10)))
	for _, c := range []struct {
		compressed              string
		minPauseCount, warnings int
	}{{buildZip("b", formatYoungPauses(11, 5000), "a", formatYoungPauses(1, 10)), 5000, 0}, {whole, 5000, 0}, {whole[:len(whole)/2], 1000, 1}} {
		warnings := 0
		s, err := Reader{Stdin: strings.NewReader(c.compressed), Warn: func(string) { warnings++ }}.Read(Stdin)
		if err != nil || s.PauseCount < c.minPauseCount || s.RunCount != 0 || warnings != c.warnings {
			t.Errorf("%v, %d warnings, %+v", err, warnings, s)
		}
	}
}

func TestBadInput(t *testing.T) {
	corrupted := []byte(compressGzip(formatYoungPauses(1, 50)))
	corrupted[len(corrupted)-6]++
	jdks.ChdirWithFiles(t, map[string]string{
		"gc.log": formatYoungPauses(1, 2), "empty": "", "notes/todo.txt": "[ ] tune the GC (later)\nHeap\n<html>\n", "bad.gz": string(corrupted), "bad.zip": "PK\x03\x04junk",
	})
	for paths, want := range map[string]string{
		"missing":               "cannot read missing: ",
		"empty":                 "empty is empty",
		"notes":                 "notes contains no GC log; write one with -Xlog",
		"gc.log notes/todo.txt": "notes/todo.txt is not a GC log",
		"bad.gz":                "cannot read bad.gz: gzip: invalid checksum",
		"bad.zip":               "cannot read bad.zip: zip: not a valid zip file",
		Stdin:                   "standard input contains no GC log",
	} {
		_, err := Reader{Stdin: strings.NewReader(buildZip("a", "b"))}.Read(strings.Fields(paths)...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", paths, err, want)
		}
	}
}
