//go:build linux

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

func (f *fixture) newLimitedCommand(memory units.Bytes, args ...string) *exec.Cmd {
	return jdks.NewLimitedCommand(f, memory, 0, append([]string{jdks.BuildJvet(f)}, args...)...)
}

func TestHealthyRunWithoutWarnings(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		f.writeFile("termination", "")
		p := f.runProcess(0, f.newJvetCommand("-Xmx128m", "Workload", "cli", "k=50"))
		r := f.waitForFinalReport()
		if len(listWarningRules(r)) > 0 || !r.Patch.IsZero() || r.Verdict != flagdb.Starts || r.Run.PeakRSS < 10*units.MB || f.readFile("termination") != "" {
			f.Errorf("reported %+v", r)
		}
		f.assertCount(&p.stderr, "jvet: exit 0 after", 1)
	})
}

func TestHeapTooSmallAdvice(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		p := f.runProcess(0, f.newJvetCommand("-XX:+UseSerialGC", "-Xmx16m", "Workload", "cache", "live=11", "k=200"))
		r := f.waitForFinalReport()
		f.assertWarning(r, "heap-too-small")
		f.assertCount(&p.stderr, "Next run, add: -Xmx", 1)
		if !slices.Contains(r.Patch.Remove, "-Xmx16m") {
			f.Errorf("the patch is %+v", r.Patch)
		}
	})
}

func TestHeapLeakWithOutOfMemoryError(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		f.writeFile("termination", "")
		p := f.runProcess(1, f.newJvetCommand("-XX:+UseSerialGC", "-Xmx16m", "-XX:+HeapDumpOnOutOfMemoryError", "Workload", "leak", "every=2"))
		r := f.waitForFinalReport()
		if _, jvetSide, _ := strings.Cut(p.stderr.String(), "jvet: exit 1"); !strings.Contains(jvetSide, "OutOfMemoryError") || !strings.Contains(jvetSide, "leak") {
			f.Errorf("reported %+v", r.Findings)
		}
		if r.Run.HeapDump == "" || !strings.HasPrefix(f.readFile("termination"), "jvet: exit 1") {
			f.Errorf("heap dump %q, termination log %q", r.Run.HeapDump, f.readFile("termination"))
		}
	})
}

func TestOOMKillDetection(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		f.writeFile("termination", "")
		p := f.startProcess(f.newLimitedCommand(96*units.MB, "-Xmx256m", "ScriptedApp", "read", "direct=200"))
		f.waitForReport("report.json", acceptAnyReport)
		p.triggerOOMKill(p.pid)
		if p.waitForExit().Signal() != syscall.SIGKILL {
			f.Fatalf("jvet ended with %v", p.cmd.ProcessState)
		}
		r := f.waitForFinalReport()
		if !r.Run.OOMKilled || r.Run.PeakRSS < 64*units.MB || len(listWarningRules(r)) == 0 || !strings.Contains(f.readFile("termination"), "the kernel killed the JVM") {
			f.Errorf("reported %+v and %v; termination log %q", r.Run, listWarningRules(r), f.readFile("termination"))
		}
		if r.Sizing == nil || r.Sizing.Missing == 0 || !strings.Contains(f.readFile("termination"), "a lower bound") {
			f.Errorf("the sizing is %+v; termination log %q", r.Sizing, f.readFile("termination"))
		}
	})
}

func TestRejectedOptionsReport(t *testing.T) {
	f := newFixture(t, jdks.RequireJava(t, 17), "JAVA_TOOL_OPTIONS=-XX:+UseConcMarkSweepGC")
	f.runProcess(1, f.newJvetCommand("-XX:+PrintGCDateStamps", "-Dsecret=hunter2", "Noop"))
	if r := f.waitForFinalReport(); r.Verdict != flagdb.Fails || len(listWarningRules(r)) < 2 || strings.Contains(f.readFile("report.json"), "hunter2") {
		t.Errorf("reported %+v", r)
	}
}

func TestLiveFindingBeforeSIGKILL(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t), "JVET_FORMAT=json")
	f.writeFile("termination", "")
	p := f.startProcess(f.newLimitedCommand(256*units.MB, "-Xms256m", "-Xmx256m", "ScriptedApp", "ready", "read"))
	const rule = "heap-exceeds-limit"
	first := f.waitForReport("report.json", func(r report.Report) bool { return slices.Contains(listWarningRules(r), rule) })
	f.waitForReport("report.json", func(r report.Report) bool { return r.Run.Elapsed > 2*first.Run.Elapsed })
	p.sendSignal(syscall.SIGKILL)
	p.waitForExit()
	f.assertCount(&p.stderr, `"`+rule+`"`, 1)
	for line := range strings.Lines(p.stderr.String()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("stderr has a line that is not JSON: %s", line)
		}
	}
	if !strings.Contains(f.readFile("termination"), rule) {
		t.Errorf("the termination log contains %q", f.readFile("termination"))
	}
}

