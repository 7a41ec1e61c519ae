// Package syntax selects the reader for a file. Each syntax is a subpackage that exports an extract.Reader.
//
// To add a syntax, create its package, list it in selectByName or selectByContent, and add a sample
// to testdata/scan. Package properties is the smallest example.
package syntax

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/advisor/scan/syntax/batch"
	"jvet/advisor/scan/syntax/dockerfile"
	"jvet/advisor/scan/syntax/dotenv"
	"jvet/advisor/scan/syntax/inifile"
	"jvet/advisor/scan/syntax/literals"
	"jvet/advisor/scan/syntax/makefile"
	"jvet/advisor/scan/syntax/maven"
	"jvet/advisor/scan/syntax/optionsfile"
	"jvet/advisor/scan/syntax/properties"
	"jvet/advisor/scan/syntax/shell"
	"jvet/advisor/scan/syntax/systemd"
	"jvet/advisor/scan/syntax/xmlfile"
	"jvet/advisor/scan/syntax/yamlfile"
)

// Read finds the options in source, in the syntax that path or the first line indicates.
// After an error, the document contains what was read before it.
func Read(path, source string) (*extract.Document, error) {
	return ReadInContext(path, source, extract.Context{})
}

// ReadInContext is Read with version conditions evaluated, and other files followed, as far as context allows.
func ReadInContext(path, source string, context extract.Context) (*extract.Document, error) {
	return extract.Parse(path, source, selectReader, context)
}

// ReadTrace builds the data-flow graph of source. After an error, the unparsed text counts as an unknown use.
func ReadTrace(path, source string) (*dataflow.Trace, error) {
	return extract.ParseTrace(path, source, selectReader)
}

// selectKnownReader returns the reader for a syntax that the name of file or the start of content identifies, or nil.
func selectKnownReader(file, content string) extract.Reader {
	if reader := selectByName(file); reader != nil || content == "" {
		return reader
	}
	if _, ext := extract.SplitFileName(file); isOtherLanguage(ext) || !isConfigurationText(file, content) {
		return nil
	}
	return selectByContent(content)
}

func isConfigurationText(file, content string) bool {
	name, ext := extract.SplitFileName(file)
	return (!isDocumentation(name, ext) || isOptionsText(name, ext)) && !IsSourceCode(name) && !strings.ContainsRune(content, 0)
}

// selectReader is selectKnownReader with a search of any other text that has an option.
func selectReader(file, content string) extract.Reader {
	if reader := selectKnownReader(file, content); reader != nil {
		return reader
	}
	switch _, ext := extract.SplitFileName(file); {
	case ext == ".txt" || !jvmargs.MentionsOption(content) || !isConfigurationText(file, content):
		return nil
	case strings.HasPrefix(content, "<?xml") || ext == ".xml":
		return xmlfile.Read
	case slices.Contains([]string{".conf", ".cfg", ".cnf"}, ext):
		return inifile.Read
	}
	return literals.ReadUnknown
}

// selectByName returns the reader for the name of file, or nil.
func selectByName(file string) extract.Reader {
	name, ext := extract.SplitFileName(file)
	directoryExt := path.Ext(path.Dir(filepath.ToSlash(file)))
	switch {
	case slices.Contains([]string{".sh", ".bash", ".ksh", ".zsh"}, ext) || name == "procfile" || name == ".mavenrc" || name == ".envrc":
		return shell.Read
	case ext == ".yaml" || ext == ".yml":
		return yamlfile.Read
	case ext == ".service" || ext == ".conf" && directoryExt == ".d" && strings.Contains(file, ".service.d"):
		return systemd.Read
	case isPom(name):
		return maven.Read
	case ext == ".properties" || ext == ".conf" && strings.Contains(name, "wrapper"):
		return properties.Read
	case ext == ".vmoptions" || ext == ".options" && strings.Contains(strings.ToLower(file), "jvm"):
		return optionsfile.ReadLines
	case slices.Contains([]string{".args", ".argfile", ".argsfile", ".jvmopts", ".sbtopts", ".jvmargs"}, ext) || name == "jvm.config":
		return optionsfile.ReadArgFile
	case ext == ".bat" || ext == ".cmd":
		return batch.Read
	case ext == ".ps1" || ext == ".psm1":
		return literals.ReadPowerShell
	case ext == ".gradle" || ext == ".sbt" || strings.HasSuffix(name, ".gradle.kts") || name == "jenkinsfile" || name == "build.scala":
		return literals.ReadBuildScript
	case ext == ".mk" || strings.HasSuffix(name, "makefile") || name == "makefile.am":
		return makefile.Read
	case ext == ".ini" || ext == ".mod" && name != "go.mod":
		return inifile.Read
	case ext == ".xml" && (strings.Contains(name, "build") || strings.HasPrefix(name, "ant")):
		return xmlfile.Read
	case isDocumentation("", ext) || IsSourceCode(name) || ext == ".py" || ext == ".dockerignore":
		return nil
	case ext == ".env" || strings.HasPrefix(name, ".env."):
		return readSettingsFile
	case isDockerfile(name, ext):
		return dockerfile.Read
	}
	return nil
}

var (
	leadingComments = lazyregexp.New(`^(\s*#.*)*\s*`)
	shellLine       = lazyregexp.New(`^(\w+=|(export|if|set|source|\.|cd|java|exec|nohup)\s)`)
	fromLine        = lazyregexp.New(`^(?i:FROM|ARG)\s+\S`)
)

// selectByContent returns the reader for the start of source, or nil.
func selectByContent(source string) extract.Reader {
	if strings.HasPrefix(source, "#!") {
		if shell.HasShebang(source) {
			return shell.Read
		}
		return nil
	}
	switch code := source[len(leadingComments.Get().FindString(source)):]; {
	case jvmargs.IsJVMOption(code) || strings.HasPrefix(code, "-D") || strings.HasPrefix(code, "-server") || strings.HasPrefix(code, "-cp"):
		return optionsfile.ReadArgFile
	case fromLine.Get().MatchString(code) && !strings.HasPrefix(code, "From"):
		return dockerfile.Read
	case strings.HasPrefix(code, "[Unit]") || strings.HasPrefix(code, "[Service]"):
		return systemd.Read
	case strings.Contains(code, "\nwrapper.java.") || strings.HasPrefix(code, "wrapper."):
		return properties.Read
	case shellLine.Get().MatchString(code):
		return readSettingsFile
	}
	return nil
}

// IsKnownName reports whether the name of file identifies a supported syntax.
func IsKnownName(file string) bool { return selectByName(file) != nil }

// HasKnownSyntax reports whether the name of file, or the start of its content, identifies a supported syntax.
func HasKnownSyntax(file, content string) bool { return selectKnownReader(file, content) != nil }

// IsSupported reports whether Read parses or searches file.
func IsSupported(file, content string) bool { return selectReader(file, content) != nil }

var shellSyntaxPattern = lazyregexp.New(`(?m)^\s*(if|case|for|test|java|exec|nohup|\[\[?)\s|^\s*\w+\+=`)

// readSettingsFile reads .env and files such as /etc/default/tomcat, as shell scripts only if they use shell syntax.
func readSettingsFile(s *extract.Scope, name string, source sourcemap.Text) error {
	if shellSyntaxPattern.Get().MatchString(source.String()) {
		return shell.Read(s, name, source)
	}
	return dotenv.Read(s, name, source)
}
