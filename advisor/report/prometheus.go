package report

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"jvet/advisor"
	"jvet/advisor/nativemem"
)

// writePrometheus writes the text format of the node exporter's textfile collector. Every series
// has the pid, host and report path as labels, as the exporter rejects the same series from two files.
func (r Report) writePrometheus(w io.Writer) error {
	m := metricsWriter{out: bufio.NewWriter(w)}
	if r.Run != nil {
		m.commonLabels = []string{"pid", fmt.Sprint(r.Run.PID), "host", r.Run.Host, "report", r.Path}
	}
	m.writeFamily("jvm_info", "The JDK and the collector.")
	m.writeSample(1, "version", r.JDK.Release.String(), "vendor", r.JDK.Vendor, "collector", r.formatCollector())
	m.writeIfMeasured("heap_max_bytes", "The maximum heap size.", float64(r.findMaxHeap()))
	m.writeIfMeasured("memory_limit_bytes", "The container's memory limit.", float64(r.Machine.MemoryLimit))
	m.writeIfMeasured("outside_heap_bytes", "Memory measured outside the heap.", float64(r.NonHeap))
	if run := r.Run; run != nil {
		m.writeMetric("running", "1 while the JVM runs, 0 once it has ended.", boolToFloat(!run.Ended))
		m.writeMetric("report_timestamp_seconds", "When this report was written. It stops advancing if jvet is killed.", float64(time.Now().Unix()))
		m.writeMetric("uptime_seconds", "How long the JVM has run.", float64(run.Elapsed))
		m.writeMetric("oom_killed", "1 if the kernel OOM-killed the JVM.", boolToFloat(run.OOMKilled))
		m.writeMetric("log_gaps_total", "Times that part of the GC log was lost.", float64(run.LogGapCount))
		m.writeIfMeasured("peak_rss_bytes", "The JVM's peak RSS.", float64(run.PeakRSS))
		m.writeResources(run)
		if run.ExitCode != nil {
			m.writeMetric("exit_code", "The JVM's exit status.", float64(*run.ExitCode))
		}
	}
	if gc := r.GC; gc != nil {
		m.writeMetric("gc_pauses_total", "Stop-the-world pauses.", float64(gc.PauseCount))
		m.writeMetric("gc_full_collections_total", "Full collections.", float64(gc.FullGCCount))
		m.writeMetric("gc_pause_seconds_total", "Time spent in pauses.", float64(gc.PauseTotal))
		m.writeMetric("gc_pause_max_seconds", "The longest pause.", float64(gc.PauseMax))
		m.writeIfMeasured("gc_pause_p99_seconds", "The 99th percentile of pauses.", float64(gc.PauseP99))
		m.writeMetric("gc_stall_seconds_total", "Time spent in allocation stalls.", float64(gc.Stalls.Total))
		m.writeMetric("gc_unread_lines_total", "Log lines that could not be parsed.", float64(gc.UnparsedLineCount))
		m.writeIfMeasured("allocated_bytes_total", "Heap memory allocated.", float64(gc.Allocated))
		m.writeIfMeasured("promoted_bytes_total", "Memory promoted to the old generation.", float64(gc.Promoted))
		m.writeIfMeasured("live_set_bytes", "The size of the live set.", float64(gc.LiveSet))
	}
	m.writeSizing(r.Sizing)
	counts := map[[2]string]int{}
	for _, finding := range r.Findings {
		counts[[2]string{string(finding.Rule), finding.Severity.String()}]++
	}
	m.writeFamily("findings", "Current findings, by rule and severity.")
	for _, key := range slices.SortedFunc(maps.Keys(counts), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		m.writeSample(float64(counts[key]), "rule", key[0], "severity", key[1])
	}
	return m.out.Flush()
}

// writeResources writes the current usage of CPU, threads and memory.
func (m *metricsWriter) writeResources(run *advisor.Run) {
	m.writeIfMeasured("cpu_seconds_total", "The JVM's CPU time.", float64(run.CPU))
	m.writeMetric("cpu_throttled_seconds_total", "Time for which the CPU quota throttled the cgroup.", float64(run.Throttled))
	m.writeIfMeasured("threads", "The JVM's threads at the last sample.", float64(run.Threads.Count))
	m.writeIfMeasured("pids_max", "The cgroup's limit on threads and processes.", float64(run.Threads.TaskLimit))
	if len(run.Memory) > 0 {
		m.writeMetric("rss_bytes", "The JVM's RSS at the last sample.", float64(run.Memory[len(run.Memory)-1].RSS))
	}
	if run.NativeMemory == nil {
		return
	}
	last := run.NativeMemory.Last
	m.writeFamily("memory_bytes", "Resident memory that the kernel cannot reclaim, by part.")
	for _, part := range nativemem.ListParts() {
		if part != nativemem.DirectBuffers || run.NativeMemory.HasDirectBuffers {
			m.writeSample(float64(last.Sum(part)), "part", string(part))
		}
	}
	m.writeMetric("reclaimable_files_bytes", "File pages that the kernel can reclaim.", float64(last.ReclaimableFiles))
}

// MarkEnded returns a metrics file with jvet_running set to 0.
func MarkEnded(text []byte) []byte {
	return regexp.MustCompile(`(?m)^(jvet_running\{.*\}) 1$`).ReplaceAll(text, []byte("$1 0"))
}

type metricsWriter struct {
	out          *bufio.Writer
	commonLabels []string // alternating label names and values
	familyName   string   // of the family being written
}

func (m *metricsWriter) writeFamily(name, help string) {
	m.familyName = "jvet_" + name
	kind := "gauge"
	if strings.HasSuffix(name, "_total") {
		kind = "counter"
	}
	fmt.Fprintf(m.out, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", m.familyName, help, kind)
}

func (m *metricsWriter) writeSample(value float64, labels ...string) {
	var pairs []string
	for label := range slices.Chunk(slices.Concat(m.commonLabels, labels), 2) {
		if label[1] != "" { // Prometheus treats an empty label as absent
			pairs = append(pairs, fmt.Sprintf("%s=%q", label[0], EscapeControls(label[1]))) // leaves %q only \ and " to escape
		}
	}
	fmt.Fprintf(m.out, "%s%s %v\n", m.familyName, formatIf(len(pairs) > 0, "{%s}", strings.Join(pairs, ",")), value)
}

func (m *metricsWriter) writeMetric(name, help string, value float64) {
	m.writeFamily(name, help)
	m.writeSample(value)
}

// writeIfMeasured omits a metric that was not measured, instead of reporting it as zero.
func (m *metricsWriter) writeIfMeasured(name, help string, value float64) {
	if value > 0 {
		m.writeMetric(name, help, value)
	}
}

func boolToFloat(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
