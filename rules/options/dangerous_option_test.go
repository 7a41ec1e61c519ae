package options_test

import "testing"

func TestDangerousOptionFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"8", "-noverify", "warning dangerous-option", nil},
		{"8", "-agentlib:jdwp=transport=dt_socket,server=y,address=5005", "warning dangerous-option", []string{"every network interface"}},
		{"21", "-Dcom.sun.management.jmxremote.port=9 -Dcom.sun.management.jmxremote.authenticate=false", "warning dangerous-option", nil},
	})
}
