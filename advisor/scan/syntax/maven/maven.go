// Package maven reads the JVM options and the compiler release in pom.xml.
package maven

import (
	"slices"
	"strings"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/advisor/scan/syntax/xmlfile"
	"jvet/advisor/scan/toolchain"
	"jvet/flagdb"
)

var (
	isOptionsElement = lazyregexp.NewMatcher(`argline|jvm|vm.?(arg|opt|param)|java.?(opt|arg)|[_.](opts|options|args)$|commandlineargs`)
	// isCompilerProperty matches the properties of the compiler plugin, and that of Spring Boot's parent.
	isCompilerProperty = lazyregexp.NewMatcher(`^(maven\.compiler\.(source|target|release)|java\.version)$`)
)

type parser struct {
	*extract.Scope
	values    map[string][]sourcemap.Text // the values of option properties, by reference
	arguments []string                    // the elements of all lists
	lists     map[*xmlfile.Element][]sourcemap.Text
	// overrides contains, by the name of a setting, whether a profile for specific JDKs replaces it.
	overrides  map[string]condition.Truth
	properties *xmlfile.Element
	inProfile  bool
}

// Read reads argLine and the other settings that contain JVM options.
func Read(s *extract.Scope, _ string, source sourcemap.Text) error {
	root, err := xmlfile.Parse(source, true)
	p := parser{
		Scope: s, values: map[string][]sourcemap.Text{}, lists: map[*xmlfile.Element][]sourcemap.Text{},
		overrides: map[string]condition.Truth{}, properties: root.FindChild("project", "properties"),
	}
	for _, profile := range root.FindChild("project", "profiles").Children {
		if truth := p.evaluateProfile(profile); truth == condition.True || truth == condition.Undecided {
			p.recordOverrides(profile, truth)
		}
	}
	p.readChildren(root)
	p.constrainArguments()
	return err
}

func (p *parser) recordOverrides(e *xmlfile.Element, truth condition.Truth) {
	if e.Children == nil && !strings.Contains(e.Text(), "{"+e.Name+"}") && p.overrides[e.Name] != condition.True {
		p.overrides[e.Name] = truth
	}
	for _, child := range e.Children {
		p.recordOverrides(child, truth)
	}
}

func (p *parser) readChildren(parent *xmlfile.Element) {
	var words []sourcemap.Text
	for _, e := range parent.Children {
		if e.Children == nil && isListOf(parent.Name, e.Name) {
			words = append(words, p.readListElement(e))
		} else {
			p.readElement(e, parent)
		}
	}
	if words == nil {
		return
	}
	p.AddStatement(parent.Span)
	for i := range words {
		words[i] = words[i].WithGuard(p.Guard)
	}
	p.SetVariable(parent.Name, sourcemap.Join(words)).Elements = words
	p.lists[parent] = words
	if parent.Name != "arguments" {
		p.Doc.Trace.RouteElements(words, dataflow.Node{Kind: dataflow.ConventionNode})
	}
}

func (p *parser) readListElement(e *xmlfile.Element) sourcemap.Text {
	word := e.Content.Trim()
	p.arguments = append(p.arguments, word.String())
	if e.HasMarkup {
		p.Doc.RequireSingleWord(word, extract.ReasonAnnotatedElement)
	}
	return p.Interpolate(word.WithItem(&sourcemap.Item{Outer: e.Span, Inner: word.Bounds(), Separator: "\n"}))
}

func (p *parser) readElement(e, parent *xmlfile.Element) {
	defer func(guard *sourcemap.Guard, inProfile bool) { p.Guard, p.inProfile = guard, inProfile }(p.Guard, p.inProfile)
	// A property's value depends on the active profiles, so each value is checked separately.
	defer clear(p.Variables)
	if truth, isOverridden := p.overrides[e.Name]; isOverridden && e.Children == nil && !p.inProfile {
		p.Guard = p.NewGuard(truth.Not(), e.Span.Start)
	}
	switch {
	case e.Name == "profile":
		p.Guard, p.inProfile = p.NewGuard(p.evaluateProfile(e), e.Span.Start), true
		p.readChildren(e)
	case e.Children != nil && (e.Name == "target" || e.Name == "tasks"): // of the Ant plugin
		xmlfile.ReadElement(p.Scope, e)
	case e.Children != nil:
		p.readChildren(e)
		p.recordCompilerPlugin(e)
		if executable := p.Interpolate(e.FindChild("executable").Content.Trim()); len(executable) > 0 && p.lists[e.FindChild("arguments")] != nil {
			p.Doc.Trace.RouteCommand(append([]sourcemap.Text{executable}, p.lists[e.FindChild("arguments")]...))
		}
	case e.Name == "executable":
		p.RecordJDKVariable(e.Name, e.Content.Trim())
	case e.Name == "systemPath":
		p.RecordRemovedFile(e.Content)
	case parent.Name == "properties" && isCompilerProperty(e.Name):
		p.recordCompilerRelease(e)
	case isOptionsElement(e.Name):
		reference := "${" + e.Name + "}"
		p.values[reference] = append(p.values[reference], e.Content)
		p.AddStatement(e.Span)
		p.DefineVariable(e.Name, p.Interpolate(e.Content))
	case jvmargs.MentionsOption(e.Text()) && !strings.Contains(strings.ToLower(parent.Name), "compiler") && parent.Name != "args" && parent.Name != "additionalOptions":
		p.DefineSetting(e.Name, p.Interpolate(e.Content))
	}
}

func (p *parser) recordCompilerPlugin(plugin *xmlfile.Element) {
	if plugin.FindChild("artifactId").Text() != "maven-compiler-plugin" {
		return
	}
	for _, name := range []string{"source", "target", "release"} {
		if p.overrides[name] == condition.Independent || p.inProfile {
			p.recordCompilerRelease(plugin.FindChild("configuration", name))
		}
	}
}

// recordCompilerRelease records the release in e, or in the property that e references.
func (p *parser) recordCompilerRelease(e *xmlfile.Element) {
	if name, isReference := strings.CutPrefix(e.Text(), "${"); isReference && p.overrides[strings.TrimSuffix(name, "}")] == condition.Independent {
		e = p.properties.FindChild(strings.TrimSuffix(name, "}"))
	}
	if release := toolchain.ParseCompilerRelease(e.Text()); 0 < release && release < toolchain.OldestCompilerRelease(flagdb.Newest().Major) {
		p.AddDependency(extract.CompilerRelease, e.Text(), e.Content.Trim()[0].Start)
	}
}

// constrainArguments requires each property that is a whole list element to remain one word.
func (p *parser) constrainArguments() {
	for _, argument := range p.arguments {
		for _, value := range p.values[argument] {
			p.Doc.RequireSingleWord(value, extract.ReasonSingleArgument)
		}
		delete(p.values, argument)
	}
}

// isListOf reports whether child is an element of an option list, as in <jvmFlags><jvmFlag> or the
// exec plugin's <arguments><argument>.
func isListOf(parent, child string) bool {
	return parent == child+"s" && (child == "argument" || isOptionsElement(child)) ||
		isOptionsElement(parent) && slices.Contains([]string{"arg", "argument", "option", "param", "value", "flag"}, child)
}
