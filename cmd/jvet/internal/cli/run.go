package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"jvet/cmd/jvet/internal/config"
	"jvet/cmd/jvet/internal/pipeline"
)

func newRunCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "Run java, with jvet's settings as flags",
		UsageText: "jvet run [settings] -- JAVA-ARGS...\n\njvet run --report run.html --goal latency -- -jar app.jar",
		Description: "Each setting is also a JVET_ variable, shown in brackets, and a key of jvet.toml.\n" +
			"A flag overrides the variable, and the variable overrides the file.",
		Flags: newSettingFlags(),
		Action: func(c *cli.Context) error {
			args, hasSeparator := getJavaArgs(c)
			if !hasSeparator || c.NArg() > 0 {
				return errors.New("java's arguments go after --, as in: jvet run -- -jar app.jar")
			}
			return exitStatus(pipeline.Launch(args, config.Sources{Env: getEnv(c), Flags: readSettingFlags(c)}, c.App.Writer))
		},
	}
}
