package options_test

import "testing"

func TestSwitchedOffFindings(t *testing.T) {
	assertFindings(t, []findingCase{
		{"21", "-XX:-HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps", "warning switched-off", []string{"minus"}},
		{"8", "-Xloggc:gc.log -XX:NumberOfGCLogFiles=5 -XX:GCLogFileSize=1m", "info switched-off", []string{"UseGCLogFileRotation"}},
	})
}
