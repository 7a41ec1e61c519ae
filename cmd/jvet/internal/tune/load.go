package tune

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"jvet/flagdb/units"
	"jvet/launcher/procfs"
)

// Load is the user's load generator. Its commands are shell scripts.
type Load struct {
	Command      string
	ReadyCommand string // "" to wait until the JVM listens on a TCP port
	ReadyTimeout time.Duration
	WarmupCount  int // runs of Command before the measured one
	Env          []string
	// First is the result for the baseline, once there is one. It sets the timeout and the metrics of later runs.
	First LoadResult
}

const (
	readyPollInterval = 200 * time.Millisecond
	// A service may open a port, as Tomcat does, long before it serves requests. Its first load
	// is therefore tried for at least firstLoadRetryTime and minFirstLoadAttempts times.
	firstLoadRetryTime   = 10 * time.Second
	minFirstLoadAttempts = 3
	// A run of the load command may take loadTimeoutFactor times as long as the first, plus minLoadTimeout.
	loadTimeoutFactor = 10
	minLoadTimeout    = time.Minute
	// maxLoadOutput is the end of the output in which a load generator's summary is expected.
	maxLoadOutput = 64 << 10
	// shellNotFoundExitCode is the shell's exit code for an unknown command.
	shellNotFoundExitCode = 127
)

var errCommandNotFound = errors.New("command not found")

// apply waits for the service, warms it up and measures it. It keeps its files in directory.
// getPID returns the JVM's pid, or 0 while that is unknown.
func (l Load) apply(ctx context.Context, directory string, getPID func() int) (result LoadResult, err error) {
	if err := l.waitUntilReady(ctx, directory, getPID); err != nil {
		return result, err
	}
	result, err = l.runFirst(ctx, directory)
	for index := 0; index < l.WarmupCount && err == nil; index++ {
		result, err = l.runOnce(ctx, directory)
	}
	if err != nil {
		return result, fmt.Errorf("the load command failed: %w", err)
	}
	return result, nil
}

// runFirst is like runOnce, but retries unless a ready command has confirmed that the service is ready.
func (l Load) runFirst(ctx context.Context, directory string) (LoadResult, error) {
	deadline := time.Now().Add(firstLoadRetryTime)
	for attemptCount := 1; ; attemptCount++ {
		result, err := l.runOnce(ctx, directory)
		isLastAttempt := l.ReadyCommand != "" || attemptCount >= minFirstLoadAttempts && time.Now().After(deadline)
		if err == nil || isLastAttempt || errors.Is(err, errCommandNotFound) || !sleepUnlessDone(ctx, time.Second) {
			return result, err
		}
	}
}

func sleepUnlessDone(ctx context.Context, duration time.Duration) (hasSlept bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

func (l Load) waitUntilReady(ctx context.Context, directory string, getPID func() int) error {
	ctx, cancel := context.WithTimeout(ctx, l.ReadyTimeout)
	defer cancel()
	for {
		var err error
		if l.ReadyCommand != "" {
			_, err = l.runScript(ctx, directory, l.ReadyCommand)
		} else if pid := getPID(); pid == 0 || !procfs.IsListening(pid) {
			err = errors.New("it listens on no TCP port; set --ready")
		}
		switch {
		case err == nil:
			return nil
		case errors.Is(err, errCommandNotFound):
			return fmt.Errorf("the ready command failed: %w", err)
		case !sleepUnlessDone(ctx, readyPollInterval):
			return fmt.Errorf("the service was not ready within the --ready-timeout of %s: %w", units.SecondsOf(l.ReadyTimeout), err)
		}
	}
}

func (l Load) runOnce(ctx context.Context, directory string) (LoadResult, error) {
	timeout := minLoadTimeout + time.Duration(float64(l.First.LoadTime)*loadTimeoutFactor*float64(time.Second))
	if l.First.LoadTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	start := time.Now()
	output, err := l.runScript(ctx, directory, l.Command)
	if err != nil && l.First.LoadTime > 0 && time.Since(start) >= timeout {
		err = fmt.Errorf("it timed out after %s", units.SecondsOf(timeout))
	}
	if err != nil {
		return LoadResult{}, err
	}
	result, err := parseLoadOutput(output)
	if err == nil && l.First.Throughput > 0 && result.Throughput == 0 {
		err = errors.New("it printed no throughput, unlike in the first run")
	} else if err == nil && l.First.HasP99 && !result.HasP99 {
		err = errors.New("it printed no p99 latency, unlike in the first run")
	}
	result.LoadTime = units.SecondsOf(time.Since(start))
	return result, err
}

// runScript returns the end of script's output. The output goes to a file, which a background child cannot block.
func (l Load) runScript(ctx context.Context, directory, script string) (string, error) {
	file, err := os.Create(filepath.Join(directory, "output"))
	if err != nil {
		return "", err
	}
	defer file.Close()
	cmd := newShellCommand(ctx, script)
	cmd.Env, cmd.Stdout, cmd.Stderr = l.Env, file, file
	runErr := runWithPdeathsig(cmd)
	size, _ := file.Seek(0, io.SeekEnd)
	tail, err := io.ReadAll(io.NewSectionReader(file, max(0, size-maxLoadOutput), maxLoadOutput))
	output := strings.TrimSpace(string(tail))
	exitErr, hasExited := errors.AsType[*exec.ExitError](runErr)
	if !hasExited {
		return output, errors.Join(runErr, err)
	}
	if exitErr.ExitCode() == shellNotFoundExitCode {
		runErr = errCommandNotFound
	}
	if lastLine := output[strings.LastIndex(output, "\n")+1:]; lastLine != "" {
		runErr = fmt.Errorf("%w: %s", runErr, summarizeOutput(lastLine))
	}
	return output, runErr
}
