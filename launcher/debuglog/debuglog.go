// Package debuglog writes jvet's own log to the JVET_DEBUG file. Until Enable is called, it does nothing.
//
// The log must contain no secrets: mask JVM options before logging them, and never log
// application arguments, environment values or file contents.
package debuglog

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"
)

var logger atomic.Pointer[slog.Logger]

// Enable appends all later records to path. A new file is readable only by its owner.
func Enable(path string) error {
	if _, err := appender(path).Write(nil); err != nil {
		return err
	}
	logger.Store(slog.New(slog.NewTextHandler(appender(path), nil)).With("pid", os.Getpid()))
	return nil
}

// Disable discards all later records.
func Disable() { logger.Store(nil) }

// IsEnabled reports whether records are written. Check it before computing costly attributes.
func IsEnabled() bool { return logger.Load() != nil }

// Log writes one record.
func Log(message string, attrs ...slog.Attr) { writeRecord(slog.LevelInfo, message, attrs) }

// RecordPanic logs the result of recover with the stack of the panic, so the deferred function must call it.
// site names the work that was abandoned, such as "rule heap-leak".
func RecordPanic(site string, value any) {
	if IsEnabled() {
		writeRecord(slog.LevelError, "recovered panic", []slog.Attr{
			slog.String("site", site), slog.String("value", DescribePanic(value)), slog.String("stack", string(debug.Stack())),
		})
	}
}

// DescribePanic returns the message of a runtime error. For any other result of recover
// it returns only the type, because the value may quote the user's input.
func DescribePanic(value any) string {
	if err, isRuntimeError := value.(runtime.Error); isRuntimeError {
		return err.Error()
	}
	return fmt.Sprintf("panic value of type %T", value)
}

func writeRecord(level slog.Level, message string, attrs []slog.Attr) {
	if current := logger.Load(); current != nil {
		current.LogAttrs(context.Background(), level, message, attrs...)
	}
}

// writeTimeout limits how long a full pipe can delay jvet for each record.
const writeTimeout = 100 * time.Millisecond

// appender is a path that is opened for each record, so that jvet holds no descriptor of a pipe such as /dev/stderr.
type appender string

func (path appender) Write(record []byte) (int, error) {
	file, err := os.OpenFile(string(path), os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	_ = file.SetWriteDeadline(time.Now().Add(writeTimeout)) // a regular file supports none
	return file.Write(record)
}
