package scan

import (
	"bytes"
	"errors"
	"os"
	"os/exec" //nolint:depguard // runs only git ls-files and check-ignore, never a JVM or a scanned file
	"path/filepath"
	"slices"
	"strings"
)

// findCheckoutRoot returns the root of the git checkout that contains directory, or "".
func findCheckoutRoot(directory string) string {
	for !isCheckout(directory) {
		if directory == filepath.Dir(directory) {
			return ""
		}
		directory = filepath.Dir(directory)
	}
	return directory
}

func isCheckout(directory string) bool {
	_, err := os.Lstat(filepath.Join(directory, ".git"))
	return err == nil
}

// listGitFiles returns the files in directory that are tracked or not ignored. It runs git, because
// only git knows every source of ignore rules.
func listGitFiles(directory string) ([]string, error) {
	out, err := newGitCommand(directory, "ls-files", "-z", "--cached", "--others", "--exclude-standard").Output()
	if cause, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(string(bytes.TrimSpace(cause.Stderr)))
	}
	names := strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return name == "./" }), err
}

func isIgnored(directory string) bool {
	return newGitCommand(directory, "check-ignore", "--quiet", ".").Run() == nil
}

func newGitCommand(directory string, args ...string) *exec.Cmd {
	// Without this override, the checkout's configuration could make git execute a program.
	cmd := exec.Command("git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	cmd.Dir = directory
	// A git hook sets these for its own checkout and working directory.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	return cmd
}
