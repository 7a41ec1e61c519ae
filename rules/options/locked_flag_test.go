package options_test

import "testing"

func TestLockedFlagFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "-XX:G1NewSizePercent=20", "error locked-flag", []string{"-XX:+UnlockExperimentalVMOptions must precede it"}},
		{"21", "-XX:+UnlockExperimentalVMOptions -XX:G1NewSizePercent=20", "", nil},
	})
}