func TestLiveMemoryLimitWarning(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	steps := slices.Repeat([]string{"direct=2", "count", "read"}, 100)
	p := f.startProcess(f.newLimitedCommand(128*units.MB, append([]string{"-Xmx16m", "-XX:MaxDirectMemorySize=1g", "ScriptedApp"}, steps...)...))
	for step := 1; !strings.Contains(p.stderr.String(), "jvet:"); step++ {
		f.waitUntil("the next step", func() bool { return strings.Count(p.stdout.String(), "collections") == step || hasExited(p.pid) })
		if step > 30 { // forces one poll per step, regardless of load
			f.runProcess(0, f.newJvetCommand("status", strconv.Itoa(p.pid)))
		}
		p.writeStdin("\n")
	}
	if text := p.stderr.String(); !strings.HasPrefix(text, "jvet: warning: memory") {
		t.Errorf("stderr is %s", text)
	}
}

func TestTerminationOnThrashing(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t), "JVET_END_SPIRAL=true")
	f.writeFile("termination", "")
	p := f.startProcess(f.newJvetCommand("-XX:+UseSerialGC", "-Xmx16m", "ScriptedApp", "ready", "thrash"))
	// The rule requires 20 s of thrashing. The quota leaves CPU time for the other tests.
	f.requireNoError(os.WriteFile(jdks.CreateCgroup(t, "cpu", "cpu.cfs_quota_us", 50_000)+"/cgroup.procs", []byte(strconv.Itoa(p.waitForReady())), 0))
	p.waitForExit()
	if r := f.waitForFinalReport(); r.Run.EndedBy != "gc-death-spiral" || r.Run.OOMKilled || *r.Run.ExitCode == 0 {
		t.Errorf("reported %+v", r.Run)
	}
	f.assertCount(&p.stderr, "jvet: terminating the JVM", 1)
	if !strings.Contains(f.readFile("termination"), "death spiral") {
		t.Errorf("the termination log contains %q", f.readFile("termination"))
	}
}

func TestStatusOfRunningJVM(t *testing.T) {
	forEachMode(t, jdks.RequireAnyJava(t), func(f *fixture) {
		p := f.startProcess(f.newJvetCommand("ScriptedApp", "gc", "ready", "read", "gc", "count", "read"))
		status := func(pid int) report.Report {
			r, err := report.Read(strings.NewReader(f.runProcess(0, f.newJvetCommand("status", "--format=json", strconv.Itoa(pid))).stdout.String()))
			f.requireNoError(err)
			return r
		}
		jvmPID := p.waitForReady()
		if r := status(jvmPID); r.Run.PID != jvmPID || r.Run.Ended || r.GC.FullGCCount != 1 {
			f.Errorf("reported %+v with %d full collections", r.Run, r.GC.FullGCCount)
		}
		p.writeStdin("\n")
		p.waitForOutput("collections")
		if byJvet, byJVM := status(p.pid), status(jvmPID); byJvet.GC.FullGCCount != 2 || byJVM.GC.FullGCCount != 2 {
			f.Errorf("reported %d and %d full collections, want 2", byJvet.GC.FullGCCount, byJVM.GC.FullGCCount)
		}
		second := f.startProcess(f.newJvetCommand("ScriptedApp", "ready", "read"))
		pids := []int{jvmPID, second.waitForReady()}
		list := f.runProcess(0, f.newJvetCommand("status"))
		for _, pid := range pids {
			f.assertCount(&list.stdout, "\n  "+strconv.Itoa(pid)+" ", 1)
		}
		p.closeAndAssertExit(0)
		second.closeAndAssertExit(0)
	})
}

