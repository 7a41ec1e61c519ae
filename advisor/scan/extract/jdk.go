package extract

import (
	"slices"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

// JDKSourceKind is a way in which a file selects a JDK.
type JDKSourceKind uint8

// The kinds of JDKSource.
const (
	ImageSource   JDKSourceKind = iota + 1 // Text is an image reference
	PathSource                             // Text is a path, a package name or a command that installs or selects a JDK
	VersionSource                          // Text is a release, as a CI job states it
)

// JDKSource is a position where a file selects, or may select, the JDK that runs its options.
type JDKSource struct {
	Kind   JDKSourceKind
	Text   string
	Offset int
	// Container is where it applies, and nil on the host.
	Container *Container
}

// AddJDKSource records that value selects a JDK in the scope's container.
func (s *Scope) AddJDKSource(kind JDKSourceKind, value sourcemap.Text) {
	if len(value) == 0 {
		return
	}
	source := JDKSource{kind, value.String(), value[0].Start, s.Container}
	if !s.Doc.knownJDKSources[source] {
		s.Doc.knownJDKSources[source] = true
		s.Doc.JDKSources = append(s.Doc.JDKSources, source)
	}
}

var (
	// IsJavaHomeName matches the names of variables and properties that contain a JDK's directory.
	IsJavaHomeName = lazyregexp.NewMatcher(`^((\w+_)?(java|jre|jdk)_?home|org\.gradle\.java\.home)$`)
	// isJDKArtifact matches the name of a JDK's package, archive or directory.
	isJDKArtifact   = lazyregexp.NewMatcher(`jdk|jre($|[^a-z])|/jvm($|/)|/opt/java|/bin/java$|java-?\d|^java([/@=]|$)|java_home\}?/?$|corretto|zulu|temurin|graalvm|semeru|sapmachine|^jlink$|sdkman|(install|setup)[_-]?java`)
	isSelectionVerb = lazyregexp.NewMatcher(`^-*(install|use|default|load|add|global|local|shell|set|config|auto)$`)
)

// RecordJDKVariable records an assignment that selects a JDK: JAVA_HOME, a directory in front of PATH, or the path of java.
func (s *Scope) RecordJDKVariable(name string, value sourcemap.Text) {
	content := strings.Trim(value.String(), `"'`)
	switch {
	case IsJavaHomeName(name):
	case name == "PATH" && prependsDirectory(s.Doc.formatWithReferences(value)):
	case strings.HasPrefix(content, "/") && strings.HasSuffix(content, "/bin/java") && !IsSystemJavaHome(strings.TrimSuffix(content, "/bin/java")):
	default:
		return
	}
	s.AddJDKSource(PathSource, value)
}

// formatWithReferences returns value with each unknown segment replaced by its source text.
func (d *Document) formatWithReferences(value sourcemap.Text) string {
	var written strings.Builder
	for _, p := range value {
		if p.Kind == sourcemap.Unknown {
			p.Value = d.Source[p.Start:p.End]
		}
		written.WriteString(p.Value)
	}
	return written.String()
}

// IsSystemJavaHome reports whether bin/java below home is the java that PATH finds by default.
func IsSystemJavaHome(home string) bool {
	return slices.Contains([]string{"", "/usr", "/opt/java/openjdk"}, home)
}

// prependsDirectory reports whether a value of PATH has a directory other than the system's in front of the inherited value.
func prependsDirectory(value string) bool {
	for directory := range strings.SplitSeq(value, ":") {
		if strings.Trim(directory, `"'${}()`) == "PATH" {
			break
		}
		if !slices.Contains([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin"}, strings.Trim(directory, `"'`)) {
			return true
		}
	}
	return false
}

// RecordJDKArtifacts records the arguments of a command that name a JDK.
func (s *Scope) RecordJDKArtifacts(words []sourcemap.Text) {
	for i, word := range words {
		content := word.String()
		if fields := word.Fields(); len(fields) > 1 { // bash -c "…"
			s.RecordJDKArtifacts(fields)
			continue
		}
		if content == "java" && (i == 0 || !isSelectionVerb(words[i-1].String())) {
			continue // java is executed, not selected
		}
		if strings.HasPrefix(content, "-D") || jvmargs.IsJVMOption(content) || strings.HasSuffix(content, ".jar") || strings.Contains(content, "/security") || !isJDKArtifact(content) {
			continue
		}
		if image, found := strings.CutPrefix(content, "--from="); found {
			s.AddJDKSource(ImageSource, word.SliceFrom(len(content)-len(image)))
		}
		if content == "java" { // sdk use java 8.0.392-tem
			word = sourcemap.Join(words[i:min(i+2, len(words))])
		}
		s.AddJDKSource(PathSource, word)
	}
}
