package options_test

import "testing"

func TestMissingPathFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "-Xlog:gc:file=nodir/gc.log", "error missing-path", []string{`"nodir"`}},
		{"21", "'-Xlog:gc:file=nodir/gc.log -Dp=hunter2'", "error missing-path", []string{`"nodir"`}},
		{"21", "@missing", "error missing-path", []string{"no such file"}},
	})
}
