package options_test

import "testing"

func TestMachineLimitsFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21 512m", "-XX:+UseSerialGC -Xms512m -Xmx512m", "warning heap-exceeds-limit", []string{"Use -Xmx3"}},
		{"21 4g", "-XX:MaxRAMPercentage=100", "warning heap-exceeds-limit", nil},
		{"8u342 512m v2", "", "warning container-unseen", []string{"grow to 6 GB", "Set -Xmx288m"}},
		{"11.0.15 512m v2", "", "warning container-unseen", []string{"cgroup v2"}},
		{"11.0.15 4g stated", "", "warning container-unseen", []string{"on a host with cgroup v2"}},
		{"21 512m", "-XX:-UseContainerSupport", "warning container-unseen", nil},
	})
}
