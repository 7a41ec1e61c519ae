// Package jdk locates the java executable and identifies its build, normally without running it.
package jdk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"jvet/flagdb"
	"jvet/launcher/atomicfile"
)

// JDK is a Java installation. Build is zero if it could not be identified.
type JDK struct {
	Java string // the program to run
	Home string // with symbolic links resolved; empty if Java is a script or stub outside a JDK
	flagdb.Build
}

// ShimLink is the name of the symbolic link, next to a shim's bin/java, that points to the real java.
const ShimLink = "jvet-java"

var errRecursion = errors.New("it resolves to jvet, which would call itself")

// Find returns the JDK that setting names, which is a java executable or a JDK home. If setting is empty it tries the
// current shim's JDK, the first java on PATH that is not jvet, then JAVA_HOME. The error wraps fs.ErrPermission if java
// exists but is not executable.
func Find(setting string) (JDK, error) {
	if os.Getenv(probeVariable) != "" {
		return JDK{}, errors.New(probeVariable) // signals recursion to the parent jvet
	}
	if setting != "" {
		installation, err := openPath(setting)
		if err != nil {
			return JDK{}, fmt.Errorf("cannot run %q: %w; set JVET_JAVA to a java executable or a JDK home directory", setting, err)
		}
		return installation, nil
	}
	if self, err := exec.LookPath(os.Args[0]); err == nil {
		if link := findShimLink(self); link != "" {
			installation, err := openProgram(self)
			if err != nil {
				return JDK{}, fmt.Errorf("cannot run the JDK that %q points to: %w; recreate the shim with jvet shim", link, err)
			}
			return installation, nil
		}
	}
	return searchEnvironment()
}

func searchEnvironment() (JDK, error) {
	var candidates []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if java, err := filepath.Abs(filepath.Join(dir, "java")); err == nil {
			candidates = append(candidates, java)
		}
	}
	if home := os.Getenv("JAVA_HOME"); home != "" {
		candidates = append(candidates, filepath.Join(home, "bin", "java"))
	}
	cause := errors.New("there is no java on PATH or in JAVA_HOME")
	for _, java := range candidates {
		installation, err := openProgram(java)
		if err == nil {
			return installation, nil
		}
		if errors.Is(err, errRecursion) || errors.Is(err, fs.ErrPermission) && isFile(java) {
			cause = fmt.Errorf("cannot run %q: %w", java, err)
		}
	}
	return JDK{}, fmt.Errorf("%w; install a JDK or set JVET_JAVA to one", cause)
}

// openPath returns the JDK at path, which is an executable or a JDK home.
func openPath(path string) (JDK, error) {
	if !isDir(path) {
		return openProgram(path)
	}
	// A bare name such as "java" may match a local directory and still refer to the executable on PATH.
	for _, java := range []string{filepath.Join(path, "bin", "java"), filepath.Join(path, "Contents", "Home", "bin", "java"), path} {
		if installation, err := openProgram(java); !errors.Is(err, fs.ErrNotExist) {
			return installation, err
		}
	}
	return JDK{}, errors.New("the directory contains no bin/java")
}

func openProgram(path string) (JDK, error) {
	java, err := exec.LookPath(path)
	switch { // the caller adds the path to the error
	case errors.Is(err, fs.ErrPermission):
		return JDK{}, fs.ErrPermission
	case err != nil && !errors.Is(err, exec.ErrDot): // like a shell, accept a relative directory in PATH
		return JDK{}, fs.ErrNotExist
	}
	if link := findShimLink(java); link != "" {
		if java, err = filepath.EvalSymlinks(link); err != nil {
			return JDK{}, err
		}
	}
	if isSelf(java) {
		return JDK{}, errRecursion
	}
	return identifyJDK(java)
}

// findShimLink returns the ShimLink next to java or next to any symbolic link that java resolves through, because
// /usr/bin/java may point to a shim. It returns "" if java is not a shim.
func findShimLink(java string) string {
	const maxLinks = 40 // as in Linux
	for range maxLinks {
		// The paths are not cleaned, so that the kernel resolves ".." from the link's real directory.
		dir, _ := filepath.Split(java)
		if IsNamedJava(java) {
			if _, err := os.Lstat(dir + ShimLink); err == nil {
				realDir, _ := filepath.EvalSymlinks(dir + ".")
				return filepath.Join(realDir, ShimLink)
			}
		}
		next, err := os.Readlink(java)
		if err != nil {
			break
		}
		if java = next; !filepath.IsAbs(next) {
			java = dir + next
		}
	}
	return ""
}

// IsNamedJava reports whether the base name of program is java or java.exe.
func IsNamedJava(program string) bool {
	return strings.TrimSuffix(filepath.Base(program), ".exe") == "java"
}

func isSelf(program string) bool {
	self, _ := os.Executable() // on error, probeVariable still detects recursion
	return atomicfile.IsSameFile(self, program)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
