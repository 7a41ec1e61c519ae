//go:build linux

// Package e2e launches real JVMs through the built jvet, and observes them from inside and outside.
package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/testdata/jdks"
)

func TestMain(m *testing.M) {
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGHUP} {
		if signal.Ignored(sig) { // as under nohup or &; a caught signal is not inherited
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.NumCPU())) // the tests mostly wait
	os.Exit(m.Run())
}

// waitTimeout bounds every wait. It is long enough that only a failing test reaches it, even on an overloaded machine.
const waitTimeout = 5 * time.Minute

// fixture is the working directory, environment and JDK of a test's processes.
type fixture struct {
	testing.TB
	dir, java string
	env       []string
}

func newFixture(tb testing.TB, java string, env ...string) *fixture {
	tb.Helper()
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
	f := &fixture{TB: tb, dir: tb.TempDir(), java: java}
	f.env = append([]string{
		"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LANG=C.UTF-8", jdks.CoverageEnv(), "HOME=" + f.dir, "TMPDIR=" + f.dir,
		"CLASSPATH=" + jdks.CompileClasses(tb), "JVET_CONFIG=" + os.DevNull, "JVET_JAVA=" + java,
		"JVET_REPORT=" + f.joinPath("report.json"), "JVET_TERMINATION_LOG=" + f.joinPath("termination"),
	}, env...)
	return f
}

// forEachMode runs a subtest in both modes that monitor the JVM.
func forEachMode(t *testing.T, java string, test func(f *fixture)) {
	t.Helper()
	t.Parallel()
	for _, mode := range []string{"supervise", "exec"} {
		t.Run(mode, func(t *testing.T) { test(newFixture(t, java, "JVET_MODE="+mode)) })
	}
}

// forEachJDK runs a subtest on each release.
func forEachJDK(t *testing.T, test func(f *fixture, major int)) {
	t.Helper()
	t.Parallel()
	jdks.ForEachMajor(t, func(t *testing.T, major int, java string) { test(newFixture(t, java), major) })
}

func (f *fixture) joinPath(elem ...string) string {
	return filepath.Join(f.dir, filepath.Join(elem...))
}

// listRunFiles returns the files in jvet's run directory.
func (f *fixture) listRunFiles() []string {
	files, _ := filepath.Glob(f.joinPath("jvet-*", "*"))
	return files
}

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) writeFile(name, text string) {
	f.Helper()
	f.requireNoError(os.MkdirAll(filepath.Dir(f.joinPath(name)), 0o755))
	f.requireNoError(os.WriteFile(f.joinPath(name), []byte(text), 0o644))
}

func (f *fixture) readFile(name string) string {
	text, _ := os.ReadFile(f.joinPath(name))
	return string(text)
}

// findTool returns the path of a program in the fixture's JDK.
func (f *fixture) findTool(name string) string { return filepath.Join(filepath.Dir(f.java), name) }

func (f *fixture) newJvetCommand(args ...string) *exec.Cmd {
	return exec.Command(jdks.BuildJvet(f), args...)
}

// newShellCommand returns a command for a script in which $JVET is jvet and "$@" the arguments.
func (f *fixture) newShellCommand(script string, args ...string) *exec.Cmd {
	return exec.Command("/bin/sh", append([]string{"-c", "JVET='" + jdks.BuildJvet(f) + "'; " + script, "sh"}, args...)...)
}

func (f *fixture) waitUntil(description string, isSatisfied func() bool) {
	f.Helper()
	for start := time.Now(); !isSatisfied(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > waitTimeout {
			f.Fatalf("timed out waiting for %s", description)
		}
	}
}

// waitForReport waits for a JSON report that satisfies isExpected.
func (f *fixture) waitForReport(name string, isExpected func(report.Report) bool) (r report.Report) {
	f.Helper()
	f.waitUntil(name, func() bool {
		text := f.readFile(name)
		if text == "" {
			return false
		}
		var err error
		r, err = report.Read(strings.NewReader(text))
		f.requireNoError(err) // a report is replaced atomically
		for _, finding := range r.Findings {
			if value := finding.Evidence["panic"]; value != nil { // the binary recovers a rule's panic
				f.Fatalf("rule %s panicked: %s", finding.Rule, value)
			}
		}
		return isExpected(r)
	})
	return r
}

func (f *fixture) waitForFinalReport() report.Report {
	f.Helper()
	return f.waitForReport("report.json", hasEnded)
}

func hasEnded(r report.Report) bool { return r.Run.Ended }

func acceptAnyReport(report.Report) bool { return true }

// listWarningRules returns the rules with a warning or an error.
func listWarningRules(r report.Report) []string {
	var names []string
	for _, finding := range r.Findings {
		if finding.Severity > advisor.Info {
			names = append(names, string(finding.Rule))
		}
	}
	return names
}

func (f *fixture) assertWarning(r report.Report, anyOf ...string) {
	f.Helper()
	if !slices.ContainsFunc(listWarningRules(r), func(rule string) bool { return slices.Contains(anyOf, rule) }) {
		f.Errorf("want one of %v, got %+v", anyOf, r.Findings)
	}
}

