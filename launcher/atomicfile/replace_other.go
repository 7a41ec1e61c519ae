//go:build !linux && !darwin

package atomicfile

import (
	"io/fs"
	"os"
)

// copyOwnership does nothing: the new file inherits its permissions from its directory.
func copyOwnership(*os.File, string, fs.FileInfo) error { return nil }

// hasTrustedOwner returns false, because the owner is not available on this platform.
func hasTrustedOwner(fs.FileInfo) bool { return false }
