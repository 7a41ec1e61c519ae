// Package xmlfile reads the JVM options in Ant builds and in other XML, such as Hadoop's configuration, a
// service wrapper's descriptor or an IDE's launch configuration.
package xmlfile

import (
	"encoding/xml"
	"errors"
	"html"
	"io"
	"strings"

	"jvet/advisor/scan/complexity"
	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

// Element is an XML element with the positions of its parts.
type Element struct {
	Name       string
	Span       sourcemap.Span // with its tags, in the file
	Attributes []Attribute
	Content    sourcemap.Text // the text in front of its first child
	HasMarkup  bool           // it contains a comment, a directive or a processing instruction
	Children   []*Element
}

// Attribute is an attribute with its decoded value.
type Attribute struct {
	Name  string
	Value sourcemap.Text
}

// FindAttribute returns the value of the attribute name, or nil.
func (e *Element) FindAttribute(name string) sourcemap.Text {
	for _, attribute := range e.Attributes {
		if attribute.Name == name {
			return attribute.Value
		}
	}
	return nil
}

// FindChild returns the first element at the path names below e, or an empty element.
func (e *Element) FindChild(names ...string) *Element {
	if len(names) == 0 {
		return e
	}
	for _, child := range e.Children {
		if child.Name == names[0] {
			return child.FindChild(names[1:]...)
		}
	}
	return &Element{}
}

// Text returns the element's content without surrounding whitespace.
func (e *Element) Text() string { return strings.Trim(e.Content.String(), sourcemap.Whitespace) }

var (
	entityPattern    = lazyregexp.New(`&#?\w+;`)
	attributePattern = lazyregexp.New(`([\w:.-]+)\s*=\s*("[^"]*"|'[^']*')`)
)

func decodeEntities(text sourcemap.Text) sourcemap.Text {
	if !strings.Contains(text.String(), "&") {
		return text
	}
	return text.Replace(entityPattern.Get(), func(match sourcemap.Text, _ byte) sourcemap.Text {
		return sourcemap.Text{match.Collapse(html.UnescapeString(match.String()), sourcemap.Decoded)}
	})
}

// Parse returns a root whose children are the top-level elements of source. After an error, it contains the elements before that.
func Parse(source sourcemap.Text, isStrict bool) (*Element, error) {
	indexed := sourcemap.NewIndexed(source)
	decoder := xml.NewDecoder(strings.NewReader(indexed.Content))
	decoder.Entity, decoder.Strict = xml.HTMLEntity, isStrict
	// Options are ASCII in every encoding that a file declares, and transcoding would shift the offsets.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for open := []*Element{{}}; len(open) <= complexity.MaxNesting; {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return open[0], nil
		} else if parseErr, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return open[0], &extract.SyntaxError{Offset: indexed.FileOffset(start), Reason: parseErr.Msg}
		} else if err != nil {
			return open[0], err
		}
		current, end := open[len(open)-1], int(decoder.InputOffset())
		switch token := token.(type) {
		case xml.StartElement:
			child := &Element{Name: token.Name.Local, Span: indexed.Slice(start, end).Bounds()}
			if len(token.Attr) > 0 {
				child.Attributes = parseAttributes(indexed.Slice(start, end))
			}
			current.Children, open = append(current.Children, child), append(open, child)
		case xml.EndElement:
			current.Span.End, open = max(current.Span.End, indexed.Slice(start, end).Bounds().End), open[:len(open)-1]
		case xml.CharData:
			switch {
			case current.Children != nil:
			case strings.HasPrefix(indexed.Content[start:], "<![CDATA["):
				current.Content = append(current.Content, indexed.Slice(start+len("<![CDATA["), end-len("]]>"))...)
			default:
				current.Content = append(current.Content, decodeEntities(indexed.Slice(start, end))...)
			}
		default:
			current.HasMarkup = true
		}
	}
	return &Element{}, complexity.ErrTooDeep
}

func parseAttributes(tag sourcemap.Text) (attributes []Attribute) {
	indexed := sourcemap.NewIndexed(tag)
	for _, m := range attributePattern.Get().FindAllStringSubmatchIndex(indexed.Content, -1) {
		attributes = append(attributes, Attribute{indexed.Content[m[2]:m[3]], decodeEntities(indexed.Slice(m[4]+1, m[5]-1))})
	}
	return attributes
}

// Read reads an Ant build or any other XML file.
func Read(s *extract.Scope, _ string, source sourcemap.Text) error {
	root, err := Parse(source, false)
	ReadElement(s, root)
	return err
}

