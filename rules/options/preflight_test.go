package options_test

import (
	"strings"
	"testing"

	"jvet/advisor"
	"jvet/advisor/stats"
	"jvet/flagdb"
	"jvet/flagdb/units"
	"jvet/rules"
)

func TestValidCommandLinesHaveNoFindings(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range [][2]string{
		{"17", "-XX:MaxRAMPercentage=50"},
		{"21", "'my tools/Run.java' Main"},
		{"21", "--source 21 'my script' Main"},
		{"27 1g 2cpu", ""},
		{"21", "-XX:CompileCommand=quiet -XX:CompileCommand=exclude,a/b/C,m '-XX:CompileCommand=dontinline,a.b.*::get*' -XX:CompileOnly=a/b/C"},
		{"21 1g 1cpu", "-XX:+UseSerialGC -Xmx700m"},
		{"21 2g 2cpu", "-XX:MaxRAMPercentage=75 -XX:InitialRAMPercentage=75 -XX:MaxGCPauseMillis=100"},
		{"21 2g 2cpu v2", "-Xms1g -Xmx1g -Xss512k -XX:ThreadPriorityPolicy=0 -XX:MaxMetaspaceSize=256m -XX:MaxDirectMemorySize=0"},
		{"8u342 512m v2", "-Xmx256m"},
		{"21", "-Xmx8g -Xss256m -XX:-UseAdaptiveSizePolicy"},
		{"21", "-XX:ThreadStackSize=1536 -XX:G1PeriodicGCInterval=60k"},
		{"21", "JAVA_OPTS='-Xmx100m -Da=b' -Xmx100m -Da=b"},
		{"21", "JAVA_OPTS= JDK_JAVA_OPTIONS=-Xmx1g JAVA_TOOL_OPTIONS=-Dfile.encoding=UTF-8"},
		{"21", "'-Dname=my app' '-Dexec.args=-Xmx1g -Da=b' '-DargLine=x -Xmx1g' '-XX:OnOutOfMemoryError=kill -9 %p' '-Dtitle=a -b'"},
		{"21", "-XX:OnError=a -XX:OnError=b -Xlog:gc -Xlog:safepoint --add-opens java.base/java.io=ALL-UNNAMED --add-opens java.base/java.net=ALL-UNNAMED"},
		{"21", "-XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps -XX:+ExitOnOutOfMemoryError -verbose:gc"},
		{"21", "-XX:-HeapDumpOnOutOfMemoryError"},
		{"21", "JAVA_TOOL_OPTIONS=-XX:+UnlockDiagnosticVMOptions -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints"},
		{"21", "-jar bench.jar -jvmArgs -Xmx1g"},
		{"21", "-jar wrapper.jar run -- -Xmx1g"},
		{"21", "-jar app.jar --server.port=80 -Xverbose -D"},
		{"21", "-agentlib:jdwp=transport=dt_socket,server=y,address=5005 -Dcom.sun.management.jmxremote.authenticate=false"},
		{"8", "-XX:+UseConcMarkSweepGC -XX:+UseParNewGC -XX:CMSInitiatingOccupancyFraction=70 -Xmn1g -Xloggc:gc.log -XX:+PrintGCDetails"},
		{"21>25", "-XX:+UseG1GC -Xmx1g"},
	} {
		if summary, text := summarize(advisor.Advise(newFacts(t, c[0], c[1]), rules.All())); summary != "" {
			t.Errorf("%s: %s\n%s", c[0], c[1], text)
		}
	}
}

func TestRealCommandLinesHaveNoFalseErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, line := range readRealCommandLines(t) {
		for _, release := range []string{"8", "11", "17", "21", "25"} {
			facts := newFacts(t, release, line)
			advice := advisor.Repair(facts, rules.All())
			if summary, text := summarize(advice.Advice); facts.Outcome.Verdict == flagdb.Starts && (strings.Contains(summary, "error") || !advice.Patch.IsZero()) {
				t.Errorf("%s: %s\n%s", release, line, text)
			}
		}
	}
}

func TestRejectionDroppedAfterStart(t *testing.T) {
	exit := func(status int) *advisor.Run { return &advisor.Run{Ended: true, Elapsed: 0.1, ExitCode: &status} }
	for name, c := range map[string]struct {
		run  *advisor.Run
		gc   *stats.Summary
		want bool
	}{
		"rejected":                   {exit(1), nil, true},
		"rejected after opening log": {exit(1), &stats.Summary{}, true},
		"exited normally":            {exit(0), nil, false},
		"collected, then failed":     {exit(1), &stats.Summary{PauseCount: 1}, false},
		"application failed":         {exit(1), &stats.Summary{Exited: true}, false},
		"still running":              {&advisor.Run{Elapsed: units.Minute}, nil, false},
		"saved log":                  {nil, &stats.Summary{}, false},
	} {
		input := newFacts(t, "21", "-XX:+VendorsOwnFlag -XX:+PrintGCDateStamps").Input
		input.Run, input.GC = c.run, c.gc
		advice := advisor.Advise(advisor.NewFacts(input), rules.All())
		if summary, _ := summarize(advice); strings.Contains(summary, "error") != c.want || advice.Patch.IsZero() == c.want {
			t.Errorf("%s: %s, %v", name, summary, advice.Patch)
		}
	}
}

func TestIncompleteCommandLineHasNoFindings(t *testing.T) {
	facts := newFacts(t, "8>21 512m", "-XX:G1HeapRegionSize=8m -XX:HeapDumpPath=dumps")
	facts.CommandLine.IsIncomplete = true
	if summary, text := summarize(advisor.Advise(facts, rules.All())); summary != "" {
		t.Error(text)
	}
}

func TestFindingsMaskSecrets(t *testing.T) {
	for _, command := range []string{
		"'-Xmx1g -Dkey=hunter2'", "–Dkey=hunter2", "-Dkey=hunter2 -Dkey=hunter22", "'-Dkey=hunter2 -Xmx1g'", "--key=hunter2",
		"JAVA_OPTS=-Dkey=hunter2", "JAVA_TOOL_OPTIONS='-Dkey=a hunter2'", `JAVA_TOOL_OPTIONS='-Dkey="hunter2'`, "-xx:onerror=hunter2",
		"-jar app.jar -Dkey=hunter2 -XX:OnError=hunter2", "-javaagent:missing.jar=hunter2", "-XX:+OnError=hunter2", "-Dkey=a hunter2 -jar app.jar",
		"'-Xlog:gc -Dkey=hunter2'", "'--add-opens=java.base/java.io=ALL-UNNAMED -Dkey=hunter2'", "'-XX:MaxRAM=1g -Dkey=hunter2'", "-Xlog:gc,-Dkey=hunter2",
	} {
		if summary, text := summarize(advisor.Advise(newFacts(t, "21", command), rules.All())); summary == "" || strings.Contains(text, "hunter2") {
			t.Errorf("%s: %s", command, text)
		}
	}
}
