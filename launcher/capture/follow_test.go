package capture

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"
)

type memorySink struct {
	bytes.Buffer
	gapCount int
}

func (s *memorySink) MarkGap() { s.gapCount++ }

// rotator simulates HotSpot's log rotation, with a clock so coarse that a new file has the modification time of its
// predecessor.
type rotator struct {
	*testing.T
	path          string
	legacy        bool
	rotationCount int
	size          int
	clock         time.Time
	written       bytes.Buffer
}

func (r *rotator) currentPath() string {
	if r.legacy {
		return fmt.Sprintf("%s.%d.current", r.path, r.rotationCount%logFileCount)
	}
	return r.path
}

func (r *rotator) appendText(text string) {
	file, err := os.OpenFile(r.currentPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		r.Fatal(err)
	}
	_, _ = file.WriteString(text)
	_ = file.Close()
	_ = os.Chtimes(r.currentPath(), r.clock, r.clock)
	r.written.WriteString(text)
	r.size += len(text)
}

const linesPerFile = 5

func (r *rotator) writeLines(lines int) {
	for range lines {
		r.clock = r.clock.Add(time.Second)
		r.appendText(fmt.Sprintf("%09d\n", r.written.Len()))
		if r.size < 10*linesPerFile {
			continue
		}
		archives := logFileCount - 1
		if r.legacy {
			archives = logFileCount
			_ = os.Remove(fmt.Sprintf("%s.%d", r.path, (r.rotationCount+1)%archives))
		}
		_ = os.Rename(r.currentPath(), fmt.Sprintf("%s.%d", r.path, r.rotationCount%archives))
		r.rotationCount, r.size = r.rotationCount+1, 0
		r.appendText("")
	}
}

func forEachRotationScheme(t *testing.T, test func(*rotator, *Follower)) {
	t.Helper()
	for name, legacy := range map[string]bool{"run-7.log": false, "run-pid7.log": true} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			follower := Plan{LogPath: filepath.Join(dir, "run-%p.log"), Legacy: legacy}.Follow(7, time.Now())
			defer follower.Close()
			test(&rotator{T: t, path: filepath.Join(dir, name), legacy: legacy, clock: time.Now()}, follower)
		})
	}
}

func TestFollowWithoutLoss(t *testing.T) {
	forEachRotationScheme(t, func(jvm *rotator, follower *Follower) {
		var sink memorySink
		random := rand.New(rand.NewPCG(1, 2))
		for range 300 {
			jvm.writeLines(random.IntN(2 * linesPerFile))
			follower.Read(&sink)
		}
		if sink.gapCount > 0 || sink.String() != jvm.written.String() {
			jvm.Errorf("read %d of %d bytes, with %d gaps", sink.Len(), jvm.written.Len(), sink.gapCount)
		}
	})
}

func TestFollowReportsGaps(t *testing.T) {
	forEachRotationScheme(t, func(jvm *rotator, follower *Follower) {
		random := rand.New(rand.NewPCG(3, 4))
		for round := range 60 {
			var sink memorySink
			jvm.written.Reset()
			jvm.writeLines(5*linesPerFile - random.IntN(1+min(round, 4*linesPerFile)))
			follower.Read(&sink)
			if sink.gapCount == 0 && sink.String() != jvm.written.String() || !bytes.HasSuffix(sink.Bytes(), jvm.written.Bytes()[jvm.written.Len()-10:]) {
				jvm.Fatalf("round %d: read %q of %q, with %d gaps", round, &sink, &jvm.written, sink.gapCount)
			}
		}
	})
}

func TestFollowSkipsEarlierRuns(t *testing.T) {
	dir, launched := t.TempDir(), time.Date(2030, 1, 2, 3, 4, 5, 0, time.Local)
	for name, modified := range map[string]time.Time{
		"gc-2030-01-02_03-04-00.log.0.current": launched.Add(time.Second), // another JVM's, still growing
		"gc-2030-01-02_03-04-05.log.1":         launched.Add(-time.Millisecond),
		"gc-2030-01-02_03-04-05.log.0.current": launched.Add(time.Second),
		"gc-2030-01-02_03-04-05.log.gz":        launched.Add(2 * time.Second),
	} {
		path := filepath.Join(dir, name)
		if os.WriteFile(path, []byte(name), 0o600) != nil || os.Chtimes(path, modified, modified) != nil {
			t.Fatal("cannot write", path)
		}
	}
	follower := Plan{LogPath: filepath.Join(dir, "gc-%t.log"), Legacy: true, IsUserLog: true}.Follow(7, launched)
	defer follower.Close()
	var sink memorySink
	if follower.Read(&sink); sink.String() != "gc-2030-01-02_03-04-05.log.0.current" {
		t.Errorf("read %q", &sink)
	}
}

func FuzzCounters(f *testing.F) {
	f.Add([]byte("\xca\xfe\xc0\xc0....................\x20\x00\x00\x00....\x28\x00\x00\x00\x14\x00\x00\x00........\x20\x00\x00\x00sun.gc.a\x00...12345678"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if snapshot, ok := parseSnapshot(data); !ok && snapshot != (CounterSnapshot{}) {
			t.Errorf("non-zero snapshot without counters: %+v", snapshot)
		}
	})
}

func TestFollowChildProcessLog(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"other-5.log": "another run", "run-10.log": "first", "run-9.log": "second"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for launchPID, want := range map[int]string{8: "first", 9: "second"} {
		follower := Plan{LogPath: filepath.Join(dir, "run-%p.log")}.Follow(launchPID, time.Now())
		var sink memorySink
		follower.Read(&sink)
		follower.Close()
		if sink.String() != want {
			t.Errorf("launched as %d: read %q, want %q", launchPID, sink.String(), want)
		}
	}
}
