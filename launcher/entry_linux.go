//go:build amd64 || arm64

package launcher

import (
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Before main runs, the Go runtime replaces the inherited signal actions and mask, and aborts on a GOMEMLIMIT or
// GODEBUG that it rejects. jvet_entry, in the .s files, runs first: it saves the actions and the mask, and hides the
// GO* variables. It also adds GOMAXPROCS=1, because each further processor would delay a launch and compete with the JVM.
// For an observer it first forks, which detaches it without a second start of the runtime.
// In a binary linked without -E=jvet_entry the saved values are zero and this file has no effect.
var (
	hasEntryPoint    bool
	inheritedActions [lastSignal + 1]sigaction
	inheritedMask    unix.Sigset_t
)

// hiddenPrefix is what jvet_entry turns the "GO" of a variable name into.
const hiddenPrefix = "\x01O"

// init restores the original environment, in its original order.
func init() {
	if !hasEntryPoint {
		return
	}
	_ = os.Unsetenv("GOMAXPROCS")
	environment := os.Environ()
	if !slices.ContainsFunc(environment, func(entry string) bool { return strings.HasPrefix(entry, hiddenPrefix) }) {
		return
	}
	os.Clearenv()
	for _, entry := range environment {
		if suffix, isHidden := strings.CutPrefix(entry, hiddenPrefix); isHidden {
			entry = "GO" + suffix
		}
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
}

// restoreInheritedSignals ignores and blocks the signals that jvet's parent did, so that a program
// started from this thread inherits them. SIGCHLD is excluded: ignoring it would discard the JVM's exit status.
func restoreInheritedSignals() {
	for sig := syscall.Signal(1); sig <= lastSignal; sig++ {
		if inheritedActions[sig].handler == ignoreHandler && sig != unix.SIGCHLD && sig != unix.SIGURG {
			signal.Ignore(sig)
		}
	}
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &inheritedMask, nil)
}
