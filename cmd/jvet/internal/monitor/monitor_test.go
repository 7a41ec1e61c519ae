package monitor

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/report"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/units"
	"jvet/launcher"
	"jvet/launcher/cmdline"
	"jvet/launcher/debuglog"
	"jvet/launcher/jdk"
	"jvet/testdata/jdks"
)

// newTestJob returns a job that monitors the test process as if it were JDK 17 with options.
func newTestJob(stderr *bytes.Buffer, listRules func() []advisor.Rule, options ...string) Job {
	build := flagdb.Build{VM: flagdb.HotSpot, Release: flagdb.NewestUpdate(17)}
	return Job{
		PID: os.Getpid(), Launched: time.Now(), JDK: jdk.JDK{Build: build},
		CommandLine: cmdline.Parse(build.Release, append(options, "Main"), nil),
		Rules:       listRules, Console: NewConsole(stderr, ShowAlways, report.Text),
	}
}

func listNoRules() []advisor.Rule { return nil }

func TestPanicRecovery(t *testing.T) {
	var stderr bytes.Buffer
	Start(newTestJob(&stderr, func() []advisor.Rule { panic("broken") })).Finish(launcher.Exit{Known: true})
	if !strings.Contains(stderr.String(), `internal error: panic in step "initialize"`) {
		t.Errorf("stderr is %q", &stderr)
	}
}

func TestPanicStackInDebugLog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "debug.log")
	if err := debuglog.Enable(path); err != nil {
		t.Fatal(err)
	}
	defer debuglog.Disable()
	NewConsole(io.Discard, ShowNever, report.Text).RunWithRecover("test step", "", func() { panic("broken") })
	if log := jdks.ReadText(t, path); !strings.Contains(log, `site="test step"`) || !strings.Contains(log, "TestPanicStackInDebugLog") {
		t.Errorf("the debug log has no stack: %s", log)
	}
}

func TestFlushTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		defer reader.Close()
		console, start := NewConsole(writer, ShowAlways, report.Text), time.Now()
		console.Warn("unread message")
		if console.Flush(); time.Since(start) != time.Second {
			t.Errorf("Flush returned after %s, expected 1s", time.Since(start))
		}
	})
}

func TestFinalReportTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stderr bytes.Buffer
		unblock, start := make(chan struct{}), time.Now()
		defer close(unblock)
		Start(newTestJob(&stderr, func() []advisor.Rule { <-unblock; panic("unblocked") })).Finish(launcher.Exit{Known: true})
		if time.Since(start) != 10*time.Second || !strings.Contains(stderr.String(), "timed out after 10s") {
			t.Errorf("Finish returned after %s with stderr %q", time.Since(start), &stderr)
		}
	})
}

func TestPredictedRejectionAfterSuccessfulStart(t *testing.T) {
	for code, want := range map[int]flagdb.Verdict{0: flagdb.Starts, 1: flagdb.Fails} {
		path := filepath.Join(t.TempDir(), "report.json")
		job := newTestJob(&bytes.Buffer{}, listNoRules, "-XX:+UseConcMarkSweepGC")
		job.ReportPaths = []string{path}
		Start(job).Finish(launcher.Exit{Known: true, Code: code})
		text, _ := os.ReadFile(path)
		r, err := report.Read(bytes.NewReader(text))
		if err != nil || r.Verdict != want {
			t.Errorf("after exit %d: %v, %s", code, err, text)
		}
	}
}

func TestTerminationLogOwnership(t *testing.T) {
	listLiveRules := func() []advisor.Rule {
		return []advisor.Rule{{ID: "danger", ReportLive: true, Check: func(*advisor.Facts) []advisor.Finding {
			return []advisor.Finding{{Severity: advisor.Error, Message: evidence.Literal(strings.Repeat("é", maxTerminationSize))}}
		}}}
	}
	for _, c := range []struct {
		before string
		code   int
		after  string // the expected prefix
	}{{"", 0, ""}, {"", 1, "jvet: exit 1"}, {"the application's own", 1, "the application's own"}} {
		m := &Monitor{Job: newTestJob(&bytes.Buffer{}, listLiveRules), reportedLive: map[string]bool{}}
		m.TerminationLog = filepath.Join(t.TempDir(), "log")
		if err := os.WriteFile(m.TerminationLog, []byte(c.before), 0o600); err != nil {
			t.Fatal(err)
		}
		m.initialize()
		m.evaluateRules(time.Second)
		m.reportExit(launcher.Exit{Known: true, Code: c.code})
		text, _ := os.ReadFile(m.TerminationLog)
		if !strings.HasPrefix(string(text), c.after) || (len(text) == 0) != (c.after == "") || len(text) > maxTerminationSize {
			t.Errorf("%+v: the log contains %.80q", c, text)
		}
	}
}

func TestDownsamplingKeepsPeaks(t *testing.T) {
	const month, spike = 30 * units.Day, 999 * units.MB
	var samples []advisor.MemorySample
	for uptime := units.Minute; uptime <= month; uptime += units.Minute {
		sample := advisor.MemorySample{Uptime: uptime, RSS: 100 * units.MB}
		if uptime == 3*units.Day {
			sample.RSS = spike
		}
		samples = downsample(append(samples, sample))
	}
	lastHour := len(samples) - slices.IndexFunc(samples, func(s advisor.MemorySample) bool { return s.Uptime > month-units.Hour })
	i := slices.IndexFunc(samples, func(s advisor.MemorySample) bool { return s.RSS == spike })
	if len(samples) != maxSamples || samples[0].Uptime != units.Minute || lastHour < 7 || i < 0 || samples[i].Uptime > 4*units.Day {
		t.Errorf("%d samples, %d in the last hour, the spike at index %d", len(samples), lastHour, i)
	}
}

func TestPollThrottlingAfterLimitWarning(t *testing.T) {
	warn := func() []advisor.Rule {
		return []advisor.Rule{{ID: ruleid.MemoryNearLimit, ReportLive: true, Check: func(*advisor.Facts) []advisor.Finding {
			return []advisor.Finding{{Severity: advisor.Warning}}
		}}}
	}
	m := &Monitor{Job: newTestJob(&bytes.Buffer{}, warn), reportedLive: map[string]bool{}}
	m.initialize()
	m.facts.Target.Machine.MemoryLimit = units.MB // far below the test process's RSS
	m.limitsReadAt = time.Second
	m.lastEvaluation.uptime, m.run.Memory = time.Second, []advisor.MemorySample{{RSS: units.MB}}
	if interval := m.poll(time.Second, minPollInterval); interval != minPollInterval || !m.isEvaluationDue(time.Second) {
		t.Errorf("before the warning: poll interval %s, expected the minimum and a due evaluation", interval)
	}
	m.evaluateRules(time.Second)
	m.lastEvaluation.memoryUsage = 0 // simulates further memory growth
	if interval := m.poll(time.Second, minPollInterval); interval != maxPollInterval || m.isEvaluationDue(time.Second) {
		t.Errorf("after the warning: poll interval %s, expected the maximum and no due evaluation", interval)
	}
}
