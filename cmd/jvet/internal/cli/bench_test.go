package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

// BenchmarkCLI times each command as a user calls it, interleaved with a baseline so that both run under the
// same load, and prints the table of docs/performance.md. "make bench" runs it.
func BenchmarkCLI(b *testing.B) {
	bench := cliBench{B: b, dir: b.TempDir(), jvet: jdks.BuildJvet(b), java: jdks.RequireJava(b, 21), classes: jdks.CompileClasses(b)}
	fmt.Println("| Command | Input | Time | CPU | Peak memory | Baseline | Its time | Time ratio | CPU ratio |")
	fmt.Println("|---|---|--:|--:|--:|---|--:|--:|--:|")
	for _, group := range []struct {
		name    string
		measure func(cliBench)
	}{
		{"launches", cliBench.measureLaunches}, {"preflights", cliBench.measurePreflights}, {"jars", cliBench.measureJars},
		{"logs", cliBench.measureLogs}, {"state", cliBench.measureState}, {"status", cliBench.measureStatus},
	} {
		b.Run(group.name, func(b *testing.B) {
			bench.B = b
			group.measure(bench)
		})
	}
}

type cliBench struct {
	*testing.B
	dir, jvet, java, classes string
}

// benchCommand is a command with a name for the table.
type benchCommand struct {
	name string
	argv []string
}

func (b cliBench) newCommand(name string, args ...string) benchCommand {
	return benchCommand{"`jvet " + name + "`", slices.Concat([]string{b.jvet}, strings.Fields(name), args)}
}

func (b cliBench) measureLaunches() {
	noop := []string{"-cp", b.classes, "Noop"}
	plain := benchCommand{"java", append([]string{b.java}, noop...)}
	b.compareCommands("no-op program", 300, benchCommand{"tini", append([]string{jdks.RequireTool(b, "tini"), "-s", "--"}, plain.argv...)}, plain)
	b.compareCommands("no-op program", 300, benchCommand{"`jvet`", append([]string{b.jvet}, noop...)}, plain)
	for _, mode := range []string{"exec", "off"} {
		b.compareCommands("no-op program", 300, b.newCommand("run --mode "+mode, append([]string{"--"}, noop...)...), plain)
	}
	b.compareCommands("no-op program", 100, b.newCommand("run --apply auto", append([]string{"--"}, noop...)...), plain)
	busy := []string{"-Xmx128m", "-cp", b.classes, "Workload", "cache", "live=20", "k=3000", "spin=200"}
	b.compareCommands("busy program", 9, benchCommand{"`jvet`", append([]string{b.jvet}, busy...)}, benchCommand{"java", append([]string{b.java}, busy...)})
	b.compareCommands("no-op program, 3 rounds", 5, b.newCommand("tune", append([]string{"--yes", "--runs", "3", "--"}, noop...)...), plain)
	b.compareCommands("a service and an instant load, 3 rounds", 1, b.newCommand("tune --load", "echo 'throughput: 100'", "--yes", "--runs", "3",
		"--", "-Xmx128m", "-cp", b.classes, "Listener", "50"), plain)
}

// measureJars checks Debian's jars. It omits those with a module descriptor, whose missing dependencies make jdeps fail.
func (b cliBench) measureJars() {
	jars, _ := filepath.Glob("/usr/share/java/*.jar")
	jars = slices.DeleteFunc(jars, func(path string) bool {
		info, err := os.Lstat(path)
		return err != nil || !info.Mode().IsRegular() || strings.Contains(jdks.ReadText(b.B, path), "module-info.class")
	})
	jdeps := []string{filepath.Join(filepath.Dir(jdks.RequireJava(b, 25)), "jdeps"), "--multi-release", "25", "--jdk-internals"}
	for _, selected := range [][]string{{"/usr/share/java/h2.jar"}, jars[:min(200, len(jars))]} {
		b.compareCommands(units.FormatCount(len(selected), "jar"), 3, b.newCommand("check --from 8 --jdk 25", selected...), benchCommand{"jdeps", slices.Concat(jdeps, selected)})
	}
}

