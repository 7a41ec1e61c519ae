package options_test

import "testing"

func TestOverriddenOptionFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"27", "-XX:FlightRecorderOptions:redact-key=+a -XX:FlightRecorderOptions:stackdepth=64", "warning overridden-option", nil},
		{"21", "-Xmx300m -XX:MaxRAMPercentage=75", "warning overridden-option", []string{"-Xmx300m (command line) takes precedence"}},
		{"21", "-Xmx1g -XX:MaxHeapSize=2g -Da=1 -Da=2", "info overridden-option, info overridden-option", []string{"-Xmx1g is overridden"}},
		{"21", "_JAVA_OPTIONS=-Xmx1g -Xmx2g", "warning overridden-option", []string{"(_JAVA_OPTIONS)"}},
	})
}
