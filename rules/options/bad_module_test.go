package options_test

import "testing"

func TestBadModuleFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "--add-modules=jdk.incubator.vector", "info bad-module", []string{"nothing to change"}},
	})
}
