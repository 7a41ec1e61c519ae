//go:build unix

package tune

import (
	"context"
	"os/exec"
	"syscall"
)

// newShellCommand returns a command for script that is killed, with its children, when ctx is done.
func newShellCommand(ctx context.Context, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", script)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}
