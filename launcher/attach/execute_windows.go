package attach

import (
	"errors"
	"io"
	"time"
)

// Execute fails, because attaching on Windows requires injecting a thread into the JVM.
func Execute(int, string, time.Duration, func(io.Reader)) error { return errors.ErrUnsupported }

// RemoveSocket does nothing.
func RemoveSocket(int) {}
