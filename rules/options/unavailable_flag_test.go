package options_test

import "testing"

func TestUnavailableFlagFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"17 oracle", "-XX:+UseShenandoahGC", "error unavailable-flag", []string{"build"}},
		{"26", "-XX:FlightRecorderOptions:redact-key=+a", "error unavailable-flag", []string{"requires JDK 27", "affects security"}},
	})
}
