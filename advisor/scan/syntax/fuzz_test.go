package syntax

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/rewrite"
	"jvet/flagdb"

	"github.com/rogpeppe/go-internal/txtar"
)

func FuzzShell(f *testing.F)      { fuzzFileKind(f, "start.sh", "start.zsh") }
func FuzzDockerfile(f *testing.F) { fuzzFileKind(f, "Dockerfile") }
func FuzzYAML(f *testing.F)       { fuzzFileKind(f, "pod.yaml", "ci.yml") }
func FuzzPom(f *testing.F)        { fuzzFileKind(f, "pom.xml") }
func FuzzSystemd(f *testing.F)    { fuzzFileKind(f, "app.service") }

func FuzzBatch(f *testing.F) { fuzzFileKind(f, "start.bat") }

func FuzzBuildFiles(f *testing.F) {
	fuzzFileKind(f, "build.gradle", "build.sbt", "start.ps1", "build.xml", "Makefile", "app.ini", "wrapper.conf", "launch.py")
}

// FuzzOptionFiles includes a name whose syntax is detected from the content.
func FuzzOptionFiles(f *testing.F) {
	fuzzFileKind(f, "jvm.options", "idea.vmoptions", "java.args", "jvm.config", "gradle.properties", ".env", "defaults")
}

// fuzzFileKind fuzzes the extraction, tracing and rewriting of files with those names. The seeds are the samples with the same extension.
func fuzzFileKind(f *testing.F, names ...string) {
	seeds := loadSamples(f)
	archives, _ := filepath.Glob("../../../testdata/repair/*.txtar")
	gateArchives, _ := filepath.Glob("../../../testdata/gate/*.txtar")
	for _, path := range append(archives, gateArchives...) {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			seeds = append(seeds, sample{name: file.Name, source: string(file.Data)})
		}
	}
	for i, name := range names {
		_, extension := extract.SplitFileName(name)
		for _, seed := range seeds {
			if base, seedExtension := extract.SplitFileName(seed.name); strings.Contains(base, strings.ToLower(name)) || extension != "" && extension == seedExtension {
				f.Add(uint8(i), seed.source)
			}
		}
	}
	f.Fuzz(func(t *testing.T, nameIndex uint8, source string) {
		checkInvariants(t, names[int(nameIndex)%len(names)], source)
	})
}

func checkInvariants(t *testing.T, name, source string) {
	doc, err := Read(name, source)
	trace, traceErr := ReadTrace(name, source)
	_, contextErr := ReadInContext(name, source, extract.Context{Release: flagdb.NewestUpdate(25), Files: fileMap{"env.sh": source}})
	for _, err := range []error{err, traceErr, contextErr} {
		if err != nil && strings.Contains(err.Error(), "runtime error") {
			t.Fatal(err)
		}
	}
	doc.IgnoreDirectives()
	options, changes := doc.Options(), planChanges(doc)
	for _, option := range options {
		if option.Offset < 0 || option.Offset >= len(source) {
			t.Fatalf("%s is at offset %d of %d", option.Text, option.Offset, len(source))
		}
	}
	assessor := rewrite.NewAssessor(trace, doc, rewrite.Environment{UsageOf: func(string) dataflow.Usage { return dataflow.Usage{} }})
	assessor.PartialGroups()
	for _, rejection := range assessor.Assess(changes).Rejections {
		if rejection.Cause.Offset < 0 || rejection.Cause.Offset > len(source) {
			t.Fatalf("%+v is outside the %d bytes of the file", rejection, len(source))
		}
	}
	after, offsets, rejections := rewrite.Apply(doc, changes)
	if err != nil || rejections != nil {
		return
	}
	if strings.Count(after.Source, "#") != strings.Count(source, "#") && !slices.ContainsFunc(options, hasHash) {
		t.Fatalf("a comment was lost:\n%s", after.Source)
	}
	for _, option := range options {
		isChanged := slices.ContainsFunc(changes, func(c rewrite.Change) bool { return c.Option.Offset == option.Offset })
		first := option.Words[0][0]
		if moved := offsets.Translate(option.Offset); !isChanged && !strings.HasPrefix(after.Source[moved:], source[first.Start:first.End]) {
			t.Fatalf("%s is not at offset %d after the rewrite:\n%s", option.Text, moved, after.Source)
		}
	}
}

func hasHash(o extract.Option) bool {
	return strings.Contains(extract.NewReferenceReplacer(o).Replace(o.Text), "#")
}
