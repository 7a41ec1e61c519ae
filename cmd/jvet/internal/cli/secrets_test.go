package cli

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/advisor/stats"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/launcher/cmdline"
	"jvet/launcher/hostfs"
	"jvet/rules"
	"jvet/testdata/jdks"
)

// secretTemplates are options with % at the position of a secret.
const secretTemplates = `-Dkey=% -Dkey:% -dkey=% –Dkey=% Dkey=% -D=% -XX:apiKey=% -XX:+apiKey=% -XX:apiKey:% -XX:apiKey:=% -XXapiKey=% -xx:apikey=% XX:apiKey=%
--key=% --key:% --apiKey=% —key=% -key=% -key:% -p% -P% -u% -m% -ms% -mx% -ss% -verbose% -verbose:% -Xkey:% -Xkey=% -Xmx% -Xss=% -Xshare:% -J-Dkey=%
-XX:OnError=% -XX:OnErorr=% -XX:+OnOutOfMemoryError=% -XX:MaxHeapSize=% -XX:NewRatio=% -XX:MaxMetaspceSize=% -XX:+UseG1GC=% -XX:MaxPermSize=%
-XX:MaxRAMFraction=% -XX:NativeMemoryTracking=% -XX:ErrorReportServer=% -XX:NumberOfGCLogFiles=% -XX:InitiatingHeapOccupancyPercent=%
-XX:HeapDumpPath=s3://me:%@host -javaagent:a.jar=% -javagent:a.jar=key=% -agentlib:a=% -agentlib:jdwp=%,key=% -agentpath:/a.so=% -Xrunfoo:% -Xrunjdwp:key=%
-Xlog:gc,key=% -Xlog:gc:gc.log::key=% -XX:StartFlightRecording=key=% -XX:FlightRecorderOptions:redact-argument=% -XX:FlightRecorderOptions=stackdepth=1,key=%
--add-modules=a,key=% --illegal-access=% --source=% -server=% --debug=% key=%`

// containsSecret searches text for the part that all the drawn secrets share.
func containsSecret(text string) bool { return strings.Contains(strings.ToLower(text), "qzj") }

// drawSecretArguments returns java's arguments with a secret in one of them.
func drawSecretArguments(t *rapid.T) []string {
	pick := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	secret := pick("secret", "qzjhunter2", "QZJHUNTER", "qzjhunter", "73519846qzj0", "aB3/qzj+x==", "a-qzjx", "x,qzjx", "x:qzjx", "a qzjx", "9$qzjx!")
	option := strings.ReplaceAll(pick("template", strings.Fields(secretTemplates)...), "%", secret)
	neighbor := pick("neighbor", "-Xmx1g", "-XX:+UseConcMarkSweepGC", "-XX:NewRatio=2", "-Xlog:gc:file=missing/gc.log", "-Xloggc:gc.log", "-XX:+PrintGCDateStamps",
		"--add-opens=java.base/java.io=ALL-UNNAMED", "-Dfile.encoding=UTF-8", "-javaagent:missing.jar", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UseGCLogFileRotation")
	switch pick("position", "alone", "alone", "repeated", "quoted with a neighbor", "in literal quotes", "after the program") {
	case "repeated":
		return []string{option, neighbor, option, "Main"}
	case "quoted with a neighbor":
		if strings.HasPrefix(option, "-") { // any other word is a part of the neighbor's value
			option = neighbor + pick("separator", " ", ",", "\t", "\u00a0", `" "`) + option
		}
	case "in literal quotes":
		option = `"` + option + `"`
	case "after the program":
		return []string{neighbor, "-jar", "app.jar", option}
	}
	return []string{neighbor, option, "-jar", "app.jar"}
}

func seedProperties() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
}

func TestReportsMaskSecrets(t *testing.T) {
	t.Chdir(t.TempDir())
	seedProperties()
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			args := drawSecretArguments(t)
			major := rapid.SampledFrom([]int{8, 11, 17, 25, 27, 99}).Draw(t, "release")
			target := hotspot.Target{Release: flagdb.NewestUpdate(major), VM: flagdb.HotSpot, Host: hostfs.Local{}}
			var env []string
			if variable := rapid.SampledFrom([]string{"", "", "JAVA_TOOL_OPTIONS", "JAVA_OPTS"}).Draw(t, "variable"); variable != "" {
				args, env = []string{"Main"}, []string{variable + "=" + cmdline.JoinVariable(args)}
			}
			input := advisor.Input{Target: target, CommandLine: cmdline.Parse(target.Release, args, env), PreviousRelease: flagdb.NewestUpdate(8)}
			if rapid.Bool().Draw(t, "has run") {
				input.Run, input.GC = &advisor.Run{Ended: true, ExitCode: new(1)}, &stats.Summary{}
			}
			facts := advisor.NewFacts(input)
			result := report.New(facts, advisor.Advise(facts, rules.All()))
			for _, format := range []report.Format{report.Text, report.JSON, report.JSONLine, report.HTML, report.Prometheus, report.SARIF, report.GitHub} {
				var output bytes.Buffer
				if err := result.Write(&output, format); err != nil || containsSecret(output.String()) {
					t.Fatalf("JDK %d, %q %q as %s: %v\n%s", major, env, args, format, err, &output)
				}
			}
		}
	})
}

// TestCommandsMaskSecrets covers the messages that are not part of a report.
func TestCommandsMaskSecrets(t *testing.T) {
	jvet, log, directory := jdks.BuildJvet(t), jdks.TestdataPath("demo", "catalogue.log"), t.TempDir()
	java := filepath.Join(directory, "bin", "java") // a stub, as a real one prints the option that it rejects
	_ = os.Mkdir(filepath.Dir(java), 0o700)
	writeFile := func(path, content string) {
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	writeFile(java, "#!/bin/sh\nexit 1\n")
	writeFile(filepath.Join(directory, "release"), "JAVA_VERSION=\"21.0.10\"\nJVM_VARIANT=\"Hotspot\"\n")
	seedProperties()
	rapid.Check(t, func(t *rapid.T) {
		args := drawSecretArguments(t)
		writeFile(filepath.Join(directory, "start.sh"), "java "+cmdline.ShellQuote(args)+"\n")
		option := args[slices.IndexFunc(args, containsSecret)]
		commands := [][]string{
			{"check", "--jdk", "21", "start.sh"},
			{"check", "--jdk", "21", "--fix", "start.sh"},
			append([]string{"check", "--jdk", "21", "--fix", "--output", os.DevNull, "--"}, args...), // the repaired command line is unmasked
			append([]string{"analyze", log, "--"}, args...),
			append([]string{"run", "--apply", "fix", "--"}, args...),
			append([]string{"run", "--strict", "--"}, args...),
		}
		if strings.HasPrefix(option, "-") {
			commands = append(commands, []string{"check", option}, []string{"explain", option})
		}
		for _, command := range rapid.Permutation(commands).Draw(t, "commands")[:3] {
			cmd := exec.Command(jvet, command...)
			cmd.Dir, cmd.Env = directory, []string{jdks.CoverageEnv(), "JVET_JAVA=" + java, "HOME=" + directory, "TMPDIR=" + directory}
			if output, _ := cmd.CombinedOutput(); len(output) == 0 && command[0] != "run" || containsSecret(string(output)) {
				t.Fatalf("jvet %q:\n%s", command, output)
			}
		}
	})
}
