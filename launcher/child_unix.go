//go:build unix

package launcher

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"jvet/flagdb/units"
	"jvet/launcher/attach"
	"jvet/launcher/threads"
)

// Child is a supervised JVM.
type Child struct {
	PID int

	probe           broadcastProbe
	hasExited       atomic.Bool
	isStopRequested atomic.Bool // jvet received one of the stopSignals
	attachForwarder attach.Forwarder
}

// Start runs java as a child that receives jvet's signals. The calling goroutine must
// also call Wait, and must not exit before jvet does.
func Start(command Command) (*Child, error) {
	runtime.LockOSThread() // the kernel kills the child when the thread that forked it exits
	threads.Reserve()
	restoreInheritedSignals()
	signals, err := newSignalReader()
	if err != nil {
		return nil, err
	}
	pid, err := syscall.ForkExec(command.Java, command.buildArgv(), &syscall.ProcAttr{
		Env: command.Env, Files: []uintptr{0, 1, 2}, Sys: newChildAttributes(),
	})
	if err != nil {
		return nil, err
	}
	signals.catchInherited()
	child := &Child{PID: pid}
	go child.relaySignals(signals)
	return child, nil
}

// Signal sends sig to the JVM, unless it has exited.
func (c *Child) Signal(sig syscall.Signal) {
	if !c.hasExited.Load() {
		_ = unix.Kill(c.PID, sig)
	}
}

// Wait returns when the JVM has exited. Meanwhile jvet stops whenever job control stops the JVM,
// so that the shell sees the job stop, and as PID 1 it reaps orphans.
func (c *Child) Wait() Exit {
	target := c.PID
	if os.Getpid() == 1 {
		target = -1
	}
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(target, &status, syscall.WUNTRACED, &usage)
		switch {
		case errors.Is(err, unix.EINTR), err == nil && pid != c.PID:
		case err != nil:
			c.markExited()
			return Exit{Code: 1}
		case status.Exited(), status.Signaled():
			c.markExited()
			exit := newExit(status)
			exit.RSS = units.Bytes(usage.Maxrss) * maxRSSUnit
			exit.CPU = units.SecondsOf(time.Duration(usage.Utime.Nano() + usage.Stime.Nano()))
			return exit
		case slices.Contains(stopSignals, status.StopSignal()) && (c.isStopRequested.Swap(false) || hasTerminal()):
			raiseDefault(status.StopSignal())
		}
	}
}

func (c *Child) markExited() {
	c.hasExited.Store(true)
	c.probe.close()
	c.attachForwarder.Close()
	signal.Ignore(unix.SIGTTOU) // a background job may print its report
}

// Propagate kills jvet with the signal that killed the JVM. After a normal exit, and as PID 1,
// which cannot be killed that way, it returns the exit status instead.
func (e Exit) Propagate() int {
	if e.Signal != 0 {
		disableCoreDump() // it would overwrite the JVM's core file
		raiseDefault(e.Signal)
	}
	return e.Code
}

// SignalName returns a name such as "SIGKILL", or "" after a normal exit.
func (e Exit) SignalName() string {
	if name := unix.SignalName(e.Signal); name != "" || e.Signal == 0 {
		return name
	}
	return e.Signal.String()
}
