package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"jvet/advisor/report"
	"jvet/cmd/jvet/internal/config"
	"jvet/cmd/jvet/internal/pipeline"
	"jvet/launcher"
	"jvet/launcher/startcache"
	"jvet/launcher/state"
)

var cacheSettings = []string{"java", "state-dir", "app", "apply"}

func newCacheCommand() *cli.Command {
	return &cli.Command{
		Name:  "cache",
		Usage: "Build, list or remove the start-up archives that JVET_APPLY=cache uses",
		UsageText: `jvet cache build [options] -- JAVA-ARGS...
jvet cache list
jvet cache clean

jvet cache build --until 'Server startup' -- -jar app.jar`,
		Description: "build runs the program once to record its classes. Stop a service with --until or --duration.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "until", Usage: "stop the program once its output contains `TEXT`"},
			&cli.StringFlag{Name: "duration", Usage: "stop the program after `TIME`, like 30s", DefaultText: "wait for it"},
		}, newSettingFlags(cacheSettings...), newOutputFlags()),
		Action: func(c *cli.Context) error {
			settings, err := loadCommandSettings(c, cacheSettings...)
			if err != nil {
				return err
			}
			store := state.FindArchiveStore(settings.StateDirectory)
			switch action := c.Args().First(); {
			case c.NArg() == 1 && action == "build":
				return buildArchive(c, settings)
			case c.NArg() == 1 && action == "list":
				return writeOutput(c, archiveList(startcache.List(store)))
			case c.NArg() == 1 && action == "clean":
				return removeEntries(store.ListEntries())
			}
			return errors.New("cache requires one of build, list and clean; java's arguments go after --")
		},
	}
}

func removeEntries(entries []state.Entry) (err error) {
	for _, entry := range entries {
		if removeErr := state.RemoveEntry(entry.Path); removeErr != nil {
			err = errors.Join(err, fmt.Errorf("cannot remove %s: %w", entry.Path, removeErr))
		}
	}
	return err
}

func buildArchive(c *cli.Context, settings config.Settings) error {
	duration, err := parseDurationFlag(c, "duration")
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	args, _ := getJavaArgs(c)
	metadata, err := pipeline.BuildArchive(ctx, args, getEnv(c), settings, func(command launcher.Command) error {
		return errors.Join(runUntilReady(ctx, c, command, duration), context.Cause(ctx))
	})
	if err != nil {
		return fmt.Errorf("cannot build the start-up archive: %w", err)
	}
	printMessage(c.App.ErrWriter, fmt.Sprintf("built a %s archive from %d classes; launch with JVET_APPLY=cache", metadata.ArchiveSize, metadata.ClassCount))
	if metadata.Reason != "" {
		printMessage(c.App.ErrWriter, metadata.Reason)
	}
	return nil
}

// runUntilReady runs command until it exits, prints the --until text, or has run for duration, if that is not 0.
func runUntilReady(ctx context.Context, c *cli.Context, command launcher.Command, duration time.Duration) error {
	errReady := errors.New("ready")
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if duration > 0 {
		defer time.AfterFunc(duration, func() { stop(context.DeadlineExceeded) }).Stop()
	}
	cmd := exec.CommandContext(ctx, command.Java, command.Args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = command.Env, c.App.Reader, c.App.Writer, c.App.ErrWriter
	launcher.TerminateOnCancel(cmd)
	readyText := c.String("until")
	if readyText != "" {
		for _, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
			*stream = io.MultiWriter(*stream, &textDetector{text: []byte(readyText), onMatch: func() { stop(errReady) }})
		}
	}
	switch err := cmd.Run(); {
	case readyText != "" && !errors.Is(context.Cause(ctx), errReady):
		return fmt.Errorf("the program did not print %q", readyText)
	case err != nil && ctx.Err() == nil:
		return fmt.Errorf("the program failed: %w", err)
	}
	return nil
}

// textDetector is a writer that calls onMatch when its input contains text, which may span writes.
type textDetector struct {
	text, tail []byte
	onMatch    func()
}

func (d *textDetector) Write(chunk []byte) (int, error) {
	if d.tail = append(d.tail, chunk...); bytes.Contains(d.tail, d.text) {
		d.onMatch()
	}
	d.tail = d.tail[max(0, len(d.tail)-len(d.text)):]
	return len(chunk), nil
}

// archiveList is the output of "jvet cache list".
type archiveList []startcache.Listing

func (l archiveList) Write(w io.Writer, format report.Format) error {
	if format == report.JSON {
		return report.WriteJSON(w, l)
	}
	p := report.NewPrinter(w)
	if len(l) == 0 {
		p.Line("There are no start-up archives. JVET_APPLY=cache or jvet cache build creates them.")
		return p.Flush()
	}
	table := report.Table{Header: []string{"application", "JDK", "archive", "classes", "last used"}}
	for _, entry := range l {
		size, classCount := "none", ""
		if entry.IsUsable {
			size, classCount = entry.Size.String(), strconv.Itoa(entry.ClassCount)
		}
		table.Rows = append(table.Rows, []string{entry.Application, entry.JDK, size, classCount, formatLocalTime(entry.UsedAt)})
	}
	p.Table(table)
	for _, entry := range l {
		if entry.Reason != "" {
			p.Line("")
			p.Paragraph("", "  ", fmt.Sprintf("%s on JDK %s: %s", entry.Application, entry.JDK, entry.Reason))
		}
	}
	return p.Flush()
}

func formatLocalTime(timestamp time.Time) string { return timestamp.Local().Format(time.DateTime) }
