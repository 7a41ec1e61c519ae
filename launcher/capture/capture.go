// Package capture collects the GC log of a running JVM. It selects the logging options, stores the run's files in a
// private directory, and follows the log through rotations.
//
// The log is always a regular file, because a pipe would block the JVM whenever jvet read too slowly.
package capture

import (
	"slices"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

// Plan describes how the GC activity of a JVM is captured.
type Plan struct {
	Options      []string // the logging options that jvet adds
	LogPath      string   // the file to follow, with the JVM's %p and %t; empty if there is none
	IsUserLog    bool     // the user's options set LogPath
	Legacy       bool     // the JVM uses the logging options of JDK 8 and earlier
	LogsWarnings bool     // the log includes warnings of a full code cache and of threads that could not start
	NoLogReason  string   // why LogPath is empty, for display
	HotSpot      bool     // hsperfdata counters are available as a fallback
}

// logFileCount is the number of 1 MB log files that the JVM keeps with jvet's logging options.
const logFileCount = 3

const (
	gcSelectors      = "gc*,gc+age=trace,safepoint"
	warningSelectors = "codecache=warning,os+thread=warning"
)

// ListProbeOptions returns every log selector and flag that a plan or a diagnosis adds from JDK 11 on, with no file.
func ListProbeOptions() []string {
	return []string{"-Xlog:" + gcSelectors + "," + warningSelectors + ",exceptions=info:stdout:uptime,tags", attachListenerOption, memoryTrackingOption}
}

// NewPlan selects the logging for a JVM with the given build and options. run is zero if no directory is writable. If
// canAddOptions is false, it uses only a log that the user's options produce.
func NewPlan(build flagdb.Build, options []jvm.Option, run Run, canAddOptions bool) Plan {
	if build.VM != flagdb.HotSpot || !build.Release.Known() {
		return Plan{NoLogReason: "jvet adds GC logging only to a HotSpot JVM of a known version"}
	}
	plan := Plan{HotSpot: true, Legacy: build.Release.Major < 9}
	switch {
	case plan.Legacy && slices.ContainsFunc(options, usesGCStream):
		plan.LogPath, plan.IsUserLog = findUserLogPath(options), true
		if isGCLogDisabled(options) {
			plan.LogPath, plan.NoLogReason = "", "-XX:-PrintGC disables GC logging"
		} else if plan.LogPath == "" {
			plan.NoLogReason = "the JVM supports one GC log, and your options send it to standard output; set -Xloggc:FILE"
		}
	case slices.ContainsFunc(options, func(o jvm.Option) bool { return o.Text == "-Xlog:disable" && overridesJvet(o) }):
		plan.NoLogReason = "-Xlog:disable in _JAVA_OPTIONS disables GC logging"
	case !canAddOptions:
		plan.NoLogReason = "JVET_GC_LOG is off"
	case run.Dir == "":
		plan.NoLogReason = "there is no writable directory for the log; mount one at /tmp or set TMPDIR"
	case !build.Release.AtLeast(7, 76):
		plan.NoLogReason = "this JDK does not support %p in a log file name; set -Xloggc:FILE"
	case plan.Legacy:
		plan.LogPath = run.buildPath("-%p.log")
		plan.Options = []string{
			"-Xloggc:" + plan.LogPath, "-XX:+PrintGCDetails", "-XX:+PrintTenuringDistribution", "-XX:+PrintGCApplicationStoppedTime",
			"-XX:+UseGCLogFileRotation", "-XX:NumberOfGCLogFiles=3", "-XX:GCLogFileSize=1M",
		}
	default:
		plan.LogPath = run.buildPath("-%p.log")
		selectors := gcSelectors
		if plan.LogsWarnings = build.Release.Major >= 11; plan.LogsWarnings {
			selectors += "," + warningSelectors
		}
		plan.Options = []string{"-Xlog:" + selectors + `:file="` + plan.LogPath + `":uptime,level,tags:filecount=2,filesize=1M`}
	}
	return plan
}

// gcStreamFlagPrefixes matches the flags that write to or configure the single GC log stream of JDK 8. If jvet added
// -Xloggc, it would redirect that output away from the user.
var gcStreamFlagPrefixes = []string{
	"PrintGC", "PrintTenuring", "PrintHeapAtGC", "PrintClassHistogram", "PrintAdaptiveSize", "PrintReferenceGC",
	"PrintTLAB", "PrintPLAB", "PrintOldPLAB", "PrintFLS", "PrintCMS", "PrintPromotionFailure", "PrintJNIGCStalls",
	"PrintStringDeduplication", "PrintParallelOldGCPhaseTimes", "PrintTerminationStats", "TraceGen", "TraceClassUnloading",
	"TraceDynamicGCThreads", "G1Print", "G1Summarize", "G1Trace", "G1LogLevel", "ShenandoahLog",
	"UseGCLogFileRotation", "NumberOfGCLogFiles", "GCLogFileSize",
}

// decorationFlags add fields to the lines of that stream, but write no lines themselves.
var decorationFlags = []string{"+PrintGCTimeStamps", "+PrintGCDateStamps", "+PrintGCCause", "+PrintGCID"}

// overridesJvet reports whether the JVM reads option after those that jvet adds.
func overridesJvet(option jvm.Option) bool { return option.Origin.Source == jvm.OverrideOptions }

func usesGCStream(option jvm.Option) bool {
	if flag, ok := strings.CutPrefix(option.Text, "-XX:"); ok {
		if slices.Contains(decorationFlags, flag) || strings.HasPrefix(flag, "-") && !overridesJvet(option) {
			return false
		}
		flag = strings.TrimLeft(flag, "+-")
		return slices.ContainsFunc(gcStreamFlagPrefixes, func(start string) bool { return strings.HasPrefix(flag, start) })
	}
	return enablesGCLog(option.Text)
}

func enablesGCLog(option string) bool {
	return strings.HasPrefix(option, "-Xloggc:") || option == "-verbose:gc" || option == "-verbosegc"
}

// isGCLogDisabled reports whether options disable GC logging on JDK 8, even if they name a log file.
func isGCLogDisabled(options []jvm.Option) bool {
	var isDisabled, hasDetails bool
	for _, option := range options {
		switch text := option.Text; {
		case text == "-XX:-PrintGC":
			isDisabled = true
		case text == "-XX:+PrintGC", enablesGCLog(text):
			isDisabled = false
		case option.FlagName() == "PrintGCDetails":
			hasDetails = text == "-XX:+PrintGCDetails"
		}
	}
	return isDisabled && !hasDetails
}

// findUserLogPath returns the path of the last -Xloggc, or "" if that is a device or a file descriptor.
func findUserLogPath(options []jvm.Option) string {
	var path string
	for _, option := range options {
		if named, ok := strings.CutPrefix(option.Text, "-Xloggc:"); ok {
			path = named
		}
	}
	if strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/") {
		return ""
	}
	return path
}
