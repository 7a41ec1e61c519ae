package options_test

import "testing"

func TestSerialChosenFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21 256m", "", "info serial-chosen", nil},
		{"21 1g 2cpu", "", "info serial-chosen", []string{"1792 MB"}},
	})
}
