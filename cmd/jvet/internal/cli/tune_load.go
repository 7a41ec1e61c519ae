package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"jvet/advisor"
	"jvet/cmd/jvet/internal/tune"
	"jvet/flagdb/units"
)

// newLoadFlags returns --load, followed by the flags that require it.
func newLoadFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "load", Usage: "measure a service with the shell `COMMAND`, and search for the smallest heap that passes"},
		&cli.StringFlag{Name: "ready", Usage: "start the load once the shell `COMMAND` succeeds", DefaultText: "once the JVM listens on a TCP port"},
		&cli.StringFlag{Name: "ready-timeout", Value: "2m", Usage: "fail a run that is not ready after `TIME`"},
		&cli.IntFlag{Name: "warmup", Value: 1, Usage: "run the load `N` times before the measured time"},
		&cli.StringFlag{Name: "tolerance", Value: "10%", Usage: "accept a loss of `PERCENT` in throughput and p99 latency"},
		&cli.StringFlag{Name: "min-throughput", Usage: "instead, require `N` requests per second"},
		&cli.StringFlag{Name: "max-latency", Usage: "instead, require a p99 latency of at most `TIME`"},
	}
}

// parseLoadFlags sets t.runner.Load and the thresholds of t.criteria.
func (t *tuneRun) parseLoadFlags(c *cli.Context) (err error) {
	for _, flag := range newLoadFlags() {
		if name := flag.Names()[0]; c.IsSet(name) && strings.TrimSpace(c.String("load")) == "" {
			return fmt.Errorf("--%s requires a command in --load", name)
		}
	}
	switch {
	case !c.IsSet("load"):
		return nil
	case c.IsSet("duration"):
		return errors.New("--duration conflicts with --load: each run ends when the load command does")
	case c.Int("warmup") < 0:
		return fmt.Errorf("--warmup %d is negative", c.Int("warmup"))
	}
	load := &tune.Load{Command: c.String("load"), ReadyCommand: c.String("ready"), WarmupCount: c.Int("warmup"), Env: getEnv(c)}
	if load.ReadyTimeout, err = parseDurationFlag(c, "ready-timeout"); err != nil {
		return err
	}
	maxLatency, err := parseDurationFlag(c, "max-latency")
	if err != nil {
		return err
	}
	number, hasPercentSign := strings.CutSuffix(strings.TrimSpace(c.String("tolerance")), "%")
	percent, err := units.ParseDecimal(number)
	if err != nil || !hasPercentSign {
		return fmt.Errorf("--tolerance %q is not a percentage like 10%%", c.String("tolerance"))
	}
	if c.IsSet("min-throughput") {
		if t.criteria.MinThroughput, err = units.ParseDecimal(c.String("min-throughput")); err != nil {
			return fmt.Errorf("--min-throughput: %w", err)
		}
	}
	t.runner.Load, t.criteria.MaxLatency, t.criteria.Tolerance = load, units.SecondsOf(maxLatency), units.Ratio(percent/100)
	return nil
}

// acceptFirstLoad rejects a load test that cannot rank the candidates, and otherwise stores its first result.
func (t tuneRun) acceptFirstLoad(first tune.Outcome, advice advisor.Advice) error {
	switch {
	case first.Failure != "" && (advice.Patch.IsZero() || first.MaxSeverity() < advisor.Error):
		return fmt.Errorf("the first run failed: %s", first.Failure)
	case first.Failure != "": // the advice may fix it
		return nil
	case t.criteria.MinThroughput > 0 && first.Load.Throughput == 0:
		return errors.New(`--min-throughput requires that the load command prints a line like "throughput: 1500"`)
	case t.criteria.MaxLatency > 0 && !first.Load.HasP99:
		return errors.New(`--max-latency requires that the load command prints a line like "p99: 12ms"; wrk needs --latency`)
	}
	t.runner.Load.First = first.Load
	return nil
}
