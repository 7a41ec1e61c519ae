// Package state stores data that outlives a launch: it locates the directories, names applications, and locks and evicts entries.
// It does not interpret the data.
package state

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"jvet/flagdb/units"
)

// Store is a directory with one subdirectory per entry.
type Store string

// FindHistoryStore returns the store of run histories. stateDirectory is JVET_STATE_DIR. The result is empty if the user has no home directory.
func FindHistoryStore(stateDirectory string) Store {
	if stateDirectory != "" {
		return newStore(stateDirectory, "history")
	}
	if directory := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(directory) {
		return newStore(directory, "jvet/history")
	}
	home, _ := os.UserHomeDir()
	if info, err := os.Stat(home); err != nil || !IsOwnedByUser(info) { // as for a system user, or under sudo
		return ""
	}
	return newStore(home, ".local/state/jvet/history")
}

// FindArchiveStore is like FindHistoryStore, for class-data archives.
func FindArchiveStore(stateDirectory string) Store {
	if stateDirectory != "" {
		return newStore(stateDirectory, "archives")
	}
	directory, _ := os.UserCacheDir()
	return newStore(directory, "jvet/archives")
}

func newStore(base, name string) Store {
	path, err := filepath.Abs(filepath.Join(base, name))
	if base == "" || err != nil {
		return ""
	}
	return Store(path)
}

// EntryPath returns the directory of the entry name.
func (s Store) EntryPath(name string) string { return filepath.Join(string(s), name) }

// CreateEntry creates the private directory of the entry name, unless it exists, and returns its path.
func (s Store) CreateEntry(name string) (string, error) {
	if s == "" {
		return "", errors.New("there is no home directory; set JVET_STATE_DIR")
	}
	// Another user may need to traverse the parents to read an entry that was prepared for an image.
	if err := os.MkdirAll(string(s), 0o755); err != nil {
		return "", err
	}
	path := s.EntryPath(name)
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	if info, err := os.Lstat(path); err != nil || !info.IsDir() || !IsOwnedByUser(info) {
		return "", cmp.Or(err, fmt.Errorf("%s is not a directory of this user", path))
	}
	return path, nil
}

// Entry describes one subdirectory of a store.
type Entry struct {
	Path   string
	Size   units.Bytes
	UsedAt time.Time // the directory's modification time
}

// ListEntries returns the entries, most recently used first.
func (s Store) ListEntries() []Entry {
	var entries []Entry
	directories, _ := os.ReadDir(string(s))
	for _, directory := range directories {
		info, err := directory.Info()
		if err != nil || !info.IsDir() {
			continue
		}
		entry := Entry{Path: s.EntryPath(directory.Name()), UsedAt: info.ModTime()}
		files, _ := os.ReadDir(entry.Path)
		for _, file := range files {
			if info, err := file.Info(); err == nil {
				entry.Size += units.Bytes(info.Size())
			}
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return b.UsedAt.Compare(a.UsedAt) })
	return entries
}

// Evict removes the least recently used entries beyond maxSize or maxCount. It keeps locked entries.
func (s Store) Evict(maxSize units.Bytes, maxCount int) {
	var total units.Bytes
	for index, entry := range s.ListEntries() {
		if total += entry.Size; (total > maxSize || index >= maxCount) && RemoveEntry(entry.Path) == nil {
			total -= entry.Size
		}
	}
}

// RemoveEntry removes the entry at path, unless it is locked.
func RemoveEntry(path string) error {
	lock, err := LockEntry(path, 0)
	if err != nil {
		return err
	}
	defer lock.Close()
	return os.RemoveAll(path)
}

// MarkUsed protects the entry at path from eviction. It has no effect on a read-only store.
func MarkUsed(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) }

// LockName is the name of the lock file in each entry.
const LockName = "lock"

// ErrLocked means that another process has locked the entry.
var ErrLocked = errors.New("another jvet process is using it")

// LockEntry locks the entry at path until the last copy of the returned file is closed. It waits for at most timeout.
func LockEntry(path string, timeout time.Duration) (*os.File, error) {
	const retryInterval = 5 * time.Millisecond
	for start := time.Now(); ; time.Sleep(retryInterval) {
		lock, err := TryLock(filepath.Join(path, LockName))
		if !errors.Is(err, ErrLocked) || time.Since(start) >= timeout {
			return lock, err
		}
	}
}
