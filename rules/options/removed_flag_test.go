package options_test

import "testing"

func TestRemovedFlagFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"17", "JAVA_TOOL_OPTIONS=-XX:+UseConcMarkSweepGC -XX:CMSInitiatingOccupancyFraction=75", "error removed-flag, error removed-flag",
			[]string{"JAVA_TOOL_OPTIONS: JDK 17 rejects -XX:+UseConcMarkSweepGC", "command line: JDK 17 rejects -XX:CMSInit", "removed in 14", "Use -XX:+UseG1GC"}},
		{"17", "-XX:+UnlockExperimentalVMOptions -XX:+UseCGroupMemoryLimitForHeap", "error removed-flag", []string{"built in", "Delete it"}},
		{"11", "-XX:MaxPermSize=1g", "warning removed-flag", []string{"ignored since JDK 8, and rejected from JDK 17"}},
		{"25", "-XX:+ZGenerational", "warning removed-flag", []string{"rejected from JDK 26"}},
		{"25>26", "-Xms1g -XX:+UseZGC -XX:-ZGenerational", "error removed-flag", nil},
	})
}