// outputBuffer collects output that a test reads while it grows.
type outputBuffer struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (o *outputBuffer) Write(text []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.Write(text)
}

func (o *outputBuffer) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.String()
}

// process is a process that a fixture started.
type process struct {
	*fixture
	cmd            *exec.Cmd
	pid            int
	stdin          io.WriteCloser
	stdout, stderr outputBuffer
}

func (f *fixture) startProcess(cmd *exec.Cmd) *process {
	f.Helper()
	p := &process{fixture: f, cmd: cmd}
	cmd.Dir, cmd.Env, cmd.WaitDelay = f.dir, slices.Concat(f.env, cmd.Env), waitTimeout
	if cmd.Stdin == nil {
		var err error
		p.stdin, err = cmd.StdinPipe()
		f.requireNoError(err)
	}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.stderr
	}
	f.requireNoError(cmd.Start())
	p.pid = cmd.Process.Pid
	f.Cleanup(func() {
		_, _ = cmd.Process.Kill(), cmd.Wait()
		if f.Failed() {
			f.Logf("%v\nstdout: %.3000s\nstderr: %.3000s", cmd.Args, &p.stdout, &p.stderr)
		}
	})
	return p
}

// runProcess starts a command with an empty stdin, and expects that exit status.
func (f *fixture) runProcess(status int, cmd *exec.Cmd) *process {
	f.Helper()
	p := f.startProcess(cmd)
	p.closeAndAssertExit(status)
	return p
}

// closeAndAssertExit closes stdin, and expects that exit status.
func (p *process) closeAndAssertExit(status int) {
	p.Helper()
	_ = p.stdin.Close()
	p.assertExit(status)
}

func (p *process) assertExit(status int) {
	p.Helper()
	if got := p.waitForExit(); !got.Exited() || got.ExitStatus() != status {
		p.Fatalf("%v, want exit status %d", p.cmd.ProcessState, status)
	}
}

func (p *process) waitForExit() syscall.WaitStatus {
	if _, isTest := p.TB.(*testing.T); isTest {
		defer time.AfterFunc(waitTimeout, func() { _ = p.cmd.Process.Kill() }).Stop()
	}
	_ = p.cmd.Wait()
	return p.cmd.ProcessState.Sys().(syscall.WaitStatus)
}

func (p *process) writeStdin(text string) {
	p.Helper()
	_, err := io.WriteString(p.stdin, text)
	p.requireNoError(err)
}

// waitForOutput waits for pattern in stdout, and returns the number in its first group, if any.
func (p *process) waitForOutput(pattern string) (number int) {
	p.Helper()
	expression := regexp.MustCompile(pattern)
	p.waitUntil(pattern, func() bool { return expression.MatchString(p.stdout.String()) })
	if match := expression.FindStringSubmatch(p.stdout.String()); len(match) > 1 {
		number, _ = strconv.Atoi(match[1])
	}
	return number
}

// waitForReady waits for a ScriptedApp's "ready" step, and returns the JVM's pid.
func (p *process) waitForReady() int { p.Helper(); return p.waitForOutput(`ready (\d+)\s`) }

func (p *process) sendSignal(sig syscall.Signal) {
	p.Helper()
	p.requireNoError(syscall.Kill(p.pid, sig))
}

func (f *fixture) assertCount(text fmt.Stringer, part string, want int) {
	f.Helper()
	if got := strings.Count(text.String(), part); got != want {
		f.Errorf("%q occurs %d times, want %d", part, got, want)
	}
}

// readProcStatus returns a field of /proc/PID/status, or "" once the process is reaped.
func readProcStatus(pid int, field string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(text), field+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

func isStopped(pid int) bool { return strings.HasPrefix(readProcStatus(pid, "State"), "T") }

func hasExited(pid int) bool {
	state := readProcStatus(pid, "State")
	return state == "" || state[0] == 'Z'
}

func findChild(parent int) int {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && readProcStatus(pid, "PPid") == strconv.Itoa(parent) && readProcStatus(pid, "Name") != "cat" {
			return pid
		}
	}
	return 0
}

// triggerOOMKill resumes a ScriptedApp that waits at "read", and waits for its OOM kill. jvet is stopped meanwhile,
// because the kernel may also kill a process that runs during the kill.
func (p *process) triggerOOMKill(jvet int) {
	p.Helper()
	jvmPID := findChild(jvet)
	p.requireNoError(syscall.Kill(jvet, syscall.SIGSTOP))
	p.waitUntil("jvet to stop", func() bool { return isStopped(jvet) })
	p.writeStdin("\n")
	p.waitUntil("the kill", func() bool { return hasExited(jvmPID) && readProcStatus(jvmPID, "Threads") == "1" })
	p.requireNoError(syscall.Kill(jvet, syscall.SIGCONT))
}

// requireRoot skips a test that creates namespaces or changes the user, if that is not permitted.
func requireRoot(tb testing.TB) {
	tb.Helper()
	if exec.Command(jdks.RequireTool(tb, "unshare"), "--mount", "--pid", "--fork", "true").Run() != nil {
		jdks.SkipOrFail(tb, "cannot create namespaces")
	}
}
