package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// streamTimeout bounds a write to a pipe whose reader has stalled.
const streamTimeout = time.Second

// ErrLocked means that another Publisher maintains the file.
var ErrLocked = errors.New("another running jvet writes it")

// Publisher repeatedly writes an output file, and keeps it locked so that no other Publisher replaces it.
// Unlike WriteOutput, it does not wait for a FIFO to have a reader.
type Publisher struct {
	Path string
	Mode fs.FileMode

	locked *os.File // the version last written
}

// IsLockedByOther reports whether another Publisher maintains the file.
func (p *Publisher) IsLockedByOther() bool {
	own, _ := p.locked.Stat()
	current, _ := os.Stat(p.Path)
	return !os.SameFile(own, current) && IsLocked(p.Path)
}

// Publish replaces a regular file with data, or appends data to a device or pipe.
func (p *Publisher) Publish(data []byte) error {
	path, isRegular := resolveOutputPath(p.Path)
	if !isRegular {
		return appendToStream(path, data, syscall.O_NONBLOCK, time.Now().Add(streamTimeout))
	}
	if p.IsLockedByOther() {
		return ErrLocked
	}
	file, err := writeLocked(path, data, p.Mode)
	if err == nil {
		p.Close()
		p.locked = file
	}
	return err
}

// Close releases the lock.
func (p *Publisher) Close() { _ = p.locked.Close() }
