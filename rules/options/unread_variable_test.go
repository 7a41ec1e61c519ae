package options_test

import "testing"

func TestUnreadVariableFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "JAVA_OPTS=-Xmx100m", "warning unread-variable", []string{"does not read JAVA_OPTS"}},
		{"8", "JDK_JAVA_OPTIONS=-Xmx100m", "warning unread-variable", []string{"JDK 9"}},
	})
}
