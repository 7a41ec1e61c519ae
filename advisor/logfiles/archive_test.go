package logfiles

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jvet/advisor/stats"
	"jvet/testdata/jdks"
)

// readFixtures returns the files of testdata by name.
func readFixtures(tb testing.TB) map[string]string {
	tb.Helper()
	paths, _ := filepath.Glob("testdata/*[^d]")
	fixtures := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		fixtures[filepath.Base(path)] = string(content)
	}
	if len(fixtures) == 0 {
		tb.Fatal("testdata has no fixtures")
	}
	return fixtures
}

func TestCompressedNestedAndSparseRotations(t *testing.T) {
	first, last := header+formatYoungPauses(1, 10), formatYoungPauses(21, 30)
	for name, middle := range readFixtures(t) {
		t.Run(name, func(t *testing.T) {
			jdks.ChdirWithFiles(t, map[string]string{
				"directory/gc.log.2": first, "directory/gc.log.1": middle, "directory/gc.log": last,
				"zip":    buildZip("c", last, "b", middle, "a", first),
				"nested": compressGzip(buildTar("c", last, "old.zip", buildZip("older.tar", buildTar("b", middle), "a", compressGzip(compressGzip(first))))),
			})
			for _, paths := range [][]string{{"directory"}, {"zip"}, {"nested"}, {"directory/gc.log", Stdin, "directory/gc.log.2"}} {
				s, err := Reader{Stdin: strings.NewReader(middle)}.Read(paths...)
				if err != nil || s.PauseCount != 30 || s.RunCount != 0 || s.Elapsed != 30 || s.UnreadableFiles != nil {
					t.Errorf("%v: %v, %+v", paths, err, s)
				}
			}
		})
	}
}

func TestTruncationAtEveryOffset(t *testing.T) {
	fixtures := readFixtures(t)
	fixtures["tar"] = buildTar("a", formatYoungPauses(11, 15), "b", formatYoungPauses(16, 20))
	fixtures["zip"] = buildZip("a", formatYoungPauses(11, 20))
	jdks.ChdirWithFiles(t, map[string]string{"gc.log": formatYoungPauses(1, 10)})
	for name, content := range fixtures {
		minSize := len("BZh91AY&SY") // a shorter file has no magic number
		if name == "tar" {
			minSize = 512
		}
		for size := minSize; size < len(content); size += 1 + len(content)/200 {
			if err := os.WriteFile("rotation", []byte(content[:size]), 0o600); err != nil {
				t.Fatal(err)
			}
			s, err := Reader{}.Read(".")
			if isFrameBoundary := name == "gc.log.pzst" && size == 12; err != nil || s.PauseCount != 20 && s.UnreadableFiles == nil && !isFrameBoundary {
				t.Fatalf("%s truncated to %d of %d bytes: %v, %+v", name, size, len(content), err, s)
			}
		}
	}
}

func TestUnreadableFilesReport(t *testing.T) {
	corrupt, nested, encrypted := []byte(compressGzip(formatYoungPauses(11, 20))), formatYoungPauses(21, 30), []byte(buildZip("gc.log", formatYoungPauses(31, 40)))
	corrupt[len(corrupt)-6]++
	for range maxNesting + 1 {
		nested = compressGzip(nested)
	}
	encrypted[bytes.Index(encrypted, []byte("PK\x01\x02"))+8] |= 1
	jdks.ChdirWithFiles(t, map[string]string{
		"logs/gc.log": formatYoungPauses(1, 10), "logs/access.log.gz": "\x1f\x8b\x08", "logs/corrupt.gz": string(corrupt), "logs/deep.gz": nested,
		"logs/encrypted.zip": string(encrypted), "logs/old.tar": buildTar("gc.log.lz4", "\x04\x22\x4d\x18data"), "logs/empty": "",
		"logs/heap.hprof": "JAVA PROFILE\x00\x00", "logs/old/notes": "none", "elsewhere/gc.log": formatYoungPauses(41, 50),
	})
	err := errors.Join(os.Symlink("missing", "logs/dangling"), os.Symlink("../elsewhere", "logs/linked"), os.Symlink("old", "logs/alias"))
	if err != nil {
		t.Skip(err)
	}
	warningCount := 0
	s, err := Reader{Warn: func(string) { warningCount++ }}.Read("logs")
	if err != nil {
		t.Fatal(err)
	}
	expected := []stats.UnreadableFile{
		{File: "logs/access.log.gz", Reason: "it is truncated"},
		{File: "logs/dangling", Reason: "no such file or directory"},
		{File: "logs/deep.gz", Reason: "it is nested in more than 8 layers of compression and archives"},
		{File: "logs/encrypted.zip/gc.log", Reason: "it is encrypted"},
		{File: "logs/old.tar/gc.log.lz4", Reason: "the lz4 format is not supported; extract the file first"},
		{File: "logs/linked", Reason: "a symbolic link to a directory is followed only as an argument"},
		{File: "logs/corrupt.gz", Reason: "gzip: invalid checksum"},
	}
	if diff := cmp.Diff(expected, s.UnreadableFiles); diff != "" || s.PauseCount != 20 || warningCount != len(expected) {
		t.Errorf("%d pauses, %d warnings\n%s", s.PauseCount, warningCount, diff)
	}
}