// isTextElement matches the elements whose content and attributes are displayed or searched for.
var isTextElement = lazyregexp.NewMatcher(`^(echo|fail|description|doc\w*|p|para|li|td|pre|code|programlisting|screen|source|action|message|replace\w*|contains|equals|matches|compilerarg|system-(out|err)|comment)$`)

// ReadElement reads the options in the descendants of parent.
func ReadElement(outer *extract.Scope, parent *Element) {
	var arguments []sourcemap.Text // of one JVM: Ant's <jvmarg>, or a list such as <string> or <opt>
	for _, e := range parent.Children {
		if isTextElement(e.Name) {
			continue
		}
		s := outer.NewChild()
		s.Guard = findGuard(s, e, parent)
		recordDependencies(s, e)
		switch name := e.FindChild("name").Text(); {
		case e.Name == "jvmarg":
			arguments = append(arguments, readJVMArgument(s, e)...)
		case e.Attributes == nil && strings.HasPrefix(e.Text(), "-") && !strings.ContainsAny(e.Text(), sourcemap.Whitespace) && s.IsSetting(parent.Name, e.Content):
			arguments = append(arguments, s.Interpolate(e.Content.Trim()))
		case name != "" && jvmargs.MentionsOption(e.FindChild("value").Text()): // Hadoop's <property>
			if value := e.FindChild("value").Content; !s.DefineSetting(name, s.Interpolate(value)) {
				readEmbeddedScript(s, value)
			}
		default:
			s.AddStatement(e.Span)
			readValues(s, e)
			ReadElement(s, e)
		}
		s.Close()
	}
	if arguments != nil {
		outer.AddGroup(outer.CollectOptions(arguments, false))
	}
}

var assignmentLine = lazyregexp.New(`(?m)^[ \t]*(export +)?\w+=`)

// readEmbeddedScript reads a value that is a whole shell script, as Ambari stores hadoop-env.sh. If it does not
// parse, each assignment is read alone.
func readEmbeddedScript(s *extract.Scope, value sourcemap.Text) {
	if !assignmentLine.Get().MatchString(value.String()) || s.ReadScript(value) == nil {
		return
	}
	for _, line := range value.Lines("#", "") {
		if jvmargs.MentionsOption(line.String()) && assignmentLine.Get().MatchString(line.String()) {
			_ = s.ReadScript(line) // the rest of a multi-line value is not read
		}
	}
}

// readJVMArgument returns the options of Ant's <jvmarg value="…"/> or <jvmarg line="…"/>.
func readJVMArgument(s *extract.Scope, e *Element) []sourcemap.Text {
	words := s.Interpolate(e.FindAttribute("line")).Fields()
	if value := e.FindAttribute("value"); value != nil {
		words = []sourcemap.Text{s.Interpolate(value.WithItem(&sourcemap.Item{Outer: e.Span, Inner: value.Bounds(), Separator: "\n"}))}
	}
	s.Doc.Trace.RouteElements(words, dataflow.Node{Kind: dataflow.ConventionNode})
	for i := range words {
		words[i] = words[i].WithGuard(s.Guard)
	}
	return words
}

// readValues reads the attributes and the content of e that are lists of options. They are not repairable, because
// their consumer is unknown.
func readValues(s *extract.Scope, e *Element) {
	key := e.FindAttribute("name").String() + e.FindAttribute("key").String() + e.FindAttribute("property").String()
	for _, attribute := range append([]Attribute{{e.Name, e.Content}}, e.Attributes...) {
		if value := attribute.Value; jvmargs.MentionsOption(value.String()) && attribute.Name != "description" {
			inner := s.NewChild()
			if attribute.Name == "else" { // of a <condition>
				inner.Guard = nil
				inner.Guard = inner.NewGuard(evaluateConditions(s.Doc, e).Not(), e.Span.Start)
			}
			if value = s.Interpolate(value); s.IsSetting(key, value) {
				inner.SetVariable(key, value)
			}
			inner.Close()
		}
	}
}

func recordDependencies(s *extract.Scope, e *Element) {
	for _, attribute := range e.Attributes {
		if e.Name == "javac" && (attribute.Name == "source" || attribute.Name == "target" || attribute.Name == "release") && attribute.Value != nil {
			s.AddDependency(extract.CompilerRelease, attribute.Value.String(), attribute.Value[0].Start)
		}
	}
}
