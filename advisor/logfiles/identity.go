package logfiles

import (
	"io/fs"
	"os"
	"slices"
)

// FileIdentities is a set of files that recognizes one file under several names.
type FileIdentities map[fileKey][]fs.FileInfo

// fileKey narrows the search, because os.SameFile can only compare two files.
type fileKey struct{ size, modified int64 }

// Add records a file or directory, and reports whether it is new.
func (set FileIdentities) Add(info fs.FileInfo) bool {
	key := fileKey{info.Size(), info.ModTime().UnixNano()}
	if slices.ContainsFunc(set[key], func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return false
	}
	set[key] = append(set[key], info)
	return true
}
