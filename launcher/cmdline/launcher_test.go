//go:build unix

package cmdline_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
	"jvet/testdata/jdks"
)

// assertMatchesLauncher checks that java starts if and only if Parse reports no diagnostic, and that both produce the
// same tokens.
func assertMatchesLauncher(t *testing.T, major int, java string, args []string, env ...string) {
	t.Helper()
	args = append([]string{"-cp", jdks.CompileClasses(t)}, args...)
	cmd := exec.CommandContext(t.Context(), java, args...)
	cmd.Env = append([]string{"LC_ALL=C"}, env...)
	out, err := cmd.Output()
	line := cmdline.Parse(flagdb.Release{Major: major}, args, env)
	if isRejected := len(line.Diagnostics) > 0; isRejected != (err != nil) {
		t.Errorf("%q %q: java returned %v, but the diagnostics are %v", env, args[2:], err, line.Diagnostics)
	} else if !isRejected {
		var got []string
		for _, option := range line.Options {
			if option.Origin.Source == jvm.FlagsFile {
				option.Text = strings.TrimPrefix(option.Text, "-XX:")
			}
			if !strings.HasPrefix(option.Text, "-XX:VMOptionsFile=") {
				got = append(got, option.Text)
			}
		}
		assertEqual(t, strings.Join(args[2:], " "), slices.Concat(got, []string{"--"}, line.AppArgs, []string{""}), strings.Split(string(out), "\x00"))
	}
}

func TestParseMatchesLauncher(t *testing.T) {
	jdks.ChdirWithFiles(t, map[string]string{
		"args": "-Da=\"x \\\n   y\" # note\r\n'-Db=\\t'\n", "main": "-Dc=1 Arguments first", "nested": "@args", "bom": "\ufeff-Da=1",
		"utf16":   "\xff\xfe#\x00\n\x00-\x00e\x00a\x00",
		"options": "-Dd='x y'", "again": "-XX:VMOptionsFile=options", "flags": "+UseSerialGC # note\nErrorFile=\"a b\"\n",
	})
	jdks.ForEachMajor(t, func(t *testing.T, major int, java string) {
		t.Parallel()
		cases := [][]string{
			{"-XX:Flags=flags", "-Da=2", "Arguments", "@args"}, {"@args", "@main", "second"}, {"@missing", "Arguments"},
			{"@bom", "Arguments"}, {"", "Arguments"}, {"–Xmx1g", "Arguments"}, {"$JAVA_OPTS", "Arguments"}, {"-XX:Flags=missing", "Arguments"},
			{"-XX:+IgnoreUnrecognizedVMOptions", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "Arguments"}, {"-cp"}, {"-jar"},
		}
		if major > 8 {
			cases = append(cases, []string{"-XX:VMOptionsFile=options", "Arguments"}, []string{"-XX:VMOptionsFile=again", "Arguments"},
				[]string{"-cp", "-Da=1", "Arguments"}, []string{"@.", "Arguments"}, []string{"@utf16", "Arguments"}, []string{"@nested", "Arguments"},
				[]string{"--source=", "Arguments"}, []string{"--describe-module=", "Arguments"})
			for _, variable := range []string{"JDK_JAVA_OPTIONS=-jar x", "JDK_JAVA_OPTIONS=Main", "_JAVA_OPTIONS=--add-opens java.base/java.io=ALL-UNNAMED"} {
				assertMatchesLauncher(t, major, java, []string{"Arguments"}, variable)
			}
		}
		for _, args := range cases {
			assertMatchesLauncher(t, major, java, args)
		}
		assertMatchesLauncher(t, major, java, []string{"-Dline=1", "Arguments"}, `JAVA_TOOL_OPTIONS=-Da="x y"'"'z`, "JDK_JAVA_OPTIONS=@args", "_JAVA_OPTIONS=-Dlast=1")
		assertMatchesLauncher(t, major, java, []string{"Arguments"}, `JAVA_TOOL_OPTIONS=-Da="x`)
	})
}

func TestRandomArgFilesMatchLauncher(t *testing.T) {
	fragments := []string{"a", "b", "n", " ", " ", "\t", "\n", "\n", "\r\n", `"`, `'`, `\`, "#", "@", "\f"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		text := "Arguments "
		for range 600 { // below 4096 bytes, where the launcher's buffer would split a token
			text += fragments[random.IntN(len(fragments))]
		}
		jdks.ChdirWithFiles(t, map[string]string{"args": text})
		assertMatchesLauncher(t, 21, jdks.RequireJava(t, 21), []string{"@args"})
	}
}

func TestPipeArgFileNotOpened(t *testing.T) {
	jdks.ChdirWithFiles(t, nil)
	if err := unix.Mkfifo("pipe", 0o600); err != nil {
		t.Fatal(err)
	}
	line := cmdline.Parse(jdk21, []string{"-Xmx1g", "@pipe", "--port"}, os.Environ()) // opening it would block
	assertEqual(t, "IsIncomplete", line.IsIncomplete, true)
	assertEqual(t, "program", line.Program, []string{"@pipe"})
	assertEqual(t, "patched", line.WithPatch(jvm.Patch{Add: []string{"-new"}}).Args, []string{"-Xmx1g", "-new", "@pipe", "--port"})
}
