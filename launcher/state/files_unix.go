//go:build unix

package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// TryLock creates and locks the file at path, or returns ErrLocked.
func TryLock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return file, nil
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = ErrLocked
	}
	return nil, err
}

// IsOwnedByUser reports whether the effective user owns the file.
func IsOwnedByUser(info fs.FileInfo) bool {
	return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

// ResolveTrusted returns path without symbolic links, or an error if a user other than root or this one could modify or replace it.
// The group bits cover access control lists, because they hold the ACL's mask.
func ResolveTrusted(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	for current := resolved; ; current = filepath.Dir(current) {
		info, err := os.Lstat(current)
		if err != nil {
			return "", err
		}
		isStickyParent := current != resolved && info.Mode()&fs.ModeSticky != 0
		if !IsOwnedByUser(info) && info.Sys().(*syscall.Stat_t).Uid != 0 || info.Mode()&0o022 != 0 && !isStickyParent {
			return "", fmt.Errorf("another user can write to %s", current)
		}
		if current == filepath.Dir(current) {
			return resolved, nil
		}
	}
}
