package monitor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"jvet/advisor/stats"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/launcher/capture"
)

// gcLog accumulates the JVM's collections into a summary.
type gcLog struct {
	job        Job
	follower   *capture.Follower // nil if there is no log to follow
	perfData   *perfDataSummary  // the fallback without a log; nil unless the JVM is HotSpot
	counters   *capture.Counters
	warnings   lineFilter
	parsed     *stats.Log
	logCopy    *os.File // the JVET_KEEP_LOG file
	gapCount   int
	hasText    bool // an output that a later -Xlog:disable cancels leaves an empty file
	isDiskFull bool // as of the last poll
}

func openLog(job Job, counters *capture.Counters) *gcLog {
	log := &gcLog{job: job, counters: counters, parsed: stats.NewLog()}
	if job.Capture.LogPath != "" {
		log.follower = job.Capture.Follow(job.PID, job.Launched)
	}
	if job.Capture.HotSpot {
		log.perfData = &perfDataSummary{}
	}
	if job.LogCopyPath != "" {
		log.openCopy(job.expandPID(job.LogCopyPath))
	}
	return log
}

// openCopy opens the JVET_KEEP_LOG file. It appends, so that a restart preserves the log of a failed run.
func (l *gcLog) openCopy(path string) {
	if l.follower == nil {
		l.job.Console.Warn("JVET_KEEP_LOG has no log to copy: " + l.job.Capture.NoLogReason)
		return
	}
	var err error
	if l.logCopy, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NONBLOCK, 0o600); err == nil {
		copyInfo, _ := l.logCopy.Stat()
		if source, _ := os.Stat(l.job.Capture.LogPath); os.SameFile(copyInfo, source) {
			err = errors.New("it is the JVM's own log") // copying it would never end
		}
	}
	l.closeCopyOnError(err)
}

// Write receives new log text from the follower.
func (l *gcLog) Write(text []byte) (int, error) {
	l.hasText = true
	if l.logCopy != nil {
		_, err := l.logCopy.Write(text)
		l.closeCopyOnError(err)
	}
	if l.job.Capture.LogsWarnings {
		_, _ = l.warnings.Write(text)
	}
	return l.parsed.Write(text)
}

// MarkGap records that log text was lost.
func (l *gcLog) MarkGap() {
	l.gapCount++
	l.warnings.MarkGap()
	l.parsed.MarkGap()
}

func (l *gcLog) closeCopyOnError(err error) {
	if err != nil {
		l.job.Console.Warn(fmt.Sprintf("cannot copy the GC log to %s: %v; set JVET_KEEP_LOG to another file", l.job.expandPID(l.job.LogCopyPath), RootCause(err)))
		_ = l.logCopy.Close()
		l.logCopy = nil
	}
}

// readNewText consumes the text written during sinceLastRead. It returns the maximum delay
// before the next call, or 0 if there was no new text.
func (l *gcLog) readNewText(sinceLastRead time.Duration) (maxDelay time.Duration) {
	const bytesPerRead = 256 << 10 // a quarter of a log file, so that no rotation is missed
	if l.follower != nil {
		byteCount := l.follower.Read(l)
		l.checkDisk()
		if byteCount > 0 {
			return max(sinceLastRead*bytesPerRead/time.Duration(byteCount), 5*time.Millisecond)
		}
	}
	if !l.isFollowed() && l.perfData != nil && l.perfData.update(l.counters) {
		return 100 * time.Millisecond // the counters describe only the last collection
	}
	return 0
}

// checkDisk counts a full disk as a gap. The JVM continues and discards the text that it cannot write.
func (l *gcLog) checkDisk() {
	isFull := l.follower.IsDiskFull()
	if isFull && !l.isDiskFull {
		l.MarkGap()
		l.job.Console.Warn("the file system of the GC log is full, so the report will miss collections")
	}
	l.isDiskFull = isFull
}

func (l *gcLog) isFollowed() bool {
	return l.hasText || l.job.Capture.IsUserLog && l.follower != nil && l.follower.HasLog()
}

func (l *gcLog) close() {
	l.readNewText(0)
	_ = l.parsed.Close()
	if l.follower != nil {
		l.follower.Close()
	}
	if l.logCopy != nil {
		l.closeCopyOnError(l.logCopy.Close())
	}
}

// buildSummary returns the statistics so far, and the reason if they do not come from a log.
func (l *gcLog) buildSummary(expected jvm.Collector, elapsed units.Seconds) (summary *stats.Summary, noLogReason string) {
	if l.isFollowed() {
		return l.parsed.Summary(), ""
	}
	noLogReason = cmp.Or(l.job.Capture.NoLogReason, "the JVM wrote none that jvet can read")
	if l.follower != nil && l.follower.HasLog() {
		noLogReason = "the JVM left it empty, as it does if a later -Xlog:disable cancels it"
	}
	if l.perfData != nil && l.perfData.isFound {
		return l.perfData.buildSummary(expected, elapsed), noLogReason + " (the statistics are from the JVM's counters)"
	}
	return nil, noLogReason
}

// RootCause returns the innermost error of err, for a message that already names the path.
func RootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
