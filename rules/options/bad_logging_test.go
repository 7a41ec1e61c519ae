package options_test

import "testing"

func TestBadLoggingFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "-Xlog:gc:gc.log,filecount=5,filesize=1m", "error bad-logging", []string{"Use -Xlog:gc:gc.log::filecount=5,filesize=1m"}},
		{"21", "-Xlog:gc:file=gc.log,filecount=5", "warning bad-logging", []string{"Use -Xlog:gc:file=gc.log::filecount=5"}},
		{"17", "-Xlog:gc:tags,time,uptime,level", "warning bad-logging", []string{`a file named "tags,time,uptime,level"`, "Use -Xlog:gc::tags,time,uptime,level."}},
		{"17", "-Xlog:gc:file=gc.log,time::filecount=5", "warning bad-logging", []string{"Use -Xlog:gc:file=gc.log:time:filecount=5."}},
	})
}
