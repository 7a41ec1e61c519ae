package launcher

import (
	"os/exec"
	"syscall"
	"time"
)

// ShutdownTimeout is the default termination grace period of Kubernetes.
const ShutdownTimeout = 30 * time.Second

// TerminateOnCancel makes the end of cmd's context send SIGTERM, and SIGKILL after ShutdownTimeout.
func TerminateOnCancel(cmd *exec.Cmd) {
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, ShutdownTimeout
}
