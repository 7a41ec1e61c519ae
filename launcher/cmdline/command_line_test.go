package cmdline_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
	"jvet/testdata/jdks"
)

var jdk21 = flagdb.Release{Major: 21}

func assertEqual[T any](t *testing.T, label string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", label, diff)
	}
}

func listOptionTexts(options []jvm.Option) []string {
	var all []string
	for _, option := range options {
		all = append(all, option.Text)
	}
	return all
}

func TestSourceOrderAndOrigins(t *testing.T) {
	jdks.ChdirWithFiles(t, map[string]string{"args": "# heap\n  -Xms1m\n", "options": "-Xms2m", "flags": "# note\n+UseSerialGC"})
	line := cmdline.Parse(jdk21,
		[]string{"@args", "-XX:VMOptionsFile=options", "-XX:Flags=flags", "-p", "mods", "-cp", ".", "Main", "-Xmx1g", "@args"},
		[]string{"_JAVA_OPTIONS=-Xms5m", "JDK_JAVA_OPTIONS=-Xms4m", "JAVA_TOOL_OPTIONS=-Xms3m"})
	var got []string
	for _, o := range line.Options {
		got = append(got, fmt.Sprintf("%s %s %d", o, o.Origin, o.Origin.Column))
	}
	assertEqual(t, "options", got, []string{
		"-XX:+UseSerialGC flags:2 1", "-Xms3m JAVA_TOOL_OPTIONS 0", "-Xms4m JDK_JAVA_OPTIONS 0", "-Xms1m args:2 3",
		"-XX:VMOptionsFile=options command line 0", "-Xms2m options:1 1", "-XX:Flags=flags command line 0",
		"--module-path=mods command line 0", "-Xms5m _JAVA_OPTIONS 0",
	})
	assertEqual(t, "program", line.Program, []string{"Main"})
	assertEqual(t, "arguments", line.AppArgs, []string{"-Xmx1g", "@args"})
	assertEqual(t, "diagnostics", line.Diagnostics, nil)
}

func TestProgramBoundary(t *testing.T) {
	jdks.ChdirWithFiles(t, map[string]string{"main": "-Da=1 Main first", "jar": "app.jar"})
	for _, c := range []struct{ args, options, program, appArgs string }{
		{"-version -XX:Bad", "", "", ""},
		{"-Xmx1g --version", "-Xmx1g", "", ""},
		{"--list-modules", "--list-modules", "", ""},
		{"-jar -Xmx1g app.jar -Xms1g", "-Xmx1g", "-jar app.jar", "-Xms1g"},
		{"-jar @jar x", "", "-jar app.jar", "x"},
		{"-jar 2048.jar", "", "-jar 2048.jar", ""},
		{"-m app/Main -x", "", "-m app/Main", "-x"},
		{"--module=app -x", "", "-m app", "-x"},
		{"--source 17 script x", "--source=17", "script", "x"},
		{"@main second", "-Da=1", "Main", "first second"},
		{"--disable-@files @main", "--disable-@files", "@main", ""},
		{"@@main", "", "@main", ""},
	} {
		line := cmdline.Parse(jdk21, strings.Fields(c.args), nil)
		assertEqual(t, c.args, [][]string{listOptionTexts(line.Options), line.Program, line.AppArgs},
			[][]string{strings.Fields(c.options), strings.Fields(c.program), strings.Fields(c.appArgs)})
		assertEqual(t, c.args+": diagnostics", line.Diagnostics, nil)
	}
}

func TestFileSizeLimit(t *testing.T) {
	jdks.ChdirWithFiles(t, map[string]string{"huge": ""})
	if err := os.Truncate("huge", int64(cmdline.MaxFileSize)+1); err != nil {
		t.Fatal(err)
	}
	line := cmdline.Parse(jdk21, []string{"@huge", "Main"}, nil)
	if !line.IsIncomplete || len(line.Diagnostics) != 1 || !strings.Contains(line.Diagnostics[0].Detail, "16 MB") {
		t.Errorf("got %+v", line)
	}
}

