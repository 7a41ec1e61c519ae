package options_test

import "testing"

func TestUnknownOptionFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"17", "-xx:+useconcmarksweepgc", "error unknown-option, error removed-flag", []string{"Use -XX:+UseConcMarkSweepGC", "Use -XX:+UseG1GC"}},
		{"21", "–Xmx1g", "error unknown-option", []string{"typographic dash", "Use -Xmx1g"}},
		{"21", "-XX:+HeapDumpOnOOM", "error unknown-option", nil},
		{"21", "-XX:MaxMetaspceSize=256m", "error unknown-option", []string{"Use -XX:MaxMetaspaceSize=256m"}},
		{"21", "-XX:+VendorFlag", "error unknown-option", []string{"does not delete it"}},
	})
}

func TestUnknownOptionTypoThresholds(t *testing.T) {
	assertRepairs(t, []repairCase{
		{"21", "-XX:MaxRAX=1g", "-XX:MaxRAM=1g"}, // 6 characters allow one typo
		{"21", "-XX:MaxRM=1g", "-XX:MaxRM=1g"},
		{"21", "-XX:+UseSerxxlGC", "-XX:+UseSerxxlGC"},
		{"21", "-XX:+UseParxxlelGC", "-XX:+UseParallelGC"}, // 12 characters allow two
		{"21", "-XX:+HeapDumpOnOutOfMexxxyError", "-XX:+HeapDumpOnOutOfMexxxyError"},
	})
}
