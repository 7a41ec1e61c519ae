package extract

import (
	"slices"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/advisor/scan/toolchain"
)

// DependencyKind is a way, other than an option, in which a file depends on the JDK's release.
type DependencyKind uint8

// The kinds of Dependency.
const (
	CompilerRelease DependencyKind = iota + 1 // Text is the value of -source, -target or --release
	GradleVersion                             // Text is the wrapper's version
	JDKFile                                   // Text is the name of a toolchain.Removal
	VersionCheck                              // a version test makes the script exit on the context's release
	ShellEntrypoint                           // a container's shell starts java without exec
)

// Dependency is a position where a file depends on the JDK's release or on its launch.
type Dependency struct {
	Kind   DependencyKind
	Text   string
	Offset int
}

// AddDependency records a dependency, unless it is inside a Java version test.
func (s *Scope) AddDependency(kind DependencyKind, text string, offset int) {
	s.Doc.Budget.ConsumeBytes(len(s.Doc.Dependencies))
	if dependency := (Dependency{kind, text, offset}); s.Guard == nil && !slices.Contains(s.Doc.Dependencies, dependency) {
		s.Doc.Dependencies = append(s.Doc.Dependencies, dependency)
		s.Doc.DependsOnContext = s.Doc.DependsOnContext || kind != ShellEntrypoint
	}
}

// RecordRemovedFile records a path in text that later JDKs do not contain.
func (s *Scope) RecordRemovedFile(text sourcemap.Text) {
	if removal, index, found := toolchain.FindRemovedFile(text.String()); found {
		s.AddDependency(JDKFile, removal.Name, text.SliceFrom(index)[0].Start)
	}
}

// RecordRemovedTool records program if later JDKs do not contain it.
func (s *Scope) RecordRemovedTool(program sourcemap.Text) {
	if removal, found := toolchain.FindRemovedTool(program.String()); found {
		s.AddDependency(JDKFile, removal.Name, program[0].Start)
	}
}

// compilerReleasePattern matches the settings of javac, Gradle, sbt and Ant for a release that some javac rejects.
var compilerReleasePattern = lazyregexp.New(`(?:(?:source|target)Compatibility\s*=?\s*|\boptions\.release(?:\.set\(|\s*=\s*)` +
	`|(?s:javac.*?)(?:[\s"'](?:-source|-target|--release)["']?[\s,]+|\s(?:source|target|release)=))` +
	`["']?(?:JavaVersion\.VERSION_)?((?:1[._])?[4-7])(?:$|[^\w.])`)

// RecordCompilerRelease records the first compiler release that the statement in code sets.
func (s *Scope) RecordCompilerRelease(code sourcemap.Text) {
	if content := code.String(); toolchain.MentionsCompiler(content) {
		if m := compilerReleasePattern.Get().FindStringSubmatchIndex(content); m != nil {
			s.AddDependency(CompilerRelease, content[m[2]:m[3]], code.SliceFrom(m[2])[0].Start)
		}
	}
}

// RecordShellEntrypoint records the command of a container if it is sh -c with a script that starts java without exec.
func (s *Scope) RecordShellEntrypoint(words []sourcemap.Text) {
	for i := 1; i < len(words); i++ {
		if jvmargs.RunsScript(words[:i]) {
			s.RecordMissingExec(words[i])
			return
		}
	}
}

// lastJavaCommand matches a script whose last command is java, in the foreground.
var lastJavaCommand = lazyregexp.New(`(?:^|[;\n]|&&)\s*((?:\S*/)?java\s(?:[^;&|\n]|>&)*)\s*$`)

// RecordMissingExec is RecordShellEntrypoint for the script itself.
func (s *Scope) RecordMissingExec(script sourcemap.Text) {
	if m := lastJavaCommand.Get().FindStringSubmatchIndex(script.String()); m != nil && !strings.Contains(script.String()[m[2]:], "-version") {
		s.AddDependency(ShellEntrypoint, "", script.SliceFrom(m[2])[0].Start)
	}
}
