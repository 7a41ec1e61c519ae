//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"jvet/advisor/report"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

// buildTinyHeapArgs returns options that make collections frequent and cheap, followed by extraArgs.
func buildTinyHeapArgs(collector jvm.Collector, extraArgs ...string) []string {
	return append([]string{collector.Option(), "-Xmx16m", "-Xmn512k", "-XX:ParallelGCThreads=1"}, extraArgs...)
}

// buildLoggingStep returns a ScriptedApp step that writes between megabytes and twice as many MB of log.
func buildLoggingStep(major int, megabytes float64) string {
	if major == 8 {
		return fmt.Sprint("collect=", int(megabytes*2700))
	}
	return fmt.Sprint("collect=", int(megabytes*1000))
}

// assertExactCount expects the report to agree with the count that the ScriptedApp took from its MXBeans.
func (p *process) assertExactCount() report.Report {
	p.Helper()
	r := p.waitForFinalReport()
	if want := p.waitForOutput(`collections (\d+)`); r.GC == nil || r.GC.PauseCount != want || r.GC.UnparsedLineCount > 0 || r.Run.LogGapCount > 0 {
		p.Fatalf("the JVM counted %d collections; reported %+v", want, r.Run)
	}
	return r
}

func TestPauseCountMatchesMXBeans(t *testing.T) {
	for _, collector := range []jvm.Collector{jvm.Serial, jvm.Parallel} {
		t.Run(string(collector), func(t *testing.T) {
			forEachJDK(t, func(f *fixture, major int) {
				f.env = append(f.env, "JVET_KEEP_LOG=whole.log")
				p := f.runProcess(0, f.newJvetCommand(buildTinyHeapArgs(collector, "ScriptedApp", buildLoggingStep(major, 1.5), "gc", "count")...))
				if r := p.assertExactCount(); r.GC.Collector != collector || r.GC.FullGCCount == 0 {
					f.Errorf("reported %s with %d full collections", r.GC.Collector, r.GC.FullGCCount)
				}
				if len(f.readFile("whole.log")) < 1<<20 {
					f.Error("the log never rotated")
				}
				copyReport, err := report.Read(strings.NewReader(f.runProcess(0, f.newJvetCommand("analyze", "--format=json", "whole.log")).stdout.String()))
				if f.requireNoError(err); copyReport.GC.PauseCount != p.waitForOutput(`collections (\d+)`) {
					f.Errorf("the log copy has %d pauses", copyReport.GC.PauseCount)
				}
			})
		})
	}
}

func TestCapturePerCollector(t *testing.T) {
	for collector, majors := range map[jvm.Collector][]int{
		jvm.CMS: {8, 11}, jvm.G1: jdks.Majors, jvm.ZGC: {11, 17, 21, 25},
		jvm.Shenandoah: {11, 17, 21, 25}, jvm.Epsilon: {11, 17, 21, 25},
	} {
		for _, major := range majors {
			t.Run(fmt.Sprint(collector, major), func(t *testing.T) {
				f := newFixture(t, jdks.RequireJava(t, major))
				options := []string{"-XX:+UnlockExperimentalVMOptions", collector.Option(), "-Xmx128m"}
				if exec.Command(f.java, append(options, "-version")...).Run() != nil {
					t.Logf("this JDK build does not include %s", collector)
					return
				}
				f.runProcess(0, f.newJvetCommand(append(options, "ScriptedApp", "allocate=60", "gc")...))
				gc := f.waitForFinalReport().GC
				if gc.Collector != collector || gc.UnparsedLineCount > 0 || (gc.PauseCount == 0) != (collector == jvm.Epsilon) {
					t.Errorf("reported %s with %d pauses and %d unparsed lines", gc.Collector, gc.PauseCount, gc.UnparsedLineCount)
				}
			})
		}
	}
}