func TestReportFileFormats(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t), "JVET_REPORT=run.txt, run.html,run.prom", "JVET_SHOW=never")
	promtool := jdks.RequireTool(t, "promtool")
	p := f.runProcess(0, f.newJvetCommand("-XX:+UseSerialGC", "-Xmx16m", "Workload", "cache", "live=11", "k=200"))
	for _, name := range []string{"run.txt", "run.html", "run.prom"} {
		if !strings.Contains(f.readFile(name), "heap-too-small") {
			t.Errorf("%s does not contain the finding:\n%s", name, f.readFile(name))
		}
	}
	if info, err := os.Stat(f.joinPath("run.txt")); err != nil || info.Mode().Perm() != 0o600 || p.stderr.String() != "" {
		t.Errorf("run.txt: %v, %v; stderr: %q", info, err, &p.stderr)
	}
	if info, err := os.Stat(f.joinPath("run.prom")); err != nil || info.Mode().Perm() != 0o644 {
		t.Errorf("run.prom: %v, %v", info, err)
	}
	f.runProcess(0, f.newShellCommand(`"$1" check metrics <run.prom`, promtool))
}

func TestPidsLimitReachedBeforeFirstPoll(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	group := jdks.CreateCgroup(t, "pids", "pids.max", 80)
	p := f.startProcess(f.newShellCommand(`echo $$ >'`+group+`/cgroup.procs'; exec $JVET "$@"`, buildTinyHeapArgs(jvm.Serial, "ScriptedApp", "threads", "read", "collect=1500", "count")...))
	f.waitUntil("the JVM to start", func() bool { return findChild(p.pid) != 0 })
	p.sendSignal(syscall.SIGSTOP)
	p.waitForOutput("exhausted")
	p.sendSignal(syscall.SIGCONT)
	f.waitForReport("report.json", acceptAnyReport)
	p.sendSignal(syscall.SIGWINCH)
	f.runProcess(0, f.newJvetCommand("status", strconv.Itoa(p.pid)))
	p.closeAndAssertExit(0)
	p.assertExactCount()
}

func TestPidsLimitLoweredDuringRun(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	group := jdks.CreateCgroup(t, "pids", "pids.max", 5000) // so that jvet creates its threads after the fork
	p := f.startProcess(f.newShellCommand(`echo $$ >'`+group+`/cgroup.procs'; exec $JVET "$@"`, buildTinyHeapArgs(jvm.Serial, "ScriptedApp", "ready", "read")...))
	p.waitForReady()
	const minThreadCount = 7 // the main thread, the runtime's monitor and the reserved ones
	f.waitUntil("the reserved threads", func() bool {
		threads, _ := os.ReadDir("/proc/" + strconv.Itoa(p.pid) + "/task")
		return len(threads) >= minThreadCount
	})
	if err := os.WriteFile(group+"/pids.max", []byte("1"), 0); err != nil {
		t.Fatal(err)
	}
	p.sendSignal(syscall.SIGWINCH)
	f.runProcess(0, f.newJvetCommand("status", strconv.Itoa(p.pid)))
	p.closeAndAssertExit(0)
	f.waitForFinalReport()
}

func TestHelperJVMKeepsServiceReport(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	service := f.startProcess(f.newJvetCommand("ScriptedApp", "ready", "read"))
	f.waitForReport("report.json", acceptAnyReport)
	helper := f.startProcess(f.newJvetCommand("ScriptedApp", "ready", "read"))
	f.waitUntil("the helper's warning", func() bool { return strings.Contains(helper.stderr.String(), "another running jvet") })
	service.closeAndAssertExit(0)
	helper.closeAndAssertExit(0) // last, like the JVM of a stop script
	if r := f.waitForFinalReport(); r.Run.PID != service.waitForReady() {
		t.Errorf("the report is of pid %d, and the service had %d", r.Run.PID, service.waitForReady())
	}
}

func TestMetricsOfKilledRun(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t), "JVET_REPORT=%p.prom")
	isRunning := func(p *process) bool {
		name := strconv.Itoa(p.waitForReady()) + ".prom"
		return regexp.MustCompile(`(?m)^jvet_running\{.*host=.*report=".*/` + name + `"\} 1$`).MatchString(f.readFile(name))
	}
	killed, live := f.startProcess(f.newJvetCommand("ScriptedApp", "ready", "sleep=600000")), f.startProcess(f.newJvetCommand("ScriptedApp", "ready", "read"))
	f.waitUntil("both reports", func() bool { return isRunning(killed) && isRunning(live) })
	killed.sendSignal(syscall.SIGKILL)
	killed.waitForExit()
	f.startProcess(f.newJvetCommand("ScriptedApp", "read"))
	f.waitUntil("jvet_running 0", func() bool { return !isRunning(killed) })
	if !isRunning(live) {
		t.Error("the live run was marked as ended")
	}
}

