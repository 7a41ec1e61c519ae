package cli

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"jvet/testdata/jdks"
)

var update = flag.Bool("update", false, "rewrite expected output and generated pages")

// TestScripts runs the transcripts in testdata/script. Besides testscript's own commands:
//
//	exec jvet …        the binary under test
//	jdk 21             requires that JDK (or "any"); sets JVET_JAVA, and CLASSES to the compiled testdata/java
//	status 2 jvet …    runs a program and expects that exit status
//	match stdout 'a b'  matches across line breaks, whose positions depend on paths and numbers
//	$TESTDATA          the testdata directory
func TestScripts(t *testing.T) {
	bin := filepath.Dir(jdks.BuildJvet(t))
	testscript.Run(t, testscript.Params{
		Dir: jdks.TestdataPath("script"), UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Vars = append(env.Vars, jdks.CoverageEnv())
			env.Setenv("TESTDATA", jdks.TestdataPath())
			env.Values[testingKey{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"jdk": useJDK, "status": expectStatus, "match": expectMatch},
	})
}

type testingKey struct{}

func useJDK(ts *testscript.TestScript, _ bool, args []string) {
	tb := ts.Value(testingKey{}).(testing.TB)
	java := jdks.RequireAnyJava(tb)
	if major, err := strconv.Atoi(args[0]); err == nil {
		java = jdks.RequireJava(tb, major)
	}
	ts.Setenv("JVET_JAVA", java)
	ts.Setenv("CLASSES", jdks.CompileClasses(tb))
}

func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	switch err := ts.Exec(args[1], args[2:]...).(type) { //nolint:errorlint // Exec does not wrap
	case nil:
	case *exec.ExitError:
		got = err.ExitCode()
	default:
		ts.Check(err)
	}
	if fmt.Sprint(got) != args[0] {
		ts.Fatalf("%s: exit status %d, want %s", strings.Join(args[1:], " "), got, args[0])
	}
}

func expectMatch(ts *testscript.TestScript, negated bool, args []string) {
	found, err := regexp.MatchString(args[1], strings.Join(strings.Fields(ts.ReadFile(args[0])), " "))
	ts.Check(err)
	if found == negated {
		ts.Fatalf("%s: a match for %#q is %t, want %t", args[0], args[1], found, !negated)
	}
}
