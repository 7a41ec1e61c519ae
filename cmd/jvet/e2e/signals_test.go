//go:build linux

package e2e

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"jvet/testdata/jdks"
)

// waitForSignalDelivery returns when the JVM has handled every signal sent to jvet so far. Its ScriptedApp must trap ALRM.
func (p *process) waitForSignalDelivery(jvet int) {
	p.Helper()
	p.requireNoError(syscall.Kill(jvet, syscall.SIGALRM))
	p.waitForOutput("got ALRM")
}

func TestSignalForwarding(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		p := f.startProcess(f.newJvetCommand("ScriptedApp", "trap=HUP", "trap=INT", "trap=ALRM", "trap=WINCH", "hook=200", "ready", "read"))
		p.waitForReady()
		signals := []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGALRM, syscall.SIGWINCH}
		for _, sig := range signals {
			p.sendSignal(sig)
			p.waitForOutput("got " + unix.SignalName(sig)[3:])
		}
		p.sendSignal(syscall.SIGQUIT)
		p.waitForOutput("Full thread dump")
		p.sendSignal(syscall.SIGTERM)
		p.assertExit(143)
		f.assertCount(&p.stdout, "got ", len(signals))
		f.assertCount(&p.stdout, "Full thread dump", 1)
		f.assertCount(&p.stdout, "hook done", 1)
		f.assertCount(&p.stderr, "jvet: exit 143", 1)
	})
}

func TestProcessGroupSignal(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	cmd := f.newShellCommand(`trap : HUP; $JVET "$@"; exit`, "ScriptedApp", "trap=HUP", "trap=ALRM", "ready", "read")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	p := f.startProcess(cmd)
	jvet, _ := strconv.Atoi(readProcStatus(p.waitForReady(), "PPid"))
	f.waitUntil("jvet to leave the group", func() bool { group, _ := syscall.Getpgid(jvet); return group == jvet })
	f.requireNoError(syscall.Kill(-p.pid, syscall.SIGHUP))
	p.waitForOutput("got HUP")
	p.waitForSignalDelivery(jvet)
	p.closeAndAssertExit(0)
	f.assertCount(&p.stdout, "got HUP", 1)
}

// waitForProbe returns the pid of jvet's broadcast probe, once it is not previousPID.
func (f *fixture) waitForProbe(jvet, previousPID int) (probe int) {
	f.Helper()
	f.waitUntil("the broadcast probe", func() bool {
		output, _ := exec.Command("pgrep", "-P", strconv.Itoa(jvet), "-x", "cat").Output()
		probe, _ = strconv.Atoi(strings.TrimSpace(string(output)))
		return probe != 0 && probe != previousPID
	})
	return probe
}

func TestBroadcastSignalArrivesOnce(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	cmd := f.newJvetCommand("ScriptedApp", "trap=TERM", "trap=ALRM", "ready", "read")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a group leader cannot leave the JVM's group
	p := f.startProcess(cmd)
	jvmPID, probe := p.waitForReady(), f.waitForProbe(p.pid, 0)

	f.requireNoError(syscall.Kill(-p.pid, syscall.SIGTERM))
	p.waitForOutput("got TERM")
	probe = f.waitForProbe(p.pid, probe)

	p.sendSignal(syscall.SIGTERM) // to jvet alone, which must forward it
	p.waitForOutput("(?s)got TERM.*got TERM")

	// systemd signals the processes of a cgroup one at a time. jvet is stopped, so that the order does not depend on the load.
	p.sendSignal(syscall.SIGSTOP)
	for _, pid := range []int{p.pid, jvmPID, probe} {
		f.requireNoError(syscall.Kill(pid, syscall.SIGTERM))
	}
	p.sendSignal(syscall.SIGCONT)
	probe = f.waitForProbe(p.pid, probe)

	p.waitForSignalDelivery(p.pid)
	p.closeAndAssertExit(0)
	f.assertCount(&p.stdout, "got TERM", 3)
	if readProcStatus(probe, "State") != "" {
		t.Errorf("probe process %d was not reaped", probe)
	}
}

func TestIgnoredQuitIsForwarded(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	p := f.startProcess(f.newShellCommand(`trap '' QUIT TERM; exec $JVET "$@"`, "ScriptedApp", "ready", "read"))
	p.waitForReady()
	p.sendSignal(syscall.SIGTERM)
	p.sendSignal(syscall.SIGQUIT) // HotSpot installs this handler regardless
	p.waitForOutput("Full thread dump")
	p.closeAndAssertExit(0)
}

func TestFaultSignalFromProcessIsForwarded(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	p := f.startProcess(f.newShellCommand(`ulimit -c 0; exec $JVET "$@"`, "ScriptedApp", "ready", "read"))
	p.waitForReady()
	p.sendSignal(syscall.SIGSYS)
	if p.waitForExit(); f.waitForFinalReport().Run.Signal != "SIGSYS" {
		t.Errorf("jvet ended with %v", p.cmd.ProcessState)
	}
}

