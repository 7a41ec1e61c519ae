// Package jdks provides real JDKs, compiled Java programs and cgroups for tests.
//
// The directory $JDKS contains one subdirectory per JDK: 8, 11, 17, 21, 25 and any
// others. A missing dependency skips a test, or fails it if CI is set.
//
// The trials in .ci set two more variables. $TRIAL_JDK is the home of a JDK that replaces Majors and every release from
// 17 on. $TRIAL_PREBUILT is a directory with the jvet binary and the compiled classes, for a machine without compilers.
package jdks

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"

	"jvet/launcher/jdk"
)

// Majors are the releases that every end-to-end test covers.
var Majors = []int{8, 11, 17, 21, 25}

// trialJDK is the JDK in $TRIAL_JDK, or the zero value.
var trialJDK jdk.JDK

func init() {
	home := os.Getenv("TRIAL_JDK")
	if home == "" {
		return
	}
	var err error
	if trialJDK, err = jdk.Find(home); err != nil {
		panic(fmt.Sprintf("TRIAL_JDK=%s: %v", home, err))
	}
	Majors = []int{trialJDK.Release.Major}
}

// SkipOrFail ends a test that cannot run on this machine.
func SkipOrFail(tb testing.TB, format string, args ...any) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf("CI skips nothing, but "+format, args...)
	}
	tb.Skipf(format, args...)
}

// RequireTool returns the path of a program that the test needs.
func RequireTool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		SkipOrFail(tb, "%s is not installed", name)
	}
	return path
}

var findJavaOnPath = sync.OnceValues(func() (jdk.JDK, error) { return jdk.Find("") })

// LookupJava returns the java of a major release, from JDKS or else from PATH, or "" if there is none.
func LookupJava(major int) string {
	if trialJDK.Java != "" && major >= 17 {
		return trialJDK.Java
	}
	if dir := os.Getenv("JDKS"); dir != "" {
		if java, err := exec.LookPath(filepath.Join(dir, strconv.Itoa(major), "bin", "java")); err == nil {
			return java
		}
	}
	if found, err := findJavaOnPath(); err == nil && found.Release.Major == major {
		return found.Java
	}
	return ""
}

// RequireJava returns the java of a major release.
func RequireJava(tb testing.TB, major int) string {
	tb.Helper()
	java := LookupJava(major)
	if java == "" {
		SkipOrFail(tb, "JDK %d is not installed", major)
	}
	return java
}

// RequireAnyJava returns a java for a test to which the release does not matter.
func RequireAnyJava(tb testing.TB) string {
	tb.Helper()
	for _, major := range []int{21, 17, 25, 11, 8} {
		if java := LookupJava(major); java != "" {
			return java
		}
	}
	found, err := findJavaOnPath()
	if err != nil {
		SkipOrFail(tb, "no JDK is installed")
	}
	return found.Java
}

// ForEachMajor runs a subtest on each of Majors.
func ForEachMajor(t *testing.T, test func(t *testing.T, major int, java string)) {
	t.Helper()
	for _, major := range Majors {
		t.Run(fmt.Sprint("jdk", major), func(t *testing.T) { test(t, major, RequireJava(t, major)) })
	}
}

// TestdataPath returns a path below the project's testdata directory.
func TestdataPath(elem ...string) string {
	return filepath.Join(slices.Concat([]string{projectRoot, "testdata"}, elem)...)
}

// projectRoot is found before a test can change the working directory.
var projectRoot = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// CompileClasses returns the directory of the programs in testdata/java, compiled for Java 8.
func CompileClasses(tb testing.TB) string {
	tb.Helper()
	if dir := os.Getenv("TRIAL_PREBUILT"); dir != "" {
		return filepath.Join(dir, "classes")
	}
	javac := LookupJava(8)
	if javac == "" {
		javac = RequireAnyJava(tb)
	}
	javac = RequireTool(tb, javac+"c")
	sources, _ := filepath.Glob(TestdataPath("java", "*.java"))
	digest := sha256.New()
	for _, source := range sources {
		text, err := os.ReadFile(source)
		requireNoError(tb, err)
		digest.Write(text)
	}
	// Outside the home directory, so that tests which drop root can read it.
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("jvet-classes-%d-%x", os.Getuid(), digest.Sum(nil)[:8]))
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	staging, err := os.MkdirTemp("", "jvet-classes-")
	requireNoError(tb, err)
	defer os.RemoveAll(staging)
	requireNoError(tb, os.Chmod(staging, 0o755))
	args := append([]string{"-nowarn", "-source", "8", "-target", "8", "-d", staging}, sources...)
	if output, err := exec.Command(javac, args...).CombinedOutput(); err != nil {
		tb.Fatalf("javac: %v\n%s", err, output)
	}
	_ = os.Rename(staging, dir) // fails if another test has created dir
	return dir
}

// BuildJvet returns the jvet binary, built from this checkout with the release flags.
// If COVERAGE_DIR is set, the binary is instrumented and needs the variable from CoverageEnv.
func BuildJvet(tb testing.TB) string {
	tb.Helper()
	path, err := buildOnce()
	requireNoError(tb, err)
	return path
}

// CoverageEnv returns the environment entry that directs the coverage data of the jvet binary to COVERAGE_DIR.
func CoverageEnv() string { return "GOCOVERDIR=" + os.Getenv("COVERAGE_DIR") }

var buildOnce = sync.OnceValues(func() (string, error) {
	if dir := os.Getenv("TRIAL_PREBUILT"); dir != "" {
		return filepath.Join(dir, "jvet"), nil
	}
	path := filepath.Join(projectRoot, "bin", "test", "jvet")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	cmd := exec.Command("sh", ".ci/build", path)
	if os.Getenv("COVERAGE_DIR") != "" {
		cmd.Args = append(cmd.Args, "-cover")
	}
	cmd.Dir = projectRoot
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return path, nil
})

func requireNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// ReadText returns the content of the file at the joined path.
func ReadText(tb testing.TB, pathElements ...string) string {
	tb.Helper()
	content, err := os.ReadFile(filepath.Join(pathElements...))
	requireNoError(tb, err)
	return string(content)
}
