package options_test

import "testing"

func TestTwoCollectorsFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "JAVA_TOOL_OPTIONS=-XX:+UseParallelGC -XX:+UseG1GC", "error two-collectors", []string{"(JAVA_TOOL_OPTIONS)", "(command line)", "does not override"}},
	})
}
