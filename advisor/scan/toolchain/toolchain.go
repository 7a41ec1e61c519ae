// Package toolchain knows which files, tools, compiler releases and Gradle versions each JDK supports.
package toolchain

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
)

// Removal is a file or a tool that later JDKs do not contain.
type Removal struct {
	Name        string
	Release     int // the first release without it
	Alternative string
}

// ModularImageRelease is the first JDK without jre/, rt.jar and tools.jar (JEP 220).
const ModularImageRelease = 9

var removedFiles = []Removal{
	{"tools.jar", ModularImageRelease, "Delete the reference: its classes are in modules such as jdk.compiler and jdk.attach."},
	{"rt.jar", ModularImageRelease, "Delete the reference: its classes are in the JDK's modules. To compile for JDK 8, use --release 8."},
	{"jre/", ModularImageRelease, "Delete jre/ from the path: bin, lib and conf are directly in the JDK's directory."},
}

var removedTools = []Removal{
	{"jhat", 9, "Use a heap analyzer such as Eclipse MAT."},
	{"native2ascii", 9, "Resource bundles are read as UTF-8."},
	{"extcheck", 9, "The extension mechanism was removed."},
	{"javah", 10, "Use javac -h."},
	{"policytool", 10, "Edit the policy file as text."},
	{"wsimport", 11, "Use the tool from Eclipse Metro."},
	{"wsgen", 11, "Use the tool from Eclipse Metro."},
	{"xjc", 11, "Use the tool from the JAXB reference implementation."},
	{"schemagen", 11, "Use the tool from the JAXB reference implementation."},
	{"idlj", 11, "Use the tool from the GlassFish ORB."},
	{"orbd", 11, "Use the tool from the GlassFish ORB."},
	{"tnameserv", 11, "Use the tool from the GlassFish ORB."},
	{"appletviewer", 11, "Applets are no longer supported."},
	{"pack200", 14, "Distribute plain jars."},
	{"unpack200", 14, "Distribute plain jars."},
	{"jjs", 15, "Use the standalone Nashorn or GraalJS."},
	{"rmic", 15, "RMI generates stubs at run time."},
	{"rmid", 17, "RMI Activation was removed."},
}

// jdkPath matches a path in a JDK that the file does not name by release, unlike /usr/lib/jvm/java-8/jre.
var jdkPath = lazyregexp.New(`(?i)(?:(?:java|jdk|jre)[_.]?(?:home|dir|path)[}%)"']*(?:[/\\]+\.\.)?|default-java)[/\\]+(?:(jre)\b|lib[/\\]+(tools\.jar|rt\.jar))`)

// FindRemovedFile returns the first JDK file in text that a later release lacks, and the index of its path.
func FindRemovedFile(text string) (removal Removal, index int, found bool) {
	if !mentionsFile(text) {
		return Removal{}, 0, false
	}
	m := jdkPath.Get().FindStringSubmatchIndex(text)
	if m == nil {
		return Removal{}, 0, false
	}
	index = max(m[2], m[4])
	removal, found = Lookup(strings.Replace(strings.ToLower(text[index:m[1]]), "jre", "jre/", 1))
	return removal, index, found
}

// FindRemovedTool returns the removed tool that the command at program runs.
func FindRemovedTool(program string) (Removal, bool) {
	directory, name := path.Split(strings.ReplaceAll(strings.Trim(program, `"'`), `\`, "/"))
	if lower := strings.ToLower(directory); lower != "" && !strings.Contains(lower, "java") && !strings.Contains(lower, "jdk") {
		return Removal{}, false // a copy of the tool that does not come from the JDK
	}
	return findByName(removedTools, strings.TrimSuffix(name, ".exe"))
}

// Lookup returns the removed file or tool with name.
func Lookup(name string) (Removal, bool) {
	return findByName(slices.Concat(removedFiles, removedTools), name)
}

func findByName(removals []Removal, name string) (Removal, bool) {
	if i := slices.IndexFunc(removals, func(r Removal) bool { return r.Name == name }); i >= 0 {
		return removals[i], true
	}
	return Removal{}, false
}

func mentionsFile(text string) bool {
	return strings.Contains(text, "jre") || strings.Contains(text, "tools.jar") || strings.Contains(text, "rt.jar")
}

// MentionsRemoval reports whether text may refer to a removed file or tool. It is a fast prefilter.
func MentionsRemoval(text string) bool {
	return mentionsFile(text) || slices.ContainsFunc(removedTools, func(r Removal) bool { return strings.Contains(text, r.Name) })
}

// OldestCompilerRelease returns the oldest value of --release, -source and -target that the javac of major accepts.
func OldestCompilerRelease(major int) int {
	switch {
	case major >= 20:
		return 8
	case major >= 12:
		return 7
	case major >= 9:
		return 6
	}
	return 1
}

// ParseCompilerRelease returns the release of "1.7", "1_7" or "7", or 0.
func ParseCompilerRelease(text string) int {
	release, _ := strconv.Atoi(strings.TrimPrefix(strings.ReplaceAll(text, "_", "."), "1."))
	return release
}

// oldestGradleVersions lists the first Gradle version that runs on each JDK from firstGradleJDK, according to
// https://docs.gradle.org/current/userguide/compatibility.html.
var oldestGradleVersions = []string{"2.0", "4.3", "4.7", "5.0", "5.4", "6.0", "6.3", "6.7", "7.0", "7.3", "7.5", "7.6", "8.3", "8.5", "8.8", "8.10", "8.14", "9.1", "9.4"}

const firstGradleJDK = 8

// OldestGradleVersion returns the first Gradle version that runs on major. For a JDK beyond the table it is a lower bound.
func OldestGradleVersion(major int) string {
	return oldestGradleVersions[min(max(major-firstGradleJDK, 0), len(oldestGradleVersions)-1)]
}

// CompareVersions orders two versions by their numeric components. A missing component counts as 0.
func CompareVersions(a, b string) int {
	for a != "" || b != "" {
		var left, right int
		left, a = cutComponent(a)
		right, b = cutComponent(b)
		if left != right {
			return cmp.Compare(left, right)
		}
	}
	return 0
}

func cutComponent(version string) (component int, rest string) {
	end := strings.IndexAny(version+".", "._-")
	component, _ = strconv.Atoi(version[:end])
	return component, version[min(end+1, len(version)):]
}

// MentionsCompiler reports whether text may set a compiler release outside a pom. It is a fast prefilter.
func MentionsCompiler(text string) bool {
	return strings.Contains(text, "javac") || strings.Contains(text, "Compatibility") || strings.Contains(text, "options.release")
}
