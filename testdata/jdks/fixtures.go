package jdks

import (
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// ChdirWithFiles changes to a new temporary directory that contains files, a map from relative path to content.
func ChdirWithFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

// ReadRecordedLog returns the decompressed text of the file name in testdata/gclogs.
func ReadRecordedLog(tb testing.TB, name string) string {
	tb.Helper()
	decoder, err := gzip.NewReader(strings.NewReader(ReadText(tb, TestdataPath("gclogs", name))))
	if err != nil {
		tb.Fatal(err)
	}
	text, err := io.ReadAll(decoder)
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}
