package cli

import (
	"github.com/urfave/cli/v2"

	"jvet/advisor"
	"jvet/advisor/report"
)

func newEnvCommand() *cli.Command {
	return &cli.Command{
		Name:      "env",
		Usage:     "Show the JDK, the limits, and the collector, heap and CPUs that the JVM will choose",
		UsageText: "jvet env [options] [-- JAVA-OPTIONS...]",
		Flags:     append(append(newTargetFlags(), newJavaFlag()), newOutputFlags()...),
		Before:    rejectOperands,
		Action: func(c *cli.Context) error {
			s, err := loadCommandSettings(c)
			if err != nil {
				return err
			}
			target, installed, err := resolveLocalTarget(c, s.Java)
			if err != nil {
				return err
			}
			args, _ := getJavaArgs(c)
			line := s.ParseCommandLine(target.Release, args, getEnv(c))
			return writeOutput(c, report.NewEnvironment(installed.Java, advisor.NewFacts(advisor.Input{Target: target, CommandLine: line})))
		},
	}
}
