package jdks

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jvet/flagdb/units"
)

// NewLimitedCommand returns a command that runs in new cgroups below the test's own. A zero limit means no limit.
// It needs root and cgroup v1, because a v2 cgroup that contains the test cannot delegate controllers, unless it is the root.
func NewLimitedCommand(tb testing.TB, memory units.Bytes, cpus float64, argv ...string) *exec.Cmd {
	tb.Helper()
	var join string
	if memory > 0 {
		join += formatJoinCommand(CreateCgroup(tb, "memory", "memory.limit_in_bytes", int64(memory)))
	}
	if cpus > 0 {
		join += formatJoinCommand(CreateCgroup(tb, "cpu", "cpu.cfs_quota_us", int64(cpus*100_000)))
	}
	return exec.Command("/bin/sh", append([]string{"-ec", join + `exec "$@"`, "sh"}, argv...)...)
}

func formatJoinCommand(dir string) string { return fmt.Sprintf("echo $$ > '%s/cgroup.procs'; ", dir) }

// v2Files maps the v1 files of CreateCgroup to their v2 equivalents.
var v2Files = map[string]string{"memory.limit_in_bytes": "memory.max", "cpu.cfs_quota_us": "cpu.max"}

// CreateCgroup creates a cgroup below the test's own, writes value to its file, and returns its directory.
func CreateCgroup(tb testing.TB, controller, file string, value int64) string {
	tb.Helper()
	memberships, _ := os.ReadFile("/proc/self/cgroup")
	var own string
	for line := range strings.Lines(string(memberships)) {
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 3); strings.Contains(","+fields[1]+",", ","+controller+",") {
			own = filepath.Join("/sys/fs/cgroup", controller, fields[2])
		}
	}
	if string(memberships) == "0::/\n" { // the root of v2, as in .ci/try-vm
		own, file = "/sys/fs/cgroup", cmp.Or(v2Files[file], file)
	}
	if own == "" {
		SkipOrFail(tb, "this machine has no cgroup v1 %s controller", controller)
	}
	dir, err := os.MkdirTemp(own, "jvet-test-")
	if err != nil {
		SkipOrFail(tb, "cannot create a cgroup: %v", err)
	}
	tb.Cleanup(func() {
		for try := 0; os.Remove(dir) != nil && try < 100; try++ { // EBUSY until its last process has exited
			time.Sleep(20 * time.Millisecond)
		}
	})
	requireNoError(tb, os.Chmod(dir, 0o755))
	if err := os.WriteFile(filepath.Join(dir, file), fmt.Append(nil, value), 0); err != nil {
		SkipOrFail(tb, "cannot set a cgroup limit: %v", err)
	}
	return dir
}