func TestOptionCountLimit(t *testing.T) {
	line := cmdline.Parse(jdk21, strings.Fields(strings.Repeat("-Da=b ", cmdline.MaxOptions+1)+"Main"), nil)
	assertEqual(t, "options", len(line.Options), cmdline.MaxOptions)
	assertEqual(t, "IsIncomplete", line.IsIncomplete, true)
	assertEqual(t, "program", line.Program, []string{"Main"})
}

func TestParseTokensSkipsFiles(t *testing.T) {
	jdks.ChdirWithFiles(t, map[string]string{"args": "-Xms1g"})
	line := cmdline.ParseTokens(jdk21, jvm.NewOptions("@args", "--add-opens", "a/b=c", "-Xmx1g", "-jar", "app.jar"))
	assertEqual(t, "options", listOptionTexts(line.Options), []string{"--add-opens=a/b=c", "-Xmx1g"})
	assertEqual(t, "IsIncomplete", line.IsIncomplete, true)
	patched := line.WithPatch(jvm.Patch{Remove: []string{"-Xmx1g"}, Add: []string{"-Xmx2g"}})
	assertEqual(t, "patched", listOptionTexts(patched.Options), []string{"--add-opens=a/b=c", "-Xmx2g"})
}

func TestWithPatchMinimalEdits(t *testing.T) {
	jdks.ChdirWithFiles(t, map[string]string{
		"keep": "-Da=1", "old": `-old "-Db=x y"`, "main": "-Da=1 Main", "oldmain": "-old Main @x", "cp": "-Da=1 -cp", "flags": "+Old +Stays",
	})
	patch := jvm.Patch{Remove: []string{"-old", "--add-opens=a/b=c", "-XX:+Old"}, Add: []string{"-new"}}
	for _, c := range []struct{ args, env, wantArgs, wantEnv string }{
		{"-Xmx1g -old -cp . Main -old", "A=b", "-Xmx1g -new -cp . Main -old", "A=b"},
		{"-jar app.jar", "", "-new -jar app.jar", ""},
		{"-version", "", "-new -version", ""},
		{"--add-opens a/b=c --add-opens d/e=f Main", "", "--add-opens d/e=f -new Main", ""},
		{"@keep @old Main", "", "@keep '-Db=x y' -new Main", ""},
		{"-Xmx1g @main x", "", "-Xmx1g -new @main x", ""},
		{"@oldmain y", "", "-new Main @x y", ""},
		{"@cp . Main", "", "@cp . -new Main", ""},
		{"-XX:VMOptionsFile=old Main", "", "'-Db=x y' -new Main", ""},
		{"-Xmx1g -XX:Flags=flags Main", "", "-Xmx1g -XX:+Stays -new Main", ""},
		{"Main", "JAVA_TOOL_OPTIONS=-old '-Db=x y'", "-new Main", `JAVA_TOOL_OPTIONS="-Db=x y"`},
		{"Main", "JAVA_TOOL_OPTIONS= '-Db=x y'", "-new Main", "JAVA_TOOL_OPTIONS= '-Db=x y'"},
		{"Main", "JDK_JAVA_OPTIONS=@old @keep", "-new Main", `JDK_JAVA_OPTIONS="-Db=x y" @keep`},
		{"a/b=c Main", "JDK_JAVA_OPTIONS=--add-opens", "-new Main", ""},
		{"Main", "_JAVA_OPTIONS=-old", "-new Main", ""},
	} {
		line := cmdline.Parse(jdk21, strings.Fields(c.args), []string{c.env}).WithPatch(patch).WithInlinedFiles(func(string) bool { return false })
		assertEqual(t, c.env+" "+c.args, []string{cmdline.ShellQuote(line.Args), strings.Join(line.Env, "")}, []string{c.wantArgs, c.wantEnv})
	}
}

