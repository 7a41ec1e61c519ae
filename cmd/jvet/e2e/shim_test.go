//go:build linux

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jvet/launcher/jdk"
	"jvet/testdata/jdks"
)

// useShim sets JAVA_HOME to a new shim, and unsets JVET_JAVA.
func (f *fixture) useShim() {
	f.Helper()
	f.runProcess(0, f.newJvetCommand("shim", "shim"))
	f.env = append(f.env, "JVET_JAVA=", "JAVA_HOME="+f.joinPath("shim"))
}

func TestShimAsJavaHome(t *testing.T) {
	forEachJDK(t, func(f *fixture, major int) {
		f.runProcess(0, f.newJvetCommand("shim", "--java", jdks.RequireJava(f, 8), "shim")) // which the next one replaces
		f.useShim()
		p := f.startProcess(exec.Command(f.joinPath("shim/bin/java"), "ScriptedApp", "ready", "read"))
		if name := readProcStatus(p.waitForReady(), "Name"); name != "java" {
			f.Errorf("the JVM's process is named %q", name)
		}
		p.closeAndAssertExit(0)
		if r := f.waitForFinalReport(); r.JDK.Release.Major != major || p.stderr.String() != "" {
			f.Errorf("ran JDK %s, stderr %q", r.JDK.Release, &p.stderr)
		}
		f.runProcess(0, exec.Command(f.joinPath("shim/bin/javac"), "-version"))
	})
}

const mavenProject = `<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId><version>1</version></project>`

const tomcatProperties = `common.loader="${catalina.home}/lib/*.jar"`

const tomcatConfig = `<Server address="127.0.0.1" port="%d" shutdown="stop"><Service name="Catalina">
<Connector address="127.0.0.1" port="%d"/>
<Engine name="Catalina" defaultHost="localhost"><Host name="localhost" appBase="webapps"/></Engine>
</Service></Server>`

func (f *fixture) findFreePort() int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.requireNoError(err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestTomcatWithShim(t *testing.T) {
	const home = "/usr/share/tomcat10"
	for _, verb := range []string{"start", "run"} {
		t.Run(verb, func(t *testing.T) {
			catalina := jdks.RequireTool(t, home+"/bin/catalina.sh")
			f := newFixture(t, jdks.RequireJava(t, 17), "CATALINA_HOME="+home, "JVET_REPORT=%p.json", "JAVA_OPTS=-XX:TieredStopAtLevel=1")
			f.useShim()
			f.env = append(f.env, "CATALINA_BASE="+f.dir)
			port := f.findFreePort()
			f.writeFile("conf/server.xml", fmt.Sprintf(tomcatConfig, f.findFreePort(), port))
			f.writeFile("logs/catalina.out", "")
			f.writeFile("temp/.keep", "")
			f.writeFile("conf/catalina.properties", tomcatProperties)
			if verb == "start" {
				f.env = append(f.env, "CATALINA_PID="+f.joinPath("pid"))
			}
			server := f.startProcess(exec.Command(catalina, verb))
			pid := server.pid
			if verb == "start" {
				server.closeAndAssertExit(0)
				pid, _ = strconv.Atoi(strings.TrimSpace(f.readFile("pid")))
				defer syscall.Kill(pid, syscall.SIGKILL) //nolint:errcheck // only a failed test leaves it running
			}
			f.waitUntil("Tomcat to start", func() bool {
				return strings.Contains(f.readFile("logs/catalina.out")+server.stderr.String(), "Server startup")
			})
			response, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d/", port))
			f.requireNoError(err)
			_, _ = io.Copy(io.Discard, response.Body)
			f.requireNoError(response.Body.Close())

			status := f.runProcess(0, f.newJvetCommand("status", strconv.Itoa(pid), "--output", "status.json"))
			jvmPID := f.waitForReport("status.json", acceptAnyReport).Run.PID
			if (jvmPID == pid) != (verb == "start") {
				t.Errorf("the script started %d, and the JVM is %d; %s", pid, jvmPID, &status.stderr)
			}
			var stop *process
			f.waitUntil("the shutdown port", func() bool { // it opens after the startup message
				stop = f.startProcess(exec.Command(catalina, "stop", "60"))
				return stop.waitForExit().ExitStatus() == 0
			})
			f.assertCount(&stop.stderr, "jvet:", 0)
			if r := f.waitForReport(fmt.Sprint(jvmPID, ".json"), hasEnded); r.GC == nil || len(listWarningRules(r)) > 0 {
				t.Errorf("reported %+v and %v", r.Run, listWarningRules(r))
			}
		})
	}
}

func TestMavenWithShim(t *testing.T) {
	mvn := jdks.RequireTool(t, "mvn")
	f := newFixture(t, jdks.RequireJava(t, 17), "MAVEN_OPTS=-XX:TieredStopAtLevel=1")
	f.writeFile("pom.xml", mavenProject)
	build := func() string {
		p := f.runProcess(0, exec.Command(mvn, "--offline", "--batch-mode", "--quiet", "--show-version", "-Dmaven.repo.local="+f.joinPath("repo"), "validate"))
		return p.stdout.String() + p.stderr.String()
	}
	installed, err := jdk.Find(f.java)
	f.requireNoError(err)
	f.env = append(f.env, "JAVA_HOME="+installed.Home)
	plain := build()
	if _, err := os.Stat(f.joinPath("report.json")); err == nil {
		t.Fatal("plain Maven ran through jvet")
	}
	f.useShim()
	if diff := cmp.Diff(plain, build()); diff != "" {
		t.Errorf("(-java +jvet)\n%s", diff)
	}
	if r := f.waitForFinalReport(); r.GC == nil {
		t.Errorf("reported %+v", r.Run)
	}
}
