package options_test

import "testing"

func TestUncheckedOptionFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "-agentlib:jdwp=transport=dt_socket,address=5005", "info unchecked-option", []string{"a debugger is listening"}},
		{"11", "-Djava.system.class.loader=a.Loader", "info unchecked-option", []string{"finds this class"}},
	})
}
