package jvm

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMaskHidesSecrets(t *testing.T) {
	for option, want := range map[string]string{
		"-Ddb.password=hunter2":                   "-Ddb.password=***",
		"-Dgreeting=hello hunter2":                "-Dgreeting=***",
		"-Da/b X=hunter2":                         "-Da/b ***",
		"-Dpassword:hunter2":                      "-Dpassword:***",
		"-Dfile.encoding=UTF-8 -Dkey=hunter2":     "-Dfile.encoding=UTF-8 -Dkey=***",
		"-Dfile.encoding=UTF-8,-Dkey=hunter2":     "-Dfile.encoding=UTF-8,-Dkey=***",
		"-javaagent:apm.jar=key=hunter2":          "-javaagent:apm.jar=***",
		"-agentlib:jdwp=address=hunter2":          "-agentlib:jdwp=***",
		"-agentpath:/lib/a.so=hunter2":            "-agentpath:/lib/a.so=***",
		"-Xrunhprof:file=hunter2":                 "-Xrunhprof:***",
		"-XX:OnError=curl -u hunter2":             "-XX:OnError=***",
		"-XX:OnOutOfMemoryError=hunter2":          "-XX:OnOutOfMemoryError=***",
		"-xx:onerror=hunter2":                     "-xx:onerror=***",
		"-Xmx1g -Dkey=hunter2 -Xms1g":             "-Xmx1g -Dkey=***",
		"-Xmx1g-Dkey=hunter2":                     "-Xmx1g-Dkey=***",
		"-XX:MaxRAM=1g,-Dkey=hunter2":             "-XX:MaxRAM=1g,-Dkey=***",
		"-XX:+UseG1GC\u00a0-Dkey=hunter2":         "-XX:+UseG1GC\u00a0-Dkey=***",
		`"-Dkey=hunter2`:                          `"-Dkey=***`,
		"–Dkey=hunter2":                           "–Dkey=***",
		"-dkey=hunter2":                           "-dkey=***",
		"--spring.datasource.url=hunter2":         "--spring.datasource.url=***",
		"-Xmx1g -jar app.jar --password hunter2":  "-Xmx1g -jar ***",
		"-Xloggc:/log/gc.log -cp /lib Main login": "-Xloggc:/log/gc.log -cp ***",
		"hunter2":                                     "***",
		"-XX:apiKey=hunter2":                          "-XX:apiKey=***",
		"-XX:pin=123456":                              "-XX:pin=***",
		"-XX:pin=123-456":                             "-XX:pin=***",
		"-XX:MaxHeapSize=hunter2":                     "-XX:MaxHeapSize=***",
		"-XX:OnErorr=hunter2":                         "-XX:OnErorr=***",
		"--key:hunter2":                               "--key:***",
		"-phunter2":                                   "-p***",
		"-pHunter2==":                                 "-p***",
		"-password=hunter2":                           "-password=***",
		"-msecret":                                    "-m***",
		"--module-path=hunter2":                       "--module-path=***",
		"-Xtoken:hunter2":                             "-Xtoken:***",
		"-Xmx1g --password -hunter2":                  "-Xmx1g --password ***",
		"-Xlog:gc,key=hunter2":                        "-Xlog:gc,key=***",
		"-XX:HeapDumpPath=s3://me:hunter2@host":       "-XX:HeapDumpPath=s3://***",
		"-XX:HeapDumpPath=/dumps hunter2":             "-XX:HeapDumpPath=/dumps ***",
		"-XX:StartFlightRecording:name=a,key=hunter2": "-XX:StartFlightRecording:name=a,key=***",
		"-XX:FlightRecorderOptions:redact-argument=hunter2": "-XX:FlightRecorderOptions:redact-argument=***",
	} {
		if got := Mask(option); got != want {
			t.Errorf("Mask(%q) = %q, want %q", option, got, want)
		}
	}
}

