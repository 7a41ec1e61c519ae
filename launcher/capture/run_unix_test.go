//go:build unix

package capture

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCreateRunSkipsUnsafeDirectory(t *testing.T) {
	unsafeSetups := map[string]func(dir string) error{
		"link":                  func(dir string) error { return os.Symlink(t.TempDir(), dir) },
		"world-readable":        func(dir string) error { _ = os.Mkdir(dir, 0o700); return os.Chmod(dir, 0o755) },
		"world-writable parent": func(dir string) error { return os.Chmod(filepath.Dir(dir), 0o777) },
		"file":                  func(dir string) error { return os.WriteFile(dir, nil, 0o700) },
	}
	if os.Geteuid() == 0 {
		unsafeSetups["other owner"] = func(dir string) error { _ = os.Mkdir(dir, 0o700); return os.Chown(dir, 4242, 4242) }
	}
	for name, setUp := range unsafeSetups {
		tempDir := t.TempDir()
		t.Setenv("TMPDIR", tempDir)
		requireNoError(t, setUp(listRunDirs(tempDir, os.Geteuid())[0]))
		run := CreateRun()
		info, err := os.Lstat(run.Dir)
		if strings.HasPrefix(run.Dir, tempDir) || err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s: the run is in %s: %v", name, run.Dir, err)
		}
		run.Close()
	}
}

func TestRunDirsSkipUnsupportedPaths(t *testing.T) {
	for _, tempDir := range []string{"/tmp/two words", "/tmp/100%p", `/tmp/"`, "/tmp/naïve", "relative", ""} {
		if got := listRunDirs(tempDir, 7)[0]; got != "/dev/shm/jvet-7" {
			t.Errorf("TMPDIR=%s: first run directory is %s", tempDir, got)
		}
	}
}

func TestRemoveStaleFilesKeepsActiveRuns(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	current, monitored, orphaned, dead := CreateRun(), CreateRun(), CreateRun(), CreateRun()
	requireNoError(t, orphaned.Marker.Close()) // simulates a killed observer
	requireNoError(t, dead.Marker.Close())
	jvm := exec.Command("/bin/sh", "-c", "read line", orphaned.Name)
	stdin, err := jvm.StdinPipe()
	requireNoError(t, err)
	requireNoError(t, jvm.Start())
	defer func() { _, _ = stdin.Close(), jvm.Wait() }()

	const noPID = 1 << 30
	createLog := func(run Run, pid int) string {
		path := run.buildPath(fmt.Sprintf("-%d.log.0", pid))
		requireNoError(t, os.WriteFile(path, nil, 0o600))
		return filepath.Base(path)
	}
	want := []string{
		current.Name + markerSuffix, createLog(current, noPID), monitored.Name + markerSuffix, createLog(monitored, noPID), createLog(orphaned, jvm.Process.Pid),
	}
	createLog(dead, noPID)
	createLog(current, noPID+1) // the log of an exited child
	current.RemoveStaleFiles(noPID)
	if slices.Sort(want); !slices.Equal(listNames(current.Dir), want) {
		t.Errorf("remaining files %v, want %v", listNames(current.Dir), want)
	}
	monitored.Close()
	current.Close()
}

func TestFollowSkipsPipe(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "gc.log")
	requireNoError(t, syscall.Mkfifo(pipe, 0o600))
	follower := Plan{LogPath: pipe, Legacy: true, IsUserLog: true}.Follow(7, time.Time{})
	if follower.Read(&memorySink{}); follower.HasLog() { // opening it would block
		t.Error("the pipe is followed")
	}
}

func TestPlanLoggingOptions(t *testing.T) {
	for _, c := range []struct {
		build   flagdb.Build
		options string
		added   string // how the first added option starts
		log     string
	}{
		{newHotSpotBuild(21, 0), "-verbose:gc -Xloggc:own.log", "-Xlog:gc*", "/d/n-%p.log"},
		{newHotSpotBuild(8, 112), "-Xmx1g -XX:+PrintFlagsFinal", "-Xloggc:", "/d/n-%p.log"},
		{newHotSpotBuild(8, 472), "-XX:+PrintHeapAtGC", "", ""},
		{newHotSpotBuild(8, 472), "-XX:-PrintGCDetails -XX:+PrintGCDateStamps", "-Xloggc:", "/d/n-%p.log"},
		{newHotSpotBuild(8, 472), "-Xloggc:a.log -XX:-PrintGC", "", ""},
		{newHotSpotBuild(8, 472), "-XX:-PrintGC -Xloggc:a.log", "", "a.log"},
		{newHotSpotBuild(8, 472), "-Xloggc:a.log -XX:+PrintGCDetails -XX:-PrintGC", "", "a.log"},
		{newHotSpotBuild(8, 472), "-Xloggc:a.log -Xloggc:b.log", "", "b.log"},
		{newHotSpotBuild(8, 472), "-Xloggc:/proc/self/fd/1", "", ""},
		{newHotSpotBuild(7, 45), "", "", ""},
		{newHotSpotBuild(0, 0), "", "", ""},
		{flagdb.Build{VM: flagdb.OpenJ9VM, Release: flagdb.Release{Major: 17}}, "", "", ""},
	} {
		plan := NewPlan(c.build, jvm.NewOptions(strings.Fields(c.options)...), Run{Dir: "/d", Name: "n"}, true)
		added := strings.Join(plan.Options, " ")
		if !strings.HasPrefix(added, c.added) || (added == "") != (c.added == "") || plan.LogPath != c.log || (plan.NoLogReason == "") == (c.log == "") {
			t.Errorf("%v %s: %+v", c.build, c.options, plan)
		}
	}
}

func newHotSpotBuild(major, update int) flagdb.Build {
	return flagdb.Build{VM: flagdb.HotSpot, Release: flagdb.Release{Major: major, Update: update}}
}

func TestStatusRequestWakeup(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the runtime does not poll a FIFO on every system")
	}
	run := Run{Dir: t.TempDir(), Name: "run"}
	requests := run.WatchStatusRequests()
	go func() {
		<-requests
		run.WriteStatusResponse([]byte("report"))
	}()
	if report, err := run.RequestReport(time.Minute); string(report) != "report" || err != nil {
		t.Errorf("RequestReport() = %q, %v", report, err)
	}
}
