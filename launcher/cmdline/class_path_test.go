package cmdline

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"jvet/flagdb"
	"jvet/testdata/jdks"
)

func TestListClassPath(t *testing.T) {
	for _, test := range []struct{ args, env, expected string }{
		{"Main", "", "."},
		{"Main", "CLASSPATH=a.jar", "a.jar"},
		{"-cp a.jar --class-path b.jar Main", "CLASSPATH=c.jar", "b.jar"},
		{"--class-path=a.jar -classpath b.jar::c Main", "", "b.jar . c"},
		{"--class-path=a.jar Main -cp b.jar", "", "a.jar"},
		{"Main", "JDK_JAVA_OPTIONS=-cp a.jar", "a.jar"},
		{"-cp a.jar -jar b.jar", "", "b.jar"},
		{"-p mods -m app/Main", "", ""},
	} {
		line := Parse(flagdb.Newest(), strings.Fields(test.args), []string{test.env})
		if actual := strings.Join(line.ListClassPath(), " "); actual != test.expected {
			t.Errorf("%s java %s: class path %q, expected %q", test.env, test.args, actual, test.expected)
		}
	}
}

func TestClassPathWildcardOrder(t *testing.T) {
	java := jdks.RequireJava(t, 21)
	t.Chdir(t.TempDir())
	for _, name := range strings.Fields("m.jar z.JAR a.jar .hidden.jar b.Jar c.zip k.jar") {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{"-cp", "./*:missing/*:*", "-XshowSettings:properties", "-version"}
	output, _ := exec.Command(java, args...).CombinedOutput()
	expected := "java.class.path = " + strings.Join(Parse(flagdb.Newest(), args, nil).ListClassPath(), " ") + " java.class.version"
	if !strings.Contains(strings.Join(strings.Fields(string(output)), " "), expected) {
		t.Errorf("expected %q in:\n%s", expected, output)
	}
}