// measureState times the commands that read what launches have stored.
func (b cliBench) measureState() {
	version := benchCommand{"java -version", []string{b.java, "-version"}}
	launch := []string{"--", "-cp", "/usr/share/java/h2.jar", "org.h2.tools.Shell", "-url", "jdbc:h2:mem:t", "-sql", "select 1"}
	plain := benchCommand{"java", append([]string{b.java}, launch[1:]...)}
	b.compareCommands("H2 shell", 3, b.newCommand("cache build", launch...), plain)
	b.compareCommands("H2 shell", 50, b.newCommand("run --apply auto", launch...), plain)
	b.compareCommands("50 runs", 50, b.newCommand("history", "org.h2.tools.Shell"), version)
	b.compareCommands("", 50, b.newCommand("cache list"), version)
	b.compareCommands("", 1, b.newCommand("cache clean"), version)
	b.runCommand(b.newCommand("run --report run.json", "--", "-Xmx128m", "-cp", b.classes, "Workload", "cache", "live=20", "k=30000", "spin=200").argv)
	b.runCommand([]string{"sh", "-c", "mkdir reports; for i in $(seq 1000); do cp run.json reports/$i.json; done"})
	b.compareCommands("1 report", 50, b.newCommand("size", "run.json"), version)
	b.compareCommands("1,000 reports", 5, b.newCommand("size", "reports"), benchCommand{"grep -rc", []string{"grep", "-rc", "sizing", "reports"}})
}

func (b cliBench) measurePreflights() {
	version := benchCommand{"java -version", []string{b.java, "-version"}}
	old := strings.Fields(`-- -Xms2g -Xmx2g -Xmn512m -XX:MaxPermSize=256m -XX:+UseConcMarkSweepGC -XX:+UseParNewGC
		-XX:CMSInitiatingOccupancyFraction=75 -XX:+UseCMSInitiatingOccupancyOnly -XX:+PrintGCDetails -XX:+PrintGCDateStamps
		-Xloggc:gc.log -XX:+UseGCLogFileRotation -XX:NumberOfGCLogFiles=5 -XX:GCLogFileSize=20m -jar app.jar`)
	b.compareCommands("2 good options", 50, b.newCommand("check --jdk 25", "--", "-Xmx1g", "-XX:+UseG1GC", "Main"), version)
	b.compareCommands("2 good options, JDK 21 installed", 50, b.newCommand("check", "--", "-Xmx1g", "-XX:+UseG1GC", "Main"), version)
	b.compareCommands("14 options for JDK 8", 50, b.newCommand("check --from 8 --jdk 25", old...), version)
	b.compareCommands("14 options for JDK 8", 50, b.newCommand("check --jdk 25 --fix", old...), version)
	grep := func(path string) benchCommand {
		return benchCommand{"grep -rc", []string{"grep", "-rc", "-e", "-XX:", path}}
	}
	b.compareCommands("3 files", 50, b.newCommand("check --from 8 --jdk 25", jdks.TestdataPath("upgrade")), grep(jdks.TestdataPath("upgrade")))
	repository := writeRepository(b.B, 10)
	b.compareCommands("10,000 files, 1,000 to repair", 5, b.newCommand("check --from 8 --jdk 25", repository), grep(repository))
	large := b.TempDir()
	b.runCommand([]string{"sh", "-c", `for i in $(seq 10); do cp -rl "$0" "$1/$i"; done`, writeRepository(b.B, 100), large})
	b.compareCommands("100,000 files, 1,000 to repair", 3, b.newCommand("check --from 8 --jdk 25", large), grep(large))
	b.compareCommands("a flag", 50, b.newCommand("explain", "UseConcMarkSweepGC"), version)
	for _, name := range []string{"env", "version", "completion bash"} {
		b.compareCommands("", 50, b.newCommand(name), version)
	}
	b.compareCommands("", 50, b.newCommand("shim", filepath.Join(b.dir, "shim")), version)
}

