package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"jvet/advisor"
	"jvet/advisor/jarscan"
	"jvet/advisor/report"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/launcher/cmdline"
	"jvet/launcher/jdk"
)

func newCheckCommand() *cli.Command {
	return &cli.Command{
		Name:  "check",
		Usage: "Check java's options, the files that contain them, or jars, without running anything",
		UsageText: `jvet check [options] -- JAVA-ARGS...
jvet check [options] PATH...

jvet check --jdk 25 --memory 512m -- -Xmx512m -XX:+UseConcMarkSweepGC -jar app.jar
jvet check --from 8 --jdk 25 --diff .
jvet check --from 8 --jdk 25 app.war lib/*.jar`,
		Flags: slices.Concat(newTargetFlags(), []cli.Flag{
			newJavaFlag(),
			&cli.StringFlag{Name: "from", Usage: "the JDK `VERSION` before the upgrade: also list what changes silently"},
			&cli.BoolFlag{Name: "fix", Usage: "print the repaired arguments, or repair the files in place", DisableDefaultText: true},
			&cli.BoolFlag{Name: "diff", Usage: "print the repair of the files as a patch", DisableDefaultText: true},
		}, newRepositoryFlags(), newSettingFlags("ignore"), newReportFlags(advisor.Error, report.SARIF, report.GitHub)),
		Action: runCheck,
	}
}

func runCheck(c *cli.Context) error {
	args, isSet := getJavaArgs(c)
	switch {
	case isSet && c.Args().Present():
		return errors.New("pass files, or java's arguments after --, not both")
	case c.Args().Present():
		return checkFiles(c)
	case !isSet:
		return errors.New(`nothing to check: pass java's arguments after --, or files and directories such as "."`)
	case c.Bool("diff"):
		return errors.New("--diff is for files; --fix prints a repaired command line")
	}
	if err := rejectRepositoryFlags(c); err != nil {
		return err
	}
	s, err := loadCommandSettings(c, "ignore")
	if err != nil {
		return err
	}
	target, installed, err := resolveLocalTarget(c, s.Java)
	if err != nil {
		return err
	}
	target.Installed = installed.Flags()
	from, err := parseFromFlag(c)
	if err != nil {
		return err
	}
	program, args, env := splitShellCommand(args)
	parse := s.ParseCommandLine
	if c.Bool("fix") { // the settings file's options are not part of the user's command line
		parse = cmdline.Parse
	}
	input := advisor.Input{Target: target, CommandLine: parse(target.Release, args, append(env, getEnv(c)...)), PreviousRelease: from}
	input.Code = scanCode(c, jarscan.NewLaunchRequest(input.CommandLine), input)
	facts := advisor.NewFacts(input)
	if c.Bool("fix") {
		return fixCommandLine(c, program, facts, s.EnabledRules())
	}
	advice := advisor.Advise(facts, s.EnabledRules())
	if facts.Outcome.Verdict != flagdb.Fails && !slices.Contains(s.Ignore, string(ruleid.UnreadableArchive)) {
		advice.Findings = append(advice.Findings, reportMissingJar(input.CommandLine)...)
	}
	return writeResult(c, report.New(facts, advice))
}

// splitShellCommand splits a complete command, such as "TZ=UTC nohup java -jar app.jar", into the words up to java,
// java's arguments, and the variable assignments. Without a java word, it returns all words as arguments.
func splitShellCommand(words []string) (program, args, env []string) {
	for i, word := range words {
		switch name, _, isAssignment := strings.Cut(word, "="); {
		case isAssignment && !strings.ContainsAny(name, "-./ "):
			env = slices.Insert(env, 0, word) // the first entry of a name takes precedence
		case jdk.IsNamedJava(word) && !strings.HasPrefix(word, "-"):
			return words[:i+1], words[i+1:], env
		case !slices.Contains([]string{"exec", "nohup", "env", "sudo", "time", "nice"}, word):
			return nil, words, nil
		}
	}
	return nil, words, nil
}

// parseFromFlag returns the release of --from, or the zero release if it is not set.
func parseFromFlag(c *cli.Context) (flagdb.Release, error) {
	if !c.IsSet("from") {
		return flagdb.Release{}, nil
	}
	from, err := flagdb.ParseRelease(c.String("from"))
	if err != nil {
		return from, fmt.Errorf("--from: %w", err)
	}
	return from, nil
}
