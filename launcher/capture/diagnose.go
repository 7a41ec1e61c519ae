package capture

import (
	"slices"
	"time"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

const (
	attachListenerOption = "-XX:+StartAttachListener" // a listener started on demand needs SIGQUIT, which may print a thread dump
	memoryTrackingOption = "-XX:NativeMemoryTracking=summary"
)

// ListDiagnosisOptions returns the options that JVET_DIAGNOSE adds to options.
func (r Run) ListDiagnosisOptions(build flagdb.Build, options []jvm.Option) []string {
	if build.VM != flagdb.HotSpot || !build.Release.AtLeast(8, 0) {
		return nil
	}
	added := []string{attachListenerOption}
	// PrintNMTStatistics would print on standard output once tracking is on.
	if !slices.ContainsFunc(options, func(o jvm.Option) bool {
		return o.FlagName() == "NativeMemoryTracking" || o.FlagName() == "PrintNMTStatistics"
	}) {
		added = append(added, memoryTrackingOption)
	}
	// A failure at start-up comes before the attach listener could enable the log. Only the listener can suspend it.
	if build.Release.Major >= 11 && r.Dir != "" && !slices.ContainsFunc(options, func(o jvm.Option) bool { return o.Text == "-XX:+DisableAttachMechanism" }) {
		added = append(added, `-Xlog:exceptions=info:file="`+r.buildPath(exceptionLogSuffix)+`":uptime:`+exceptionLogRotation)
	}
	return added
}

const (
	exceptionLogSuffix   = "-%p.exceptions" // VM.log identifies an output by its unexpanded name
	exceptionLogRotation = "filecount=1,filesize=1M"
)

// ExceptionLog is a log of thrown exceptions in the run's private directory.
type ExceptionLog struct {
	*Follower
	// EnableCommand and DisableCommand are jcmd commands.
	EnableCommand, DisableCommand string
}

// NewExceptionLog returns the exception log of the JVM pid.
func (r Run) NewExceptionLog(pid int) *ExceptionLog {
	path := r.buildPath(exceptionLogSuffix)
	command := "VM.log output='file=" + path + "' "
	return &ExceptionLog{
		Follower:       Plan{LogPath: path, IsUserLog: true}.Follow(pid, time.Time{}),
		EnableCommand:  command + "what='exceptions=info' decorators=uptime output_options='" + exceptionLogRotation + "'",
		DisableCommand: command + "what='exceptions=off'",
	}
}
