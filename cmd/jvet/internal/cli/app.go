// Package cli implements the commands of jvet.
package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"jvet/advisor/report"
	"jvet/cmd/jvet/internal/config"
	"jvet/cmd/jvet/internal/pipeline"
	"jvet/flagdb/jvm"
	"jvet/launcher"
	"jvet/launcher/jdk"
)

// commandFactories defers building the commands, because a launch needs none of them.
var commandFactories = []struct {
	name  string
	build func() *cli.Command
}{
	{"run", newRunCommand},
	{"check", newCheckCommand},
	{"analyze", newAnalyzeCommand},
	{"compare", newCompareCommand},
	{"size", newSizeCommand},
	{"tune", newTuneCommand},
	{"explain", newExplainCommand},
	{"env", newEnvCommand},
	{"status", newStatusCommand},
	{"history", newHistoryCommand},
	{"cache", newCacheCommand},
	{"shim", newShimCommand},
	{"completion", newCompletionCommand},
	{"version", newVersionCommand},
}

// exitStatus is an error that sets the exit status and prints no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const (
	exitFinding exitStatus = 1
	exitUsage   exitStatus = 2
)

// Process is the arguments, environment and streams of one invocation. A launched java inherits the real streams.
type Process struct {
	Args, Env      []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs a command or, for any other arguments, java, and returns the exit status.
func Run(process Process) int {
	args := process.Args
	switch isNamedJava := jdk.IsNamedJava(args[0]); {
	case launcher.IsObserver(args):
		return pipeline.RunObserver(args, process.Env)
	case isNamedJava || len(args) > 1 && !isCommand(args[1]):
		return pipeline.Launch(args[1:], config.Sources{Env: process.Env, IsNamedJava: isNamedJava}, process.Stdout)
	}
	runtime.SetDefaultGOMAXPROCS() // the entry point selects one processor, for a launch
	err := runCommand(process)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		for line := range strings.Lines(err.Error()) { // errors.Join separates its errors with line breaks
			printMessage(process.Stderr, strings.TrimSuffix(line, "\n"))
		}
		return int(exitUsage)
	}
	return 0
}

func isCommand(argument string) bool {
	for _, command := range commandFactories {
		if command.name == argument {
			return true
		}
	}
	return argument == "help" || argument == "-h" || argument == "--help"
}

// printMessage writes one line with jvet's prefix, escaping control characters.
func printMessage(stderr io.Writer, message string) {
	fmt.Fprintln(stderr, "jvet:", report.EscapeControls(message))
}

// The keys of the app's metadata. The arguments after "--" are stored there to bypass the flag parser.
const (
	javaArgsKey = "java"
	envKey      = "env"
)

// getJavaArgs returns the arguments after "--", and whether that separator was present.
func getJavaArgs(c *cli.Context) (args []string, hasSeparator bool) {
	args, hasSeparator = c.App.Metadata[javaArgsKey].([]string)
	return args, hasSeparator
}

func getEnv(c *cli.Context) []string { return c.App.Metadata[envKey].([]string) }

func runCommand(process Process) error {
	args := process.Args
	app := &cli.App{
		Name:  "jvet",
		Usage: "a drop-in wrapper for java that checks the options, monitors the run and reports what to change",
		UsageText: `jvet JAVA-ARGS...                  run java, and report when it ends
jvet COMMAND [options] [ARGS...]

jvet -Xmx512m -jar app.jar
jvet check --from 8 --jdk 25 .     preflight a repository before an upgrade
jvet analyze gc.log`,
		HideVersion: true,
		Metadata:    map[string]any{envKey: process.Env},
		Reader:      process.Stdin, Writer: process.Stdout, ErrWriter: process.Stderr,
		ExitErrHandler: func(*cli.Context, error) {}, // Run prints the error and exits
	}
	for _, entry := range commandFactories {
		command := entry.build()
		command.HideHelpCommand = true // "help" may be a file name
		command.OnUsageError = func(_ *cli.Context, err error, _ bool) error {
			return fmt.Errorf("%w; java's own options go after --; see jvet help %s", maskUsageError(err), command.Name)
		}
		app.Commands = append(app.Commands, command)
	}
	// Without a handler, the library prints the unescaped error itself.
	app.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return maskUsageError(err) }
	app.Setup()
	app.Command("help").OnUsageError = app.OnUsageError
	if i := slices.Index(args, "--"); i >= 0 {
		args, app.Metadata[javaArgsKey] = args[:i], args[i+1:]
	}
	if len(args) > 2 && app.Command(args[1]) != nil {
		args = slices.Concat(args[:2], moveFlagsFirst(app.Command(args[1]), args[2:]))
	}
	return app.Run(args)
}

// maskUsageError masks the argument that an error of the flag parser quotes, which may be a misplaced option of java.
func maskUsageError(err error) error {
	for _, prefix := range []string{"flag provided but not defined: ", "bad flag syntax: "} {
		if argument, found := strings.CutPrefix(err.Error(), prefix); found {
			return errors.New(prefix + jvm.Mask(argument))
		}
	}
	return err
}

// moveFlagsFirst lets flags follow file names, although the parser stops at the first operand.
// For "explain", an unknown flag such as -Xmx is an operand.
func moveFlagsFirst(command *cli.Command, args []string) []string {
	var flags, operands []string
	for i := 0; i < len(args); i++ {
		argument := args[i]
		name, _, hasValue := strings.Cut(strings.TrimLeft(argument, "-"), "=")
		known := slices.IndexFunc(command.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) })
		isJavaOption := command.Name == "explain" && known < 0 && name != "h" && name != "help"
		if !strings.HasPrefix(argument, "-") || argument == "-" || isJavaOption {
			operands = append(operands, argument)
			continue
		}
		flags = append(flags, argument)
		if known >= 0 && !hasValue && command.Flags[known].(cli.DocGenerationFlag).TakesValue() {
			if i++; i == len(args) {
				return flags // so that the parser reports the missing value
			}
			flags = append(flags, args[i])
		}
	}
	return slices.Concat(flags, []string{"--"}, operands)
}

// rejectOperands is the Before hook of a command that accepts only flags and java's arguments.
func rejectOperands(c *cli.Context) error {
	if c.Args().Present() {
		return fmt.Errorf("%s expects java's arguments after --; see jvet help %[1]s", c.Command.Name)
	}
	return nil
}
