package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"jvet/advisor"
	"jvet/advisor/report"
	"jvet/cmd/jvet/internal/config"
	"jvet/cmd/jvet/internal/tune"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
	"jvet/launcher/hostfs"
	"jvet/launcher/jdk"
)

var tuneSettings = []string{"java", "goal", "max-pause", "ignore"}

func newTuneCommand() *cli.Command {
	return &cli.Command{
		Name:  "tune",
		Usage: "Measure the advice and each collector on the real workload",
		UsageText: "jvet tune [options] -- JAVA-ARGS...\n\njvet tune --goal latency --save best.args -- -jar batch.jar\n" +
			"jvet tune --load 'wrk --latency -d 20s http://localhost:8080/' -- -jar service.jar",
		Description: "The program runs many times, with no input and its output discarded, so whatever else it\n" +
			"writes or sends is repeated. Ctrl-C stops early and shows what was measured.",
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "skip the confirmation", DisableDefaultText: true},
			&cli.IntFlag{Name: "runs", Value: 5, Usage: "run each candidate `N` times"},
			&cli.StringFlag{Name: "time", Usage: "stop measuring after `TIME`, like 10m", DefaultText: "no limit"},
			&cli.StringFlag{Name: "duration", Usage: "stop each run of a service after `TIME`, like 30s", DefaultText: "wait for it"},
			&cli.StringFlag{Name: "save", Usage: "write the winner's JVM options to `FILE`, as an @argfile", TakesFile: true},
		}, newLoadFlags(), newSettingFlags(tuneSettings...), newOutputFlags()),
		Before: rejectOperands,
		Action: runTune,
	}
}

// tuneRun is one invocation of jvet tune.
type tuneRun struct {
	config.Settings
	runner   tune.Runner
	line     cmdline.CommandLine
	timeout  time.Duration // 0 for none
	criteria tune.Criteria
}

func runTune(c *cli.Context) error {
	t, err := newTuneRun(c)
	if err != nil {
		return err
	}
	if !c.Bool("yes") {
		if err := confirmRuns(c); err != nil {
			return err
		}
	}
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if t.timeout > 0 {
		ctx, stop = context.WithTimeout(ctx, t.timeout)
		defer stop()
	}
	progress := newStatusLine(c)
	progress.showStep("a first run, to get the advice and warm the caches")
	search := tune.Search{Criteria: t.criteria, RoundCount: c.Int("runs")}
	search.Measure = func(ctx context.Context, candidates []*tune.Candidate, roundCount int) error {
		return t.runner.Measure(ctx, candidates, roundCount, func(round int, candidate *tune.Candidate) {
			progress.showStep(fmt.Sprintf("round %d of %d: %s", round, roundCount, candidate.Name))
		})
	}
	decide := t.criteria.Objective.Decide
	candidates, err := t.discoverCandidates(ctx, &search)
	if err == nil && t.runner.Load != nil {
		decide = t.criteria.Decide
		candidates, err = search.Run(ctx, candidates)
	} else if err == nil {
		err = search.Measure(ctx, candidates, search.RoundCount)
	}
	progress.clear()
	if err != nil {
		return err
	}
	result := tune.Result{Schema: report.Schema, JDK: search.Base.Target.Build, Goal: t.Goal, Candidates: candidates, HasLoad: t.runner.Load != nil}
	var winner *tune.Candidate
	if winner, result.Conclusion = decide(candidates); winner != nil {
		result.Winner, result.Patch, result.MemoryLimit = winner.Name, winner.Patch, winner.ComputeMemoryLimit()
	}
	if ctx.Err() != nil && t.runner.Load != nil {
		result.Conclusion += " The search was incomplete, so a smaller heap may pass."
	}
	return errors.Join(writeOutput(c, result), t.saveWinner(c, winner, result.JDK.Release))
}

func newTuneRun(c *cli.Context) (t tuneRun, err error) {
	if c.Int("runs") < tune.MinRunCount {
		return t, fmt.Errorf("--runs must be at least %d, to distinguish a gain from noise", tune.MinRunCount)
	}
	if t.timeout, err = parseDurationFlag(c, "time"); err != nil {
		return t, err
	}
	if t.runner.Duration, err = parseDurationFlag(c, "duration"); err != nil {
		return t, err
	}
	if err = checkOutput(c, c.String("save")); err != nil {
		return t, err
	}
	if t.Settings, err = loadCommandSettings(c, tuneSettings...); err != nil {
		return t, err
	}
	t.criteria.Objective = tune.Objective{Goal: t.Goal, MaxPause: t.MaxPause, IsService: t.runner.Duration > 0}
	if err = t.parseLoadFlags(c); err != nil {
		return t, err
	}
	installed, err := jdk.Find(t.Java)
	if err != nil {
		return t, err
	}
	if installed.VM != flagdb.HotSpot {
		return t, fmt.Errorf("tune needs a HotSpot JVM, and %q is not known to be one", installed.Java)
	}
	args, _ := getJavaArgs(c)
	switch t.line = t.ParseCommandLine(installed.Release, args, getEnv(c)); {
	case len(t.line.Program) == 0:
		return t, errors.New("name the program after --, as in: jvet tune -- -jar app.jar")
	case t.line.IsIncomplete:
		return t, errors.New("an options file is a pipe, which can be read only once; save it to a file")
	}
	t.runner.Java, t.runner.Release = installed.Java, installed.Release
	t.runner.Jvet, err = os.Executable()
	return t, err
}

