package tune

import (
	"cmp"
	"os/exec"
	"runtime"
	"syscall"
)

// runWithPdeathsig runs cmd so that it receives SIGTERM if jvet is killed. A service would otherwise never exit.
func runWithPdeathsig(cmd *exec.Cmd) error {
	runtime.LockOSThread() // the kernel sends the signal when the forking thread exits
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.Pdeathsig = syscall.SIGTERM
	return cmd.Run()
}
