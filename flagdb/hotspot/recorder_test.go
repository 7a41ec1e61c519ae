package hotspot_test

import (
	"testing"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/launcher/hostfs"
)

// TestRedactionVerdicts has the verdicts of JDK 27.0.1. JDK 26.0.2 rejects each of these parameters.
func TestRedactionVerdicts(t *testing.T) {
	t.Chdir(t.TempDir())
	for parameters, expected := range map[string]flagdb.Verdict{
		"redact-key=+*pass*": flagdb.Starts, "redact-key=none,redact-argument=none": flagdb.Starts, "redact-key=+": flagdb.Starts,
		"redact-key=a;;b": flagdb.Warns, "redact-argument=--auth *:*": flagdb.Warns,
		"redact-key": flagdb.Fails, "redact-key=": flagdb.Fails, "redact-key=+a,redact-key=+b": flagdb.Fails, "redact-keys=a": flagdb.Fails,
		"redact-key=+none": flagdb.Fails, "redact-key=a;none": flagdb.Fails, "redact-argument=+a;@missing": flagdb.Fails,
	} {
		for version, expected := range map[string]flagdb.Verdict{"26": flagdb.Fails, "27": expected} {
			target := newTarget(t, version, recordingHost)
			target.Host = hostfs.Local{}
			if outcome := hotspot.Evaluate(target, jvm.NewOptions("-XX:FlightRecorderOptions:"+parameters)); outcome.Verdict != expected {
				t.Errorf("JDK %s, %s: verdict %s (%s), expected %s", version, parameters, outcome.Verdict, formatDiagnostics(outcome), expected)
			}
		}
	}
}

func TestUnknownParameterOnNewerInstalledJDK(t *testing.T) {
	target := newTarget(t, "99", recordingHost)
	target.Installed = flagdb.NewFlagList([]flagdb.Flag{{Name: "FlightRecorderOptions", Status: flagdb.Accepted, Type: "ccstr"}})
	for option, expected := range map[string]flagdb.Verdict{"-XX:FlightRecorderOptions:future=1": flagdb.Unknown, "-XX:+Future": flagdb.Fails} {
		if verdict := evaluateLine(target, option).Verdict; verdict != expected {
			t.Errorf("%s: verdict %s, expected %s", option, verdict, expected)
		}
	}
}

// TestRecorderParameterVerdictsByRelease has the verdicts of JDK 17.0.18, 21.0.10, 25.0.2 and 27.0.1.
func TestRecorderParameterVerdictsByRelease(t *testing.T) {
	const ok, warn, fail = flagdb.Starts, flagdb.Warns, flagdb.Fails
	for option, expected := range map[string][4]flagdb.Verdict{
		"-XX:StartFlightRecording:exceptions=errors":       {ok, ok, fail, fail},
		"-XX:StartFlightRecording:exceptions=throttled":    {fail, fail, ok, ok},
		"-XX:StartFlightRecording:file-threshold=1ms":      {ok, ok, warn, warn},
		"-XX:StartFlightRecording:method-trace=a":          {warn, warn, ok, ok},
		"-XX:StartFlightRecording:settings=profile,gc=OFF": {fail, fail, fail, fail},
		"-XX:StartFlightRecording:settings=none,gc=bad":    {warn, warn, warn, warn},
		"-XX:StartFlightRecording:gc=bad,gc=off":           {ok, ok, ok, ok},
		"-XX:FlightRecorderOptions:dumppath=.":             {fail, ok, ok, ok},
		"-XX:FlightRecorderOptions:preserve-repository":    {fail, ok, ok, ok},
		"-XX:FlightRecorderOptions:sampleprotection=true":  {fail, fail, fail, fail},
		"--enable-final-field-mutation=":                   {fail, fail, fail, ok},
	} {
		for i, version := range []string{"17", "21", "25", "27"} {
			if outcome := evaluateLine(newTarget(t, version, recordingHost), option); outcome.Verdict != expected[i] {
				t.Errorf("JDK %s, %s: verdict %s (%s), expected %s", version, option, outcome.Verdict, formatDiagnostics(outcome), expected[i])
			}
		}
	}
}