// parseDurationFlag returns 0 if the flag is not set.
func parseDurationFlag(c *cli.Context, name string) (time.Duration, error) {
	duration, ok := config.ParseDuration(c.String(name))
	if !ok && c.IsSet(name) {
		return 0, fmt.Errorf("--%s %q is not a time with a unit, like 30s or 10m", name, c.String(name))
	}
	return duration, nil
}

// discoverCandidates runs the baseline once, and stores its facts and advice in search.
func (t tuneRun) discoverCandidates(ctx context.Context, search *tune.Search) ([]*tune.Candidate, error) {
	first, err := t.runner.Run(ctx, t.line)
	switch {
	case ctx.Err() != nil && t.runner.Load != nil:
		return nil, errors.New("tune stopped during the first run; the load command must end by itself, within --time")
	case ctx.Err() != nil:
		return nil, errors.New("tune stopped during the first run; set --duration for a service, or increase --time")
	case err != nil:
		return nil, err
	case first.Run == nil:
		return nil, fmt.Errorf("the first run failed: %s", first.Failure)
	case first.Run.Elapsed < units.SecondsOf(t.runner.Duration) && first.Run.Succeeded() && first.Failure != "":
		return nil, fmt.Errorf("the first run failed: %s; a program that ends by itself needs no --duration", first.Failure)
	}
	search.Base = advisor.NewFacts(advisor.Input{
		Target: hotspot.Target{Build: first.JDK, Machine: first.Machine, Host: hostfs.Local{}}, CommandLine: t.line,
		GC: first.GC, Run: first.Run, Goal: t.Goal, MaxPause: t.MaxPause,
	})
	search.Advice = advisor.Advise(search.Base, t.EnabledRules())
	if t.runner.Load != nil {
		if err := t.acceptFirstLoad(first, search.Advice); err != nil {
			return nil, err
		}
	}
	candidates := tune.ListCandidates(search.Base, search.Advice.Patch)
	candidates[0].Failure = first.Failure
	return candidates, nil
}

func confirmRuns(c *cli.Context) error {
	warning := fmt.Sprintf("tune runs the program %d times for each of up to 7 sets of options, and so repeats whatever it writes or sends", c.Int("runs"))
	if c.IsSet("load") {
		warning = fmt.Sprintf("tune runs the service and its load %d times for each of about 10 sets of options, and so repeats whatever they write or send", c.Int("runs"))
	}
	if !isTerminal(c.App.Reader) {
		return errors.New(warning + "; confirm with --yes")
	}
	fmt.Fprintf(c.App.ErrWriter, "jvet: %s.\nContinue? [y/N] ", warning)
	response, _ := bufio.NewReader(c.App.Reader).ReadString('\n')
	if response = strings.ToLower(strings.TrimSpace(response)); response != "y" && response != "yes" {
		return errors.New("nothing was run")
	}
	return nil
}

func (t tuneRun) saveWinner(c *cli.Context, winner *tune.Candidate, release flagdb.Release) error {
	path := c.String("save")
	if path == "" {
		return nil
	}
	if winner == nil {
		fmt.Fprintf(c.App.ErrWriter, "jvet: with no winner, %q was not written\n", path)
		return nil
	}
	if err := writeFile(path, winner.FormatArgFile()); err != nil {
		return err
	}
	use := cmdline.ShellQuote([]string{"@" + path})
	if release.Major <= 8 { // it has no @argfiles, and $(cat) would keep their quotes
		use = fmt.Sprintf("the options in %q", path)
	}
	message := "saved; use " + use + " instead of the JVM options on your command line, and keep the class path"
	if conflicts := winner.FindConflicts(t.line); len(conflicts) > 0 {
		message += "; also remove " + strings.Join(conflicts, ", and ")
	}
	printMessage(c.App.ErrWriter, message)
	return nil
}
