package flagdb

import (
	"strings"

	"jvet/flagdb/match"
)

// The parameters of -XX:StartFlightRecording and -XX:FlightRecorderOptions in OpenJDK.
const (
	RecordingKeys = "name settings delay duration disk filename maxage maxsize dumponexit path-to-gc-roots"
	RecorderKeys  = "repository threadbuffersize memorysize globalbuffersize numglobalbuffers maxchunksize old-object-queue-size " +
		"samplethreads stackdepth retransform"
	// OracleKeys are those of the recorder in Oracle's JDK 8 only.
	OracleKeys = "defaultrecording dumponexitpath compress loglevel"
)

// RecorderKeyRelease returns the first major release with a parameter of FlightRecorderOptions that is not in RecorderKeys, or 0.
func RecorderKeyRelease(key string) int {
	switch {
	case key == "dumppath":
		return 18
	case key == "preserve-repository":
		return 21
	case IsRedactionFilter(key):
		return RedactionRelease
	}
	return 0
}

// RedactionRelease is the first with redact-key and redact-argument (JEP 536), and with FlightRecorderOptions:help.
const RedactionRelease = 27

// recordingSettings are the options of default.jfc and profile.jfc, which are parameters of StartFlightRecording from JDK 17.
var recordingSettings = [...]struct {
	key      string
	releases Span
	values   string // empty for free text
}{
	{"gc", "17-", "off normal detailed high all"},
	{"allocation-profiling", "17-", "off low medium high maximum"},
	{"compiler", "17-", "off normal detailed all"},
	{"method-profiling", "17-", "off normal high max"},
	{"thread-dump", "17-", "off once 60s 10s 1s"},
	{"exceptions", "17-24", "off errors all"},
	{"exceptions", "25-", "off throttled all"},
	{"memory-leaks", "17-", "off types stack-traces gc-roots"},
	{"class-loading", "17-", "true false"},
	{"locking-threshold", "17-", ""},
	{"file-threshold", "17-24", ""},
	{"socket-threshold", "17-24", ""},
	{"method-timing", "25-", ""},
	{"method-trace", "25-", ""},
}

// LookupRecordingSetting returns the valid values of an option of the JDK's own .jfc files, or none if it accepts free text.
func LookupRecordingSetting(release Release, key string) (values []string, exists bool) {
	for _, setting := range recordingSettings {
		if setting.key == key && setting.releases.Contains(release) {
			return strings.Fields(setting.values), true
		}
	}
	return nil, false
}

// IsRecorderParameter reports whether any release has the parameter, in either option.
func IsRecorderParameter(key string) bool {
	for _, setting := range recordingSettings {
		if setting.key == key {
			return true
		}
	}
	return match.InList(RecordingKeys+" flush-interval report-on-exit "+RecorderKeys+" "+OracleKeys, key) ||
		RecorderKeyRelease(key) > 0 || strings.Contains(key, "#")
}

// IsRedactionFilter reports whether key is a Flight Recorder parameter that lists text to redact.
func IsRedactionFilter(key string) bool { return key == "redact-key" || key == "redact-argument" }
