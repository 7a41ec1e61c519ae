package syntax

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v4"

	"jvet/advisor/scan/extract"
	"jvet/flagdb/lazyinit"
	"jvet/testdata/jdks"
)

// fileMap implements extract.Files for files that are named exactly.
type fileMap map[string]string

func (m fileMap) Resolve(_, reference string) (extract.File, bool) {
	text, found := m[reference]
	return extract.File{Path: reference, Text: text}, found
}
func (fileMap) FindConfigMaps(_, _ string) []extract.File { return nil }
func (fileMap) ListSiblings(string) []string              { return nil }

// runOracle runs a command in a directory with files, and returns its output.
func runOracle(t *testing.T, files fileMap, args ...string) string {
	if _, err := exec.LookPath(args[0]); err != nil {
		jdks.SkipOrFail(t, "%v", err)
	}
	command := exec.Command(args[0], args[1:]...)
	command.Dir, command.Env = t.TempDir(), []string{"PATH=/usr/bin:/bin", "SYSTEMD_LOG_LEVEL=debug"}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(command.Dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v", args[0], err)
	}
	return string(output)
}

// listSortedOptions returns the options of the file name, with unresolved references as they are written.
func listSortedOptions(t *testing.T, files fileMap, name string) (texts []string) {
	doc, err := ReadInContext(name, files[name], extract.Context{Files: files})
	if err != nil {
		t.Fatal(err)
	}
	for _, option := range doc.Options() {
		texts = append(texts, extract.NewReferenceReplacer(option).Replace(option.Text))
	}
	return slices.Sorted(slices.Values(texts))
}

func TestComposeInterpolationAgainstDockerCompose(t *testing.T) {
	files := fileMap{
		".env":    "STACK=2m\nYOUNG=64m\n",
		"app.env": "A_OPTS=-XX:+FromEnvFile\n",
		"docker-compose.yml": `services:
  app:
    image: app
    env_file: app.env
    environment:
      HEAP: 4g
      STACK: 9m
      B_OPTS: -Xmx${HEAP:-512m} -Xms${MIN-128m} -Xss$STACK -Xmn${YOUNG:-1m} -XX:MaxMetaspaceSize=${YOUNG:?required}
`,
	}
	var config struct {
		Services map[string]struct{ Environment map[string]string }
	}
	lazyinit.YAML.Init()
	if err := yaml.Unmarshal([]byte(runOracle(t, files, "docker-compose", "config")), &config); err != nil {
		t.Fatal(err)
	}
	environment := config.Services["app"].Environment
	expected := slices.Sorted(strings.FieldsSeq(environment["A_OPTS"] + " " + environment["B_OPTS"]))
	if diff := cmp.Diff(expected, listSortedOptions(t, files, "docker-compose.yml")); diff != "" || len(expected) != 6 {
		t.Errorf("%q (-docker-compose +jvet):\n%s", expected, diff)
	}
}

func TestUnitParsingAgainstSystemd(t *testing.T) {
	files := fileMap{"app.service": `[Service]
Environment="A_OPTS=-XX:+Reset"
Environment=
Environment=HEAP=1g "B_OPTS=-Xmx${HEAP} -XX:+Quoted" \
  C_OPTS=-XX:+Continued
ExecStart=/bin/env java -XX:+ResetCommand Main
ExecStart=
ExecStart=/bin/env java -XX:+Command Main
`}
	// At the debug level, verify prints the unit as systemd has parsed it.
	dump := runOracle(t, files, "systemd-analyze", "verify", "./app.service")
	expected := regexp.MustCompile(`-X\S+`).FindAllString(dump, -1)
	slices.Sort(expected)
	if diff := cmp.Diff(expected, listSortedOptions(t, files, "app.service")); diff != "" || len(expected) != 4 {
		t.Errorf("%q (-systemd +jvet):\n%s", expected, diff)
	}
}
