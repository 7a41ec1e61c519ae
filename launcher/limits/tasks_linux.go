package limits

import (
	"io/fs"
	"os"
	"path"

	"golang.org/x/sys/unix"
)

// HasSpareTasks reports whether RLIMIT_NPROC and every visible pids.max allow count more threads.
func HasSpareTasks(count int) bool {
	var limit unix.Rlimit
	var system unix.Sysinfo_t // Procs counts the threads of all users, so it bounds those of this one
	if unix.Getrlimit(unix.RLIMIT_NPROC, &limit) != nil || unix.Sysinfo(&system) != nil || limit.Cur < uint64(system.Procs)+uint64(count) {
		return false
	}
	remainingCount, isLimited := locateStandardPidsCgroup(os.DirFS("/")).RemainingTaskCount()
	return !isLimited || remainingCount >= count
}

// locateStandardPidsCgroup assumes the standard mount point, because reading mountinfo would delay a launch.
// Where a container mounts only its own subtree there, the walk of the ancestors still ends at its cgroup.
func locateStandardPidsCgroup(root fs.FS) Cgroup {
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup")
	version, cgroupPath := parseMembership(string(memberships), "pids")
	mount := "sys/fs/cgroup"
	if version == 1 {
		mount += "/pids"
	}
	return Cgroup{pids: cgroupDir{root, version, mount, path.Join(mount, path.Clean("/"+cgroupPath))}}
}
