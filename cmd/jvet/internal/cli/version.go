package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	"jvet/flagdb"
)

// version is set by the linker in a release. "go install" records its own.
var version string

func newVersionCommand() *cli.Command {
	return &cli.Command{
		Name:  "version",
		Usage: "Show jvet's version and the newest JDK in its database (-version is passed to java)",
		Action: func(c *cli.Context) error {
			_, err := fmt.Fprintf(c.App.Writer, "jvet %s (%s, %s/%s)\nflag database: JDK 7 to %s\n",
				buildVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH, flagdb.Newest())
			return err
		},
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
