package monitor

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"jvet/advisor/report"
	"jvet/launcher/atomicfile"
)

// minTakeoverAge is how long a run must last before it takes over a report file that was in use at its launch.
// A helper JVM that stops a service exits sooner, so the service's final report survives it.
const minTakeoverAge = 30 * time.Second

// reportFile is one of the JVET_REPORT files.
type reportFile struct {
	atomicfile.Publisher
	pattern           string // as configured, with any %p
	format            report.Format
	wasLockedAtLaunch bool
	hasWarned         bool
}

func (j Job) openReportFiles() []*reportFile {
	var files []*reportFile
	for _, pattern := range j.ReportPaths {
		file := &reportFile{Path: j.expandPID(pattern), Mode: 0o600, pattern: pattern}
		if file.format, _ = report.FormatOf(pattern); file.format == report.Prometheus {
			file.Mode = 0o644 // it contains no options, and the node exporter must read it
		}
		file.wasLockedAtLaunch = file.IsLockedByOther()
		files = append(files, file)
	}
	return files
}

// saveReport writes current to each report file. now is the age of the run.
func (m *Monitor) saveReport(current report.Report, now time.Duration) {
	for _, file := range m.reportFiles {
		err := atomicfile.ErrLocked
		if !file.wasLockedAtLaunch || now >= minTakeoverAge {
			err = file.publishReport(current)
		}
		// A helper JVM under a shim is expected to find the service's file locked.
		if err == nil || file.hasWarned || errors.Is(err, atomicfile.ErrLocked) && m.Console.show != ShowAlways {
			continue
		}
		file.hasWarned = true
		reason := fmt.Sprintf("%v; set JVET_REPORT to a writable path", RootCause(err))
		if errors.Is(err, atomicfile.ErrLocked) {
			reason = fmt.Sprintf("%v; put %%p in JVET_REPORT for one file per JVM", err)
		} else if errors.Is(err, syscall.ENXIO) {
			reason = "it is a FIFO with no reader"
		}
		m.Console.Warn(fmt.Sprintf("cannot write the report %s: %s", file.Path, reason))
	}
}

func (f *reportFile) publishReport(current report.Report) error {
	current.Path, _ = filepath.Abs(f.Path)
	var rendered bytes.Buffer
	if err := current.Write(&rendered, f.format); err != nil {
		return err
	}
	return f.Publish(rendered.Bytes())
}

// markKilledRuns corrects the metrics files of earlier runs with the same pattern whose jvet was killed.
func (f *reportFile) markKilledRuns() {
	if f.format != report.Prometheus {
		return
	}
	paths, _ := filepath.Glob(strings.ReplaceAll(f.pattern, "%p", "[0-9]*"))
	for _, path := range paths {
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || atomicfile.IsLocked(path) {
			continue
		}
		text, _ := os.ReadFile(path)
		if ended := report.MarkEnded(text); !bytes.Equal(ended, text) {
			_ = atomicfile.WriteOutput(path, ended, f.Mode)
		}
	}
}
