package options_test

import "testing"

func TestOtherCollectorFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "-XX:+UseParallelGC -XX:G1HeapRegionSize=8m", "warning other-collector", []string{"Parallel"}},
		{"8", "-XX:CMSInitiatingOccupancyFraction=70", "warning other-collector", []string{"-XX:+UseConcMarkSweepGC"}},
	})
}
