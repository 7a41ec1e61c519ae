// Package optionsfile reads files that consist of JVM options: jvm.options, .vmoptions and @files.
package optionsfile

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/advisor/scan/toolchain"
	"jvet/launcher/cmdline"
)

var (
	// releasePrefix matches Elasticsearch's prefixes: "8:" for one release, "9-:" for 9 and later, "8-13:" for a range.
	releasePrefix = lazyregexp.New(`^(\d+)(-(\d*))?:`)
	// releaseInName matches Cassandra's file names, such as jvm11-server.options.
	releaseInName = lazyregexp.New(`^(?:jvm|jdk|java)-?([6-9]|[12]\d)\b`)
)

// ReadLines reads jvm.options and .vmoptions, which have one option per line.
func ReadLines(s *extract.Scope, name string, source sourcemap.Text) error {
	var words []sourcemap.Text
	fileReleases, ranges := findFileReleases(s.Doc, name), map[int]extract.ReleaseRange{}
	for _, line := range source.Lines("#", "") {
		releases := fileReleases
		if m := releasePrefix.Get().FindStringSubmatch(line.String()); m != nil {
			releases.From, _ = strconv.Atoi(m[1])
			if releases.To, _ = strconv.Atoi(m[3]); m[2] == "" {
				releases.To = releases.From
			}
			line = line.SliceFrom(len(m[0]))
		}
		content := line.String()
		if isValue := len(words) > 0 && cmdline.RequiresValue(words[len(words)-1].String()); !isValue && !strings.HasPrefix(content, "-") && !jvmargs.IsJVMOption(content) {
			continue
		} else if comment := strings.Index(content, " #"); comment > 0 {
			line = line.Slice(0, comment).Trim()
		}
		line = s.Interpolate(line.WithItem(sourcemap.NewElement(line.Bounds(), "\n")))
		fields := line.Fields()
		if len(fields) > 1 && !cmdline.RequiresValue(fields[0].String()) && !slices.ContainsFunc(fields[1:], jvmargs.MayBeOption) {
			fields = []sourcemap.Text{line} // a path with a space in it
		}
		for _, word := range fields {
			words, ranges[word[0].Start] = append(words, word), releases
		}
	}
	s.Doc.Trace.RouteElements(words, dataflow.Node{Kind: dataflow.ConventionNode, Name: filepath.Base(name)})
	group := s.CollectOptions(words, false)
	for i, option := range group.Options {
		group.Options[i].Releases = ranges[option.Offset]
	}
	s.AddGroup(group)
	return nil
}

// parseReleaseInName returns the release for which file is named, or 0, and the rest of its name.
func parseReleaseInName(file string) (major int, suffix string) {
	name, _ := extract.SplitFileName(file)
	if m := releaseInName.Get().FindStringSubmatch(name); m != nil {
		major, _ = strconv.Atoi(m[1])
		return major, name[len(m[0]):]
	}
	return 0, ""
}

// findFileReleases returns the releases to which file applies. One for a modular JDK, such as jvm11-server.options,
// applies up to the release of the next such file.
func findFileReleases(doc *extract.Document, file string) extract.ReleaseRange {
	major, suffix := parseReleaseInName(file)
	releases := extract.ReleaseRange{From: major, To: major}
	if major < toolchain.ModularImageRelease || file != doc.Path {
		return releases
	}
	if doc.DependsOnContext = true; doc.Files == nil {
		return releases
	}
	releases.To = 0
	for _, sibling := range doc.Files.ListSiblings(file) {
		if next, nextSuffix := parseReleaseInName(sibling); nextSuffix == suffix && next > major && (releases.To == 0 || next <= releases.To) {
			releases.To = next - 1
		}
	}
	return releases
}

// ReadArgFile reads java's @files, and .mvn/jvm.config.
func ReadArgFile(s *extract.Scope, name string, source sourcemap.Text) error {
	indexed := sourcemap.NewIndexed(source)
	var words []sourcemap.Text
	for _, word := range cmdline.SplitArgFile(indexed.Content) {
		written := indexed.Slice(word.Start, word.End)
		separator := " "
		if before, after := s.Doc.SplitLineAround(indexed.Content, sourcemap.Span{Start: word.Start, End: word.End}); strings.Trim(before+after, sourcemap.Whitespace) == "" {
			separator = "\n"
		}
		for _, field := range written.Unescape("").Fields() {
			words = append(words, s.Interpolate(field.WithItem(sourcemap.NewElement(written.Bounds(), separator))))
		}
	}
	if base, _ := extract.SplitFileName(name); s.Doc.IsKnownFile(name) || jvmargs.MentionsJava(base) { // any other may be a list of alternatives
		s.Doc.Trace.RouteElements(words, dataflow.Node{Kind: dataflow.ConventionNode, Name: filepath.Base(name)})
	}
	group := s.CollectOptions(words, false)
	releases := findFileReleases(s.Doc, name)
	for i := range group.Options {
		group.Options[i].Releases = releases
	}
	s.AddGroup(group)
	return nil
}
