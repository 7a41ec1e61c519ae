//go:build !linux

package procfs

// IsListening returns true, because this system does not expose the sockets of a process.
func IsListening(int) bool { return true }
