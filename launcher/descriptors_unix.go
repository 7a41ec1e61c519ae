//go:build unix

package launcher

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// Stderr returns a duplicate of standard error. The Go runtime exits on EPIPE from descriptor 2, but not from any other.
var Stderr = sync.OnceValue(func() *os.File {
	fd, err := unix.FcntlInt(2, unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return os.Stderr
	}
	return os.NewFile(uintptr(fd), "stderr")
})

// HasClosedStderr reports whether jvet's stderr is a pipe or socket that the running process pid no longer has
// as its stdout or stderr. The reader of such a stream waits for end of file to learn that a daemon has detached.
func HasClosedStderr(pid int) bool {
	own, err := os.Stderr.Stat()
	if err != nil || own.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 || os.Getpid() == 1 {
		return false
	}
	directory := "/proc/" + strconv.Itoa(pid) + "/fd/"
	for _, name := range []string{"2", "1"} {
		if info, err := os.Stat(directory + name); os.SameFile(own, info) || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false
		}
	}
	descriptors, _ := os.ReadDir(directory)
	return len(descriptors) > 0 // an exiting process has none
}

// ReleaseStderr redirects jvet's stderr to the null device.
func ReleaseStderr() {
	redirectToNull(2, int(Stderr().Fd()))
	unix.CloseOnExec(int(Stderr().Fd()))
}

func redirectToNull(descriptors ...int) {
	if null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0); err == nil {
		for _, fd := range descriptors {
			_ = unix.Dup2(null, fd)
		}
		_ = unix.Close(null)
	}
}

// releaseDescriptors closes every inherited descriptor except stderr, so that
// the peer of a pipe or socket gets end of file when the JVM closes it.
func releaseDescriptors() {
	redirectToNull(0, 1)
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		// Descriptors that jvet opened are close-on-exec; inherited ones cannot be.
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}
