//go:build !unix

package hostfs

// CanWrite returns true: only a write would tell, and a check has no side effects.
func (Local) CanWrite(string) bool { return true }
