package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/gclog"
	"jvet/advisor/stats"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// formatSummaryLine returns one sentence with the report's subject and result.
func (r Report) formatSummaryLine() string {
	switch {
	case r.Run != nil && r.Verdict == flagdb.Fails:
		return r.formatJDK() + " did not start with these options: " + joinCommas(r.formatFindingCounts(), formatExitStatus(r.Run))
	case r.Run != nil:
		return joinCommas(formatExitStatus(r.Run)+" on "+r.formatJDK(), r.formatConfiguration())
	case r.GC != nil:
		return r.Source + ": " + joinCommas(formatIf(r.GC.RunCount > 1, "%d runs", r.GC.RunCount), formatIf(r.GC.Elapsed > 0, "%s", r.GC.Elapsed),
			formatIf(r.JDK.Release.Known(), "%s", r.formatJDK()), r.formatConfiguration())
	case len(r.Crashes) == 1:
		crash := r.Crashes[0]
		return r.Source + ": " + joinNonEmpty(" ", "a crash", formatIf(crash.JavaVersion != "", "of JDK %s", crash.JavaVersion), formatIf(crash.Uptime > 0, "after %s", crash.Uptime))
	case len(r.Crashes) > 1:
		return fmt.Sprintf("%s: %d crashes", r.Source, len(r.Crashes))
	case r.Verdict == "":
		return joinCommas(formatIf(r.Files > 0, "%s checked", units.FormatCount(r.Files, "file")), r.formatCode(),
			cmp.Or(r.formatFindingCounts(), "nothing to change"))
	case r.Code.HasFatalProblem():
		return r.formatJDK() + " cannot start this program: " + cmp.Or(r.formatFindingCounts(), "the findings are suppressed")
	}
	if r.Verdict == flagdb.Unknown && len(r.Findings) == 0 {
		return fmt.Sprintf("it is not known whether %s starts with these options: jvet knows HotSpot 7 to %d, and reads no options from a pipe",
			r.formatJDK(), flagdb.Newest().Major)
	}
	verdict := map[flagdb.Verdict]string{
		flagdb.Starts:  "%s starts with these options",
		flagdb.Warns:   "%s starts with these options, but warns",
		flagdb.Fails:   "%s does not start with these options",
		flagdb.Unknown: "it is not known whether %s starts with these options",
	}[r.Verdict]
	return fmt.Sprintf(verdict, r.formatJDK()) + ": " + cmp.Or(r.formatFindingCounts(), "nothing to change")
}

func (r Report) formatCode() string {
	if r.Code == nil {
		return ""
	}
	return units.FormatCount(r.Code.ClassCount, "class file") + " in " + units.FormatCount(r.Code.ArchiveCount, "archive") + " checked"
}

func formatExitStatus(run *advisor.Run) string {
	switch {
	case !run.Ended:
		return fmt.Sprintf("pid %d running for %s", run.PID, run.Elapsed)
	case run.OOMKilled:
		return fmt.Sprintf("OOM-killed after %s", run.Elapsed)
	case run.Signal != "":
		return fmt.Sprintf("killed by %s after %s", run.Signal, run.Elapsed)
	case run.ExitCode != nil:
		return fmt.Sprintf("exit %d after %s", *run.ExitCode, run.Elapsed)
	}
	return fmt.Sprintf("ended after %s", run.Elapsed)
}

func (r Report) formatJDK() string {
	if !r.JDK.Release.Known() {
		return "an unknown JVM"
	}
	return "JDK " + r.JDK.Release.String() + formatIf(r.JDK.VM == flagdb.OpenJ9VM, " (OpenJ9)")
}

