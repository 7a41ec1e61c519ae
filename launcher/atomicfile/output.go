package atomicfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// WriteOutput writes data to a user-specified path. It replaces a regular file, and appends to a device or pipe.
func WriteOutput(path string, data []byte, mode fs.FileMode) error {
	path, isRegular := resolveOutputPath(path)
	if isRegular {
		return writeWithMode(path, data, mode)
	}
	return appendToStream(path, data, 0, time.Time{})
}

func appendToStream(path string, data []byte, openFlags int, deadline time.Time) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|openFlags, 0)
	if err != nil {
		return err
	}
	_ = file.SetWriteDeadline(deadline) // only pipes and terminals support deadlines
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}

// CheckOutput returns the error that WriteOutput would return for a missing directory or insufficient permissions. It
// does not modify path.
func CheckOutput(path string) error {
	path, isRegular := resolveOutputPath(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return syscall.EISDIR
	}
	if !isRegular {
		return nil
	}
	temp, err := createSiblingTemp(path)
	if err != nil {
		return err
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}

// IsSameFile reports whether both paths exist and resolve to the same file.
func IsSameFile(pathA, pathB string) bool {
	infoA, _ := os.Stat(pathA)
	infoB, _ := os.Stat(pathB)
	return os.SameFile(infoA, infoB)
}

// resolveOutputPath follows symbolic links owned by the current user or root to a file that need not exist. It does not
// follow another user's link, which could redirect the output; that link is replaced instead.
func resolveOutputPath(path string) (_ string, isRegular bool) {
	const maxLinks = 40 // as in Linux
	for range maxLinks {
		if isDescriptorPath(path) {
			break
		}
		info, err := os.Lstat(path)
		if err != nil || info.Mode().IsRegular() {
			return path, true
		}
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !hasTrustedOwner(info) {
			return path, true
		}
		if !filepath.IsAbs(next) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
			next = filepath.Join(dir, next)
		}
		path = next
	}
	return path, false
}

// isDescriptorPath reports whether path names an open file descriptor, which is appended to even if it is a regular
// file.
func isDescriptorPath(path string) bool {
	inProc, _ := filepath.Match("/proc/*/fd/*", path)
	return inProc || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/")
}
