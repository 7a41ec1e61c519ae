package options_test

import "testing"

func TestIgnoredOptionFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"8", "-XX:+IgnoreUnrecognizedVMOptions -XX:MaxRAMPercentage=75", "warning ignored-option", []string{"75.0"}},
		{"21", "-XX:+IgnoreUnrecognizedVMOptions -XX:-UseBiasedLocking", "info ignored-option", nil},
	})
}
