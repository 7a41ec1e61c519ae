package jvmargs

import (
	"strings"
	"testing"

	"jvet/advisor/scan/sourcemap"
)

func TestRunsScriptBoundaries(t *testing.T) {
	for command, expected := range map[string]bool{
		"bash -euxlc": true, "bash -euvxlc": false, "grep -c": false,
		"sh " + strings.Repeat("-e ", 10) + "-c": true, "sh " + strings.Repeat("-e ", 11) + "-c": false,
	} {
		if actual := RunsScript(sourcemap.Text{{Value: command}}.Fields()); actual != expected {
			t.Errorf("RunsScript(%q) = %t; expected %t", command, actual, expected)
		}
	}
}

func TestIsJVMOptionWithTypographicDash(t *testing.T) {
	for _, option := range jvmOnlyOptions {
		if word := "–" + strings.TrimSuffix(option[1:], "*"); !IsJVMOption(word) {
			t.Errorf("IsJVMOption(%q) = false", word)
		}
	}
}