// formatConfiguration returns the collector, the heap size and the container's limits.
func (r Report) formatConfiguration() string {
	heap := r.findMaxHeap()
	limits := joinNonEmpty(" and ", formatIf(r.Machine.MemoryLimit > 0, "%s", r.Machine.MemoryLimit),
		formatIf(r.Machine.MemoryHigh > 0, "memory.high %s", r.Machine.MemoryHigh), formatIf(r.Machine.CPUQuota > 0, "%s", units.FormatCPUs(r.Machine.CPUQuota)))
	return joinCommas(r.formatCollector(), formatIf(heap > 0, "heap %s", heap), formatIf(limits != "", "container %s", limits))
}

// formatCollector prefers the logged collector to the predicted one, as findMaxHeap does for the heap.
func (r Report) formatCollector() string {
	collector, variant := r.Ergonomics.Collector, formatIf(r.Ergonomics.Generational, gclog.VariantGenerational)
	if r.GC != nil && r.GC.Collector != jvm.UnknownCollector && r.GC.Collector != "" {
		collector, variant = r.GC.Collector, r.GC.Variant
	}
	return formatIf(collector != jvm.UnknownCollector, "%s", collector) + formatIf(variant != "", " (%s)", variant)
}

func (r Report) findMaxHeap() units.Bytes {
	if r.GC != nil && r.GC.MaxHeap > 0 {
		return r.GC.MaxHeap
	}
	return r.Ergonomics.MaxHeap
}

func (r Report) formatFindingCounts() string {
	var counts [advisor.Error + 1]int
	for _, finding := range r.Findings {
		counts[finding.Severity]++
	}
	count := func(severity advisor.Severity, noun string) string {
		return formatIf(counts[severity] > 0, "%s", units.FormatCount(counts[severity], noun))
	}
	return joinCommas(count(advisor.Error, "error"), count(advisor.Warning, "warning"), count(advisor.Info, "note"))
}

