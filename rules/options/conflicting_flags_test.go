package options_test

import "testing"

func TestConflictingFlagsFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "-Xms2g -Xmx1g", "error conflicting-flags", []string{"-Xms1g"}},
		{"27", "'-XX:FlightRecorderOptions:redact-argument=--auth *:*'", "warning conflicting-flags", []string{"replaces the default filters"}},
	})
}