func TestUserLoggingPreserved(t *testing.T) {
	rotated := "-XX:+UseGCLogFileRotation -XX:NumberOfGCLogFiles=50 -XX:GCLogFileSize=8k"
	for name, c := range map[string]struct {
		major   int
		options string
	}{
		"8 stdout":      {8, "-verbose:gc"},
		"8 device":      {8, "-Xloggc:/dev/stdout"},
		"8 file":        {8, "-Xloggc:own.log -XX:+PrintGCDetails"},
		"8 rotated set": {8, "-Xloggc:own-%p-%t.log -XX:+PrintGCDetails " + rotated},
		"11 file":       {11, "-Xloggc:own.log"},
		"17 stdout":     {17, "-Xlog:gc"},
		"21 disabled":   {21, "-Xlog:disable -Xlog:gc:own.log"},
		"25 async":      {25, "-Xlog:async -Xlog:gc:own.log"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, jdks.RequireJava(t, c.major))
			f.writeFile("own.log", "0.1: [Full GC (System.gc())  9K->9K(99K), 0.1 secs]\n") // from an earlier run
			// The JVM waits for jvet to open the counters, as it removes them when it exits.
			p := f.startProcess(f.newJvetCommand(buildTinyHeapArgs(jvm.Serial, append(strings.Fields(c.options), "ScriptedApp", "collect=300", "count", "read")...)...))
			f.waitForReport("report.json", func(r report.Report) bool { return r.GC != nil })
			p.closeAndAssertExit(0)
			userLog := p.stdout.String()
			files, _ := filepath.Glob(f.joinPath("own*"))
			for _, file := range files {
				userLog += f.readFile(filepath.Base(file))
			}
			if got, want := strings.Count(userLog, "Allocation Failure"), p.assertExactCount().GC.PauseCount; got != want {
				t.Errorf("the user's own log has %d collections of %d", got, want)
			}
		})
	}
}

func TestLogGapWhileJvetStopped(t *testing.T) {
	forEachJDK(t, func(f *fixture, major int) {
		p := f.startProcess(f.newJvetCommand(buildTinyHeapArgs(jvm.Serial, "ScriptedApp", "ready", "read", buildLoggingStep(major, 5.5), "count", "read")...))
		p.waitForReady()
		f.waitForReport("report.json", acceptAnyReport)
		p.sendSignal(syscall.SIGSTOP)
		p.writeStdin("\n")
		collections := p.waitForOutput(`collections (\d+)\n`)
		if size := f.sumRunFileSizes(); size > 4*units.MB {
			f.Errorf("the run's files take %s", size)
		}
		p.sendSignal(syscall.SIGCONT)
		p.closeAndAssertExit(0)
		if r := f.waitForFinalReport(); r.Run.LogGapCount == 0 || r.GC.PauseCount == 0 || r.GC.PauseCount >= collections {
			f.Errorf("reported %d gaps and %d pauses of %d", r.Run.LogGapCount, r.GC.PauseCount, collections)
		}
	})
}

func (f *fixture) sumRunFileSizes() (size units.Bytes) {
	for _, file := range f.listRunFiles() {
		if info, err := os.Stat(file); err == nil {
			size += units.Bytes(info.Size())
		}
	}
	return size
}

func TestChildJVMWithCopiedOptions(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		p := f.runProcess(0, f.newJvetCommand(buildTinyHeapArgs(jvm.Serial, "ScriptedApp", "collect=20", "clone=collect=50", "collect=20", "count")...))
		f.assertCount(&p.stdout, "clone exit 0", 1)
		p.assertExactCount()
		if files := f.listRunFiles(); len(files) > 0 {
			f.Errorf("remaining files: %v", files)
		}
	})
}

func TestFullLogFileSystem(t *testing.T) {
	requireRoot(t)
	forEachJDK(t, func(f *fixture, _ int) {
		f.requireNoError(os.Mkdir(f.joinPath("disk"), 0o755))
		steps := buildTinyHeapArgs(jvm.Serial, "ScriptedApp", "collect=10", "shell=head -c 9m /dev/zero >disk/fill 2>&-", "collect=500", "exit=9")
		script := f.newShellCommand(`mount -t tmpfs -o size=5m none disk && TMPDIR=$PWD/disk exec $JVET "$@"`, steps...)
		p := f.runProcess(9, exec.Command("unshare", append([]string{"--mount"}, script.Args...)...))
		if r := f.waitForFinalReport(); r.GC.PauseCount < 10 || r.Run.LogGapCount != 1 || p.stdout.String() != "" {
			f.Errorf("reported %d pauses and %d gaps, and the application printed %q", r.GC.PauseCount, r.Run.LogGapCount, &p.stdout)
		}
	})
}

