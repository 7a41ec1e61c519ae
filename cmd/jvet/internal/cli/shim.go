package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"jvet/launcher/atomicfile"
	"jvet/launcher/cmdline"
	"jvet/launcher/jdk"
)

func newShimCommand() *cli.Command {
	return &cli.Command{
		Name:      "shim",
		Usage:     "Create a JAVA_HOME whose java is jvet, for scripts that you cannot change",
		UsageText: "jvet shim [--java PATH] DIR\n\njvet shim /opt/jvet-jdk && JAVA_HOME=/opt/jvet-jdk catalina.sh start",
		Description: "DIR is filled with symbolic links to the JDK, except for java, which links to jvet.\n" +
			"Run the command again to point the same DIR at another JDK.",
		Flags:  []cli.Flag{newJavaFlag()},
		Action: runShim,
	}
}

func runShim(c *cli.Context) error {
	if c.NArg() != 1 {
		return errors.New("shim requires the directory to create, as in: jvet shim /opt/jvet-jdk")
	}
	s, err := loadCommandSettings(c, "java")
	if err != nil {
		return err
	}
	installed, err := jdk.Find(s.Java)
	if err != nil {
		return err
	}
	if installed.Home == "" {
		return fmt.Errorf("%q is a script or stub outside any JDK; name the JDK's directory with --java", installed.Java)
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(c.Args().First())
	if err != nil {
		return err
	}
	if strings.HasPrefix(dir, installed.Home+string(filepath.Separator)) {
		return fmt.Errorf("%q is inside the JDK; name a directory outside it", dir)
	}
	if err := clearShim(dir); err != nil {
		return err
	}
	if err := mirrorDirectory(findStableHome(s.Java, installed), dir, executable); err != nil {
		return fmt.Errorf("cannot create the shim: %w", err)
	}
	_, err = fmt.Fprintf(c.App.Writer, "# JDK %s through jvet. To use it:\nexport JAVA_HOME=%s\n", installed.Release, cmdline.ShellQuote([]string{dir}))
	return err
}

// findStableHome prefers the user's path of the JDK, because a link such as /usr/lib/jvm/java-17
// stays valid when an update renames its target.
func findStableHome(named string, installed jdk.JDK) string {
	if home, err := filepath.Abs(named); err == nil && named != "" && atomicfile.IsSameFile(home, installed.Home) {
		return home
	}
	return installed.Home
}

// clearShim removes the links of an earlier shim, and rejects any other non-empty directory.
func clearShim(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil
	}
	if _, err := os.Lstat(filepath.Join(dir, "bin", jdk.ShimLink)); err != nil {
		return fmt.Errorf("%q exists and is not a shim; name a new or empty directory", dir)
	}
	return removeLinks(dir)
}

// removeLinks reverts mirrorDirectory. It keeps regular files.
func removeLinks(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case entry.Type() == fs.ModeSymlink:
			err = errors.Join(err, os.Remove(path))
		case entry.Name() == "bin" || entry.Name() == "jre":
			err = errors.Join(err, removeLinks(path))
			_ = os.Remove(path)
		}
	}
	return err
}

// mirrorDirectory fills dir with links to the entries of the JDK directory from. It recurses into the directories that contain a java.
func mirrorDirectory(from, dir, jvet string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		original, link := filepath.Join(from, name), filepath.Join(dir, name)
		switch {
		case name == "bin" || name == "jre":
			err = mirrorDirectory(original, link, jvet)
		case filepath.Base(from) == "bin" && jdk.IsNamedJava(name):
			err = errors.Join(os.Symlink(original, filepath.Join(dir, jdk.ShimLink)), os.Symlink(jvet, link))
		default:
			err = os.Symlink(original, link)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
