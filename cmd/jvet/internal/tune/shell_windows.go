package tune

import (
	"context"
	"os/exec"
	"syscall"
)

// newShellCommand returns a command for script that is killed when ctx is done.
func newShellCommand(ctx context.Context, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + script + `"`} // cmd has its own quoting rules
	return cmd
}