func TestTerminationSignalPropagation(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGKILL, syscall.SIGALRM, syscall.SIGABRT} {
		t.Run(unix.SignalName(sig), func(t *testing.T) {
			f := newFixture(t, jdks.RequireAnyJava(t))
			p := f.startProcess(f.newShellCommand(`ulimit -c 0; exec $JVET "$@"`, "ScriptedApp", "ready", "read"))
			f.requireNoError(syscall.Kill(p.waitForReady(), sig))
			if status := p.waitForExit(); status.Signal() != sig {
				t.Errorf("jvet ended with %v", p.cmd.ProcessState)
			}
			if run := f.waitForFinalReport().Run; run.Signal != unix.SignalName(sig) || *run.ExitCode != 128+int(sig) || run.OOMKilled {
				t.Errorf("reported %+v", run)
			}
		})
	}
}

func TestParentDeathSignal(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		p := f.startProcess(f.newJvetCommand("ScriptedApp", "ready", "sleep=600000"))
		jvmPID := p.waitForReady()
		p.sendSignal(syscall.SIGKILL)
		f.waitUntil("the JVM to exit", func() bool { return hasExited(jvmPID) })
	})
}

func TestNohup(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	p := f.startProcess(exec.Command(jdks.RequireTool(t, "nohup"), jdks.BuildJvet(t), "ScriptedApp", "trap=ALRM", "ready", "read"))
	f.requireNoError(syscall.Kill(p.waitForReady(), syscall.SIGHUP))
	p.sendSignal(syscall.SIGHUP)
	p.waitForSignalDelivery(p.pid)
	p.closeAndAssertExit(0)
}

func TestStopSignalForwarding(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	cmd := f.newJvetCommand("ScriptedApp", "ready", "read")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // the kernel does not stop an orphaned group
	p := f.startProcess(cmd)
	jvmPID := p.waitForReady()
	p.sendSignal(syscall.SIGTSTP)
	f.waitUntil("both to stop", func() bool { return isStopped(jvmPID) && isStopped(p.pid) })
	p.sendSignal(syscall.SIGCONT)
	p.closeAndAssertExit(0)
}

// startOnTerminal starts a command as the leader of a session with a terminal of its own.
func (f *fixture) startOnTerminal(cmd *exec.Cmd) *process {
	f.Helper()
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	f.requireNoError(err)
	f.Cleanup(func() { _ = master.Close() })
	control, err := master.SyscallConn() // Fd would make reads uninterruptible
	f.requireNoError(err)
	var number int
	f.requireNoError(control.Control(func(fd uintptr) {
		f.requireNoError(unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0))
		number, err = unix.IoctlGetInt(int(fd), unix.TIOCGPTN)
		f.requireNoError(err)
	}))
	terminal, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|syscall.O_NOCTTY, 0)
	f.requireNoError(err)
	defer terminal.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	p := f.startProcess(cmd)
	p.stdin = master
	go func() { _, _ = io.Copy(&p.stdout, master) }()
	return p
}

func TestShellJobControl(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		p := f.startOnTerminal(exec.Command(jdks.RequireTool(f, "bash"), "--norc", "--noediting", "+o", "history", "-i"))
		p.writeStdin(jdks.BuildJvet(f) + " ScriptedApp trap=INT trap=ALRM ready read\n")
		jvmPID := p.waitForReady()
		jvet, _ := strconv.Atoi(readProcStatus(jvmPID, "PPid"))

		p.writeStdin("\x03") // Ctrl-C
		p.waitForOutput("got INT")
		p.writeStdin("\x1c") // Ctrl-\
		p.waitForOutput("Full thread dump")
		p.waitForSignalDelivery(jvet)
		f.assertCount(&p.stdout, "got INT", 1)

		f.requireNoError(syscall.Kill(jvet, syscall.SIGINT)) // not from the terminal, although the job is in the foreground
		p.waitForOutput("(?s)got INT.*got INT")

		p.writeStdin("\x1a") // Ctrl-Z
		p.waitForOutput("Stopped")
		p.writeStdin("echo status $?\n")
		p.waitForOutput("status 148")
		if !isStopped(jvmPID) {
			f.Error("the JVM is still running after Ctrl-Z")
		}
		p.writeStdin("fg\n")
		f.waitUntil("the JVM to resume", func() bool { return !isStopped(jvmPID) })
		p.writeStdin("typed\n")
		p.waitForOutput("(?s)read typed.*exit 0")
		f.assertCount(&p.stdout, "got INT", 2)
		f.assertCount(&p.stdout, "Full thread dump", 1)
	})
}

func TestTerminalHangup(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	p := f.startOnTerminal(f.newJvetCommand("ScriptedApp", "ready", "sleep=600000"))
	p.waitForReady()
	p.closeAndAssertExit(129)
}

func TestAttachThroughWrapperPID(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		p := f.startProcess(f.newJvetCommand("ScriptedApp", "trap=ALRM", "ready", "read"))
		p.waitForReady()
		pid, socket := strconv.Itoa(p.pid), "/tmp/.java_pid"+strconv.Itoa(p.pid)
		f.assertCount(&f.runProcess(0, exec.Command(f.findTool("jcmd"), pid, "VM.command_line")).stdout, "java_command: ScriptedApp", 1)
		f.requireNoError(os.Remove(socket)) // so that the next tool signals a JVM that already listens
		f.assertCount(&f.runProcess(0, exec.Command(f.findTool("jstack"), pid)).stdout, "ScriptedApp.main", 1)
		p.waitForSignalDelivery(p.pid)
		p.closeAndAssertExit(0)
		f.assertCount(&p.stdout, "Full thread dump", 0)
		if _, err := os.Lstat(socket); err == nil {
			f.Errorf("%s was not removed", socket)
		}
	})
}