func TestLogAfterLongApplicationOutput(t *testing.T) {
	output := strings.Repeat("request served\n", 2*maxBinaryProbe/15)
	jdks.ChdirWithFiles(t, map[string]string{"a": formatYoungPauses(1, 10), "b": output + formatYoungPauses(11, 20), "c": output})
	if s, err := (Reader{}).Read("."); err != nil || s.PauseCount != 20 || s.RunCount != 0 {
		t.Errorf("%v, %+v", err, s)
	}
}

func TestExpansionLimit(t *testing.T) {
	const budget = 1 << 20
	var sparse bytes.Buffer
	_ = tar.NewWriter(&sparse).WriteHeader(&tar.Header{Name: "gc.log", Typeflag: tar.TypeReg, Format: tar.FormatGNU})
	bomb := compressGzip(strings.Repeat(strings.Repeat("x", 1023)+"\n", 16<<10))
	jdks.ChdirWithFiles(t, map[string]string{
		"gz/a": compressGzip(bomb), "zip/a": buildZip("a", bomb), "tgz/a": compressGzip(buildTar("a", bomb)), "sparse/a": withSparseSize(sparse.Bytes(), 1<<32),
		"gc.log": formatYoungPauses(1, 10), "hole/a": compressGzip(compressGzip(strings.Repeat("\x00", 16*budget) + formatYoungPauses(11, 20))),
	})
	for _, path := range []string{"gz", "zip", "tgz", "sparse"} {
		s, err := Reader{}.readWithBudget(expansionBudget{remaining: budget}, []string{path, "gc.log"})
		if err != nil || s.PauseCount != 10 || len(s.UnreadableFiles) != 1 || s.UnreadableFiles[0].Reason != errExpansion.Error() {
			t.Errorf("%s: %v, %+v", path, err, s)
		}
	}
	if _, err := (Reader{}).readWithBudget(expansionBudget{remaining: budget}, []string{"gz/a"}); !errors.Is(err, errExpansion) {
		t.Errorf("a named file: %v", err)
	}
	if s, err := (Reader{}).readWithBudget(expansionBudget{remaining: budget}, []string{"hole"}); err != nil || s.PauseCount != 10 {
		t.Errorf("a leading hole: %v, %+v", err, s)
	}
}

// withSparseSize returns a tar whose only member, from a GNU header block, is a hole of size bytes.
func withSparseSize(block []byte, size int64) string {
	const typeOffset, realSizeOffset, checksumOffset = 156, 483, 148
	block[typeOffset] = tar.TypeGNUSparse
	copy(block[realSizeOffset:], fmt.Sprintf("%011o", size))
	copy(block[checksumOffset:], "        ")
	checksum := 0
	for _, b := range block {
		checksum += int(b)
	}
	copy(block[checksumOffset:], fmt.Sprintf("%06o\x00", checksum))
	return string(block) + strings.Repeat("\x00", 1024)
}

func FuzzArchive(f *testing.F) {
	for _, content := range readFixtures(f) {
		f.Add([]byte(content))
	}
	f.Add([]byte(buildTar("a", formatYoungPauses(1, 3), "b.zip", buildZip("b", formatYoungPauses(2, 5)), "c", formatYoungPauses(1, 5))))
	f.Fuzz(func(t *testing.T, content []byte) {
		s, err := Reader{Stdin: bytes.NewReader(content)}.readWithBudget(expansionBudget{remaining: 1 << 20}, []string{Stdin})
		if (s == nil) == (err == nil) {
			t.Fatalf("summary %v with error %v", s, err)
		}
	})
}
