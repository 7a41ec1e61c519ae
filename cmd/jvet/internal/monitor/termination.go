package monitor

import (
	"fmt"
	"os"
	"strings"

	"jvet/advisor"
	"jvet/advisor/report"
)

// Kubernetes mounts an empty file in a container, and shows its content as the termination message.
// The application may write to it too, so each of jvet's lines has a prefix by which it can be removed again.

const (
	terminationPrefix  = "jvet: "
	maxTerminationSize = 4096 // the most that Kubernetes reads
)

// recordLiveFindings writes the findings of a running JVM in advance, as an OOM kill may include jvet.
// It only appends, because the application may be writing at the same time.
func (m *Monitor) recordLiveFindings(current report.Report) {
	own, foreign, exists := readTerminationLog(m.TerminationLog)
	if !exists || foreign != "" {
		return
	}
	file, err := os.OpenFile(m.TerminationLog, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return
	}
	defer file.Close()
	summary := fmt.Sprintf("after %s, while the JVM was running", current.Run.Elapsed)
	_, _ = file.WriteString(formatTermination(current, summary, maxTerminationSize-len(own)))
	m.hasTerminationText = true
}

// recordExit writes the cause of the exit, if jvet knows one. Otherwise it removes
// jvet's lines, so that Kubernetes can fall back on the end of the container's log.
func (m *Monitor) recordExit(final report.Report) {
	var summary string
	switch run := final.Run; {
	case run.EndedBy != "":
		summary = fmt.Sprintf("terminated the JVM after %s for GC thrashing (a GC death spiral)", run.Elapsed)
	case run.OOMKilled:
		summary = fmt.Sprintf("the kernel killed the JVM after %s: out of memory", run.Elapsed)
	case final.MaxSeverity() == advisor.Error && run.ExitCode != nil && *run.ExitCode != 0:
		summary = fmt.Sprintf("exit %d after %s", *run.ExitCode, run.Elapsed)
	default:
		if m.hasTerminationText {
			replaceTermination(m.TerminationLog, "")
		}
		return
	}
	replaceTermination(m.TerminationLog, formatTermination(final, summary, maxTerminationSize))
}

// RecordRejection writes the reason why java was not started to the termination log and the report files.
func RecordRejection(job Job, preflight report.Report) {
	replaceTermination(job.TerminationLog, formatTermination(preflight, "java was not started, as JVET_STRICT is set", maxTerminationSize))
	m := &Monitor{Job: job, reportFiles: job.openReportFiles()}
	m.saveReport(preflight, 0)
}

// formatTermination returns as many whole lines as fit in maxSize bytes.
func formatTermination(current report.Report, summary string, maxSize int) string {
	lines := []string{summary}
	for _, finding := range current.Findings {
		if finding.Severity > advisor.Info {
			lines = append(lines, fmt.Sprintf("%s: %s [%s]", finding.Severity, finding.Message, finding.Rule))
		}
	}
	if len(current.Patch.Remove) > 0 {
		lines = append(lines, "remove: "+strings.Join(current.Patch.Remove, " "))
	}
	if len(current.Patch.Add) > 0 {
		lines = append(lines, "add: "+strings.Join(current.Patch.Add, " "))
	}
	lines = append(lines, current.FormatSizingLines()...)
	var text strings.Builder
	for _, line := range lines {
		if line = terminationPrefix + report.EscapeControls(line) + "\n"; text.Len()+len(line) <= maxSize {
			text.WriteString(line)
		}
	}
	return text.String()
}

// readTerminationLog returns jvet's lines and all others. jvet never creates the file.
func readTerminationLog(path string) (own, foreign string, exists bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 16*maxTerminationSize {
		return "", "", false
	}
	content, err := os.ReadFile(path)
	// jvet writes only before the application does, so its lines come first.
	foreign = string(content)
	for strings.HasPrefix(foreign, terminationPrefix) {
		_, foreign, _ = strings.Cut(foreign, "\n")
	}
	return string(content[:len(content)-len(foreign)]), foreign, err == nil
}

// replaceTermination replaces jvet's lines with text, or only removes them if the application has written a message.
// It writes in place, as the file is a bind mount.
func replaceTermination(path, text string) {
	own, foreign, exists := readTerminationLog(path)
	if foreign != "" {
		text = foreign
	}
	if exists && text != own+foreign {
		_ = os.WriteFile(path, []byte(text), 0o600)
	}
}
