package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// Replace sets the content of an existing file to data, and preserves its owner, mode, ACL and extended attributes. If
// it cannot preserve them, it returns an error and leaves the file unchanged. path must not be a symbolic link.
func Replace(path string, data []byte) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".jvet-*")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	// Chmod follows Chown, because Chown clears the set-user-ID bit.
	if err = errors.Join(err, copyOwnership(temp, path, info), temp.Chmod(info.Mode()), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}
