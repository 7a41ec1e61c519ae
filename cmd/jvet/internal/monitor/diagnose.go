package monitor

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"time"

	"jvet/advisor/jarscan"
	"jvet/advisor/nativemem"
	"jvet/flagdb/units"
	"jvet/launcher/attach"
	"jvet/launcher/capture"
)

// This file takes the measurements of JVET_DIAGNOSE, through the JVM's attach listener.

const (
	commandTimeout = 2 * time.Second
	// After a failed command, the next one waits for a quarter of the uptime, or at most maxAttachRetryDelay.
	maxAttachRetryDelay = time.Minute
	// maxExceptionLogRate, in bytes per second, is about 1,500 stack frames unwound, which cost 2% of a CPU to log.
	maxExceptionLogRate = 384 << 10
	// startupExceptionLogSize is exempt from that rate, because class loaders and probes throw in bursts at start-up.
	startupExceptionLogSize = 4 << 20
	// maxExceptionBurst ends the exemption: one read of a whole log file shows that the JVM outpaces jvet.
	maxExceptionBurst = 1 << 20
	// exceptionPollInterval limits how long a burst of exceptions is logged.
	exceptionPollInterval = 250 * time.Millisecond
	// A suspension of the exception log lasts minExceptionLogPause at first, and doubles up to maxExceptionLogPause.
	minExceptionLogPause = 5 * time.Second
	maxExceptionLogPause = 5 * time.Minute
)

// diagnoser is the state of JVET_DIAGNOSE.
type diagnoser struct {
	hasConnected bool
	retryAt      time.Duration // the uptime before which no command is sent

	exceptionLog          *capture.ExceptionLog // nil if the JVM cannot write one
	exceptionLines        lineFilter
	exceptions            jarscan.ExceptionLog
	exceptionLogSize      int64 // bytes read so far
	isExceptionLogEnabled bool
	exceptionLogReadAt    time.Duration
	exceptionLogResumeAt  time.Duration

	histograms histogramTracker
}

func (m *Monitor) newDiagnoser() *diagnoser {
	d := &diagnoser{exceptionLines: lineFilter{handleLine: m.recordException}}
	if m.JDK.Release.Major >= 11 && m.Files.Dir != "" {
		d.exceptionLog = m.Files.NewExceptionLog(m.PID)
	}
	return d
}

// runCommand runs a jcmd command, and reports whether it succeeded.
func (m *Monitor) runCommand(command string, timeout time.Duration, readOutput func(io.Reader)) bool {
	now := time.Since(m.Launched)
	if now < m.diagnoser.retryAt {
		return false
	}
	err := attach.Execute(m.PID, command, timeout, readOutput)
	if m.run.Diagnosis.Failure = ""; err != nil {
		name, _, _ := strings.Cut(command, " ")
		m.run.Diagnosis.Failure = fmt.Sprintf("%s: %v", name, RootCause(err))
		m.diagnoser.retryAt = time.Since(m.Launched) + min(now/4, maxAttachRetryDelay)
	}
	m.diagnoser.hasConnected = m.diagnoser.hasConnected || err == nil
	return err == nil
}

// measureDirectBuffers returns the memory that Native Memory Tracking attributes to direct buffers.
func (m *Monitor) measureDirectBuffers() (size units.Bytes, isMeasured bool) {
	isComplete := m.diagnoser != nil && m.runCommand("VM.native_memory summary scale=KB", commandTimeout, func(output io.Reader) {
		size, isMeasured = nativemem.ParseDirectBuffers(output, m.JDK.Release.Major)
	})
	return size, isMeasured && isComplete
}

// followExceptions reads the exception log, and keeps it enabled while its cost is low.
func (m *Monitor) followExceptions(now time.Duration) {
	d, log := m.diagnoser, m.diagnoser.exceptionLog
	if log == nil {
		return
	}
	byteCount := log.Read(&d.exceptionLines)
	d.exceptionLogSize += byteCount
	isExempt := d.exceptionLogSize <= startupExceptionLogSize && byteCount < maxExceptionBurst
	isExpensive := !isExempt && float64(byteCount) > maxExceptionLogRate*max(now-d.exceptionLogReadAt, exceptionPollInterval).Seconds()
	d.exceptionLogReadAt = now
	switch {
	case isExpensive:
		d.retryAt = 0
		if m.runCommand(log.DisableCommand, commandTimeout, func(io.Reader) {}) {
			log.Read(&d.exceptionLines)
			d.isExceptionLogEnabled = false
			d.exceptionLogResumeAt = now + min(minExceptionLogPause<<min(m.run.Diagnosis.ExceptionLogPauseCount, 10), maxExceptionLogPause)
			m.run.Diagnosis.ExceptionLogPauseCount++
		}
	case !d.isExceptionLogEnabled && now >= d.exceptionLogResumeAt:
		// A command that timed out may still take effect, and the log must then be read.
		d.isExceptionLogEnabled = m.runCommand(log.EnableCommand, commandTimeout, func(io.Reader) {}) || log.Read(&d.exceptionLines) > 0
		m.run.Diagnosis.HasExceptionLog = m.run.Diagnosis.HasExceptionLog || d.isExceptionLogEnabled
	}
}

// oomMarker follows the uptime in the line that the JVM logs for each frame that an OutOfMemoryError unwinds.
const oomMarker = "] Exception <a 'java/lang/OutOfMemoryError'"

// recordException takes a line such as "[1.5s] Exception <a 'java/lang/OutOfMemoryError'{0xfe772fe8}: Java heap space>".
func (m *Monitor) recordException(line []byte) {
	m.diagnoser.exceptions.AddLine(line)
	isOOMError := bytes.HasPrefix(line[max(0, bytes.IndexByte(line, ']')):], []byte(oomMarker))
	if _, message, hasMessage := bytes.Cut(line, []byte("}: ")); hasMessage && isOOMError {
		m.recordOOMError(string(message), parseUptime(line))
	}
}

// closeDiagnoser reads the end of the exception log.
func (m *Monitor) closeDiagnoser() {
	if log := m.diagnoser.exceptionLog; log != nil {
		log.Read(&m.diagnoser.exceptionLines)
		log.Close()
	}
	attach.RemoveSocket(m.PID)
	if m.diagnoser.hasConnected {
		m.run.Diagnosis.Failure = "" // a command fails while the JVM exits
	}
}
