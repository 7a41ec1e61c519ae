package tune

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/flagdb"
	"jvet/flagdb/units"
	"jvet/launcher"
	"jvet/launcher/atomicfile"
	"jvet/launcher/cmdline"
)

// Sample contains the measurements of one run. An allocation stall counts as a pause, because the application waits for it.
type Sample struct {
	PauseCount int           `json:"pauses"`
	PauseMax   units.Seconds `json:"pause_max_s"`
	PauseTotal units.Seconds `json:"pause_total_s"`
	Elapsed    units.Seconds `json:"elapsed_s"`
	CPU        units.Seconds `json:"cpu_s"`
	PeakRSS    units.Bytes   `json:"peak_rss_bytes"`
	LoadResult
	Warnings []string `json:"warnings,omitempty"` // rule IDs

	nonHeap units.Bytes // with the sizing's headroom; 0 if the run has no sizing
}

// Runner runs the workload through jvet itself, so that each run is monitored like a normal launch.
type Runner struct {
	Jvet, Java string
	Release    flagdb.Release
	Duration   time.Duration // after which a service is stopped; 0 for a program that exits
	Load       *Load         // if not nil, a service is stopped after this load instead
}

// Outcome is the result of one run.
type Outcome struct {
	report.Report
	Load    LoadResult
	Failure string // "" if the run succeeded
}

// Run runs line once, with no input and its output discarded.
func (r Runner) Run(ctx context.Context, line cmdline.CommandLine) (outcome Outcome, err error) {
	dir, err := os.MkdirTemp("", "jvet-tune-")
	if err != nil {
		return outcome, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "report.json")

	line, err = line.WithCopies(func(text string) (string, error) { return atomicfile.WriteTemp(dir, "*.options", text) })
	if err != nil {
		return outcome, err
	}

	runContext, stop := context.WithCancel(ctx)
	defer stop()
	if r.Duration > 0 {
		defer time.AfterFunc(r.Duration, stop).Stop()
	}
	var loadErr error
	var loader sync.WaitGroup
	if r.Load != nil {
		loader.Go(func() {
			outcome.Load, loadErr = r.Load.apply(runContext, dir, func() int { return readPID(path) })
			stop()
		})
	}
	runErr := runWithPdeathsig(r.newCommand(runContext, line, path))
	wasStopped := runContext.Err() != nil
	stop()
	if loader.Wait(); ctx.Err() != nil {
		return outcome, ctx.Err()
	}
	outcome.Report, err = readReport(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		outcome.Failure = fmt.Sprintf("it wrote no report (%v)", runErr)
	case err != nil || outcome.Run == nil:
		return outcome, errors.Join(errors.New("cannot read the report of a run"), err)
	default:
		outcome.Failure = r.describeFailure(outcome.Report, wasStopped)
	}
	if loadErr != nil && wasStopped && (outcome.Run == nil || !outcome.Run.Failed()) {
		outcome.Failure = loadErr.Error()
	}
	return outcome, nil
}

// newCommand returns the launch of line, which gets SIGTERM when ctx is done.
func (r Runner) newCommand(ctx context.Context, line cmdline.CommandLine, reportPath string) *exec.Cmd {
	args := []string{"run", "--java", r.Java, "--mode", "supervise", "--show", "never", "--history=false", "--report", reportPath, "--termination-log", os.DevNull, "--"}
	if r.Release.AtLeast(8, 92) { // otherwise a JVM whose workers died may stay idle and appear efficient
		args = append(args, "-XX:+ExitOnOutOfMemoryError")
	}
	cmd := exec.CommandContext(ctx, r.Jvet, append(args, line.Args...)...)
	// The line is final: no setting may change it again.
	cmd.Env = append(slices.DeleteFunc(slices.Clone(line.Env), isSetting), "JVET_CONFIG="+os.DevNull)
	launcher.TerminateOnCancel(cmd)
	return cmd
}

func readReport(path string) (report.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return report.Report{}, err
	}
	defer file.Close()
	return report.Read(file)
}

// readPID returns the JVM's pid from the report at path, or 0 if there is no report yet.
func readPID(path string) int {
	if current, err := readReport(path); err == nil && current.Run != nil {
		return current.Run.PID
	}
	return 0
}

func isSetting(entry string) bool { return strings.HasPrefix(entry, "JVET_") }

func (r Runner) describeFailure(result report.Report, wasStopped bool) string {
	const terminated = 128 + int(syscall.SIGTERM)
	run := result.Run
	var failure string
	switch {
	case run.OOMKilled:
		return "it was OOM-killed"
	case !run.Ended || run.ExitCode == nil:
		failure = fmt.Sprintf("it did not stop within %s of SIGTERM", launcher.ShutdownTimeout)
	case *run.ExitCode != 0 && (!wasStopped || *run.ExitCode != terminated):
		failure = fmt.Sprintf("exit %d", *run.ExitCode)
	case r.Duration > 0 && !wasStopped: // its CPU time is not comparable with that of a complete run
		failure = fmt.Sprintf("it ended after %s, before the --duration of %s", run.Elapsed, units.SecondsOf(r.Duration))
	case r.Load != nil && !wasStopped:
		failure = fmt.Sprintf("it ended after %s, before the load command did", run.Elapsed)
	case result.GC == nil:
		failure = "no GC log: " + run.NoLogReason
	}
	if failure != "" && result.MaxSeverity() == advisor.Error {
		failure += ": " + result.Findings[0].Message
	}
	return failure
}

func newSample(r Outcome) Sample {
	sample := Sample{
		PauseCount: r.GC.PauseCount + r.GC.Stalls.Count, PauseMax: max(r.GC.PauseMax, r.GC.Stalls.Max), PauseTotal: r.GC.PauseTotal + r.GC.Stalls.Total,
		Elapsed: r.Run.Elapsed, CPU: r.Run.CPU, PeakRSS: r.Run.PeakRSS, LoadResult: r.Load,
	}
	for _, finding := range r.Findings {
		if finding.Severity > advisor.Info && !slices.Contains(sample.Warnings, string(finding.Rule)) {
			sample.Warnings = append(sample.Warnings, string(finding.Rule))
		}
	}
	if r.Sizing != nil {
		sample.nonHeap = r.Sizing.NonHeap
	}
	return sample
}

// Measure interleaves the candidates in each round, so that drift in machine speed affects them equally.
// When ctx is done it returns early and keeps the samples. progress is called before each run.
func (r Runner) Measure(ctx context.Context, candidates []*Candidate, rounds int, progress func(round int, c *Candidate)) error {
	for round := range rounds {
		for i := range candidates {
			c := candidates[(i+round)%len(candidates)] // rotates the first candidate
			if c.Failure != "" {
				continue
			}
			progress(round+1, c)
			outcome, err := r.Run(ctx, c.Line)
			switch {
			case ctx.Err() != nil:
				return nil //nolint:nilerr // the time limit expired
			case err != nil:
				return err
			case outcome.Failure != "":
				c.Failure = outcome.Failure
			default:
				c.Samples = append(c.Samples, newSample(outcome))
			}
		}
	}
	return nil
}
