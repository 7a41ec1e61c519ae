package state

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// TryLock creates and locks the file at path, or returns ErrLocked.
func TryLock(path string) (*os.File, error) {
	name, _ := windows.UTF16PtrFromString(path)
	handle, err := windows.CreateFile(name, windows.GENERIC_WRITE, windows.FILE_SHARE_DELETE, nil, windows.OPEN_ALWAYS, 0, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, ErrLocked
	} else if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}

// IsOwnedByUser returns true, because a Windows profile directory is private.
func IsOwnedByUser(fs.FileInfo) bool { return true }

// ResolveTrusted returns an error, because jvet does not evaluate Windows access control lists.
func ResolveTrusted(string) (string, error) { return "", errors.ErrUnsupported }