func TestMaskExcerpt(t *testing.T) {
	for _, c := range []struct{ option, excerpt, want string }{
		{"-javaagent:apm.jar=hunter2", "apm.jar", "apm.jar"},
		{"-javaagent:apm.jar=hunter2", "hunter2", Masked},
		{"-Xlog:gc,Key=ab1c", "key", "key"},
		{"-Xlog:gc,key=ab1c", "key=ab1c", Masked},
		{"-Xlog:gc:logs//gc.log", "logs/gc.log", "logs/gc.log"},
	} {
		if got := (Option{Text: c.option}).MaskExcerpt(c.excerpt); got != c.want {
			t.Errorf("MaskExcerpt(%q) of %s = %q, want %q", c.excerpt, c.option, got, c.want)
		}
	}
}

func TestMaskKeepsPublicOptions(t *testing.T) {
	for _, option := range []string{
		"", "-Xmx1g", "-Xmx=1g", "–Xmx1g", "Xmx1g", "512m", "$JAVA_OPTS", "@options", "-Xmx3g -Xms2g", "-Xmx512m\r",
		"-XX:+UseG1GC", "-XX:-DisableExplicitGC", "-XX:HeapDumpPath=/my dumps/a.hprof", "-XX:+ExitOnOutOfMemoryError",
		"-Xlog:gc*,gc+age=trace:file=gc.log:time:filecount=5,filesize=10m", "-javaagent:apm.jar", "-da:com.example...",
		"--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens java.base/java.lang=ALL-UNNAMED",
		"-Xlog:gc:file=/var/agent/token-DB/gc.log::filecount=5", "-Djava.security.manager=allow", "-Dverbose",
		"-Xmx8GB", "-Xmx0x10m", "-XX:MaxRAMPercentage=7.5e1", "-Xmx1.5g", "-Xmx1,5g", "-Xmx 8g", "-Xms1g-Xmx2g", "-Xmx${MEMORY}m", "-Xmx$MEMORY", "-XX:MaxRAMPercentage=75%", "-XX:MaxGCPauseMillis=200ms",
		"-XX:MaxMetaspceSize=268435456", "-XX:HeapDumpPth=/dumps", "-XX:MaxMetaspace=1g", "-XX:UseG1GC=true", "-XX:+VendorFlag", "-XX: +UseG1GC",
		"-XX:NativeMemoryTracking=sumary", "-XXMaxMetaspaceSize=1024m", "-XX:CompileCommand=exclude,a.b.C::m", "-XX:VMOptionsFile=vm.options",
		"-XX:StartFlightRecording=duration=60s,filename=a.jfr,jdk.CPULoad#period=1s", "-Xbootclasspath/a:a.jar:b.jar", "-Xmso256k", "-Xquickstart",
		"-sever", "--add-open=java.base/java.io=ALL-UNNAMED", "--illegal-access=permit", "--module-path=mods", "--source=21", "-verbose:gc", "-d64",
	} {
		if got := Mask(option); got != option {
			t.Errorf("Mask(%q) = %q", option, got)
		}
	}
}

func TestMaskConcatenatedOptions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawOne := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }
		option := drawOne("", `"`, " ", "\ufeff") +
			drawOne("-Xmx1g", "-XX:+UseG1GC", "-XX:NewRatio=2", "-Xlog:gc:file=/log/gc", "--add-opens=a/b=c", "-Dfile.encoding=UTF-8") +
			drawOne(" ", ",", "", "\t", "\u00a0", `" "`) +
			drawOne("-Dkey=", "–Dkey=", "-javaagent:a.jar=", "-XX:OnError=", "-agentlib:a=b=", "--key=") + drawOne("", "a ") + "hunter2"
		if masked := Mask(option); strings.Contains(masked, "hunter2") || Mask(masked) != masked {
			t.Fatalf("Mask(%q) = %q", option, masked)
		}
	})
}
