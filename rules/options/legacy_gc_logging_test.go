package options_test

import "testing"

func TestLegacyGCLoggingFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"17", "-XX:+PrintGCDetails -XX:+PrintGCDateStamps -Xloggc:gc.log", "error legacy-gc-logging, warning legacy-gc-logging, warning legacy-gc-logging",
			[]string{"rejects -XX:+PrintGCDateStamps", "-Xlog:gc*:file=gc.log:time,"}},
	})
}