func TestStaleRunFileCleanup(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t), "JVET_REPORT=")
	listLogsAndMarkers := func() []string { // the monitor creates its FIFO at no fixed time
		return slices.DeleteFunc(f.listRunFiles(), func(file string) bool { return filepath.Ext(file) == ".wake" })
	}
	startInMode := func(mode string) (*process, []string) {
		before, cmd := f.listRunFiles(), f.newJvetCommand("ScriptedApp", "ready", "read")
		cmd.Env = []string{"JVET_MODE=" + mode}
		p := f.startProcess(cmd)
		p.waitForReady()
		return p, slices.DeleteFunc(listLogsAndMarkers(), func(file string) bool { return slices.Contains(before, file) })
	}
	supervised, supervisedFiles := startInMode("supervise")
	execMode, execModeFiles := startInMode("exec")
	killed, _ := startInMode("supervise")
	killed.sendSignal(syscall.SIGKILL)
	killed.waitForExit()
	f.waitUntil("the JVM to exit", func() bool { return hasExited(killed.waitForReady()) })

	f.runProcess(0, f.newJvetCommand("Noop"))
	live := slices.Sorted(slices.Values(slices.Concat(supervisedFiles, execModeFiles)))
	if remaining := listLogsAndMarkers(); len(live) != 4 || !slices.Equal(remaining, live) {
		t.Errorf("remaining files: %v, want %v", remaining, live)
	}
	supervised.closeAndAssertExit(0)
	execMode.closeAndAssertExit(0)
}

func TestConcurrentLaunches(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t), "JVET_REPORT=%p.json")
	var all []*process
	for i := range 12 {
		all = append(all, f.startProcess(f.newJvetCommand(slices.Concat([]string{"-XX:+UseSerialGC", "ScriptedApp", "ready"}, slices.Repeat([]string{"gc"}, i))...)))
	}
	for i, p := range all {
		p.closeAndAssertExit(0)
		if r := f.waitForReport(fmt.Sprint(p.waitForReady(), ".json"), acceptAnyReport); r.GC.FullGCCount != i {
			t.Errorf("launch %d reported %d collections", i, r.GC.FullGCCount)
		}
	}
	if files := f.listRunFiles(); len(files) > 0 {
		t.Errorf("remaining files: %v", files)
	}
}

func TestLogDirectoryDeleted(t *testing.T) {
	forEachJDK(t, func(f *fixture, major int) {
		p := f.runProcess(0, f.newJvetCommand(buildTinyHeapArgs(jvm.Serial, "ScriptedApp", "collect=20", "shell=rm -r jvet-*", buildLoggingStep(major, 1.5))...))
		if r := f.waitForFinalReport(); r.Run.LogGapCount == 0 {
			f.Errorf("reported %+v", r.Run)
		}
		f.assertCount(&p.stderr, "log directory was deleted", 1)
	})
}

func TestLoggingDisabledInArgFile(t *testing.T) {
	f := newFixture(t, jdks.RequireJava(t, 21))
	f.writeFile("args", "-Xlog:disable -XX:+UseSerialGC ScriptedApp gc gc read")
	p := f.startProcess(f.newJvetCommand("@args"))
	f.waitForReport("report.json", func(r report.Report) bool { return r.GC != nil && r.GC.FullGCCount == 2 })
	p.closeAndAssertExit(0)
	if r := f.waitForFinalReport(); !strings.Contains(r.Run.NoLogReason, "-Xlog:disable") {
		t.Errorf("reported %+v", r.Run)
	}
}

func TestGCLogOffAddsNoOptions(t *testing.T) {
	f := newFixture(t, jdks.RequireJava(t, 8), "JVET_GC_LOG=off")
	p := f.startProcess(f.newJvetCommand("-XX:+UseSerialGC", "ScriptedApp", "inputs", "verbose", "gc", "read"))
	f.waitForReport("report.json", func(r report.Report) bool { return r.GC != nil && r.GC.FullGCCount == 1 })
	p.closeAndAssertExit(0)
	f.assertCount(&p.stdout, "[-XX:+UseSerialGC]", 1)
	f.assertCount(&p.stdout, "[Full GC", 1)
}
