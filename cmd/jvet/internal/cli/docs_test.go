package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jvet/advisor/report"
	"jvet/cmd/jvet/internal/config"
	"jvet/cmd/jvet/internal/tune"
	"jvet/testdata/jdks"
)

func listDocPages(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob(jdks.TestdataPath("..", "docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no pages", err)
	}
	return append(paths, jdks.TestdataPath("..", "README.md"), jdks.TestdataPath("..", "CONTRIBUTING.md"))
}

// assertDocCurrent compares the page at path with want, or rewrites it if -update is set.
func assertDocCurrent(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(jdks.ReadText(t, path), want); diff != "" {
		t.Errorf("%s is out of date; run make docs:\n%s", filepath.Base(path), diff)
	}
}

// A transcript of a command that launches nothing runs in the project root.
func TestDocsTranscripts(t *testing.T) {
	transcript := regexp.MustCompile("(?m)^\\$ (jvet (?:analyze|check|compare|env|explain|size) .*)\n((?:.*\n)*?)```")
	for _, path := range listDocPages(t) {
		assertDocCurrent(t, path, transcript.ReplaceAllStringFunc(jdks.ReadText(t, path), func(block string) string {
			command := transcript.FindStringSubmatch(block)[1]
			shell := exec.Command("sh", "-c", command)
			shell.Dir, shell.Env = jdks.TestdataPath(".."), []string{jdks.CoverageEnv(), "PATH=" + filepath.Dir(jdks.BuildJvet(t)) + ":" + os.Getenv("PATH")}
			output, _ := shell.CombinedOutput() // a finding is status 1
			return "$ " + command + "\n" + string(output) + "```"
		}))
	}
}

func TestDocsFlagAndSettingNames(t *testing.T) {
	for _, path := range listDocPages(t) {
		text := jdks.ReadText(t, path)
		for _, entry := range commandFactories {
			known := []string{"help"}
			for _, flag := range entry.build().Flags {
				known = append(known, flag.Names()...)
			}
			for _, use := range regexp.MustCompile("jvet "+entry.name+"( [^`|#\n]*)").FindAllStringSubmatch(text, -1) {
				own, _, _ := strings.Cut(use[1], " -- ")
				for _, flag := range regexp.MustCompile(` --([a-z-]+)`).FindAllStringSubmatch(own, -1) {
					if !slices.Contains(known, flag[1]) {
						t.Errorf("%s: jvet %s has no --%s", filepath.Base(path), entry.name, flag[1])
					}
				}
			}
		}
		for _, variable := range regexp.MustCompile(config.VariablePrefix+`([A-Z_]+)`).FindAllStringSubmatch(text, -1) {
			if _, known := config.FindDeclaration(variable[1]); !known && variable[0] != config.ConfigFile.Variable() {
				t.Errorf("%s: %s is not a setting", filepath.Base(path), variable[0])
			}
		}
	}
}

func TestDocsLinks(t *testing.T) {
	for _, path := range listDocPages(t) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(jdks.ReadText(t, path), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			heading := regexp.MustCompile(`(?mi)^#+ ` + strings.ReplaceAll(link[2], "-", `\W+`))
			if text, err := os.ReadFile(target); err != nil || link[2] != "" && !heading.Match(text) {
				t.Errorf("%s: broken link %s", filepath.Base(path), link[0])
			}
		}
	}
}

func TestDocsJSONKeys(t *testing.T) {
	page := jdks.ReadText(t, jdks.TestdataPath("..", "docs", "json.md"))
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
			typ = typ.Elem()
		}
		if typ.Kind() != reflect.Struct || seen[typ] {
			return
		}
		seen[typ] = true
		for field := range typ.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if key == "-" {
				continue
			}
			if key != "" && !strings.Contains(page, "`"+key+"`") {
				t.Errorf("docs/json.md does not name %s, of %s", key, typ)
			}
			visit(field.Type)
		}
	}
	for _, document := range []reflect.Type{
		reflect.TypeFor[repairedCommandLine](), reflect.TypeFor[report.Environment](), reflect.TypeFor[report.Comparison](), reflect.TypeFor[tune.Result](),
		reflect.TypeFor[report.MergedSizing](),
	} {
		visit(document)
	}
}

func TestDocsAlertRules(t *testing.T) {
	path := jdks.TestdataPath("..", "docs", "alerts.yml")
	if output, err := exec.Command(jdks.RequireTool(t, "promtool"), "check", "rules", path).CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%s", err, output)
	}
	reference := jdks.ReadText(t, jdks.TestdataPath("..", "docs", "reports.md"))
	for _, metric := range regexp.MustCompile(`jvet_(\w+)`).FindAllStringSubmatch(jdks.ReadText(t, path), -1) {
		if !regexp.MustCompile("`" + metric[1] + "[`{]").MatchString(reference) {
			t.Errorf("%s is not a documented metric", metric[0])
		}
	}
}
