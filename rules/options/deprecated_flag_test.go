package options_test

import "testing"

func TestDeprecatedFlagFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"11", "-XX:+TraceClassLoading", "warning deprecated-flag", []string{"Use -Xlog:class+load."}},
		{"17", "-XX:+UseBiasedLocking", "warning deprecated-flag", []string{"Delete it"}},
	})
}
