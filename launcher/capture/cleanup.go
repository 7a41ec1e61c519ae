package capture

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"jvet/launcher/atomicfile"
)

// RemoveStaleFiles removes the files of ended runs from r.Dir, and the logs of this run's exited child JVMs. jvmPID is
// the pid of this run's JVM.
func (r Run) RemoveStaleFiles(jvmPID int) {
	if r.Dir == "" {
		return
	}
	// Temporary file cleaners delete by age, so the marker's timestamps are refreshed.
	if os.Chtimes(r.buildPath(markerSuffix), time.Now(), time.Now()) != nil {
		return
	}
	isMonitored := map[string]bool{}
	for _, file := range listNames(r.Dir) {
		name := strings.TrimPrefix(file, ".") // the temporary file of an interrupted response
		if len(name) <= nameLength {
			continue
		}
		run, writerPID := Run{Dir: r.Dir, Name: name[:nameLength]}, parseWriterPID(name[nameLength:])
		if run.Name == r.Name {
			if writerPID == 0 || writerPID == jvmPID {
				continue
			}
		} else {
			if _, known := isMonitored[run.Name]; !known {
				isMonitored[run.Name] = run.isMonitored()
			}
			if isMonitored[run.Name] {
				continue
			}
		}
		// An unmonitored JVM may not have read its options files yet.
		if info, err := os.Stat(filepath.Join(r.Dir, file)); err == nil && strings.HasSuffix(file, copySuffix) && time.Since(info.ModTime()) < time.Minute {
			continue
		}
		// A JVM may outlive its observer, and a child its parent.
		if writerPID == 0 || !isRunningWithArgument(writerPID, run.Name) {
			_ = os.Remove(filepath.Join(r.Dir, file))
		}
	}
}

// isMonitored reports whether a jvet process has locked the run's marker, or is still creating it.
func (r Run) isMonitored() bool {
	info, err := os.Stat(r.buildPath(markerSuffix))
	if err != nil {
		return false
	}
	return info.Size() == 0 && time.Since(info.ModTime()) < time.Hour || atomicfile.IsLocked(r.buildPath(markerSuffix))
}

// parseWriterPID returns the pid in "-123.log.0" or "-pid123.log", or 0 if suffix is not that of a log.
func parseWriterPID(suffix string) int {
	digits, _, _ := strings.Cut(strings.TrimLeft(suffix, "-pid"), ".")
	pid, _ := strconv.Atoi(digits)
	return pid
}
