//go:build linux

package e2e

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jvet/testdata/jdks"
)

// startupApplications are Debian's builds. An argument that starts with "jars:" lists jars in /usr/share/java.
var startupApplications = []struct{ name, args string }{
	{"H2 shell", "-cp jars:h2 org.h2.tools.Shell -url jdbc:h2:mem:t -user sa -password sa -sql select(1)"},
	{"Clojure", "-cp jars:clojure,spec.alpha,core.specs.alpha clojure.main -e (inc,1)"},
	{"Maven", "-cp /usr/share/maven/boot/* -Dclassworlds.conf=/usr/share/maven/bin/m2.conf -Dmaven.home=/usr/share/maven " +
		"-Dmaven.multiModuleProjectDirectory=. org.codehaus.plexus.classworlds.launcher.Launcher --offline --quiet validate"},
	{"Tomcat configtest", "-cp /usr/share/tomcat10/bin/* -Dcatalina.home=/usr/share/tomcat10 -Dcatalina.base=. org.apache.catalina.startup.Bootstrap configtest"},
	{"Ant", "-cp jars:ant,ant-launcher org.apache.tools.ant.Main -quiet"},
	{"PlantUML", "-Djava.awt.headless=true -jar /usr/share/plantuml/plantuml.jar -ttxt diagram.puml"},
}

func (f *fixture) writeApplicationInputs() {
	f.writeFile("pom.xml", mavenProject)
	f.writeFile("build.xml", `<project default="copy"><target name="copy"><copy file="pom.xml" todir="out" overwrite="true"/></target></project>`)
	f.writeFile("diagram.puml", "@startuml\nclient -> server: request\nserver --> client: response\n@enduml\n")
	f.writeFile("conf/server.xml", fmt.Sprintf(tomcatConfig, f.findFreePort(), f.findFreePort()))
	f.writeFile("conf/catalina.properties", tomcatProperties)
}

func expandJarLists(args string) []string {
	expanded := strings.Fields(args)
	for index, argument := range expanded {
		if names, found := strings.CutPrefix(argument, "jars:"); found {
			expanded[index] = "/usr/share/java/" + strings.ReplaceAll(names, ",", ".jar:/usr/share/java/") + ".jar"
		}
	}
	return expanded
}

// measureSpeedup returns the median time of plain java, and the median of its ratio to the time through jvet.
func (f *fixture) measureSpeedup(apply string, args []string) (plainTime time.Duration, speedup float64) {
	const warmupCount, pairCount = 9, 7
	f.requireNoError(os.RemoveAll(f.joinPath("state")))
	f.env = append(f.env, "JVET_APPLY="+apply, "JVET_REPORT=", "JVET_STATE_DIR="+f.joinPath("state"))
	measure := func(cmd *exec.Cmd) time.Duration {
		defer f.waitForBuilders()
		start := time.Now()
		f.runProcess(0, cmd)
		return time.Since(start)
	}
	for range warmupCount {
		measure(f.newJvetCommand(args...))
	}
	plainTimes, ratios := make([]time.Duration, pairCount), make([]float64, pairCount)
	for index := range pairCount {
		plainTimes[index] = measure(exec.Command(f.java, args...))
		ratios[index] = float64(plainTimes[index]) / float64(measure(f.newJvetCommand(args...)))
	}
	slices.Sort(plainTimes)
	slices.Sort(ratios)
	return plainTimes[pairCount/2], ratios[pairCount/2]
}

// BenchmarkStartup prints the table of docs/startup.md.
func BenchmarkStartup(b *testing.B) {
	fmt.Println("\n| Application | JDK | Plain java | `cache` | `auto` |\n|---|--:|--:|--:|--:|")
	cacheProduct, autoProduct, rowCount := 1.0, 1.0, 0.0
	for _, major := range []int{21, 25} {
		for _, application := range startupApplications {
			f := newFixture(b, jdks.RequireJava(b, major))
			f.writeApplicationInputs()
			plainTime, cache := f.measureSpeedup("cache", expandJarLists(application.args))
			_, auto := f.measureSpeedup("auto", expandJarLists(application.args))
			fmt.Printf("| %s | %d | %d ms | %.2fx | %.2fx |\n", application.name, major, plainTime.Milliseconds(), cache, auto)
			cacheProduct, autoProduct, rowCount = cacheProduct*cache, autoProduct*auto, rowCount+1
		}
	}
	fmt.Printf("| Geometric mean | | | %.2fx | %.2fx |\n", math.Pow(cacheProduct, 1/rowCount), math.Pow(autoProduct, 1/rowCount))
}

// BenchmarkArchiveValidation measures jvet's time before the launch, with an archive of 300 real jars and without the cache.
func BenchmarkArchiveValidation(b *testing.B) {
	f := newFixture(b, jdks.RequireJava(b, 21))
	jars, _ := filepath.Glob("/usr/share/java/*.jar")
	args := []string{"-cp", strings.Join(jars[:min(300, len(jars))], ":") + ":" + jdks.CompileClasses(b), "Noop"}
	f.runProcess(0, f.newJvetCommand(append([]string{"cache", "build", "--"}, args...)...))
	for _, apply := range []string{"none", "cache", "auto"} {
		b.Run(apply, func(b *testing.B) {
			for b.Loop() {
				f.runProcess(0, f.newJvetCommand(append([]string{"run", "--dry-run", "--apply", apply, "--"}, args...)...))
			}
		})
	}
}
