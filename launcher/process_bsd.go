//go:build unix && !linux

package launcher

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// These are the macOS substitutes for Linux-only features.

const maxRSSUnit = 1

// broadcastProbe needs /proc, so here it detects nothing.
type broadcastProbe struct{}

func (broadcastProbe) detectBroadcast(syscall.Signal, int) bool { return false }
func (broadcastProbe) reset(int)                                {}
func (broadcastProbe) close()                                   {}

func newChildAttributes() *syscall.SysProcAttr { return nil }

func disableCoreDump() { _ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}) }

func readZombieExit(int) (Exit, bool) { return Exit{}, false }

func openOwnPidfd() *os.File { return nil }

func waitForPidfd(int, int) (Exit, bool) { return Exit{}, false }

// LowerPriority makes child processes the last to get CPU time.
func LowerPriority() { _ = unix.Setpriority(unix.PRIO_PROCESS, 0, lowestPriority) }
