package options_test

import "testing"

func TestWrongUnitFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "-XX:MaxGCPauseMillis=200m", "warning wrong-unit", []string{"58 hours", "Use -XX:MaxGCPauseMillis=200."}},
		{"21", "-XX:G1PeriodicGCInterval=5m", "warning wrong-unit", []string{"Use -XX:G1PeriodicGCInterval=300000."}},
		{"21", "-XX:ThreadStackSize=512k", "warning wrong-unit", []string{"512 MB", "Use -XX:ThreadStackSize=512."}},
		{"21", "-XX:ThreadStackSize=524288", "warning wrong-unit", []string{"Use -XX:ThreadStackSize=512."}},
		{"21", "-XX:MaxDirectMemorySize=512", "warning wrong-unit", []string{"512 bytes"}},
		{"21", "-XX:MaxRAMPercentage=0.75", "warning wrong-unit", []string{"=75.0"}},
	})
}

func TestWrongUnitThresholds(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "-XX:ThreadStackSize=100k", "", nil},
		{"21", "-XX:ThreadStackSize=101k", "warning wrong-unit", []string{"101 MB"}},
		{"21", "-XX:MaxDirectMemorySize=8192", "", nil},
		{"21", "-XX:MaxDirectMemorySize=8191", "warning wrong-unit", []string{"8191 bytes"}},
		{"21", "-XX:G1PeriodicGCInterval=1023k", "", nil},
		{"21", "-XX:G1PeriodicGCInterval=1m", "warning wrong-unit", []string{"=60000"}},
		{"21", "-XX:MaxRAMPercentage=0.09", "", nil},
		{"21", "-XX:MaxRAMPercentage=0.1", "warning wrong-unit", []string{"=10.0"}},
		{"21", "-XX:MaxRAMPercentage=1", "", nil},
	})
}