func (b cliBench) measureLogs() {
	grep := func(word string, logs ...string) benchCommand {
		return benchCommand{"grep -c", append([]string{"grep", "-c", word}, logs...)}
	}
	small := jdks.TestdataPath("demo", "catalogue.log")
	unified := b.generateLog(21, "unified.log", "-XX:+UseG1GC", "-Xmn2m", "-Xlog:gc*:file=unified.log::filecount=0")
	legacy := b.generateLog(8, "legacy.log", "-XX:+UseConcMarkSweepGC", "-Xmn512k", "-XX:+PrintGCDetails", "-XX:+PrintGCDateStamps", "-Xloggc:legacy.log")
	b.runCommand([]string{"sh", "-c", "gzip -k unified.log; for i in 0 1 2 3 4 5 6 7 8 9; do cat unified.log; done >huge.log"})
	b.compareCommands("100 KB, Serial", 50, b.newCommand("analyze", small), grep("Pause", small))
	b.compareCommands("100 MB, G1, unified", 7, b.newCommand("analyze", unified), grep("Pause", unified))
	b.compareCommands("100 MB, CMS, JDK 8", 7, b.newCommand("analyze", legacy), grep("Times", legacy))
	b.compareCommands("1 GB, G1, unified", 3, b.newCommand("analyze", "huge.log"), grep("Pause", "huge.log"))
	b.compareCommands("100 MB, G1, gzipped", 5, b.newCommand("analyze", unified+".gz"), benchCommand{"zgrep -c", []string{"zgrep", "-c", "Pause", unified + ".gz"}})
	b.compareCommands("100 MB, G1, unified", 7, b.newCommand("analyze --format html", unified), grep("Pause", unified))
	b.runCommand([]string{"sh", "-c", "mkdir rotated; head -100000 unified.log | split -l 100 -d -a 3 - rotated/gc.log."})
	b.compareCommands("1,000 rotations of 10 KB", 7, b.newCommand("analyze", "rotated"), benchCommand{"grep -rc", []string{"grep", "-rc", "Pause", "rotated"}})
	b.compareCommands("2 logs of 100 KB", 50, b.newCommand("compare", small, small), grep("Pause", small, small))
	b.compareCommands("2 logs of 100 MB", 7, b.newCommand("compare", unified, legacy), grep("Pause", unified, legacy))
}

// measureStatus queries a service that waits for input.
func (b cliBench) measureStatus() {
	service := exec.Command(b.jvet, "run", "--java", b.java, "--", "-cp", b.classes, "ScriptedApp", "read")
	input, err := service.StdinPipe()
	if err = errors.Join(err, service.Start()); err != nil {
		b.Fatal(err)
	}
	time.Sleep(5 * time.Second)
	b.compareCommands("an idle JVM", 9, b.newCommand("status", strconv.Itoa(service.Process.Pid)), benchCommand{"java -version", []string{b.java, "-version"}})
	if err := errors.Join(input.Close(), service.Wait()); err != nil {
		b.Fatal(err)
	}
}

// generateLog runs a JVM that writes 100 MB of log.
func (b cliBench) generateLog(major int, log string, options ...string) string {
	b.runCommand(slices.Concat([]string{jdks.RequireJava(b, major), "-Xms16m", "-Xmx16m", "-XX:ParallelGCThreads=1"}, options,
		[]string{"-cp", b.classes, "LogGenerator", log, "100000000"}))
	return log
}

// compareCommands prints a row of medians. The peak memory is omitted for a launch, where it would be the JVM's.
func (b cliBench) compareCommands(input string, rounds int, timed, baseline benchCommand) {
	var wall, cpu, baseWall []time.Duration
	var wallRatio, cpuRatio []float64
	for range rounds {
		w, c := b.runCommand(timed.argv)
		baseW, baseC := b.runCommand(baseline.argv)
		wall, cpu, baseWall = append(wall, w), append(cpu, c), append(baseWall, baseW)
		wallRatio, cpuRatio = append(wallRatio, float64(w)/float64(baseW)), append(cpuRatio, float64(c)/float64(max(baseC, time.Microsecond)))
	}
	peak := ""
	if baseline.name != "java" {
		peak = b.measurePeakRSS(timed.argv).String()
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s | %s | %.2f | %.2f |\n", timed.name, input, units.SecondsOf(computeMedian(wall)), units.SecondsOf(computeMedian(cpu)),
		peak, baseline.name, units.SecondsOf(computeMedian(baseWall)), computeMedian(wallRatio), computeMedian(cpuRatio))
}

// runCommand accepts status 1, which is a finding to jvet and no match to grep.
func (b cliBench) runCommand(argv []string) (wall, cpu time.Duration) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "JVET_JAVA="+b.java, "JVET_STATE_DIR="+filepath.Join(b.dir, "state"))
	start := time.Now()
	output, err := cmd.Output() // grep would stop at the first match if it wrote to /dev/null
	if wall = time.Since(start); err != nil && cmd.ProcessState.ExitCode() != 1 {
		b.Fatalf("%s: %v\n%s", argv, err, output)
	}
	return wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// measurePeakRSS uses GNU time, because the maximum RSS of a direct child includes this process's memory.
func (b cliBench) measurePeakRSS(argv []string) units.Bytes {
	file := filepath.Join(b.dir, "peak")
	b.runCommand(append([]string{jdks.RequireTool(b, "time"), "--quiet", "--format", "%M", "--output", file}, argv...))
	kilobytes, err := strconv.Atoi(strings.TrimSpace(jdks.ReadText(b.B, file)))
	if err != nil {
		b.Fatal(err)
	}
	return units.Bytes(kilobytes) * units.KB
}

func computeMedian[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
