package pipeline

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"jvet/advisor/patch"
	"jvet/cmd/jvet/internal/monitor"
	"jvet/flagdb/jvm"
	"jvet/launcher"
	"jvet/launcher/capture"
	"jvet/launcher/cmdline"
	"jvet/launcher/debuglog"
)

// start adds the logging options and runs java in mode.
func (l *launch) start(mode launcher.Mode) int {
	if mode == launcher.Off {
		return l.startUnmonitored()
	}
	process := monitor.JVM{LaunchPID: os.Getpid(), Files: capture.CreateRun()}
	if l.Fix || l.Size || l.Learn {
		process.Applied = patch.Diff(l.originalLine.Options, jvm.Patch{Remove: l.record.StartupOptions}.Apply(l.commandLine.Options))
	}
	process.Capture = capture.NewPlan(l.jdk.Build, l.commandLine.Options, process.Files, l.GCLog)
	var diagnosisOptions []string
	if (l.GCLog || l.Diagnose) && !l.jdk.AcceptsOwnOptions(capture.ListProbeOptions()) {
		process.Capture = capture.Plan{HotSpot: true, NoLogReason: "this JDK is newer than jvet, and does not accept its logging options"}
	} else if l.Diagnose {
		diagnosisOptions = process.Files.ListDiagnosisOptions(l.jdk.Build, l.commandLine.Options)
	}
	withLogging := l.commandLine
	l.runOptionalStep("add logging options", func() {
		withLogging = l.commandLine.WithPatch(jvm.Patch{Add: slices.Concat(l.archivePatch.Add, process.Capture.Options, diagnosisOptions)})
	})
	command := l.buildCommand(withLogging, func() capture.Run { return process.Files })
	debuglog.Log("starting", slog.String("mode", string(mode)), slog.String("gc_log", process.Capture.LogPath))
	switch {
	case l.DryRun:
		process.Files.Close()
		return l.printCommand(command)
	case mode == launcher.ExecMode:
		return l.startWithObserver(process, command)
	default:
		return l.startSupervised(process, command)
	}
}

func (l *launch) startSupervised(process monitor.JVM, command launcher.Command) int {
	process.Launched = time.Now()
	child, err := launcher.Start(command)
	if err != nil {
		process.Files.Close()
		return l.reportExecError(err)
	}
	process.PID = child.PID
	process.Files.RecordChildPID(child.PID)
	return l.monitorUntilExit(process, child.Wait).Propagate()
}

func (l *launch) startUnmonitored() int {
	command := l.buildCommand(l.commandLine.WithPatch(l.archivePatch), capture.CreateRun)
	if l.DryRun {
		return l.printCommand(command)
	}
	return l.execJava(command)
}

// execJava replaces jvet with java. It returns only on failure.
func (l *launch) execJava(command launcher.Command) int {
	l.console.Flush()
	return l.reportExecError(launcher.Exec(command))
}

// monitorUntilExit monitors the JVM until waitForExit returns, and writes the final report.
func (l *launch) monitorUntilExit(process monitor.JVM, waitForExit func() launcher.Exit) launcher.Exit {
	job := monitor.Job{JVM: process, Config: l.Config, JDK: l.jdk, CommandLine: l.commandLine, Rules: l.EnabledRules, Console: l.console}
	if recorder := l.newRecorder(); recorder != nil {
		job.Recorder = recorder
	}
	running := monitor.Start(job)
	exit := waitForExit()
	debuglog.Log("exited", slog.Int("jvm_pid", process.PID), slog.Bool("is_known", exit.Known), slog.Int("code", exit.Code))
	running.Finish(exit)
	return exit
}

// buildCommand returns the command for line. It writes the copies of repaired options files to the run that getRun returns.
func (l *launch) buildCommand(line cmdline.CommandLine, getRun func() capture.Run) launcher.Command {
	var err error
	if l.DryRun {
		line = line.WithInlinedFiles(func(string) bool { return false })
	} else if len(line.EditedFiles) > 0 {
		line, err = line.WithCopies(getRun().WriteCopy)
	}
	if err != nil {
		l.console.Warn(fmt.Sprintf("cannot write a repaired options file: %v; java starts with its original options", monitor.RootCause(err)))
		line, l.commandLine = l.originalLine, l.originalLine
	}
	return launcher.Command{Java: l.jdk.Java, Args: line.Args, Env: line.Env}
}

// printCommand writes command in shell syntax, preceded by the variables that jvet changed.
func (l *launch) printCommand(command launcher.Command) int {
	var envArgs []string
	for _, entry := range l.originalLine.Env {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(command.Env, entry) {
			envArgs = append(envArgs, "-u", name)
		}
	}
	for _, entry := range command.Env {
		if !slices.Contains(l.originalLine.Env, entry) {
			envArgs = append(envArgs, entry)
		}
	}
	if len(envArgs) > 0 {
		envArgs = slices.Insert(envArgs, 0, "env")
	}
	l.console.Flush()
	fmt.Fprintln(l.stdout, cmdline.ShellQuote(slices.Concat(envArgs, []string{command.Java}, command.Args)))
	return 0
}

func (l *launch) reportExecError(err error) int {
	hint := "check that it is a java for this system, or set JVET_JAVA to one"
	if errors.Is(err, fs.ErrNotExist) {
		hint = "its loader or interpreter is missing, as for a glibc JDK on Alpine; set JVET_JAVA to a JDK for this system"
	}
	l.console.Reject(nil, fmt.Sprintf("cannot run %q: %v; %s", l.jdk.Java, monitor.RootCause(err), hint))
	return exitNotExecutable
}
