package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jvet/advisor"
	"jvet/advisor/history"
	"jvet/advisor/ruleid"
	"jvet/cmd/jvet/internal/monitor"
	"jvet/flagdb/units"
	"jvet/launcher/atomicfile"
	"jvet/launcher/debuglog"
	"jvet/launcher/state"
)

const (
	historyName = "history.json"
	// runLockSuffix names the file that jvet keeps locked while its run's record has the outcome Running.
	runLockSuffix = ".running"
	// minRecordedDuration separates services and jobs from short tools, whose normal runs are not recorded.
	minRecordedDuration units.Seconds = 5
	// updateInterval bounds the age of a lost run's record.
	updateInterval   = time.Minute
	lockTimeout      = time.Second
	maxHistoryCount  = 500
	maxHistoriesSize = 32 * units.MB
)

// ReadHistory returns the history in the entry at directory, with the runs of killed jvet processes marked as lost.
func ReadHistory(directory string) (history.History, error) {
	path := filepath.Join(directory, historyName)
	if info, err := os.Lstat(path); err != nil {
		return history.History{}, err
	} else if !info.Mode().IsRegular() || info.Size() > int64(units.MB) || !state.IsOwnedByUser(info) {
		return history.History{}, errors.New("it is not a history file of this user")
	}
	content, _ := os.ReadFile(path)
	stored, err := history.Decode(content)
	stored.MarkLostRuns(func(runID string) bool { return atomicfile.IsLocked(filepath.Join(directory, runID+runLockSuffix)) })
	return stored, err
}

// recorder connects one run to the application's history.
type recorder struct {
	store       state.Store
	application state.Application
	run         history.Run // the fields that are known at the launch
	console     *monitor.Console

	summary     history.Summary
	runLock     *os.File
	saved       history.Run // as last written
	hasReported bool        // the end of the previous run
}

// newRunRecord returns the part of the record that is known before the launch.
func (l *launch) newRunRecord() history.Run {
	now := time.Now()
	return history.Run{
		ID: fmt.Sprintf("%x-%d", now.UnixNano(), os.Getpid()), StartedAt: now, JDK: l.jdk.Release,
		Workload: uint16(crc32.ChecksumIEEE([]byte(strings.Join(l.commandLine.AppArgs, "\x00")))),
	}
}

// newRecorder returns nil if history is turned off.
func (l *launch) newRecorder() *recorder {
	store := state.FindHistoryStore(l.StateDirectory)
	if !l.History || store == "" {
		return nil
	}
	return &recorder{store: store, application: state.IdentifyApplication(l.Application, l.commandLine), run: l.record, console: l.console}
}

func (r *recorder) readHistory() history.History {
	stored, _ := ReadHistory(r.store.EntryPath(r.application.ID))
	stored.Application = r.application.Name
	return stored
}

// Summarize implements monitor.Recorder.
func (r *recorder) Summarize() history.Summary {
	stored := r.readHistory()
	r.summary = stored.Summarize(r.run)
	return r.summary
}

// Record implements monitor.Recorder.
func (r *recorder) Record(facts *advisor.Facts, advice advisor.Advice) {
	run, previous := r.buildRecord(facts, advice), r.summary.Previous
	followsFailure := previous != nil && previous.EndedAbnormally()
	if followsFailure && !facts.Run.Ended && !r.hasReported {
		r.console.Info(strings.TrimSuffix(fmt.Sprintf("the previous run %s: %s", previous.DescribeOutcome(), previous.Cause), ": "))
		r.hasReported = true
	}
	isDue := run.Elapsed >= minRecordedDuration
	switch {
	case facts.Run.Ended:
		isDue = isDue || r.runLock != nil || run.Context != "" || run.EndedAbnormally() || followsFailure
	case r.runLock != nil:
		isDue = run.Elapsed-r.saved.Elapsed >= min(units.SecondsOf(updateInterval), r.saved.Elapsed) || !slices.Equal(run.Warnings, r.saved.Warnings)
	default: // a run that is at risk is recorded early, in case jvet is killed with it
		isDue = isDue || followsFailure || !run.Learned.IsZero() || slices.ContainsFunc(advice.Findings, func(f advisor.Finding) bool { return f.ReportLive && f.Severity > advisor.Info })
	}
	if isDue {
		r.saved = run
		r.updateHistory(func(stored *history.History) { stored.Record(run) })
	}
}

