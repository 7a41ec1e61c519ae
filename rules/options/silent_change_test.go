package options_test

import "testing"

func TestSilentChangeFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"8>11", "", "warning silent-change", []string{"from Parallel to G1"}},
		{"8>17", "", "warning silent-change, info silent-change", []string{"from Parallel to G1", "--add-opens"}},
		{"21>25", "-XX:+UseZGC -XX:-ZGenerational", "warning removed-flag, warning silent-change", []string{"ignores", "becomes generational"}},
		{"21>27", "-XX:+UseSerialGC -Xms8m -XX:-UseCompactObjectHeaders -noverify -XX:MaxRAM=1g", "error removed-flag, warning removed-flag, warning silent-change",
			[]string{"rejects -noverify", "ignores -XX:MaxRAM", "grows from 256 MB to 6 GB"}},
		{"8u112>8 1g 1cpu", "-XX:+UseSerialGC", "warning silent-change, warning silent-change", []string{"shrinks from 6 GB to 256 MB", "from 4 to 1"}},
	})
}

func TestSilentChangeHeapThreshold(t *testing.T) {
	// JDK 8u112 does not detect the limit, so it derives its heap from the host's 24 GB.
	assertFindings(t, []findingCase{
		{"8u112>8 23400m", "-XX:+UseSerialGC", "", nil},
		{"8u112>8 23300m", "-XX:+UseSerialGC", "warning silent-change", []string{"shrinks from 6 GB to 5826 MB"}},
	})
}
