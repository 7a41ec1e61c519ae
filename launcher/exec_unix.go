//go:build unix

package launcher

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"jvet/launcher/threads"
)

const (
	canExec        = true
	lowestPriority = 19 // a nice value
)

// Exec replaces jvet with java. It returns only if that fails.
func Exec(command Command) error {
	runtime.LockOSThread()
	restoreInheritedSignals()
	return syscall.Exec(command.Java, command.buildArgv(), command.Env)
}

// The observer is jvet itself under this name, started in two stages so that it is not the JVM's child.
const (
	observerName = "jvet-observer"
	detachStage  = "detach"
	observeStage = "observe"
)

// The descriptors that the observer inherits besides stdin, which carries its configuration, and stderr.
const (
	processFD = 3 + iota
	markerFD
)

// StartObserver starts an observer for the JVM that this process is about to exec. The observer reads
// config, and keeps marker, which may be nil, open until it exits.
func StartObserver(config []byte, env []string, marker *os.File) error {
	process := openOwnPidfd()
	defer process.Close()
	first, err := newObserverCommand(detachStage, bytes.NewReader(config), process, marker)
	if err != nil {
		return err
	}
	first.Env, first.SysProcAttr = env, &syscall.SysProcAttr{Setsid: true}
	return first.Run()
}

func newObserverCommand(stage string, config io.Reader, files ...*os.File) (*exec.Cmd, error) {
	executable, err := os.Executable()
	return &exec.Cmd{Path: executable, Args: []string{observerName, stage}, Stdin: config, Stderr: os.Stderr, ExtraFiles: files}, err
}

// IsObserver reports whether jvet was started by StartObserver, according to args.
func IsObserver(args []string) bool { return len(args) == 2 && args[0] == observerName }

// ReadObserverConfig returns the config passed to StartObserver. In the detach stage it starts the observe stage and returns nil,
// unless the entry point has already detached this process.
func ReadObserverConfig(args []string) ([]byte, error) {
	if args[1] == detachStage && !hasEntryPoint {
		second, err := newObserverCommand(observeStage, os.Stdin) // the other descriptors are inherited
		if err != nil {
			return nil, err
		}
		return nil, second.Start()
	}
	// A service manager signals all of a service's processes, and the report is still to be written.
	signal.Ignore(unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGTTOU)
	threads.Reserve()
	config, err := io.ReadAll(os.Stdin)
	unix.CloseOnExec(processFD)
	unix.CloseOnExec(markerFD)
	releaseDescriptors()
	return config, err
}

// WaitForExit blocks the observer until the JVM pid has exited.
func WaitForExit(pid int) Exit {
	if exit, ok := waitForPidfd(processFD, pid); ok {
		return exit
	}
	for start := time.Now(); ; time.Sleep(min(10*time.Millisecond+time.Since(start)/20, 500*time.Millisecond)) {
		if exit, isZombie := readZombieExit(pid); isZombie || errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
			return exit
		}
	}
}
