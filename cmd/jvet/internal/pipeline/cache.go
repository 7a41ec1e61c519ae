package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"jvet/advisor"
	"jvet/cmd/jvet/internal/config"
	"jvet/cmd/jvet/internal/monitor"
	"jvet/flagdb/jvm"
	"jvet/launcher"
	"jvet/launcher/capture"
	"jvet/launcher/debuglog"
	"jvet/launcher/startcache"
	"jvet/launcher/state"
)

// newArchivePlan returns the plan of the start-up archive for the launch that facts describes.
func (l *launch) newArchivePlan(facts *advisor.Facts) startcache.Plan {
	hasCompressedOops := facts.Outcome.Setting("UseCompressedOops").Value != "false"
	application := state.IdentifyApplication(l.Application, facts.CommandLine)
	return startcache.NewPlan(state.FindArchiveStore(l.StateDirectory), application, l.jdk, facts.CommandLine, hasCompressedOops)
}

// prepareArchive selects the options that use or record the start-up archive, and reports whether there is one.
func (l *launch) prepareArchive(facts *advisor.Facts) bool {
	plan := l.newArchivePlan(facts)
	prepared, err := plan.PrepareLaunch(facts.CommandLine.Options, !l.DryRun)
	if prepared.Lock != nil {
		defer prepared.Lock.Close()
		err = l.startBuilder(plan, prepared.Lock)
	}
	if err != nil {
		l.console.Warn(fmt.Sprintf("cannot use the start-up cache: %v; set JVET_STATE_DIR to a private, writable directory", err))
		return false
	}
	debuglog.Log("start-up cache", slog.Bool("has_archive", prepared.HasArchive), slog.Bool("is_recording", prepared.Lock != nil))
	l.archivePatch = jvm.Patch{Add: prepared.Options}
	return prepared.HasArchive
}

// startBuilder starts a detached process that inherits lock. It outlives jvet and does not delay the caller.
func (l *launch) startBuilder(plan startcache.Plan, lock *os.File) error {
	encoded, err := json.Marshal(observerConfig{Settings: l.Settings, JVM: monitor.JVM{PID: os.Getpid()}, ArchivePlan: &plan})
	if err != nil {
		return err
	}
	return launcher.StartObserver(encoded, l.commandLine.Env, lock)
}

// runBuilder builds the archive for the launch that has launchPID.
func runBuilder(plan startcache.Plan, launchPID int) {
	launcher.ReleaseStderr()
	launcher.LowerPriority()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	hasExited := make(chan struct{})
	go func() {
		launcher.WaitForExit(launchPID)
		close(hasExited)
	}()
	debuglog.Log("built the start-up archive", slog.Any("error", plan.BuildWhenRecorded(ctx, hasExited)))
}

// BuildArchive runs the application through runApplication, and then builds its start-up archive.
func BuildArchive(ctx context.Context, args, env []string, settings config.Settings, runApplication func(launcher.Command) error) (startcache.Metadata, error) {
	l := newLaunch(settings)
	defer l.console.Flush()
	if err := l.resolve(args, env); err != nil {
		return startcache.Metadata{}, err
	}
	if len(l.commandLine.Program) == 0 {
		return startcache.Metadata{}, errors.New("name the program after --, as in: jvet cache build -- -jar app.jar")
	}
	facts := l.applyRepairsAndSize()
	return l.newArchivePlan(facts).BuildNow(ctx, func(options []string) error {
		files := sync.OnceValue(capture.CreateRun)
		defer func() { files().Close() }()
		return runApplication(l.buildCommand(l.commandLine.WithPatch(jvm.Patch{Add: options}), files))
	})
}
