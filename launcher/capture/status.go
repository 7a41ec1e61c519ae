package capture

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"jvet/launcher/atomicfile"
)

const (
	requestSuffix  = ".ask"
	responseSuffix = ".json"
)

// ListRuns returns the current user's monitored runs.
func ListRuns() []Run { return listMonitoredRuns("", os.Getenv("TMPDIR"), os.Geteuid()) }

// FindRun returns the monitored run whose jvet or JVM process has the given pid.
func FindRun(pid int) (Run, bool) {
	for _, run := range listMonitoredRuns(readProcessContext(pid)) {
		if slices.Contains(run.readPIDs(), pid) {
			return run, true
		}
	}
	return Run{}, false
}

// listMonitoredRuns returns the monitored runs of the user uid, whose TMPDIR is tempDir in the file system at root.
func listMonitoredRuns(root, tempDir string, uid int) []Run {
	var runs []Run
	for _, dir := range listRunDirs(tempDir, uid) {
		if dir = filepath.Join(root, dir); !isPrivateDir(dir, uid) {
			continue
		}
		for _, file := range listNames(dir) {
			if name, ok := strings.CutSuffix(file, markerSuffix); ok && atomicfile.IsLocked(filepath.Join(dir, file)) {
				runs = append(runs, Run{Dir: dir, Name: name})
			}
		}
	}
	return runs
}

// PID returns the pid of the launched process, or 0 if the run has ended.
func (r Run) PID() int { return append(r.readPIDs(), 0)[0] }

// readPIDs returns the pid of the launched process, followed by the JVM's if that differs.
func (r Run) readPIDs() []int {
	text, _ := readRunFile(r.buildPath(markerSuffix))
	var pids []int
	for field := range strings.FieldsSeq(string(text)) {
		if pid, err := strconv.Atoi(field); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// RequestReport requests the current report from the run's monitor, and waits up to timeout for the response.
func (r Run) RequestReport(timeout time.Duration) ([]byte, error) {
	// O_EXCL does not follow symbolic links, which protects root in another user's directory.
	request, err := os.OpenFile(r.buildPath(requestSuffix), os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	_ = request.Close()
	r.wakeMonitor()
	for start := time.Now(); r.HasStatusRequest(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > timeout {
			return nil, fmt.Errorf("its jvet process did not respond within %s; it may be stopped", timeout)
		}
	}
	response, err := readRunFile(r.buildPath(responseSuffix))
	if err != nil {
		return nil, errors.New("the run has just ended, or the file system of its run directory is full")
	}
	return response, nil
}

// HasStatusRequest reports whether a RequestReport call is waiting for a response.
func (r Run) HasStatusRequest() bool {
	if r.Dir == "" {
		return false
	}
	_, err := os.Lstat(r.buildPath(requestSuffix))
	return err == nil
}

// WriteStatusResponse completes the pending request with report.
func (r Run) WriteStatusResponse(report []byte) {
	if atomicfile.Write(r.buildPath(responseSuffix), report) != nil {
		_ = os.Remove(r.buildPath(responseSuffix)) // a stale response must not be returned
	}
	_ = os.Remove(r.buildPath(requestSuffix))
}
