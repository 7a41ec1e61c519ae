//go:build amd64 || arm64

package launcher

import (
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"
)

func TestFaultSignalDispatch(t *testing.T) {
	for sig := syscall.Signal(1); sig <= lastSignal; sig++ {
		defer swapAction(sig, new(swapAction(sig, nil)))
	}
	reader, err := newSignalReader()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.pipe.Close()

	// A hardware fault reaches the Go runtime, which turns it into a panic.
	func() {
		defer func() {
			if _, isRuntimeError := recover().(runtime.Error); !isRuntimeError {
				t.Error("a nil dereference did not panic")
			}
		}()
		*nilPointer = 1
	}()

	// The same signal from a process reaches the pipe, as its first event.
	if err := syscall.Kill(os.Getpid(), syscall.SIGSEGV); err != nil {
		t.Fatal(err)
	}
	if event, isReceived := reader.readEvent(time.Minute); !isReceived || event.signal != syscall.SIGSEGV || event.senderPID != os.Getpid() {
		t.Errorf("read %+v, expected SIGSEGV from pid %d", event, os.Getpid())
	}
}

// nilPointer is a variable, so that the compiler cannot replace the dereference with a call to panic.
var nilPointer *int
