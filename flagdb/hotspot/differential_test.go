package hotspot_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/launcher/hostfs"
	"jvet/launcher/jdk"
	"jvet/launcher/limits"
	"jvet/testdata/jdks"
)

var (
	lineCount = flag.Int("lines", 25, "command lines that the differential test generates for each JDK")
	seed      = flag.Uint64("seed", 1, "the differential test's seed")
	jdkGlob   = flag.String("jdks", "", "a glob of JDK directories for the differential test, in place of the usual five")
)

// agreement counts how the model's verdicts compare with the JVM's.
type agreement struct{ lineCount, sameStartResult, exact, falseRejections, unknown int }

func (a *agreement) add(model, actual flagdb.Verdict) {
	count := func(n *int, condition bool) {
		if condition {
			*n++
		}
	}
	a.lineCount++
	count(&a.sameStartResult, model != flagdb.Unknown && (model == flagdb.Fails) == (actual == flagdb.Fails))
	count(&a.exact, model == actual)
	count(&a.falseRejections, model == flagdb.Fails && actual != flagdb.Fails)
	count(&a.unknown, model == flagdb.Unknown)
}

func (a agreement) String() string {
	return fmt.Sprintf("%d lines: same start result %d, exact %d, unknown %d, false rejections %d", a.lineCount, a.sameStartResult, a.exact, a.unknown, a.falseRejections)
}

// TestDifferential compares the model with real JVMs on random command lines.
func TestDifferential(t *testing.T) {
	var total agreement
	seen := map[flagdb.Verdict]int{}
	compare := func(t *testing.T, java string) {
		target := newInstalledTarget(t, java)
		generator := newLineGenerator(t, target, *seed)
		classes := jdks.CompileClasses(t)
		if target.Release.Major < 8 {
			classes = t.TempDir()
			if verdict, output := runJVM(t, java+"c", []string{"-d", classes, jdks.TestdataPath("java", "Noop.java")}); verdict == flagdb.Fails {
				t.Fatal(output)
			}
		}
		var perJDK agreement
		for range *lineCount {
			line := generator.generateLine()
			t.Chdir(createWorkingDirectory(t))
			model := hotspot.Evaluate(target, jvm.NewOptions(line...))
			actual, output := runJVM(t, java, append(line, "-cp", classes, "Noop"))
			perJDK.add(model.Verdict, actual)
			total.add(model.Verdict, actual)
			if seen[actual]++; model.Verdict != actual {
				t.Logf("JDK %s, model %s, JVM %s: %s\n\tmodel: %v\n\tJVM: %.300q", target.Release, model.Verdict, actual, strings.Join(line, " "), model.Diagnostics, output)
			}
		}
		t.Logf("JDK %s, %s", target.Release, perJDK)
	}
	if *jdkGlob == "" {
		jdks.ForEachMajor(t, func(t *testing.T, _ int, java string) { compare(t, java) })
	}
	directories, _ := filepath.Glob(*jdkGlob)
	for _, home := range directories {
		t.Run(filepath.Base(home), func(t *testing.T) { compare(t, filepath.Join(home, "bin", "java")) })
	}
	t.Logf("in all %s; the JVMs' verdicts: %v", total, seen)
	if total.falseRejections > 0 || float64(total.exact+total.unknown) < 0.98*float64(total.lineCount) {
		t.Error("the model disagrees with the JVMs:", total)
	}
}

// newInstalledTarget describes an installed JVM by its version and vendor alone, so that the database is what is tested.
func newInstalledTarget(t *testing.T, java string) hotspot.Target {
	found, err := jdk.Find(java)
	if err != nil {
		t.Fatal(err)
	}
	machine, _ := limits.Read()
	target := hotspot.Target{Build: found.Build, Machine: machine, Host: hostfs.Local{}}
	if target.Release.Major >= 12 && strings.Contains(target.Vendor, "Oracle") {
		target.Vendor = "" // the default vendor string of a build that sets none
	}
	return target
}

// createWorkingDirectory returns a temporary directory that contains only the empty directory lib.
func createWorkingDirectory(t *testing.T) string {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "lib"), 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}

var warningOnStdout = regexp.MustCompile(`(?m)^.*(\[(warning|error) *\]|VM warning|^Error|^WARNING|GC log rotation|changed to minimum).*$`)

// runJVM starts a real JVM and returns its verdict and its error or warning output.
func runJVM(t *testing.T, java string, args []string) (flagdb.Verdict, string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, java, args...)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.Env = &stdout, &stderr, []string{"PATH=" + os.Getenv("PATH")}
	if err := cmd.Run(); err != nil {
		return flagdb.Fails, stderr.String() + stdout.String()
	}
	if output := strings.TrimSpace(stderr.String() + warningOnStdout.FindString(stdout.String())); output != "" {
		return flagdb.Warns, output
	}
	return flagdb.Starts, ""
}
