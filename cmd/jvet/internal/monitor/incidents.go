package monitor

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jvet/advisor"
	"jvet/advisor/crashlog"
	"jvet/flagdb/units"
	"jvet/launcher/attach"
)

const warningMarker = "][warning]["

// recordWarning handles a warning of the JVM in jvet's log.
func (m *Monitor) recordWarning(line []byte) {
	switch {
	case bytes.Contains(line, []byte("Compiler has been disabled")) && m.run.CodeCache.FullAt == 0:
		m.run.CodeCache.FullAt, m.hasIncident = max(parseUptime(line), units.Millisecond), true
	case bytes.Contains(line, []byte("pthread_create failed")):
		m.run.Threads.StartFailureCount++
		m.hasIncident = m.hasIncident || m.run.Threads.StartFailureCount == 1
	}
}

// recordOOMError records an OutOfMemoryError with the given message.
func (m *Monitor) recordOOMError(message string, uptime units.Seconds) {
	kind := advisor.ParseOOMKind(message)
	if i := slices.IndexFunc(m.run.OOMErrors, func(e advisor.OOMError) bool { return e.Kind == kind }); i >= 0 {
		m.run.OOMErrors[i].Last = uptime
		return
	}
	m.run.OOMErrors, m.hasIncident = append(m.run.OOMErrors, advisor.OOMError{Kind: kind, First: uptime, Last: uptime}), true
}

// readCrashLog reads the hs_err file of a JVM that failed, if it wrote one. Without a core dump, a crash looks like exit status 1.
func (m *Monitor) readCrashLog() {
	if m.run.Succeeded() || m.run.OOMKilled {
		return
	}
	name := fmt.Sprintf("hs_err_pid%d.log", m.PID)
	for _, path := range []string{m.expandPID(m.facts.Outcome.Setting("ErrorFile").Value), name, filepath.Join(attach.TempDir(), name)} {
		if !m.isNewFile(path) {
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		crash, _ := crashlog.Parse(file) // a truncated file still has its header
		_ = file.Close()
		if crash.PID != m.PID {
			continue
		}
		crash.File, _ = filepath.Abs(path)
		m.crashes = []crashlog.Crash{crash}
		if message, isOOM := strings.CutPrefix(crash.Reason, "OutOfMemory encountered: "); isOOM { // -XX:+CrashOnOutOfMemoryError
			m.recordOOMError(message, crash.Uptime)
		}
		return
	}
}

// isNewFile reports whether path is a regular file that was written during the run.
func (m *Monitor) isNewFile(path string) bool {
	const timestampResolution = 20 * time.Millisecond // file times come from the kernel's coarse clock
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.ModTime().After(m.Launched.Add(-timestampResolution))
}
