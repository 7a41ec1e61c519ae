//go:build unix

package capture

import (
	"io/fs"
	"os"
	"syscall"
	"time"
)

const wakeupSuffix = ".wake"

// WatchStatusRequests returns a channel that receives a value soon after each RequestReport call, until the process
// exits. The channel is nil if that is not possible; HasStatusRequest works regardless.
func (r Run) WatchStatusRequests() <-chan struct{} {
	path := r.buildPath(wakeupSuffix)
	if r.Dir == "" || syscall.Mkfifo(path, 0o600) != nil {
		return nil
	}
	// With O_RDWR a read never returns EOF. It waits in the runtime's poller, and so needs no thread.
	fifo, err := os.OpenFile(path, os.O_RDWR|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	requests := make(chan struct{}, 1)
	go func() {
		defer fifo.Close()
		for buffer := make([]byte, 64); ; requests <- struct{}{} {
			if _, err := fifo.Read(buffer); err != nil {
				return
			}
		}
	}()
	return requests
}

// wakeMonitor notifies WatchStatusRequests. The caller may be root in another user's directory, so it writes only to a FIFO.
func (r Run) wakeMonitor() {
	fifo, err := os.OpenFile(r.buildPath(wakeupSuffix), os.O_WRONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return
	}
	defer fifo.Close()
	if info, err := fifo.Stat(); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		_ = fifo.SetWriteDeadline(time.Now().Add(10 * time.Millisecond)) // the FIFO of a stopped monitor may be full
		_, _ = fifo.Write([]byte{0})
	}
}
