// Package cmdline collects a JVM's options from all sources, applies patches to them, and rebuilds the command.
package cmdline

import (
	"slices"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// CommandLine is a parsed java invocation.
type CommandLine struct {
	Args, Env []string // as passed to java; Args excludes argv[0]
	// EditedFiles maps the path of each options file that a patch changed to its new text. Files on disk are never
	// modified, so call WithCopies or WithInlinedFiles before passing such a command line to java.
	EditedFiles map[string]string
	// Options contains the options of all sources, in the order in which the JVM reads them. It includes a mistyped
	// option that java would parse as the main class, which also has a diagnostic. It excludes -cp, -jar and -version.
	Options []jvm.Option
	// Program is the main class, source file, "-jar FILE" or "-m MODULE", and is empty if there is none, as with
	// -version. AppArgs contains the program's arguments; those from an @file are truncated at maxFileTokens.
	Program, AppArgs []string
	// AppOrigins contains the origin of each element of AppArgs.
	AppOrigins []jvm.Origin
	// IsIncomplete is set if part of the input was not read, such as an @file that is a pipe. That file may name the
	// program, so Program is then its @path.
	IsIncomplete bool
	// Diagnostics contains the errors found during parsing, such as a missing @file.
	Diagnostics []hotspot.Diagnostic

	classPath string  // the value of the last -cp or --class-path
	layout    *layout // nil unless the value comes from Parse or ParseEdited
}

// Parse parses args and env as the launcher and JVM of release would. An unknown release is treated as the latest.
func Parse(release flagdb.Release, args, env []string) CommandLine {
	return ParseEdited(release, args, env, nil)
}

// ParseEdited is like Parse, but uses the text in editedFiles instead of the files on disk.
func ParseEdited(release flagdb.Release, args, env []string, editedFiles map[string]string) CommandLine {
	p := newParser(release)
	p.canReadFiles = true
	p.line.Args, p.line.Env, p.line.EditedFiles, p.line.layout = args, env, editedFiles, &p.layout
	p.parseVariable(jvm.ToolOptions, env)
	if p.isJDK9OrLater() {
		p.parseVariable(jvm.JDKOptions, env)
	}
	p.parseSource(jvm.CommandLine, jvm.NewOptions(args...))
	p.parseVariable(jvm.OverrideOptions, env)
	return p.buildCommandLine()
}

// ParseTokens parses tokens found in a script or a log. A token whose origin has no source belongs to the command line.
// It reads no files, so a reference to one sets IsIncomplete.
func ParseTokens(release flagdb.Release, tokens []jvm.Option) CommandLine {
	p := newParser(release)
	for _, source := range sources {
		var sourceTokens []jvm.Option
		for _, token := range tokens {
			if token.Origin.Source == source || token.Origin.Source == "" && source == jvm.CommandLine {
				sourceTokens = append(sourceTokens, token)
			}
		}
		if source != jvm.JDKOptions || p.isJDK9OrLater() {
			p.parseSource(source, sourceTokens)
		}
	}
	return p.buildCommandLine()
}

var sources = [...]jvm.Source{jvm.ToolOptions, jvm.JDKOptions, jvm.CommandLine, jvm.OverrideOptions}

// Getenv returns the value of the variable name in l.Env.
func (l CommandLine) Getenv(name string) string { return lookupEnv(l.Env, name) }

func lookupEnv(env []string, name string) string {
	if i := slices.IndexFunc(env, func(entry string) bool { return definesVariable(entry, name) }); i >= 0 {
		return env[i][len(name)+1:]
	}
	return ""
}

func definesVariable(entry, name string) bool {
	return len(entry) > len(name) && entry[len(name)] == '=' && strings.HasPrefix(entry, name)
}

// Evaluate returns the outcome that the model predicts for l on target, merged with l.Diagnostics.
func (l CommandLine) Evaluate(target hotspot.Target) hotspot.Outcome {
	outcome := hotspot.Evaluate(target, l.Options)
	if target.VM == flagdb.OpenJ9VM {
		return outcome // OpenJ9 has different parsing rules
	}
	hasParseDiagnostic := make(map[jvm.Option]bool, len(l.Diagnostics))
	for _, diagnostic := range l.Diagnostics {
		hasParseDiagnostic[diagnostic.Option] = true
		if diagnostic.Verdict == flagdb.Fails || outcome.Verdict == flagdb.Starts {
			outcome.Verdict = diagnostic.Verdict
		}
	}
	if l.IsIncomplete && outcome.Verdict != flagdb.Fails {
		outcome.Verdict = flagdb.Unknown
	}
	modelDiagnostics := slices.DeleteFunc(outcome.Diagnostics, func(f hotspot.Diagnostic) bool { return hasParseDiagnostic[f.Option] })
	outcome.Diagnostics = slices.Concat(l.Diagnostics, modelDiagnostics)
	return outcome
}
