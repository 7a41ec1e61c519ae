package capture

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jvet/launcher/atomicfile"
)

// Run identifies the files of one launch, in a directory that all launches of a user share. The directory is never
// removed, because a child JVM that inherits the options may start at any time, and exits if it cannot open its log.
//
//	NAME.run          locked while the run is monitored; contains the pids of jvet and the JVM
//	NAME-PID.log…     the logs of the JVM, and of children that copied its options
//	NAME.N.options    private copies of repaired options files
//	NAME.ask, .json   a request for the current report, and the response
//	NAME.wake         a FIFO that announces a request
//	NAME-PID.exceptions…  the exception log of JVET_DIAGNOSE
type Run struct {
	Dir, Name string
	Marker    *os.File `json:"-"`
}

const (
	markerSuffix = ".run"
	copySuffix   = ".options"
	nameLength   = 12
)

// CreateRun creates a run in the first usable directory. It returns the zero Run if there is none.
func CreateRun() Run {
	for _, dir := range listRunDirs(os.Getenv("TMPDIR"), os.Geteuid()) {
		// The name is random, because containers that share a directory may have equal pids.
		run := Run{Dir: dir, Name: fmt.Sprintf("%0*x", nameLength, rand.Uint64N(1<<(4*nameLength)))}
		if run.createMarker(os.Getpid()) == nil {
			return run
		}
	}
	return Run{}
}

func (r *Run) createMarker(pids ...int) (err error) {
	if err := os.Mkdir(r.Dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if !isPrivateDir(r.Dir, os.Geteuid()) || !hasFreeSpace(r.Dir, (logFileCount+1)<<20) {
		return fs.ErrPermission
	}
	if r.Marker, err = os.OpenFile(r.buildPath(markerSuffix), os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		return err
	}
	if err = atomicfile.Lock(r.Marker); err == nil {
		_, err = fmt.Fprintln(r.Marker, strings.Trim(fmt.Sprint(pids), "[]")) // RemoveStaleFiles tests the lock only of a non-empty marker
	}
	if err != nil {
		r.Close()
	}
	return err
}

// listRunDirs returns the candidate directories for the runs of uid, in order of preference. It omits paths that some
// JDK rejects in a logging option.
func listRunDirs(tempDir string, uid int) []string {
	var dirs []string
	for _, base := range append([]string{tempDir}, fallbackTempDirs...) {
		dir := filepath.Join(base, "jvet-"+strconv.Itoa(uid))
		if filepath.IsAbs(dir) && len(dir) < 200 && strings.Trim(dir, safePathCharacters) == "" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// safePathCharacters are accepted by -Xloggc, which rejects most others.
const safePathCharacters = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.~:/\`

func (r Run) buildPath(suffix string) string { return filepath.Join(r.Dir, r.Name+suffix) }

// RecordChildPID records the pid of a JVM that runs as jvet's child.
func (r Run) RecordChildPID(pid int) {
	if r.Marker != nil {
		_, _ = fmt.Fprintln(r.Marker, pid)
	}
}

// WriteCopy stores the text of a repaired options file where only this user can read it, and returns its path.
func (r Run) WriteCopy(text string) (string, error) {
	if r.Dir == "" {
		return "", errors.New("no private directory is writable; set TMPDIR")
	}
	return atomicfile.WriteTemp(r.Dir, r.Name+".*"+copySuffix, text)
}

// Restore recreates the run's directory and marker if they were deleted, as by a cleaner
// of temporary files, and reports whether they were. The JVM needs the directory to rotate its log.
func (r *Run) Restore(pids ...int) bool {
	if _, err := os.Lstat(r.buildPath(markerSuffix)); r.Dir == "" || !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	_ = r.Marker.Close()
	if r.createMarker(pids...) != nil {
		*r = Run{}
	}
	return true
}

// Close removes the run's files.
func (r Run) Close() {
	if r.Dir == "" {
		return
	}
	_ = r.Marker.Close()
	for _, name := range listNames(r.Dir) {
		if strings.HasPrefix(name, r.Name) {
			_ = os.Remove(filepath.Join(r.Dir, name))
		}
	}
}

// listNames returns the sorted names in dir, or none if it cannot be read.
func listNames(dir string) []string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
