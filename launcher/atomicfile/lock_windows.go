package atomicfile

import (
	"os"

	"golang.org/x/sys/windows"
)

const canReplaceOpenFile = false

// Lock does nothing: on Windows an open handle is the lock.
func Lock(*os.File) error { return nil }

// IsLocked reports whether any process has path open.
func IsLocked(path string) bool {
	name, _ := windows.UTF16PtrFromString(path)
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, 0, nil, windows.OPEN_EXISTING, 0, 0)
	if err == nil {
		_ = windows.CloseHandle(handle)
	}
	return err == windows.ERROR_SHARING_VIOLATION //nolint:errorlint // a bare errno
}