func TestMappedFilesAreNotNativeMemory(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	p := f.startProcess(f.newLimitedCommand(512*units.MB, "-Xmx64m", "ScriptedApp", "gc", "map=440", "read"))
	f.waitForReport("report.json", func(r report.Report) bool { return r.Run.PeakRSS > 400*units.MB })
	p.closeAndAssertExit(0)
	if r := f.waitForFinalReport(); r.NonHeap > 100*units.MB || len(listWarningRules(r)) > 0 {
		t.Errorf("reported %s outside the heap, and %v", r.NonHeap, listWarningRules(r))
	}
}

func TestMemoryLimitResizedInPlace(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	group := jdks.CreateCgroup(t, "memory", "memory.limit_in_bytes", int64(256*units.MB))
	p := f.startProcess(f.newShellCommand(`echo $$ >'`+group+`/cgroup.procs'; exec $JVET "$@"`, "-Xmx300m", "ScriptedApp", "read", "sleep=250"))
	f.assertWarning(f.waitForReport("report.json", acceptAnyReport), "heap-exceeds-limit")
	f.requireNoError(os.WriteFile(group+"/memory.limit_in_bytes", []byte("1G"), 0))
	p.closeAndAssertExit(0)
	if r := f.waitForFinalReport(); r.Machine.MemoryLimit != units.GB || r.Run.Resize.AtLaunch.MemoryLimit != 256*units.MB || len(listWarningRules(r)) > 0 {
		t.Errorf("reported %+v and %v", r.Machine, listWarningRules(r))
	}
}

func TestThrottledTimeAfterQuotaRemoval(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	group := jdks.CreateCgroup(t, "cpu", "cpu.cfs_quota_us", 10_000)
	p := f.startProcess(f.newShellCommand(`echo $$ >'`+group+`/cgroup.procs'; exec $JVET "$@"`, "ScriptedApp", "read"))
	before := p.waitForStatus("throttling", func(run *advisor.Run) bool { return run.Throttled > 0 }).Run.Throttled
	f.requireNoError(os.WriteFile(group+"/cpu.cfs_quota_us", []byte("-1"), 0))
	if after := p.waitForStatus("the resize", func(run *advisor.Run) bool { return run.Resize != nil }).Run.Throttled; after < before {
		t.Errorf("the throttled time fell from %s to %s", before, after)
	}
	p.closeAndAssertExit(0)
}

func TestOOMKillOfAnotherProcess(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	p := f.startProcess(f.newLimitedCommand(256*units.MB, "-Xmx16m", "ScriptedApp", "read", "shell=tail /dev/zero", "ready", "sleep=600000"))
	f.waitForReport("report.json", acceptAnyReport)
	p.sendSignal(syscall.SIGSTOP) // the kernel may also kill a process that runs during the kill
	p.writeStdin("\n")
	jvmPID := p.waitForReady()
	p.sendSignal(syscall.SIGCONT)
	for range 2 { // each response follows a poll
		f.runProcess(0, f.newJvetCommand("status", strconv.Itoa(p.pid)))
	}
	f.requireNoError(syscall.Kill(jvmPID, syscall.SIGKILL))
	if p.waitForExit(); f.waitForFinalReport().Run.OOMKilled {
		t.Error("the JVM's SIGKILL was reported as an OOM kill")
	}
}

func TestDebugLog(t *testing.T) {
	forEachMode(t, jdks.RequireAnyJava(t), func(f *fixture) {
		f.env = append(f.env, "JVET_DEBUG=debug.log")
		f.runProcess(0, f.newJvetCommand("-Xmx64m", "-Dpassword=hunter2", "ScriptedApp", "hunter2"))
		f.waitUntil("the exit record", func() bool { return strings.Contains(f.readFile("debug.log"), "msg=exited") })
		if log := f.readFile("debug.log"); !strings.Contains(log, "-Xmx64m") || strings.Contains(log, "hunter2") {
			f.Errorf("the debug log is %q", log)
		}
	})
}

func TestTerminationLogKeepsAppendedMessage(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	f.writeFile("termination", "")
	p := f.startProcess(f.newLimitedCommand(256*units.MB, "-Xmx300m", "ScriptedApp", "read", "write=termination", "exit=7"))
	f.waitUntil("jvet's warning", func() bool { return f.readFile("termination") != "" })
	p.closeAndAssertExit(7)
	if got := f.readFile("termination"); got != "written\n" {
		t.Errorf("the termination log contains %q", got)
	}
}
