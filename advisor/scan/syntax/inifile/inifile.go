// Package inifile reads the JVM options in .ini files, Jetty modules and similar lists of settings.
package inifile

import (
	"strings"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

var settingPattern = lazyregexp.New(`^["']?([^\s=:"']+)["']?\s*(?:\+?=|:|\s)\s*`)

// Read reads lines of options, as after Eclipse's -vmargs or Jetty's [exec], and settings whose value is a list of options.
func Read(s *extract.Scope, _ string, source sourcemap.Text) error {
	var options []sourcemap.Text
	isJVMSection, isDescription := false, false
	endSection := func() {
		if isJVMSection {
			s.Doc.Trace.RouteElements(options, dataflow.Node{Kind: dataflow.ConventionNode})
		}
		s.AddGroup(s.CollectOptions(options, false))
		options = nil
	}
	for _, line := range source.Lines("#;", `\`) {
		switch content := line.String(); {
		case content == "-vmargs" || content == "--exec" || content[0] == '[':
			endSection()
			isJVMSection, isDescription = content[0] == '-' || content == "[exec]", content == "[description]" || content == "[license]"
		case isDescription || strings.HasPrefix(content, "//"):
		case content[0] == '-':
			options = append(options, s.Interpolate(line.WithItem(sourcemap.NewElement(line.Bounds(), "\n"))).Fields()...)
		case jvmargs.MentionsOption(content):
			s.AddStatement(line.Bounds())
			readSetting(s, line)
		}
	}
	endSection()
	return nil
}

func readSetting(s *extract.Scope, line sourcemap.Text) {
	if m := settingPattern.Get().FindStringSubmatch(line.String()); m != nil && s.DefineSetting(m[1], s.Interpolate(line.SliceFrom(len(m[0])).Unquote())) {
		return
	}
	// The line has another syntax, such as a list in brackets.
	words := line.Replace(punctuation.Get(), sourcemap.CollapseToSpace).Fields()
	if len(words) > 0 && !extract.HasProse(words[1:]) {
		group := s.CollectOptions(words, false)
		group.IsUnverified = true
		s.AddGroup(group)
	}
}

var punctuation = lazyregexp.New(`["'\[\]]|,(\s|$)|^[\w.-]+=`)
