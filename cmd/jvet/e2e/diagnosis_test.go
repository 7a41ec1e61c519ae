//go:build linux

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

// waitForStatus waits for a current report that satisfies isExpected. The report file would be up to 30 s old.
func (p *process) waitForStatus(description string, isExpected func(*advisor.Run) bool) (r report.Report) {
	p.Helper()
	p.waitUntil(description, func() bool {
		status := p.newJvetCommand("status", "--format", "json", strconv.Itoa(p.pid))
		status.Env = p.env
		output, _ := status.Output()
		r, _ = report.Read(bytes.NewReader(output))
		return r.Run != nil && isExpected(r.Run)
	})
	return r
}

func TestBreakdownWithDiagnosis(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		f.env = append(f.env, "JVET_DIAGNOSE=1")
		p := f.startProcess(f.newJvetCommand("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "ScriptedApp", "direct=40", "threads", "ready", "read", "clone=gc"))
		p.waitForReady()
		r := p.waitForStatus("the buffers and threads", func(run *advisor.Run) bool {
			return run.NativeMemory != nil && run.NativeMemory.Last.DirectBuffers >= 40*units.MB && run.NativeMemory.Last.ThreadCount > 200
		})
		last := r.Run.NativeMemory.Last
		if last.Heap < 62*units.MB || last.Heap > 64*units.MB || last.DirectBuffers > 48*units.MB || last.ThreadStacks < 200*8*units.KB || last.CodeCache == 0 || last.Metaspace == 0 {
			f.Errorf("the breakdown is %+v", last)
		}
		p.closeAndAssertExit(0)
		if run := f.waitForFinalReport().Run; run.LoadedClassCount < 400 || run.ClassLoadTime == 0 || run.Startup == 0 || run.Diagnosis.Failure != "" {
			f.Errorf("reported %+v", run)
		}
		if lines := strings.Split(p.stdout.String(), "\n"); len(lines) != 4 || lines[2] != "clone exit 0" {
			f.Errorf("stdout is %q", lines)
		}
	})
}

func TestCaughtErrorsWithDiagnosis(t *testing.T) {
	forEachMode(t, jdks.RequireJava(t, 21), func(f *fixture) {
		f.env = append(f.env, "JVET_DIAGNOSE=1")
		p := f.startProcess(f.newJvetCommand("-Xmx64m", "-XX:+UseG1GC", "ScriptedApp", "read", "retain=24", "gc", "oversize=100", "read", "throw=20000", "read"))
		p.waitForStatus("the exception log", func(run *advisor.Run) bool { return run.Diagnosis.HasExceptionLog })
		p.writeStdin("\n")
		r := p.waitForStatus("the error and a histogram", func(run *advisor.Run) bool { return len(run.OOMErrors) > 0 && len(run.Diagnosis.Classes) > 0 })
		if r.Run.OOMErrors[0].Kind != advisor.HeapOOM || r.Run.Diagnosis.Classes[0].Name != "long[]" {
			f.Errorf("reported %+v and %+v", r.Run.OOMErrors, r.Run.Diagnosis)
		}
		p.writeStdin("\n")
		p.waitForStatus("the suspension of the log", func(run *advisor.Run) bool { return run.Diagnosis.ExceptionLogPauseCount > 0 })
		p.closeAndAssertExit(0)
		f.assertWarning(f.waitForFinalReport(), "out-of-memory")
		if strings.Contains(f.readFile("report.json")+p.stderr.String(), "secret-message") {
			f.Error("an exception's message is in the report")
		}
		f.waitUntil("the removal of the run's files", func() bool { return len(f.listRunFiles()) == 0 })
	})
}

func TestDiagnosisWithoutAttachMechanism(t *testing.T) {
	f := newFixture(t, jdks.RequireAnyJava(t), "JVET_DIAGNOSE=1")
	p := f.startProcess(f.newJvetCommand("-XX:+DisableAttachMechanism", "ScriptedApp", "read"))
	p.waitForStatus("the failure", func(run *advisor.Run) bool { return run.Diagnosis.Failure != "" })
	p.closeAndAssertExit(0)
	f.assertCount(&p.stderr, "cannot attach", 1)
	f.assertCount(&p.stdout, "\n", 1)
}

func TestCaughtHeapErrorByDefault(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		f.runProcess(0, f.newJvetCommand("-Xmx32m", "-XX:+UseG1GC", "ScriptedApp", "oversize=100"))
		f.assertWarning(f.waitForFinalReport(), "out-of-memory")
	})
}

func TestCrashReport(t *testing.T) {
	forEachJDK(t, func(f *fixture, _ int) {
		f.env = append(f.env, "USERNAME=secret-value")
		p := f.startProcess(f.newShellCommand(`ulimit -c 0; exec "$JVET" "$@"`, "-XX:ErrorFile=crash-%p.txt", "-Dpassword=secret-value", "ScriptedApp", "crash"))
		p.waitForExit()
		files, _ := filepath.Glob(f.joinPath("crash-*.txt"))
		r := f.waitForFinalReport()
		if len(r.Crashes) != 1 || !slices.Equal(files, []string{r.Crashes[0].File}) || r.Crashes[0].Signal != "SIGSEGV" || r.Crashes[0].Caller != "ScriptedApp.writeToNullAddress" {
			f.Fatalf("reported %+v for %v", r.Crashes, files)
		}
		input, err := os.Open(files[0])
		f.requireNoError(err)
		defer input.Close()
		analyze := f.newJvetCommand("analyze", "--format", "json", "-")
		analyze.Stdin = input
		analysis := f.startProcess(analyze)
		analysis.assertExit(0)
		f.assertCount(&analysis.stdout, `"rule": "jvm-crash"`, 1)
		if strings.Contains(f.readFile("report.json")+p.stderr.String()+analysis.stdout.String(), "secret-value") {
			f.Error("a secret is in a report")
		}
	})
}
