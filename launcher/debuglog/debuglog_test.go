//go:build unix

package debuglog

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func enableLog(t *testing.T, path string) {
	t.Helper()
	if err := Enable(path); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(Disable)
}

func TestRecordPanic(t *testing.T) {
	path := filepath.Join(t.TempDir(), "debug.log")
	enableLog(t, path)
	for _, step := range []func(){func() { indexEmptySlice(3) }, func() { panic("-Dpassword=hunter2") }} {
		func() {
			defer func() { RecordPanic("test step", recover()) }()
			step()
		}()
	}
	content, _ := os.ReadFile(path)
	for _, expected := range []string{`site="test step"`, "index out of range [3]", "debuglog.indexEmptySlice", "panic value of type string"} {
		if !strings.Contains(string(content), expected) {
			t.Errorf("%q is missing from:\n%s", expected, content)
		}
	}
	if strings.Contains(string(content), "hunter2") {
		t.Errorf("the log contains the panic value:\n%s", content)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("stat = %v, %v; expected mode 0600", info, err)
	}
}

func indexEmptySlice(index int) int { return []int{}[index] }

func TestDisabledLogAllocations(t *testing.T) {
	if count := testing.AllocsPerRun(10, func() { Log("step", slog.String("name", t.Name()), slog.Int("pid", 4242)) }); count > 0 {
		t.Errorf("Log made %v allocations, expected none", count)
	}
}

func TestEnableWithMissingDirectory(t *testing.T) {
	if err := Enable(filepath.Join(t.TempDir(), "missing", "debug.log")); err == nil || IsEnabled() {
		t.Errorf("Enable = %v, IsEnabled = %t", err, IsEnabled())
	}
}

func TestLogToFullPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	enableLog(t, path)
	done := make(chan struct{})
	go func() {
		defer close(done)
		Log(strings.Repeat("x", 2<<20))
	}()
	select {
	case <-done:
	case <-time.After(time.Minute):
		t.Error("Log blocks on a pipe that is not read")
	}
}