func BenchmarkParse(b *testing.B) {
	args := strings.Fields("-Xms1g -Xmx1g -XX:+UseG1GC -Da=1 -Db=2 --add-opens java.base/java.lang=ALL-UNNAMED -cp lib Main x")
	env := append(os.Environ(), "JAVA_TOOL_OPTIONS=-Dfile.encoding=UTF-8")
	for b.Loop() {
		cmdline.Parse(jdk21, args, env)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("-Xmx1g --add-opens a=c -jar x", `-Da="b c" --add-opens`)
	f.Fuzz(func(t *testing.T, args, variable string) {
		if strings.ContainsAny(args+variable, "/") {
			t.Skip("it could name any file")
		}
		line := cmdline.Parse(jdk21, strings.Split(args, " "), []string{"JDK_JAVA_OPTIONS=" + variable, "_JAVA_OPTIONS=" + variable})
		line.WithPatch(jvm.Patch{Remove: listOptionTexts(line.Options), Add: []string{"-Xmx1g"}})
		for _, token := range cmdline.SplitArgFile(args) {
			_ = args[token.Start:token.End]
		}
		tokens, _ := cmdline.SplitVariable(variable)
		reparsed, closed := cmdline.SplitVariable(cmdline.JoinVariable(listTokenTexts(tokens)))
		assertEqual(t, "closed", closed, true)
		assertEqual(t, "tokens", listTokenTexts(reparsed), listTokenTexts(tokens))
	})
}

func listTokenTexts(tokens []cmdline.Token) []string {
	var all []string
	for _, token := range tokens {
		all = append(all, token.Text)
	}
	return all
}

func TestWithCopiesSecretIsolation(t *testing.T) {
	jdks.ChdirWithFiles(t, map[string]string{
		"args":    "# heap\n-old\n'-Dpassword=hunter2 #1' -XX:VMOptionsFile=options Main " + strings.Repeat("input ", 10_000) + "last",
		"options": "-Dtoken=hunter3 -XX:Flags=flags", "flags": "+Old\nErrorFile=hunter4", "variable": "-misspelled=hunter5",
	})
	patch := jvm.Patch{Remove: []string{"-old", "-XX:+Old", "-misspelled=hunter5"}, Add: []string{"-Dsecret=hunter5"}}
	patched := cmdline.Parse(jdk21, []string{"@args", "@args"}, []string{"JDK_JAVA_OPTIONS=@variable"}).WithPatch(patch)
	assertEqual(t, "origin after the patch", patched.Options[2].Origin.String(), "args:3")
	var copies []string
	line, err := patched.WithCopies(func(text string) (string, error) {
		copies = append(copies, text)
		path := fmt.Sprint("copy", len(copies))
		return path, os.WriteFile(path, []byte(text), 0o600)
	})
	if err != nil {
		t.Fatal(err)
	}
	assertEqual(t, "command", slices.Concat(line.Env, line.Args), []string{"JDK_JAVA_OPTIONS=@copy3", "@copy4", "@args"})
	assertEqual(t, "options", listOptionTexts(cmdline.Parse(jdk21, line.Args, line.Env).Options), []string{
		"-XX:ErrorFile=hunter4", "-Dsecret=hunter5", "-Dpassword=hunter2 #1", "-XX:VMOptionsFile=copy2", "-Dtoken=hunter3", "-XX:Flags=copy1",
	})
	assertEqual(t, "token count of the copy", len(cmdline.SplitArgFile(copies[3])), 10_004)
}

func TestParseMemoryWithLongArgFile(t *testing.T) {
	text := "-Xmx1g Main " + strings.Repeat("input-file\n", 400_000)
	jdks.ChdirWithFiles(t, map[string]string{"args": text})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	line := cmdline.Parse(jdk21, []string{"@args"}, nil)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 3*uint64(len(text)) {
		t.Errorf("allocated %d bytes for a file of %d", allocated, len(text))
	}
	assertEqual(t, "program", line.Program, []string{"Main"})
	assertEqual(t, "IsIncomplete", line.IsIncomplete, false)
}
