//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
	"jvet/testdata/jdks"
)

// Each benchmark takes a minute or more. Run them with -benchtime 1x, on an idle machine.

func readMegabytes(pid int, field string) float64 {
	var kb float64
	_, _ = fmt.Sscan(readProcStatus(pid, field), &kb)
	return kb / 1024
}

// readCPUTime returns the sum of the scheduler's run time of each thread of pid.
func readCPUTime(pid int) (sum time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		text, _ := os.ReadFile(thread)
		var runTime time.Duration
		_, _ = fmt.Sscan(string(text), &runTime)
		sum += runTime
	}
	return sum
}

// BenchmarkMillionCollections measures jvet's RSS after 10% of the collections and at the end, and the peak size of its files.
func BenchmarkMillionCollections(b *testing.B) {
	for b.Loop() {
		f := newFixture(b, jdks.RequireAnyJava(b), "JVET_MODE=supervise")
		p := f.startProcess(f.newJvetCommand(buildTinyHeapArgs(jvm.Serial, "ScriptedApp", "collect=100000", "ready", "collect=900000", "count", "read")...))
		var early float64
		var files units.Bytes
		for ; !strings.Contains(p.stdout.String(), "collections") && !hasExited(p.pid); time.Sleep(50 * time.Millisecond) {
			files = max(files, f.sumRunFileSizes())
			if p.stdout.String() == "" {
				early = readMegabytes(p.pid, "VmRSS")
			}
		}
		b.ReportMetric(early, "early-MB")
		b.ReportMetric(readMegabytes(p.pid, "VmRSS"), "late-MB")
		b.ReportMetric(readMegabytes(p.pid, "VmHWM"), "peak-MB")
		b.ReportMetric(float64(files.RatioTo(units.MB)), "files-MB")
		b.ReportMetric(readCPUTime(p.pid).Seconds(), "jvet-CPU-s")
		p.closeAndAssertExit(0)
		b.ReportMetric(float64(p.assertExactCount().GC.PauseCount), "collections")
	}
}

// BenchmarkIdle measures jvet's CPU usage over one minute with an idle JVM, under a memory limit and with a report file.
func BenchmarkIdle(b *testing.B) {
	for b.Loop() {
		f := newFixture(b, jdks.RequireAnyJava(b), "JVET_MODE=supervise")
		p := f.startProcess(f.newLimitedCommand(512*units.MB, "ScriptedApp", "gc", "ready", "read"))
		p.waitForReady()
		time.Sleep(5 * time.Second)
		before := readCPUTime(p.pid)
		time.Sleep(time.Minute)
		b.ReportMetric(100*float64(readCPUTime(p.pid)-before)/float64(time.Minute), "%CPU")
		p.closeAndAssertExit(0)
	}
}

// BenchmarkGCHeavy measures the median ratio of run times, through jvet and as plain java with the same logging.
func BenchmarkGCHeavy(b *testing.B) {
	for b.Loop() {
		f := newFixture(b, jdks.RequireAnyJava(b), "JVET_MODE=supervise", "JVET_REPORT=")
		args := []string{"-XX:+UseSerialGC", "-Xmx64m", "-Xmn2m", "Workload", "cache", "live=10", "k=8000"}
		plain := f.runProcess(0, f.newJvetCommand(append([]string{"run", "--dry-run", "--"}, args...)...)).stdout.String()
		measureSeconds := func(cmd *exec.Cmd) float64 {
			start := time.Now()
			f.runProcess(0, cmd)
			return time.Since(start).Seconds()
		}
		ratios := make([]float64, 21)
		for i := range ratios {
			ratios[i] = measureSeconds(f.newShellCommand(`exec $JVET "$@"`, args...)) / measureSeconds(f.newShellCommand("exec "+plain))
		}
		slices.Sort(ratios)
		b.ReportMetric(ratios[len(ratios)/2], "x-java")
	}
}

// BenchmarkKernelKill measures the fraction of runs in which jvet survives and reports the JVM's OOM kill.
func BenchmarkKernelKill(b *testing.B) {
	const runs = 100
	for b.Loop() {
		reported := 0
		for run := range runs {
			f := newFixture(b, jdks.RequireAnyJava(b), "JVET_MODE=supervise")
			limit := units.Bytes(110+run%20) * units.MB
			f.startProcess(f.newLimitedCommand(limit, "Workload", "redeploy", "keep=1", "n=3000")).waitForExit()
			if text, _ := os.ReadFile(f.joinPath("report.json")); strings.Contains(string(text), `"kernel-oom-kill"`) {
				reported++
			}
		}
		b.ReportMetric(100*float64(reported)/runs, "%reported")
	}
}
