//go:build linux && vm

package e2e

// These tests need the root of a cgroup v2 hierarchy. .ci/try-vm runs them.

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"jvet/advisor"
	"jvet/advisor/history"
	"jvet/advisor/report"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

// cgroup is a v2 cgroup in which a fixture starts jvet.
type cgroup struct {
	*fixture
	path string
}

func (f *fixture) createCgroup(memoryMax units.Bytes) cgroup {
	return cgroup{f, jdks.CreateCgroup(f, "memory", "memory.max", int64(memoryMax))}
}

func (g cgroup) writeControl(name, value string) {
	g.Helper()
	g.requireNoError(os.WriteFile(filepath.Join(g.path, name), []byte(value), 0))
}

func (g cgroup) newCommand(args ...string) *exec.Cmd {
	return g.newShellCommand(`echo $$ >'`+g.path+`/cgroup.procs'; exec $JVET "$@"`, args...)
}

// startGrowingJVM starts a JVM that allocates 60 MB of direct buffers, and 3 MB more for each line of its stdin.
func (g cgroup) startGrowingJVM() *process {
	steps := slices.Repeat([]string{"count", "read", "direct=3"}, 40)
	return g.startProcess(g.newCommand(append([]string{"-Xmx16m", "-XX:MaxDirectMemorySize=1g", "ScriptedApp", "direct=60"}, steps...)...))
}

// growUntilWarning grows the JVM of startGrowingJVM until jvet prints memory-near-limit, with one poll per step.
func (p *process) growUntilWarning() {
	p.Helper()
	for step := 1; !strings.Contains(p.stderr.String(), "[memory-near-limit]"); step++ {
		p.waitUntil("the next step", func() bool { return strings.Count(p.stdout.String(), "collections") == step || hasExited(p.pid) })
		p.waitForStatus("a poll", func(*advisor.Run) bool { return true })
		p.writeStdin("\n")
	}
}

// assertPredictedHeap compares the predicted maximum heap of a run with the one that the JVM printed.
func (p *process) assertPredictedHeap() report.Report {
	p.Helper()
	r := p.waitForFinalReport()
	if actual := units.Bytes(p.waitForOutput(`\bMaxHeapSize += (\d+)`)); r.Ergonomics.MaxHeap != actual {
		p.Errorf("predicted a heap of %s on %+v, and the JVM has %s", r.Ergonomics.MaxHeap, r.Machine, actual)
	}
	return r
}

func TestCgroupV2GroupKill(t *testing.T) {
	forEachMode(t, jdks.RequireAnyJava(t), func(f *fixture) {
		f.writeFile("termination", "")
		group := f.createCgroup(128 * units.MB)
		group.writeControl("memory.oom.group", "1")
		p := group.startGrowingJVM()
		p.growUntilWarning()
		f.waitUntil("the record of the warning", func() bool {
			runs := f.readHistory().Runs
			return len(runs) == 1 && len(runs[0].Warnings) > 0
		})
		p.writeStdin(strings.Repeat("\n", 40))
		if status := p.waitForExit(); status.Signal() != syscall.SIGKILL || !strings.Contains(jdks.ReadText(f, group.path, "memory.events"), "oom_group_kill 1") {
			f.Fatalf("jvet ended with %v, expected a group kill", p.cmd.ProcessState)
		}
		f.assertCount(&p.stderr, "[kernel-oom-kill]", 0) // jvet was killed too
		if cause := f.readFile("termination"); !strings.Contains(cause, "memory-near-limit") {
			f.Errorf("the termination log contains %q", cause)
		}

		// The restart is in the same cgroup, whose earlier kills must not be attributed to it.
		next := f.startProcess(group.newCommand("ScriptedApp", "ready", "read"))
		f.waitUntil("the message about the previous run", func() bool {
			return strings.Contains(next.stderr.String(), "previous run was killed together with jvet")
		})
		f.assertCount(&next.stderr, "memory usage", 1)
		f.requireNoError(syscall.Kill(next.waitForReady(), syscall.SIGKILL))
		next.waitForExit()
		if r := f.waitForFinalReport(); r.Run.OOMKilled || f.readHistory().Runs[0].Outcome != history.Lost {
			f.Errorf("reported %+v, and recorded %+v", r.Run, f.readHistory().Runs)
		}
	})
}

func TestCgroupV2MemoryHighWarning(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	group := f.createCgroup(units.GB)
	group.writeControl("memory.high", "128M")
	p := group.startGrowingJVM()
	p.growUntilWarning()
	f.assertCount(&p.stderr, "throttle", 1)
	p.sendSignal(syscall.SIGTERM)
	p.assertExit(143)
	if machine := f.waitForFinalReport().Machine; machine.Cgroup != 2 || machine.MemoryHigh != 128*units.MB || machine.MemoryLimit != units.GB {
		t.Errorf("reported %+v", machine)
	}
}

