// Package hostfs provides the option evaluator with read-only access to this machine.
package hostfs

import (
	"io/fs"
	"os"
)

// Local is this machine as a hotspot.Host. Unlike os.DirFS it accepts native paths,
// absolute or relative to the working directory, and resolves them as the JVM would.
type Local struct{}

// Open implements fs.FS.
func (Local) Open(name string) (fs.File, error) { return os.Open(name) }

// Stat implements fs.StatFS. It does not open the file, which would block on a FIFO.
func (Local) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// ReadDir implements fs.ReadDirFS.
func (Local) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }

// Lstat implements fs.ReadLinkFS.
func (Local) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(name) }

// ReadLink implements fs.ReadLinkFS.
func (Local) ReadLink(name string) (string, error) { return os.Readlink(name) }

// IsRoot reports whether the effective user is root.
func (Local) IsRoot() bool { return os.Geteuid() == 0 }
