//go:build unix

package hostfs

import "syscall"

// CanWrite reports whether this user may create a file in directory.
func (Local) CanWrite(directory string) bool {
	const writeAccess = 2 // W_OK
	return syscall.Access(directory, writeAccess) == nil
}
