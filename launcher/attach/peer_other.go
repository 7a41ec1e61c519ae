//go:build unix && !linux

package attach

// checkPeer accepts any peer, because pids are unique without pid namespaces.
func checkPeer(int, int) error { return nil }
