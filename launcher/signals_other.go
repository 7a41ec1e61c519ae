//go:build unix && !(linux && (amd64 || arm64))

package launcher

import (
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"jvet/launcher/attach"

	"golang.org/x/sys/unix"
)

// signalReader delivers the signals that jvet receives.
type signalReader struct{ signals chan os.Signal }

// newSignalReader catches the signals that are not ignored.
func newSignalReader() (signalReader, error) {
	reader := signalReader{make(chan os.Signal, 16)}
	others := []syscall.Signal{unix.SIGHUP, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGABRT, unix.SIGCONT}
	for _, sig := range slices.Concat(terminalSignals, others) {
		if !signal.Ignored(sig) {
			signal.Notify(reader.signals, sig)
		}
	}
	return reader, nil
}

// The inherited signal state is not available on this platform.
func restoreInheritedSignals()       {}
func (signalReader) catchInherited() {}

// readEvent returns the next signal, or false after the timeout. The sender is unknown,
// so in the foreground it attributes terminalSignals to the terminal.
func (r signalReader) readEvent(timeout time.Duration) (signalEvent, bool) {
	select {
	case received := <-r.signals:
		sig := received.(syscall.Signal)
		isAttach := sig == unix.SIGQUIT && attach.IsRequested()
		isForeground := getForegroundGroup() == syscall.Getpgrp()
		return signalEvent{signal: sig, isFromTerminal: slices.Contains(terminalSignals, sig) && !isAttach && isForeground}, true
	case <-time.After(timeout):
		return signalEvent{}, false
	}
}

// raiseDefault applies the default action of sig to jvet, where the Go runtime allows it.
func raiseDefault(sig syscall.Signal) {
	switch {
	case slices.Contains(stopSignals, sig):
		_ = unix.Kill(os.Getpid(), unix.SIGSTOP)
	case sig == unix.SIGHUP, sig == unix.SIGINT, sig == unix.SIGTERM, sig == unix.SIGKILL:
		signal.Reset(sig)
		_ = unix.Kill(os.Getpid(), sig)
		time.Sleep(100 * time.Millisecond) // another thread may receive it
	}
}

// hasEntryPoint is false, because only Linux on amd64 and arm64 has one.
const hasEntryPoint = false
