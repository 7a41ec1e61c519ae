//go:build unix

package capture

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// fallbackTempDirs are tried after TMPDIR. /dev/shm is first, because the JVM writes its log during pauses and tmpfs
// does not block on disk I/O.
var fallbackTempDirs = []string{"/dev/shm", "/tmp", "/var/tmp"}

// isPrivateDir reports whether dir is a directory, not a link, that only uid can access and no other user can replace.
func isPrivateDir(dir string, uid int) bool {
	var directory, parent unix.Stat_t
	if unix.Lstat(dir, &directory) != nil || unix.Stat(filepath.Dir(dir), &parent) != nil {
		return false
	}
	isParentSafe := parent.Mode&unix.S_ISVTX != 0 || parent.Mode&0o022 == 0 && (parent.Uid == 0 || int(parent.Uid) == uid)
	return isParentSafe && int(directory.Uid) == uid && directory.Mode&(unix.S_IFMT|0o777) == unix.S_IFDIR|0o700
}

func isOwnedBy(path string, uid int) bool {
	var file unix.Stat_t
	return unix.Lstat(path, &file) == nil && int(file.Uid) == uid
}

// readProcessContext returns the root directory, TMPDIR and user of a process. A service may have a private /tmp.
func readProcessContext(pid int) (root, tempDir string, uid int) {
	proc := "/proc/" + strconv.Itoa(pid)
	var owner unix.Stat_t
	env, err := os.ReadFile(proc + "/environ")
	if err != nil || unix.Stat(proc, &owner) != nil {
		return "", os.Getenv("TMPDIR"), os.Geteuid()
	}
	_, value, _ := bytes.Cut(append([]byte{0}, env...), []byte("\x00TMPDIR="))
	value, _, _ = bytes.Cut(value, []byte{0})
	return proc + "/root", string(value), int(owner.Uid)
}

// hasFreeSpace reports whether the file system of dir has size bytes and a few inodes free.
func hasFreeSpace(dir string, size uint64) bool {
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return true
	}
	return uint64(disk.Bsize)*disk.Bavail >= size && (disk.Files == 0 || disk.Ffree >= 8)
}

// isRunningWithArgument reports whether the process pid exists and, if its command line is readable, whether that
// contains text.
func isRunningWithArgument(pid int, text string) bool {
	if args, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline"); err == nil {
		return bytes.Contains(args, []byte(text))
	}
	return !errors.Is(unix.Kill(pid, 0), unix.ESRCH)
}

func openShared(path string) (*os.File, error) { return os.Open(path) }