// updateHistory applies modify to the stored history, under the entry's lock.
func (r *recorder) updateHistory(modify func(*history.History)) {
	err := r.writeHistory(modify)
	if err != nil && r.run.Context != "" {
		r.console.Warn(fmt.Sprintf("cannot write the history, so JVET_APPLY=learn has no effect: %v; set JVET_STATE_DIR to a writable directory", err))
	} else if err != nil {
		debuglog.Log("cannot write the history", slog.String("error", err.Error()))
	}
}

func (r *recorder) writeHistory(modify func(*history.History)) error {
	directory, err := r.store.CreateEntry(r.application.ID)
	if err != nil {
		return err
	}
	lock, err := state.LockEntry(directory, lockTimeout)
	if err != nil {
		return err
	}
	defer lock.Close()
	if r.runLock == nil && r.saved.Outcome == history.Running {
		if r.runLock, err = state.TryLock(filepath.Join(directory, r.run.ID+runLockSuffix)); err != nil {
			return err
		}
	}
	path := filepath.Join(directory, historyName)
	stored, err := ReadHistory(directory)
	switch {
	case errors.Is(err, history.ErrNewerVersion):
		return err
	case errors.Is(err, fs.ErrNotExist):
		r.store.Evict(maxHistoriesSize, maxHistoryCount)
	case err != nil:
		_ = os.Rename(path, path+".corrupt")
	}
	stored.Application = r.application.Name
	modify(&stored)
	content, err := stored.Encode()
	if err == nil {
		err = atomicfile.Write(path, content)
	}
	if err == nil {
		removeStaleFiles(directory, stored)
	}
	return err
}

// removeStaleFiles removes the locks of runs that have ended, and the temporary files of interrupted writes.
func removeStaleFiles(directory string, stored history.History) {
	files, _ := os.ReadDir(directory)
	for _, file := range files {
		runID, isRunLock := strings.CutSuffix(file.Name(), runLockSuffix)
		isRunning := slices.ContainsFunc(stored.Runs, func(run history.Run) bool { return run.ID == runID && run.Outcome == history.Running })
		if isRunLock && !isRunning || strings.HasPrefix(file.Name(), "."+historyName) {
			_ = os.Remove(filepath.Join(directory, file.Name()))
		}
	}
}

func (r *recorder) buildRecord(facts *advisor.Facts, advice advisor.Advice) history.Run {
	record, process := r.run, facts.Run
	record.Host, record.Elapsed, record.ExitCode, record.CPU = process.Host, process.Elapsed, process.ExitCode, process.CPU
	record.MemoryLimit, record.PeakMemory, record.MaxHeap = facts.Target.Machine.ContainerMemory(), process.PeakFootprint(), facts.MaxHeap
	if gc := facts.GC; gc != nil {
		record.PauseRatio, record.PauseMax = facts.StallRatio, max(gc.PauseMax, gc.Stalls.Max)
	}
	record.Startup = process.Startup
	hasError := false
	for _, finding := range advice.Findings {
		if finding.Severity > advisor.Info && finding.Rule != ruleid.RestartLoop {
			record.Warnings = slices.Concat(record.Warnings, []ruleid.ID{finding.Rule}, finding.SubsumedRules)
			record.Cause, hasError = cmp.Or(record.Cause, fmt.Sprintf("%.200s", finding.Message)), hasError || finding.Severity == advisor.Error
		}
	}
	if record.Context != "" {
		record.Advice = history.FilterLearnable(advice.Patch)
	}
	switch {
	case !process.Ended:
		record.Outcome = history.Running
	case process.OOMKilled:
		record.Outcome = history.OOMKilled
	// A tool's exit status is often a result. It is a failure if jvet knows the cause, or if a supervisor expects a service.
	case process.EndedBy != "", process.Crashed(), process.Failed() && (hasError || isSupervised()):
		record.Outcome = history.Failed
	default:
		record.Outcome = history.Exited
	}
	return record
}

// isSupervised reports whether jvet is the main process of a container or a systemd unit.
func isSupervised() bool {
	return os.Getpid() == 1 || os.Getenv("SYSTEMD_EXEC_PID") == fmt.Sprint(os.Getpid())
}
