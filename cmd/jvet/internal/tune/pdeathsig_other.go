//go:build !linux

package tune

import "os/exec"

// runWithPdeathsig only runs cmd, because only Linux can signal a child when its parent dies.
func runWithPdeathsig(cmd *exec.Cmd) error { return cmd.Run() }
