//go:build unix

package launcher

import (
	"os"
	"slices"
	"syscall"
	"time"

	"jvet/launcher/attach"

	"golang.org/x/sys/unix"
)

// signalEvent is a signal that jvet received.
type signalEvent struct {
	signal         syscall.Signal
	isFromTerminal bool // so the JVM has received it too
	senderPID      int  // 0 if unknown
}

// A terminal sends these to its whole foreground process group.
var (
	stopSignals     = []syscall.Signal{unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU}
	terminalSignals = []syscall.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGWINCH, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU}
)

const (
	// probeDelay lets a short run avoid the cost of the broadcast probe.
	probeDelay = 200 * time.Millisecond
	// probeInterval bounds how long a signal that reached the probe, but not jvet, stays pending there.
	probeInterval = time.Second
)

// relaySignals forwards to the JVM each signal that it has not received itself.
func (c *Child) relaySignals(signals signalReader) {
	attach.RemoveOwnSocket() // left by a killed jvet that had this pid
	// PID 1 is signalled alone, and other processes in its container write to /proc/1/fd/1.
	isInit := os.Getpid() == 1
	timeout := probeDelay
	if !isInit {
		releaseDescriptors()
		if !leaveProcessGroup() {
			c.probe.reset(c.PID)
		}
	}
	for ; ; timeout = probeInterval {
		if event, isReceived := signals.readEvent(timeout); isReceived {
			c.relayEvent(event)
		} else if !isInit {
			c.probe.reset(c.PID)
		}
	}
}

func (c *Child) relayEvent(event signalEvent) {
	if slices.Contains(stopSignals, event.signal) {
		c.isStopRequested.Store(true)
	}
	switch {
	case c.probe.detectBroadcast(event.signal, c.PID), event.isFromTerminal:
	case event.senderPID == c.PID, event.senderPID == os.Getpid():
	case event.signal == unix.SIGQUIT && attach.IsRequested():
		go c.attachForwarder.Forward(c.PID, func() { c.Signal(unix.SIGQUIT) })
	default:
		c.Signal(event.signal)
	}
}

// leaveProcessGroup keeps signals for the JVM's process group away from jvet, and reports whether it succeeded.
// A group leader cannot leave, and job control needs jvet to stay.
func leaveProcessGroup() bool {
	return syscall.Getpgrp() != os.Getpid() && !hasTerminal() && unix.Setpgid(0, 0) == nil
}

func hasTerminal() bool { return getForegroundGroup() >= 0 }

// getForegroundGroup returns the foreground process group of jvet's terminal, or -1 without a terminal.
func getForegroundGroup() int {
	terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1
	}
	defer unix.Close(terminal)
	group, err := unix.IoctlGetInt(terminal, unix.TIOCGPGRP)
	if err != nil {
		return -1
	}
	return group
}
