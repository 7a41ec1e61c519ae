//go:build unix

package attach

import (
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"jvet/launcher/procfs"
)

const (
	attachTimeout = 10 * time.Second // as in jcmd
	pollInterval  = 10 * time.Millisecond
)

func getTriggerPath(directory string, pid int) string {
	return filepath.Join(directory, ".attach_pid"+strconv.Itoa(pid))
}

func getSocketPath(pid int) string { return filepath.Join(TempDir(), ".java_pid"+strconv.Itoa(pid)) }

// IsRequested reports whether a tool is attaching to this process. Like the JVM, it accepts only a trigger owned by this user or root.
func IsRequested() bool {
	for _, directory := range []string{".", TempDir()} {
		var trigger unix.Stat_t
		err := unix.Lstat(getTriggerPath(directory, os.Getpid()), &trigger)
		if err == nil && (trigger.Uid == 0 || int(trigger.Uid) == os.Geteuid()) {
			return true
		}
	}
	return false
}

// RemoveOwnSocket removes the socket link named after this process.
func RemoveOwnSocket() { _ = os.Remove(getSocketPath(os.Getpid())) }

// Forwarder lets a tool attach to a JVM through jvet's pid.
type Forwarder struct {
	isRunning, wasUsed, isClosed atomic.Bool
}

// Forward starts the attach listener of the JVM pid, and links its socket under jvet's pid. requestListener must send it SIGQUIT.
func (f *Forwarder) Forward(pid int, requestListener func()) {
	if !f.isRunning.CompareAndSwap(false, true) {
		return // the tool repeats its signal while it waits
	}
	defer f.isRunning.Store(false)
	f.wasUsed.Store(true)
	RemoveOwnSocket()
	isTriggered := false
	for start := time.Now(); time.Since(start) < attachTimeout && !f.isClosed.Load(); time.Sleep(pollInterval) {
		// SIGQUIT makes a JVM that already listens print a thread dump, and kills one that has no handler yet.
		if os.Link(getSocketPath(pid), getSocketPath(os.Getpid())) == nil {
			return
		}
		if isTriggered || !procfs.HasSignalHandler(pid, unix.SIGQUIT) {
			continue
		}
		triggerPath := getTriggerPath(TempDir(), pid)
		_ = os.Remove(triggerPath)
		trigger, err := os.OpenFile(triggerPath, os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return
		}
		_ = trigger.Close()
		defer os.Remove(triggerPath)
		requestListener()
		isTriggered = true
	}
}

// Close stops forwarding and removes the link.
func (f *Forwarder) Close() {
	f.isClosed.Store(true)
	if f.wasUsed.Load() {
		RemoveOwnSocket()
	}
}
