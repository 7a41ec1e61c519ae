// Package launcher starts a JVM so that its caller observes the same behavior as with plain java: either as a
// supervised child, or by exec with a detached observer process.
package launcher

import (
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"jvet/launcher/procfs"
)

// Command is a java executable with its arguments and complete environment.
type Command struct {
	Java      string
	Args, Env []string
}

func (c Command) buildArgv() []string { return append([]string{c.Java}, c.Args...) }

// Mode selects the process layout of a launch.
type Mode string

// The launch modes.
const (
	Auto      Mode = "auto"
	Supervise Mode = "supervise" // java is jvet's child
	ExecMode  Mode = "exec"      // java replaces jvet and keeps its pid
	Off       Mode = "off"       // as ExecMode, without an observer
)

// Resolve returns the mode to use. For Auto it depends on how jvet was started.
func (m Mode) Resolve() Mode {
	switch {
	case m == Off:
		return Off
	case !canExec:
		return Supervise
	case m != Auto:
		return m
	case needsSamePID():
		return ExecMode
	}
	return Supervise
}

// needsSamePID reports whether the parent process probably requires the JVM to have the pid that it started.
func needsSamePID() bool {
	pid := os.Getpid()
	ownPID := strconv.Itoa(pid)
	if os.Getenv("LISTEN_PID") == ownPID || os.Getenv("WATCHDOG_PID") == ownPID || os.Getenv("NOTIFY_SOCKET") != "" {
		return true
	}
	// A shell ignores SIGINT in what a script starts with &, and the script then writes $! to a pid file.
	return pid != 1 && signal.Ignored(os.Interrupt)
}

// Exit is the exit status and resource usage of a JVM.
type Exit struct {
	Known        bool           // false if an observer could not read the status
	Code         int            // as a shell reports it: 128+n after signal n
	Signal       syscall.Signal // the signal that killed the JVM, or 0
	procfs.Usage                // RSS is the peak
}

func newExit(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return Exit{Known: true, Code: 128 + int(status.Signal()), Signal: status.Signal()}
	}
	return Exit{Known: true, Code: status.ExitStatus()}
}
