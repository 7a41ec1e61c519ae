// Package literals reads the JVM options in the string literals of a language that it does not otherwise parse:
// Gradle's two DSLs, sbt, Jenkins pipelines, PowerShell, and any unknown syntax. It knows only each language's
// comments and quoting, and follows the braces of if statements.
package literals

import (
	"slices"
	"strings"

	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

// ReadBuildScript reads Groovy, Kotlin or Scala.
func ReadBuildScript(s *extract.Scope, _ string, source sourcemap.Text) error {
	return read(s, source, dialect{
		lineComments: []string{"//"}, blockComments: [][2]string{{"/*", "*/"}}, quotes: []string{`"""`, `'''`, `"`, `'`}, escape: '\\',
	})
}

// ReadPowerShell reads a PowerShell script.
func ReadPowerShell(s *extract.Scope, _ string, source sourcemap.Text) error {
	return read(s, source, dialect{
		lineComments: []string{"#"}, blockComments: [][2]string{{"<#", "#>"}}, quotes: []string{`"`, `'`}, escape: '`', hasBareOptions: true,
	})
}

// ReadUnknown searches a file of unknown syntax, with the comments of all common languages. Its groups are unverified.
func ReadUnknown(s *extract.Scope, _ string, source sourcemap.Text) error {
	if s.Depth > 1 { // text that a script writes to some file is more likely a message
		return nil
	}
	return read(s, source, dialect{
		lineComments: []string{"#", "//", ";;"}, blockComments: [][2]string{{"/* ", "*/"}, {"/**", "*/"}, {"/*\n", "*/"}, {"<!--", "-->"}},
		quotes: []string{`"`, `'`}, escape: '\\', hasBareOptions: true, isUnverified: true,
	})
}

type parser struct {
	*extract.Scope
	sourcemap.Indexed
	dialect
	code string // Content without comments
	branches
}

func read(s *extract.Scope, source sourcemap.Text, d dialect) error {
	p := &parser{Scope: s, Indexed: sourcemap.NewIndexed(source), dialect: d}
	var tokens []token
	tokens, p.code = d.scanTokens(p.Content)
	consumed := 0
	for len(tokens) > 0 {
		count := 1
		for count < len(tokens) && p.continuesList(tokens[count-1], tokens[count]) {
			count++
		}
		p.readCode(consumed, tokens[0].outer.Start)
		p.readList(tokens[:count])
		consumed, tokens = tokens[count-1].outer.End, tokens[count:]
	}
	p.readCode(consumed, len(p.code))
	p.endStatement(len(p.code))
	return nil
}

// continuesList reports whether two tokens are elements of one list, or words of one command.
func (p *parser) continuesList(previous, next token) bool {
	between := p.code[previous.outer.End:next.outer.Start]
	return strings.TrimSpace(between) == "," || p.hasBareOptions && strings.Trim(between, " \t") == "" || p.escape == '`' && strings.TrimSpace(between) == "`"
}

var (
	// searchContext matches the code in front of a literal that is compared, removed or displayed.
	searchContext = lazyregexp.New(`(?i)(contains\w*|remove\w*|minus|(starts|ends)_?with|equals|replace\w*|index_?of|matches|filter\w*|exclude\w*|grep|` +
		`print\w*|echo|puts|warn\w*|info|debug|error|exception|message|description|help|assert\w*|expect\w*|write-\w+|throw|[=!]=|--?=|-(not)?(match|like|eq|ne|contains))[\s(\[:=@]*((seq|listof)\()?$`)
	// settingContext matches the code in front of a list that a build tool passes to a JVM, and captures any opening bracket.
	settingContext = lazyregexp.New(`(?i)(?:jvmArgs|jvmArguments|jvmFlags|jvmOptions|javaOptions)(?:\.add(?:All)?|\.set|\s+in\s+\(?[\w, ]+\)?)?\s*(?:(?:\+\+?|:)?=|<<)?\s*((?:\(\s*)?(?:\[|(?:(?:mutable)?list|array)Of\(|Seq\(|List\(|\())?\s*$`)
	listEnd        = lazyregexp.New(`^[ \t]*(,?\s*[)\]]|[;}\r\n]|$)`)
	concatenation  = lazyregexp.New(`^\s*(\+[^+=]|%|\.format)`)
	// interpolation matches a reference in any of the languages, and a format verb.
	interpolation = lazyregexp.New(`[$#]\{[^{}]*\}|\$\([^()]*\)|\$[\w:]+(\.\w+\(\))?|%[sd]`)
)

// maxContextLength limits the code in front of a list that is matched against the context patterns.
const maxContextLength = 80

func (p *parser) readList(tokens []token) {
	start, end := tokens[0].outer.Start, tokens[len(tokens)-1].outer.End
	if !jvmargs.MentionsOption(p.code[start:end]) {
		return
	}
	before := p.code[max(start-maxContextLength, p.statementStart):start]
	if searchContext.Get().MatchString(before) {
		if t := p.Doc.Trace; t != nil {
			t.Patterns = append(t.Patterns, dataflow.Snippet{Text: p.code[start:end], Offset: p.FileOffset(start)})
		}
		return
	}
	s := p.NewChild()
	defer s.Close()
	s.Guard = p.findGuard(start)
	if p.isUnverified && slices.ContainsFunc(tokens, p.isEmbeddedScript) {
		p.readEmbeddedScripts(s, tokens)
		return
	}
	s.AddStatement(p.Slice(start, end).Bounds())
	var words []sourcemap.Text
	for _, t := range tokens {
		words = append(words, p.splitToken(t, t.outer.End == end && concatenation.Get().MatchString(p.code[end:min(end+maxContextLength, len(p.code))]))...)
	}
	if m := settingContext.Get().FindStringSubmatch(before); m != nil && !p.hasBareOptions && len(words) == len(tokens) && listEnd.Get().MatchString(p.code[end:]) {
		p.Doc.Trace.RouteElements(words, dataflow.Node{Kind: dataflow.ConventionNode})
		// Without brackets, or as Kotlin's jvmArgs(), an empty list is a syntax or a type error.
		if bracket := m[1]; !strings.Contains(bracket, "[") && !strings.Contains(bracket, "Seq") {
			p.Doc.AddConstraint(sourcemap.Join(words), extract.Constraint{Reason: extract.ReasonBecomesEmpty})
		}
	}
	firstGroup := len(p.Doc.Groups)
	s.AddWords(words)
	for i := firstGroup; i < len(p.Doc.Groups); i++ {
		p.Doc.Groups[i].IsUnverified = p.isUnverified
	}
}

var (
	// assignmentLine matches a line of a script in a string, as JSON stores hadoop-env.sh.
	assignmentLine = lazyregexp.New(`\\n *(export +)?\w+=`)
	lineEscape     = lazyregexp.New(`\\n`)
)

func (p *parser) isEmbeddedScript(t token) bool {
	return assignmentLine.Get().MatchString(p.code[t.inner.Start:t.inner.End])
}

// readEmbeddedScripts searches each line of the scripts in tokens.
func (p *parser) readEmbeddedScripts(s *extract.Scope, tokens []token) {
	for _, t := range tokens {
		script := p.Slice(t.inner.Start, t.inner.End).Replace(lineEscape.Get(), func(match sourcemap.Text, _ byte) sourcemap.Text {
			return sourcemap.Text{match.Collapse("\n", sourcemap.Decoded)}
		})
		for _, line := range script.Lines("#", "") {
			if _, value, isAssignment := line.CutAssignment(); isAssignment && jvmargs.MentionsOption(value.String()) {
				group := s.CollectOptions(value.Replace(quoteEscape.Get(), sourcemap.CollapseToSpace).Replace(interpolation.Get(), sourcemap.CollapseToUnknown).Fields(), false)
				group.IsUnverified = true
				s.AddGroup(group)
			}
		}
	}
}

var quoteEscape = lazyregexp.New(`\\"|'`)

// splitToken returns the words of a token. isContinued is set if an expression is appended to it.
func (p *parser) splitToken(t token, isContinued bool) []sourcemap.Text {
	value := p.Slice(t.inner.Start, t.inner.End)
	if p.escape == '\\' {
		value = value.Replace(whitespaceEscape.Get(), sourcemap.CollapseToSpace).Unescape(`"'\$`)
	}
	value = value.Replace(interpolation.Get(), sourcemap.CollapseToUnknown)
	outer := p.Slice(t.outer.Start, t.outer.End).Bounds()
	if isContinued {
		value = append(value, sourcemap.NewUnknown(sourcemap.Span{Start: outer.End, End: outer.End}))
	}
	words := value.Fields()
	if len(words) == 1 && t.outer != t.inner {
		words[0] = words[0].WithItem(&sourcemap.Item{Outer: outer, Inner: value.Bounds(), Separator: ", "})
	}
	if firstOption := slices.IndexFunc(words, jvmargs.MayBeOption); firstOption > 0 && jvmargs.FindJava(p.Doc.Source, words) < 0 && extract.HasProse(words[:firstOption]) && !jvmargs.IsOptionsSetting(p.findSettingName(words)) {
		return nil // a message
	}
	return words
}

// findSettingName returns the name of the first NAME=value in words, as in sh "export MAVEN_OPTS=…".
func (p *parser) findSettingName(words []sourcemap.Text) string {
	for _, word := range words {
		if name, _, found := word.CutAssignment(); found {
			return name
		}
	}
	return ""
}

var whitespaceEscape = lazyregexp.New(`\\[nrt]\B|\\n`)
