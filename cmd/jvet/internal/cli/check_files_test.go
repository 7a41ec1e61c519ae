package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"jvet/flagdb/lazyinit"
	"jvet/testdata/jdks"
)

// parseUpgradeCommands returns the java command of each file of testdata/upgrade, parsed independently of jvet.
func parseUpgradeCommands(t *testing.T, directory, java string) map[string]*exec.Cmd {
	var entrypoint []string
	_, list, _ := strings.Cut(jdks.ReadText(t, directory, "Dockerfile"), "ENTRYPOINT")
	if err := json.Unmarshal([]byte(strings.ReplaceAll(list, "\\\n", "")), &entrypoint); err != nil {
		t.Fatal(err)
	}
	var deployment struct {
		Spec struct {
			Template struct {
				Spec struct {
					Containers []struct{ Env []struct{ Value string } }
				}
			}
		}
	}
	lazyinit.YAML.Init()
	if err := yaml.Unmarshal([]byte(jdks.ReadText(t, directory, "deployment.yaml")), &deployment); err != nil {
		t.Fatal(err)
	}
	noop := []string{"-cp", jdks.CompileClasses(t), "Noop"}
	commands := map[string]*exec.Cmd{
		"start.sh":        exec.Command("sh", "start.sh"),
		"Dockerfile":      exec.Command(java, slices.Concat(entrypoint[1:len(entrypoint)-2], noop)...),
		"deployment.yaml": exec.Command(java, slices.Concat(strings.Fields(deployment.Spec.Template.Spec.Containers[0].Env[0].Value), noop)...),
	}
	for _, command := range commands {
		command.Dir, command.Env = directory, []string{"JAVA=" + java, "CLASSES=" + jdks.CompileClasses(t)}
	}
	return commands
}

func TestRepairedFilesOnJDK25(t *testing.T) {
	java8, java25, directory := jdks.RequireJava(t, 8), jdks.RequireJava(t, 25), t.TempDir()
	if err := os.CopyFS(directory, os.DirFS(jdks.TestdataPath("upgrade"))); err != nil {
		t.Fatal(err)
	}
	for name, command := range parseUpgradeCommands(t, directory, java8) {
		if out, err := command.CombinedOutput(); err != nil {
			t.Errorf("%s does not start JDK 8: %s", name, out)
		}
	}
	for name, command := range parseUpgradeCommands(t, directory, java25) {
		if command.Run() == nil {
			t.Errorf("%s starts JDK 25 before the repair", name)
		}
	}
	// --fix writes no option that the image's JDK rejects, so update the image first.
	dockerfile := strings.Replace(jdks.ReadText(t, directory, "Dockerfile"), "temurin:8-jre", "temurin:25-jre", 1)
	if err := os.WriteFile(filepath.Join(directory, "Dockerfile"), []byte(dockerfile), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(jdks.BuildJvet(t), "check", "--from", "8", "--jdk", "25", "--fix", directory).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, command := range parseUpgradeCommands(t, directory, java25) {
		log := filepath.Join(directory, "gc.log")
		_ = os.Remove(log)
		if out, err := command.CombinedOutput(); err != nil || len(out) > 0 {
			t.Errorf("%s: %v: %s\n%s", name, err, out, jdks.ReadText(t, directory, name))
		} else if !strings.Contains(jdks.ReadText(t, log), "Using ") {
			t.Errorf("%s no longer logs to its file", name)
		}
	}
	if secondDiff, err := exec.Command(jdks.BuildJvet(t), "check", "--jdk", "25", "--diff", directory).Output(); err != nil || len(secondDiff) > 0 {
		t.Errorf("a second repair: %v\n%s", err, secondDiff)
	}
}

func TestCheckDebianStartScripts(t *testing.T) {
	for _, directory := range []string{"/usr/share/tomcat10/bin", "/usr/libexec/tomcat10", "/usr/share/maven/bin", "/usr/share/zookeeper/bin"} {
		if _, err := os.Stat(directory); err != nil {
			jdks.SkipOrFail(t, "%v", err)
		}
		out, err := exec.Command(jdks.BuildJvet(t), "check", "--jdk", "17", directory).CombinedOutput()
		// JDK 17 does warn about the Security Manager of Tomcat's -security mode.
		otherOutput := strings.ReplaceAll(string(out), "warning: JDK 17 warns about -Djava.security.manager", "")
		if err != nil || !strings.Contains(otherOutput, " checked") || strings.Contains(otherOutput, "warning:") {
			t.Errorf("%s: %v: %s", directory, err, out)
		}
	}
}

// writeRepository writes 10,000 files. Every interval-th file has JDK 8 options, with a unique log name.
func writeRepository(b *testing.B, interval int) (root string) {
	withOptions := []string{"start.sh", "Dockerfile", "deployment.yaml"}
	others := [][2]string{
		{"Main.java", strings.Repeat("// A line of source code.\n", 200)},
		{"service.yaml", strings.Repeat("---\napiVersion: v1\nkind: Service\nmetadata:\n  name: orders\n", 20)},
		{"build.sh", "#!/bin/sh\n" + strings.Repeat("cp -r target/classes \"$OUT\"\n", 50)},
		{"pom.xml", "<project>\n" + strings.Repeat("<dependency><artifactId>a-library</artifactId></dependency>\n", 80) + "</project>\n"},
	}
	root = b.TempDir()
	for i := range 10_000 {
		name, content := others[i%len(others)][0], others[i%len(others)][1]
		if i%interval == 0 {
			name = withOptions[i%len(withOptions)]
			content = strings.ReplaceAll(jdks.ReadText(b, jdks.TestdataPath("upgrade", name)), "gc.log", fmt.Sprintf("gc%d.log", i))
		}
		directory := filepath.Join(root, fmt.Sprint("module", i/20))
		if err := errors.Join(os.MkdirAll(directory, 0o700), os.WriteFile(filepath.Join(directory, fmt.Sprint(i, ".", name)), []byte(content), 0o600)); err != nil {
			b.Fatal(err)
		}
	}
	return root
}

func BenchmarkCheckFiles(b *testing.B) {
	for _, interval := range []int{100, 10} {
		b.Run(fmt.Sprintf("1 in %d to repair", interval), func(b *testing.B) {
			root, jvet := writeRepository(b, interval), jdks.BuildJvet(b)
			for b.Loop() {
				command := exec.Command(jvet, "check", "--from", "8", "--jdk", "25", root)
				if _ = command.Run(); command.ProcessState.ExitCode() != 1 {
					b.Fatal(command.ProcessState)
				}
				b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "cpu-s")
			}
		})
	}
}
