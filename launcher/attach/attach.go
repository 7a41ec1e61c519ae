// Package attach implements the file conventions of HotSpot's attach mechanism.
//
// To attach, jcmd and jstack create a trigger file named after the pid, send SIGQUIT, and wait for a socket named after the pid.
package attach

import (
	"os"
	"runtime"
)

// TempDir returns the directory of HotSpot's attach sockets and performance counters.
func TempDir() string {
	if runtime.GOOS == "linux" {
		return "/tmp" // HotSpot ignores TMPDIR
	}
	return os.TempDir()
}
