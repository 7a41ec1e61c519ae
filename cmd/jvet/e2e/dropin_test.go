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
	"time"

	"github.com/google/go-cmp/cmp"

	"jvet/testdata/jdks"
)

func TestInheritedProcessState(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		f.writeFile("inherited", "")
		f.requireNoError(os.Symlink(jdks.BuildJvet(f), f.joinPath("java")))
		args := []string{"-XX:-MaxFDLimit", "ScriptedApp", "describe", "", "two words", "naïve ☃", "@nofile", "--", "-Xmx1", "read", "exit=42"}
		observe := func(java string) string {
			p := f.startProcess(f.newShellCommand(`umask 027; ulimit -Sn 333; trap '' HUP TERM USR1; export GOMEMLIMIT=512M GODEBUG=cgocheck=2; `+
				`exec env --block-signal=INT,ALRM `+java+` "$@" 3<inherited 7>>inherited`, args...))
			p.writeStdin("typed\n")
			p.closeAndAssertExit(42)
			return p.stdout.String() + p.stderr.String()
		}
		for _, mode := range []string{"supervise", "exec"} {
			f.env = append(f.env, "JVET_MODE="+mode)
			if diff := cmp.Diff(observe(f.java), observe("./java")); diff != "" {
				f.Errorf("%s: (-java +jvet)\n%s", mode, diff)
			}
			f.waitUntil("the removal of the run's files", func() bool { return len(f.listRunFiles()) == 0 })
		}
	})
}

func TestLaunchWithoutProgram(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		f.env = append(f.env, "JVET_MODE=nonsense")
		for _, args := range [][]string{{"-version"}, {"-XX:+PrintCommandLineFlags", "-version"}} {
			plain, wrapped := f.runProcess(0, exec.Command(f.java, args...)), f.runProcess(0, f.newJvetCommand(args...))
			if diff := cmp.Diff(plain.stdout.String()+plain.stderr.String(), wrapped.stdout.String()+wrapped.stderr.String()); diff != "" {
				f.Errorf("%v: (-java +jvet)\n%s", args, diff)
			}
		}
		if f.readFile("report.json") != "" {
			f.Error("a report was written")
		}
	})
}

func TestArgFileFromPipe(t *testing.T) {
	f := newFixture(t, jdks.RequireJava(t, 21))
	p := f.runProcess(7, exec.Command(jdks.RequireTool(t, "bash"), "-c", `exec "$0" @<(echo ScriptedApp gc exit=7)`, jdks.BuildJvet(t)))
	p.assertCount(&p.stderr, "jvet: exit 7", 1)
}

func TestDaemonDetachesByClosingStreams(t *testing.T) {
	forEachMode(t, jdks.RequireAnyJava(t), func(f *fixture) {
		reader, writer, err := os.Pipe()
		f.requireNoError(err)
		defer reader.Close()
		cmd := f.newJvetCommand("ScriptedApp", "close", "closeStderr", "read")
		cmd.Stdout, cmd.Stderr = writer, writer
		p := f.startProcess(cmd)
		f.requireNoError(writer.Close())
		f.requireNoError(reader.SetReadDeadline(time.Now().Add(waitTimeout)))
		_, err = io.ReadAll(reader) // ends only when no process has the write end
		f.requireNoError(err)
		p.closeAndAssertExit(0)
		f.waitForFinalReport()
	})
}

func TestBlockedOrClosedStderr(t *testing.T) {
	for _, state := range []string{"blocked", "closed"} {
		t.Run(state, func(t *testing.T) {
			f := newFixture(t, jdks.RequireAnyJava(t), "JVET_GOAL=invalid-goal")
			reader, writer, err := os.Pipe()
			f.requireNoError(err)
			defer reader.Close()
			defer writer.Close()
			if state == "closed" {
				f.requireNoError(reader.Close())
			} else {
				const getPipeSize = 1032 // F_GETPIPE_SZ
				size, _, _ := syscall.Syscall(syscall.SYS_FCNTL, writer.Fd(), getPipeSize, 0)
				_, err = writer.WriteString(strings.Repeat("x", int(size)))
				f.requireNoError(err)
			}
			cmd := f.newJvetCommand("ScriptedApp", "hook=0", "ready", "read")
			cmd.Stderr = writer
			p := f.startProcess(cmd)
			p.waitForReady()
			p.sendSignal(syscall.SIGTERM)
			p.assertExit(143)
			f.assertCount(&p.stdout, "hook done", 1)
			f.waitForFinalReport()
		})
	}
}

