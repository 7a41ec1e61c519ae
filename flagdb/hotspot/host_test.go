package hotspot_test

import (
	"io/fs"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"jvet/flagdb"
)

// fakeHost is an in-memory host whose working directory is its root.
type fakeHost struct{ files fstest.MapFS }

func (h fakeHost) Open(name string) (fs.File, error) {
	return h.files.Open(strings.TrimPrefix(path.Clean(name), "/"))
}
func (fakeHost) CanWrite(directory string) bool { return directory != "readonly" }
func (fakeHost) IsRoot() bool                   { return false }

func TestHostChecks(t *testing.T) {
	target := newTarget(t, "21", recordingHost)
	target.Host = fakeHost{fstest.MapFS{
		"logs": {Mode: fs.ModeDir}, "readonly": {Mode: fs.ModeDir}, "tty": {Mode: fs.ModeDevice},
		"sys/kernel/mm/transparent_hugepage/enabled": {Data: []byte("always madvise [never]\n")},
	}}
	for option, want := range map[string]flagdb.Verdict{
		"-Xlog:gc:logs/gc.log": flagdb.Starts, "-Xlog:gc:missing/gc.log": flagdb.Fails, "-Xlog:gc:readonly/gc.log": flagdb.Fails,
		"-Xlog:gc:logs": flagdb.Fails, "-Xlog:gc:tty": flagdb.Fails, "-Xlog:gc:tty::filecount=0": flagdb.Starts,
		"-XX:+UseTransparentHugePages": flagdb.Warns,
	} {
		if outcome := evaluateLine(target, option); outcome.Verdict != want {
			t.Errorf("%s: got %s (%s), want %s", option, outcome.Verdict, formatDiagnostics(outcome), want)
		}
	}
}
