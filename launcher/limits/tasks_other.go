//go:build !linux

package limits

// HasSpareTasks returns false, because the limits are unknown on this system.
func HasSpareTasks(int) bool { return false }
