//go:build amd64 || arm64

package launcher

import (
	"io"
	"os"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Ctrl-C reaches the JVM directly from the terminal and must not be forwarded, whereas kill -INT must be.
// Only the kernel's siginfo distinguishes them, and os/signal discards it. So jvet installs a handler
// of a few instructions, in the .s files, that copies the siginfo into a pipe.

// The handlers read these.
//
//nolint:unused // only assembly reads them
var (
	signalPipe     int     // the write end
	runtimeHandler uintptr // the Go runtime's handler, which still receives jvet's own hardware faults
)

// getHandlerAddresses returns the handler for ordinary signals and the one for faultSignals.
func getHandlerAddresses() (ordinary, fault uintptr)

// siginfo is the first 24 bytes of the kernel's siginfo_t, which the handler writes.
type siginfo struct{ signal, errno, code, _, pid, uid int32 }

// sigaction is the kernel's struct sigaction. Its zero value is the default action.
type sigaction struct{ handler, flags, restorer, mask uintptr }

const (
	ignoreHandler = 1    // SIG_IGN
	sentByKernel  = 0x80 // SI_KERNEL
	lastSignal    = 64
)

var (
	// faultSignals are forwarded only when a process sent them.
	faultSignals = []syscall.Signal{unix.SIGILL, unix.SIGTRAP, unix.SIGBUS, unix.SIGFPE, unix.SIGSEGV, unix.SIGSYS}
	// reservedSignals cannot be caught, or belong to the Go runtime or the C library.
	reservedSignals = []syscall.Signal{unix.SIGKILL, unix.SIGSTOP, unix.SIGCHLD, unix.SIGPIPE, unix.SIGURG, unix.SIGPROF, 32, 33, 34}
)

// signalReader delivers the signals that jvet receives.
type signalReader struct{ pipe *os.File }

// newSignalReader catches every signal that is not ignored. The JVM must inherit the ignored ones.
func newSignalReader() (signalReader, error) {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC|unix.O_NONBLOCK); err != nil {
		return signalReader{}, err
	}
	signalPipe, runtimeHandler = pipe[1], swapAction(unix.SIGSEGV, nil).handler
	installHandlers(func(sig syscall.Signal) bool { return swapAction(sig, nil).handler != ignoreHandler })
	return signalReader{os.NewFile(uintptr(pipe[0]), "signals")}, nil
}

// catchInherited also catches the signals that were ignored or blocked for the JVM to inherit,
// because the JVM may install handlers for them, as it does for SIGQUIT.
func (signalReader) catchInherited() {
	installHandlers(func(sig syscall.Signal) bool {
		return inheritedActions[sig].handler == ignoreHandler && !slices.Contains(stopSignals, sig)
	})
	_ = unix.PthreadSigmask(unix.SIG_UNBLOCK, &inheritedMask, nil)
}

func installHandlers(isSelected func(syscall.Signal) bool) {
	ordinary, fault := getHandlerAddresses()
	action := swapAction(unix.SIGSEGV, nil) // for the Go runtime's flags, mask and restorer
	for sig := syscall.Signal(1); sig <= lastSignal; sig++ {
		if action.handler = ordinary; slices.Contains(faultSignals, sig) {
			action.handler = fault
		}
		if !slices.Contains(reservedSignals, sig) && isSelected(sig) {
			swapAction(sig, &action)
		}
	}
}

// readEvent returns the next signal, or false after the timeout.
func (r signalReader) readEvent(timeout time.Duration) (signalEvent, bool) {
	var info siginfo
	_ = r.pipe.SetReadDeadline(time.Now().Add(timeout))
	if _, err := io.ReadFull(r.pipe, unsafe.Slice((*byte)(unsafe.Pointer(&info)), unsafe.Sizeof(info))); err != nil {
		return signalEvent{}, false
	}
	event := signalEvent{signal: syscall.Signal(info.signal)}
	switch {
	case info.code != sentByKernel:
		event.senderPID = int(info.pid)
	case event.signal == unix.SIGHUP, event.signal == unix.SIGCONT:
		// A hangup goes to the session leader alone, and to the foreground group once the leader has exited.
		session, _ := unix.Getsid(0)
		event.isFromTerminal = session != os.Getpid()
	default:
		event.isFromTerminal = slices.Contains(terminalSignals, event.signal)
	}
	return event, true
}

// raiseDefault applies the default action of sig to jvet. After a stop signal it returns when jvet is continued.
func raiseDefault(sig syscall.Signal) {
	previous := swapAction(sig, &sigaction{})
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), sig)
	swapAction(sig, &previous)
}

// swapAction returns the action of sig, and installs action unless it is nil.
func swapAction(sig syscall.Signal, action *sigaction) (previous sigaction) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig),
		uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(&previous)), unsafe.Sizeof(previous.mask), 0, 0)
	return previous
}
