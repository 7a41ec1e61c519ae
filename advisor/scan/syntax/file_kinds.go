package syntax

import (
	"path/filepath"
	"slices"
	"strings"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/toolchain"

	"jvet/flagdb/match"
)

// This file classifies files by name, to skip those whose options no JVM receives.

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// isDocumentation reports whether a file is prose, a log, a patch or a backup.
func isDocumentation(name, ext string) bool {
	switch ext {
	case ".md", ".mdx", ".markdown", ".adoc", ".asciidoc", ".rst", ".txt", ".html", ".htm", ".jsp", ".apt", ".textile", ".tex", ".org", ".wiki", ".pod", ".man", ".1", ".ipynb",
		".sarif", ".log", ".out", ".csv", ".tsv", ".patch", ".diff", ".bak", ".orig", ".rej":
		return true
	}
	return match.AnyPrefix(name, "readme", "change", "news", "history", "release-notes", "release_notes", "releasenotes", "license", "notice", "todo", "faq", "hs_err") || containsAny(name, ".log.", ".apt.", ".md.")
}

// IsReport reports whether a file is a JSON report or a baseline of jvet, whose findings quote options.
func IsReport(file, content string) bool {
	return strings.HasPrefix(content, "{") && !IsKnownName(file) && strings.Contains(content, `"findings":`) && strings.Contains(content, `"rule":`)
}

func isOptionsText(name, ext string) bool {
	return ext == ".txt" && (strings.Contains(name, "arg") || strings.Contains(name, "opt") || jvmargs.MentionsJava(name))
}

// IsSourceCode reports whether file is in a compiled language, or is a binary or an image.
func IsSourceCode(file string) bool {
	switch filepath.Ext(file) {
	case ".java", ".kt", ".go", ".c", ".cc", ".cpp", ".h", ".hpp", ".rs", ".cs", ".swift", ".proto", ".thrift", ".sql", ".css", ".scss", ".tsx", ".jsx", ".vue", ".map",
		".class", ".jar", ".war", ".ear", ".zip", ".gz", ".tgz", ".so", ".dll", ".exe", ".png", ".jpg", ".gif", ".svg", ".ico", ".pdf", ".woff", ".woff2", ".ttf":
		return true
	case ".scala":
		return !strings.EqualFold(filepath.Base(file), "build.scala")
	}
	return false
}

// isOtherLanguage reports whether ext identifies a syntax whose first line may resemble that of a shell script or a Dockerfile.
func isOtherLanguage(ext string) bool {
	return slices.Contains([]string{".py", ".rb", ".pl", ".js", ".ts", ".groovy", ".lua", ".php", ".toml", ".tf", ".tfvars", ".hcl", ".nomad", ".json", ".xml", ".bzl", ".bazel", ".nix", ".spec"}, ext)
}

// IsFixtureDirectory reports whether directory, a path relative to the scanned one, contains the inputs of tests.
func IsFixtureDirectory(directory string) bool {
	return containsAny(formatDirectory(directory), "/test/resources/", "/testdata/", "/test-data/", "/test-files/", "/fixtures/", "/__snapshots__/")
}

// IsExampleDirectory is IsFixtureDirectory that also accepts tests, documentation and web assets.
func IsExampleDirectory(directory string) bool {
	return IsFixtureDirectory(directory) ||
		containsAny(formatDirectory(directory), "/src/test/", "/doc/", "/docs/", "/xdoc/", "/xdocs/", "/docbkx/", "/src/site/", "/surefire-reports/", "/assets/", "/static/")
}

// IsTestData reports whether file, a path relative to the scanned directory, is JSON below a directory of tests.
func IsTestData(file string) bool {
	return filepath.Ext(file) == ".json" && containsAny(formatDirectory(filepath.Dir(file)), "/test/", "/tests/")
}

func formatDirectory(directory string) string {
	return "/" + strings.ToLower(filepath.ToSlash(directory)) + "/"
}

func isPom(name string) bool {
	return strings.HasSuffix(name, ".xml") && (strings.HasPrefix(name, "pom") || strings.HasSuffix(name, "pom.xml"))
}

func isDockerfile(name, ext string) bool {
	return ext == ".dockerfile" || ext == ".containerfile" || match.AnyPrefix(name, "dockerfile", "containerfile")
}

// IsWindowsScript reports whether file is a batch file or a PowerShell script.
func IsWindowsScript(file string) bool {
	_, ext := extract.SplitFileName(file)
	return ext == ".bat" || ext == ".cmd" || ext == ".ps1"
}

// MayContainOptions reports whether a directory scan should open file.
func MayContainOptions(file string) bool {
	name, ext := extract.SplitFileName(file)
	return IsKnownName(file) || !IsSourceCode(name) && (!isDocumentation(name, ext) || isOptionsText(name, ext))
}

// MayHaveKnownSyntax reports whether HasKnownSyntax may hold for file, before its content is read.
func MayHaveKnownSyntax(file string) bool {
	_, ext := extract.SplitFileName(file)
	return !isOtherLanguage(ext) || IsKnownName(file)
}

// MayDependOnJDK reports whether a file that does not mention a JVM may still have a finding: an old image or
// build tool, a removed tool, or options from a file that it names. It is a fast prefilter.
func MayDependOnJDK(file, text string) bool {
	switch name, ext := extract.SplitFileName(file); {
	case isPom(name):
		return hasOldReleaseElement(text) || strings.Contains(text, ".jar") && containsAny(text, "tools.jar", "rt.jar")
	case ext == ".properties":
		return strings.Contains(text, "distributionUrl")
	case ext == ".yaml" || ext == ".yml" || isDockerfile(name, ext):
		return namesJDKImage(text) || containsAny(text, "/java", "jvet") && strings.Contains(text, "_OPTS") || containsAny(text, "envFrom", "env_file") && !extract.HasAction(text)
	}
	return toolchain.MentionsCompiler(text) || toolchain.MentionsRemoval(text) || strings.Contains(text, "EnvironmentFile")
}

// MayFollowFiles reports whether a file may name another whose options it uses. It is a fast prefilter.
func MayFollowFiles(file, text string) bool {
	switch name, ext := extract.SplitFileName(file); {
	case ext == ".yaml" || ext == ".yml":
		return containsAny(text, "envFrom", "env_file", "configMapKeyRef", "services:", " @", `"@`)
	case ext == ".xml" || ext == ".properties" || isPom(name):
		return false
	}
	return true
}

// hasOldReleaseElement reports whether an XML element in text contains only 5, 6 or 7, with or without "1." in front.
func hasOldReleaseElement(text string) bool {
	for _, end := range []string{"5<", "6<", "7<"} {
		for before, rest, found := strings.Cut(text, end); found; before, rest, found = strings.Cut(rest, end) {
			if strings.HasSuffix(strings.TrimSuffix(before, "1."), ">") {
				return true
			}
		}
	}
	return false
}

// namesJDKImage reports whether a line of text may name the image of a JDK.
func namesJDKImage(text string) bool {
	for line := range strings.Lines(text) {
		if (strings.Contains(line, "image:") || match.AnyPrefix(line, "FROM", "from", "ARG")) && containsAny(line, "jdk", "jre", "java", "temurin", "corretto", "sapmachine", "semeru", "dragonwell") {
			return true
		}
	}
	return false
}