func TestReportToFIFOWithoutReader(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	f.requireNoError(syscall.Mkfifo(f.joinPath("report.json"), 0o600))
	p := f.runProcess(0, f.newJvetCommand("ScriptedApp", "sleep=500"))
	f.assertCount(&p.stderr, "FIFO with no reader", 1)
	f.assertCount(&p.stderr, "jvet: exit 0", 1)
}

func TestRepairKeepsArgFileOutOfArgv(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"supervise", "exec", "off"} {
		t.Run(mode, func(t *testing.T) {
			f := newFixture(t, jdks.RequireJava(t, 21), "JVET_APPLY=fix", "JVET_MODE="+mode)
			// The class path exceeds the kernel's limit of 128 KB for one argument.
			f.writeFile("args", "-Dpassword=hunter2 -XX:+UseConcMarkSweepGC -cp "+strings.Repeat("absent.jar:", 15_000)+jdks.CompileClasses(t))
			p := f.startProcess(f.newJvetCommand("@args", "ScriptedApp", "inputs", "ready", "read"))
			argv, err := os.ReadFile("/proc/" + strconv.Itoa(p.waitForReady()) + "/cmdline")
			if f.requireNoError(err); strings.Contains(string(argv), "hunter2") {
				t.Errorf("argv is %q", argv)
			}
			p.closeAndAssertExit(0)
			f.assertCount(&p.stdout, "-Dpassword=hunter2", 1)
		})
	}
}

func TestAutoModeSelection(t *testing.T) {
	for name, c := range map[string]struct {
		script   string
		execMode bool
	}{
		"plain":            {`echo pid $$; exec $JVET "$@"`, false},
		"background":       {`$JVET "$@" & echo pid $!; wait $!`, true},
		"socket":           {`echo pid $$; LISTEN_PID=$$ exec $JVET "$@"`, true},
		"another's socket": {`echo pid $$; LISTEN_PID=1 exec $JVET "$@"`, false},
		"watchdog":         {`echo pid $$; WATCHDOG_PID=$$ exec $JVET "$@"`, true},
		"notify":           {`echo pid $$; NOTIFY_SOCKET=unused exec $JVET "$@"`, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, jdks.RequireAnyJava(t))
			p := f.runProcess(5, f.newShellCommand(c.script, "ScriptedApp", "ready", "gc", "exit=5"))
			jvmPID, r := p.waitForReady(), f.waitForFinalReport()
			if execMode := jvmPID == p.waitForOutput(`pid (\d+)`); execMode != c.execMode {
				t.Errorf("java has the pid that was started: %v, want %v", execMode, c.execMode)
			}
			if r.Run.PID != jvmPID || r.GC.FullGCCount != 1 || r.Run.ExitCode != nil && *r.Run.ExitCode != 5 {
				t.Errorf("reported %+v with %d full collections", r.Run, r.GC.FullGCCount)
			}
		})
	}
}

func TestSocketActivation(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t))
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	f.requireNoError(err)
	jvetSide, jvmSide := os.NewFile(uintptr(pair[0]), ""), os.NewFile(uintptr(pair[1]), "")
	defer jvetSide.Close()
	cmd := f.newShellCommand(`LISTEN_FDS=1 LISTEN_PID=$$ exec $JVET "$@"`, "ScriptedApp", "ready", "read")
	cmd.ExtraFiles = []*os.File{jvmSide}
	p := f.startProcess(cmd)
	f.requireNoError(jvmSide.Close())
	if link, _ := os.Readlink("/proc/" + strconv.Itoa(p.waitForReady()) + "/fd/3"); !strings.HasPrefix(link, "socket:") {
		t.Errorf("the JVM's descriptor 3 is %q", link)
	}
	if children, _ := os.ReadFile("/proc/" + strconv.Itoa(p.pid) + "/task/" + strconv.Itoa(p.pid) + "/children"); len(children) > 0 {
		t.Errorf("the JVM has children that it did not start: %s", children)
	}
	p.closeAndAssertExit(0)
}
