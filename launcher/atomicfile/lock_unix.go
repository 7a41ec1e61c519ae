//go:build unix

package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

const canReplaceOpenFile = true

// Lock locks file until the last copy of its descriptor is closed.
func Lock(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_EX) }

// IsLocked reports whether path is a regular file on which Lock is in effect.
func IsLocked(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB) == unix.EWOULDBLOCK
}
