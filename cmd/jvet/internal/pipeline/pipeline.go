// Package pipeline launches java in five steps, which are the same in supervise and exec mode:
// resolve, prepare, start, monitor and finish. In exec mode the observer process runs the last two.
package pipeline

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"runtime"

	"jvet/advisor/history"
	"jvet/cmd/jvet/internal/config"
	"jvet/cmd/jvet/internal/monitor"
	"jvet/flagdb/jvm"
	"jvet/launcher"
	"jvet/launcher/cmdline"
	"jvet/launcher/debuglog"
	"jvet/launcher/jdk"
)

// The exit statuses of a launch that does not reach java.
const (
	exitRejected        = 1 // as from a JVM that rejects its options
	exitInvalidSettings = 2
	exitNotExecutable   = 126 // as from a shell
	exitNotFound        = 127 // as from a shell
)

// launch is the state that the steps share.
type launch struct {
	config.Settings
	jdk          jdk.JDK
	commandLine  cmdline.CommandLine // without jvet's logging options
	originalLine cmdline.CommandLine // before any JVET_APPLY change
	archivePatch jvm.Patch           // the options of the start-up cache, which the rules do not see
	record       history.Run         // the part that is known at the launch
	console      *monitor.Console
	stdout       io.Writer // only for JVET_DRY_RUN
}

func newLaunch(settings config.Settings) *launch {
	l := &launch{Settings: settings, console: monitor.NewConsole(launcher.Stderr(), settings.Show, settings.Format)}
	if err := settings.EnableDebugLog(); err != nil {
		l.console.Warn(err.Error())
	}
	return l
}

// Launch runs java with args and returns its exit status. In exec and off mode it returns only if java cannot be started.
func Launch(args []string, sources config.Sources, stdout io.Writer) int {
	runtime.LockOSThread() // java replaces this thread, or is killed when it exits
	settings, invalid, err := config.Load(sources)
	l := newLaunch(settings)
	l.stdout = stdout
	if err != nil {
		l.console.Reject(nil, err.Error())
		return exitInvalidSettings
	}
	if err := l.resolve(args, sources.Env); err != nil {
		l.console.Reject(nil, err.Error())
		if errors.Is(err, fs.ErrPermission) {
			return exitNotExecutable
		}
		return exitNotFound
	}
	if len(l.commandLine.Program) == 0 && len(l.commandLine.Diagnostics) == 0 {
		return l.startUnmonitored() // scripts parse the output of -version and similar options
	}
	for _, value := range invalid {
		l.console.Warn(value.FormatWarning())
	}
	isRejected := false
	l.runOptionalStep("prepare", func() { isRejected = !l.prepare() })
	if isRejected {
		return exitRejected
	}
	return l.start(l.Mode.Resolve())
}

// resolve finds the JDK and parses the command line.
func (l *launch) resolve(args, env []string) (err error) {
	if l.jdk, err = jdk.Find(l.Java); err != nil {
		return err
	}
	l.commandLine = cmdline.CommandLine{Args: args, Env: env}
	l.runOptionalStep("parse options", func() { l.commandLine = l.ParseCommandLine(l.jdk.Release, args, env) })
	l.originalLine, l.record = l.commandLine, l.newRunRecord()
	if debuglog.IsEnabled() {
		debuglog.Log("resolved", slog.String("java", l.jdk.Java), slog.String("release", l.jdk.Release.String()),
			slog.String("settings_file", l.File), slog.String("options", fmt.Sprint(l.commandLine.Options))) // printing an Option masks it
	}
	return nil
}

// runOptionalStep runs a step whose panic must not prevent the launch.
func (l *launch) runOptionalStep(name string, step func()) {
	l.console.RunWithRecover(name, "java starts without that step", step)
}
