// Package properties reads the JVM options in Java properties files.
package properties

import (
	"strings"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

var (
	propertyPattern = lazyregexp.New(`^([^\s=:]+)\s*[=:\s]\s*`)
	gradleArchive   = lazyregexp.New(`/gradle-(\d+(?:\.\d+)+)[^/]*\.zip`)
	// isWrapperArgument matches the keys of the Java Service Wrapper that contain one argument each.
	isWrapperArgument = lazyregexp.NewMatcher(`^wrapper\.java\.additional\.(\d+|<\w+>)$`)
)

// Read reads a Java properties file, such as gradle.properties or the Java Service Wrapper's wrapper.conf.
func Read(s *extract.Scope, _ string, source sourcemap.Text) error {
	var wrapperArguments []sourcemap.Text
	for _, line := range source.Lines("#!", `\`) {
		s.AddStatement(line.Bounds())
		content := line.String()
		if !jvmargs.MentionsOption(content) && !jvmargs.MentionsJava(strings.ToLower(content)) && !strings.HasPrefix(content, "distributionUrl") {
			continue
		}
		m := propertyPattern.Get().FindStringSubmatch(content)
		if m == nil || len(m[0]) == len(content) {
			continue
		}
		switch key, value := m[1], s.Interpolate(line.SliceFrom(len(m[0])).Unescape(`:=#! \`)); {
		case isWrapperArgument(key):
			// The wrapper skips an empty value. The key stays, because a gap in the numbers would end the list.
			s.Doc.AddConstraint(value, extract.Constraint{Reason: extract.ReasonSingleArgument, IsSingleWord: true, Fallback: &extract.Insertion{Offset: line[0].Start}})
			wrapperArguments = append(wrapperArguments, value.Fields()...)
		case key == "distributionUrl":
			if archive := gradleArchive.Get().FindStringSubmatch(value.String()); archive != nil {
				s.AddDependency(extract.GradleVersion, archive[1], line[0].Start)
			}
		case jvmargs.IsOptionsSetting(key) || extract.IsJavaHomeName(key):
			s.DefineVariable(key, value)
		default:
			s.DefineSetting(key, value)
		}
	}
	s.Doc.Trace.RouteElements(wrapperArguments, dataflow.Node{Kind: dataflow.ConventionNode})
	s.AddGroup(s.CollectOptions(wrapperArguments, false))
	return nil
}
