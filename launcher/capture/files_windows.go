package capture

import (
	"os"
	"path/filepath"
)

// On Windows the temporary directory is per user, and a file that a JVM or jvet has open cannot be removed.

var fallbackTempDirs = []string{os.TempDir()}

func isPrivateDir(dir string, _ int) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir()
}

func isOwnedBy(string, int) bool { return true }

func readProcessContext(int) (root, tempDir string, uid int) {
	return "", os.Getenv("TMPDIR"), os.Geteuid()
}

func hasFreeSpace(string, uint64) bool { return true }

func isRunningWithArgument(int, string) bool { return false }

// openShared opens a file so that the JVM can still rename and remove it, which os.Open prevents.
func openShared(path string) (*os.File, error) {
	return os.OpenInRoot(filepath.Dir(path), filepath.Base(path))
}
