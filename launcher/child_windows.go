package launcher

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"jvet/flagdb/units"
)

// A Windows process cannot replace itself, so java is always a child and there is no observer.
const canExec = false

// Child is a supervised JVM.
type Child struct {
	PID     int
	process *os.Process
}

// Start runs java as a child that is killed when jvet exits.
func Start(command Command) (*Child, error) {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM) // the console also signals the JVM
	process, err := os.StartProcess(command.Java, command.buildArgv(), &os.ProcAttr{
		Env: command.Env, Files: []*os.File{os.Stdin, os.Stdout, os.Stderr},
	})
	if err != nil {
		return nil, err
	}
	_ = process.WithHandle(assignKillOnCloseJob)
	return &Child{PID: process.Pid, process: process}, nil
}

// assignKillOnCloseJob puts the JVM, but not its children, in a job that is killed when jvet's handle closes.
func assignKillOnCloseJob(process uintptr) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
}

// Wait returns when the JVM has exited.
func (c *Child) Wait() Exit {
	state, err := c.process.Wait()
	if err != nil {
		return Exit{Code: 1}
	}
	exit := newExit(state.Sys().(syscall.WaitStatus))
	exit.CPU = units.SecondsOf(state.UserTime() + state.SystemTime())
	return exit
}

// Propagate returns the status to exit with.
func (e Exit) Propagate() int { return e.Code }

// SignalName returns "", because Windows has no termination signals.
func (e Exit) SignalName() string { return "" }

// Stderr returns standard error.
func Stderr() *os.File { return os.Stderr }

// HasClosedStderr cannot be determined on Windows.
func HasClosedStderr(int) bool { return false }

// ReleaseStderr does nothing on Windows.
func ReleaseStderr() {}

// Exec runs java and exits with its status. It returns only if java cannot be started.
func Exec(command Command) error {
	child, err := Start(command)
	if err == nil {
		os.Exit(child.Wait().Code)
	}
	return err
}

// StartObserver is not supported on Windows.
func StartObserver([]byte, []string, *os.File) error { return errors.ErrUnsupported }

// IsObserver returns false on Windows.
func IsObserver([]string) bool { return false }

// ReadObserverConfig is not supported on Windows.
func ReadObserverConfig([]string) ([]byte, error) { return nil, errors.ErrUnsupported }

// WaitForExit is not supported on Windows.
func WaitForExit(int) Exit { return Exit{} }

// LowerPriority does nothing on Windows.
func LowerPriority() {}