// formatOverview returns the lines that follow the summary line. memory is the line about memory usage.
func (r Report) formatOverview(memory string) []string {
	var lines []string
	switch {
	case r.Verdict == flagdb.Fails:
		return nil
	case r.GC != nil:
		lines = []string{r.formatPauses(), memory, formatUnparsedLines(r.GC), formatUnreadableFiles(r.GC), formatDuplicates(r.GC)}
	case r.Run == nil && r.Verdict != "":
		lines = []string{r.formatConfiguration(), r.formatCode()}
	}
	if r.Run != nil {
		lines = append(lines, r.formatMemoryLines()...)
		lines = append(lines, formatIf(r.Run.NoLogReason != "", "no GC log: %s", r.Run.NoLogReason),
			formatIf(r.Run.LogGapCount > 0, "the GC log has %s, so the counts are too low", units.FormatCount(r.Run.LogGapCount, "gap")))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// PauseRatio returns the fraction of the time spent in pauses, including idle time after the log's last line.
// r.GC must not be nil.
func (r Report) PauseRatio() units.Ratio {
	return min(1, r.GC.PauseTotal.RatioTo(r.Run.ElapsedSinceLogStart(r.GC)))
}

func (r Report) formatPauses() string {
	gc := r.GC
	if gc.PauseCount == 0 && gc.Cycles.Count > 0 {
		return units.FormatCount(gc.Cycles.Count, "concurrent cycle") + ", whose pauses the log does not show"
	}
	if gc.PauseCount == 0 {
		return joinCommas("no GC pauses", formatLongestStall(gc))
	}
	pauseTime := fmt.Sprintf("paused %s in total", gc.PauseTotal)
	if gc.Elapsed > 0 {
		pauseTime = fmt.Sprintf("paused %s of the run", r.PauseRatio())
	}
	return pauseTime + ": " + joinCommas(units.FormatCount(gc.PauseCount, "pause")+formatIf(gc.FullGCCount > 0, " (%d full)", gc.FullGCCount),
		formatIf(gc.PauseCount > 1 && gc.PauseP99 > 0, "p99 %s", gc.PauseP99), "longest "+gc.PauseMax.String(), formatLongestStall(gc),
		formatIf(gc.Stalls.Count > 0, "%s of %s", units.FormatCount(gc.Stalls.Count, "allocation stall"), gc.Stalls.Total))
}

// formatLongestStall returns the longest safepoint, if that exceeds the longest pause by more than the usual overhead.
func formatLongestStall(gc *stats.Summary) string {
	const overheadFactor, minExcess = 1.1, 5 * units.Millisecond
	return formatIf(gc.Safepoints.Max > overheadFactor*gc.PauseMax+minExcess, "longest stall %s including time to safepoint", gc.Safepoints.Max)
}

func (r Report) formatMemory() string {
	gc := r.GC
	if gc == nil {
		return ""
	}
	return joinCommas(formatIf(gc.LiveSet > 0, "%s%s live", formatIf(gc.LiveSetBound, "at most "), gc.LiveSet),
		formatIf(r.NonHeap > 0 && (r.Run == nil || r.Run.NativeMemory == nil), "%s outside the heap", r.NonHeap))
}

func (r Report) formatMemoryWithSparkline() string {
	if r.GC == nil {
		return ""
	}
	sparkline := drawSparkline(r.GC.Timeline, max(r.GC.Heap.PeakCapacity, r.findMaxHeap()))
	return joinNonEmpty("  ", formatIf(sparkline != "", "heap after GC  %s", sparkline), r.formatMemory())
}

// drawSparkline plots the heap after GC on a scale from 0 to maxValue.
func drawSparkline(timeline []stats.Bucket, maxValue units.Bytes) string {
	const width = 24
	bars := []rune("▁▂▃▄▅▆▇█")
	measured := slices.DeleteFunc(slices.Clone(timeline), func(s stats.Bucket) bool { return s.MinHeapAfterGC == 0 })
	if len(measured) < 3 || maxValue == 0 {
		return ""
	}
	var line []rune
	for part := range slices.Chunk(measured, (len(measured)+width-1)/width) {
		lowest := slices.MinFunc(part, func(a, b stats.Bucket) int { return cmp.Compare(a.MinHeapAfterGC, b.MinHeapAfterGC) })
		line = append(line, bars[max(0, min(int(float64(lowest.MinHeapAfterGC.RatioTo(maxValue))*float64(len(bars))), len(bars)-1))])
	}
	return string(line)
}

func formatUnparsedLines(gc *stats.Summary) string {
	var positions []string
	for _, location := range gc.UnparsedPositions {
		positions = append(positions, location.String())
	}
	return formatIf(gc.UnparsedLineCount > 0, "%s that may be GC events could not be read%s%s", units.FormatCount(gc.UnparsedLineCount, "line"),
		formatIf(len(positions) > 0, ": %s", joinCommas(positions...)), formatIf(len(positions) > 0 && gc.UnparsedLineCount > len(positions), " and more"))
}

func formatUnreadableFiles(gc *stats.Summary) string {
	if len(gc.UnreadableFiles) == 0 {
		return ""
	}
	return fmt.Sprintf("%s could not be read in full, so the counts may be too low: %s%s",
		units.FormatCount(len(gc.UnreadableFiles), "file"), gc.UnreadableFiles[0].File, formatIf(len(gc.UnreadableFiles) > 1, " and more"))
}

func formatDuplicates(gc *stats.Summary) string {
	if len(gc.Duplicates) == 0 {
		return ""
	}
	return fmt.Sprintf("events in more than one file are counted once: %s repeats %s%s",
		gc.Duplicates[0].File, gc.Duplicates[0].Original, formatIf(len(gc.Duplicates) > 1, ", and %d more", len(gc.Duplicates)-1))
}

// formatIf returns fmt.Sprintf(format, args...) if condition holds, and otherwise "".
func formatIf(condition bool, format string, args ...any) string {
	if !condition {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func joinCommas(phrases ...string) string { return joinNonEmpty(", ", phrases...) }

func joinNonEmpty(separator string, phrases ...string) string {
	return strings.Join(slices.DeleteFunc(phrases, func(phrase string) bool { return phrase == "" }), separator)
}
