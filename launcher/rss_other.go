//go:build !linux || !(amd64 || arm64)

package launcher

// ReleaseMappedPages does nothing on this system.
func ReleaseMappedPages() {}

// ReleaseStartupPages does nothing on this system.
func ReleaseStartupPages() {}
