// Command jvet is a drop-in wrapper for java: it checks the options, monitors the run, and reports what to change.
package main

import (
	"os"

	"jvet/cmd/jvet/internal/cli"
)

func main() {
	os.Exit(cli.Run(cli.Process{Args: os.Args, Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
}
