// Package atomicfile replaces files atomically, so that a concurrent reader or a crash never leaves partial content
// visible.
package atomicfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with data, readable by its owner only.
func Write(path string, data []byte) error { return writeWithMode(path, data, 0o600) }

// WriteTemp writes text to a new file that only its owner can read, named as by os.CreateTemp, and returns its path.
func WriteTemp(directory, pattern, text string) (string, error) {
	file, err := os.CreateTemp(directory, pattern)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	return file.Name(), cmp.Or(err, file.Close())
}

func createSiblingTemp(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
}

func writeWithMode(path string, data []byte, mode fs.FileMode) error {
	file, err := writeLocked(path, data, mode)
	if err == nil && canReplaceOpenFile {
		err = file.Close()
	}
	return err
}

// writeLocked replaces the file at path, and returns it still open and locked where the platform allows that.
func writeLocked(path string, data []byte, mode fs.FileMode) (*os.File, error) {
	temp, err := createSiblingTemp(path)
	if err != nil {
		return nil, &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	_ = Lock(temp) // not every file system has locks
	_, err = temp.Write(data)
	if err = cmp.Or(err, temp.Chmod(mode)); err == nil && !canReplaceOpenFile {
		err = temp.Close()
	}
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_, _ = temp.Close(), os.Remove(temp.Name())
		return nil, &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	return temp, nil
}