func TestCgroupV2MemoryHighSizing(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t), "JVET_APPLY=size")
	group := f.createCgroup(units.GB)
	group.writeControl("memory.high", "400M")
	r := f.runProcess(0, group.newCommand("-XX:+PrintFlagsFinal", "Noop")).assertPredictedHeap()
	if heap := r.Ergonomics.MaxHeap; heap < 100*units.MB || heap > 350*units.MB || heap == 256*units.MB {
		t.Errorf("the heap is %s, expected one sized for memory.high", heap)
	}
}

func TestCgroupV2Resize(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	group := f.createCgroup(256 * units.MB)
	p := f.startProcess(group.newCommand("-Xmx300m", "ScriptedApp", "ready", "read"))
	p.waitForReady()
	f.assertWarning(f.waitForReport("report.json", acceptAnyReport), "heap-exceeds-limit")
	group.writeControl("cpu.max", "50000 100000")
	group.writeControl("memory.max", "1G")
	p.waitForStatus("the resize", func(run *advisor.Run) bool { return run.Resize != nil })
	p.closeAndAssertExit(0)
	r := f.waitForFinalReport()
	if r.Machine.MemoryLimit != units.GB || r.Machine.CPUQuota != 0.5 || r.Run.Resize.AtLaunch.MemoryLimit != 256*units.MB || slices.Contains(listWarningRules(r), "heap-exceeds-limit") {
		t.Errorf("reported %+v and %v", r.Machine, listWarningRules(r))
	}
}

// Unlike v1, v2 accepts a limit below the usage, and kills at once.
func TestCgroupV2ResizeBelowUsage(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	group := f.createCgroup(512 * units.MB)
	p := f.startProcess(group.newCommand("-Xms160m", "-Xmx160m", "-XX:+AlwaysPreTouch", "ScriptedApp", "gc", "ready", "read"))
	jvmPID := p.waitForReady()
	p.waitForStatus("a sample of the heap", func(run *advisor.Run) bool { return run.PeakRSS > 160*units.MB })
	p.sendSignal(syscall.SIGSTOP) // so that the kill is the first that jvet detects of the resize
	f.waitUntil("jvet to stop", func() bool { return isStopped(p.pid) })
	f.waitUntil("the kill", func() bool {
		group.writeControl("memory.max", "128M") // the kernel skips the kill if a signal interrupts the write
		return hasExited(jvmPID) && readProcStatus(jvmPID, "Threads") == "1"
	})
	p.sendSignal(syscall.SIGCONT)
	p.waitForExit()
	r := f.waitForFinalReport()
	f.assertWarning(r, "kernel-oom-kill")
	if r.Machine.MemoryLimit != 128*units.MB || r.Run.Resize == nil {
		t.Errorf("reported %+v", r.Machine)
	}
}

func TestCgroupV2InheritedLimits(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	pod := f.createCgroup(384 * units.MB)
	pod.writeControl("cpu.max", "70000 100000")
	pod.writeControl("cgroup.subtree_control", "+memory +cpu")
	child := cgroup{f, filepath.Join(pod.path, "container")}
	f.requireNoError(os.Mkdir(child.path, 0o755))
	f.Cleanup(func() { _ = os.Remove(child.path) })
	r := f.runProcess(0, child.newCommand("-XX:+PrintFlagsFinal", "Noop")).assertPredictedHeap()
	if m := r.Machine; m.MemoryLimit != 384*units.MB || !m.InheritedMemory || m.CPUQuota != 0.7 || !m.InheritedCPU || r.Run.Throttled == 0 {
		t.Errorf("reported %+v, throttled for %s", m, r.Run.Throttled)
	}
}

// A container engine gives each container a cgroup namespace, and mounts its cgroup as the root.
func TestCgroupV2Namespace(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	script := `echo $$ >'` + f.createCgroup(256*units.MB).path + `/cgroup.procs'; exec unshare --cgroup --mount --pid --fork --mount-proc ` +
		`sh -c 'umount /sys/fs/cgroup && mount -t cgroup2 -o ro cgroup2 /sys/fs/cgroup && exec "$@"' sh $JVET "$@"`
	r := f.runProcess(0, f.newShellCommand(script, "-XX:+PrintFlagsFinal", "Noop")).assertPredictedHeap()
	if m := r.Machine; m.Cgroup != 2 || m.MemoryLimit != 256*units.MB || m.InheritedMemory {
		t.Errorf("reported %+v", m)
	}
}
