// Package makefile reads the JVM options in Makefiles.
package makefile

import (
	"strings"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/advisor/scan/toolchain"
)

var (
	// assignmentPattern captures the name and the operator, after an optional target.
	assignmentPattern  = lazyregexp.New(`^\s*(?:[^=:]*:\s+)?(?:(?:export|override)\s+)*([\w.-]+)\s*([:?+]*)=\s*`)
	conditionalPattern = lazyregexp.New(`^\s*(else\s*)?(?:if(n?)(eq|def)\b\s*(.*))?$`)
	comparisonPattern  = lazyregexp.New(`^\((\$[({]\w+[)}]),\s*([\d.]+)\)$`)
	// referencePattern matches $$, a one-letter variable, and a variable or a function call with one level of nesting.
	referencePattern = lazyregexp.New(`\$[$@<^*?%+]|\$\((?:[^()]|\([^()]*\))*\)|\$\{[^{}]*\}`)
	commentPattern   = lazyregexp.New(`(^|[^\\])#.*`)
)

// conditional is an open ifeq or ifdef.
type conditional struct {
	outer            *extract.Scope
	truth, remaining condition.Truth
	offset           int
}

type parser struct {
	*extract.Scope
	conditionals []conditional
}

// Read reads the variables and recipes of a Makefile. A variable is expanded where it is read.
func Read(s *extract.Scope, _ string, source sourcemap.Text) error {
	p := &parser{Scope: s}
	for _, line := range source.Lines("#", `\`) {
		s.AddStatement(line.Bounds())
		p.Reads = nil
		content := line.String()
		if before, _ := s.Doc.SplitLineAround(s.Doc.Source, sourcemap.Span{Start: line[0].Start, End: line[0].Start}); strings.HasPrefix(before, "\t") && (len(p.conditionals) == 0 || !assignmentPattern.Get().MatchString(content)) {
			p.readRecipe(line.SliceFrom(len(content) - len(strings.TrimLeft(content, "@-+ "))))
			continue
		}
		content = strings.TrimRight(commentPattern.Get().ReplaceAllString(content, "$1"), sourcemap.Whitespace)
		if m := conditionalPattern.Get().FindStringSubmatch(content); m != nil && content != "" {
			p.readConditional(m, line[0].Start)
		} else if content == "endif" {
			p.closeConditional()
		} else if m := assignmentPattern.Get().FindStringSubmatch(content); m != nil {
			p.readAssignment(m[1], m[2] == "+", line.Slice(len(m[0]), len(content)))
		}
	}
	for len(p.conditionals) > 0 {
		p.closeConditional()
	}
	return nil
}

func (p *parser) readAssignment(name string, appends bool, value sourcemap.Text) {
	p.RecordRemovedFile(value)
	value = p.expand(value.WithGuard(p.Guard))
	p.Doc.Trace.RouteAssignment(name, value)
	p.RecordJDKVariable(name, value)
	if appends && p.Variables[name] != nil {
		old, _ := p.LookupVariable(name, nil)
		value = sourcemap.Join([]sourcemap.Text{old, value})
	}
	p.StoreVariable(name, value)
}

func (p *parser) readRecipe(recipe sourcemap.Text) {
	if script := p.expand(recipe); jvmargs.MentionsJVM(script.String()) || toolchain.MentionsRemoval(script.String()) || toolchain.MentionsCompiler(script.String()) || p.Doc.Trace != nil {
		for _, v := range p.Reads {
			v.IsUsed = v.IsUsed || jvmargs.FindJava(p.Doc.Source, script.Fields()) >= 0
		}
		_ = p.ReadScript(script) // a recipe may be a fragment under .ONESHELL, so its parse error is ignored
	}
}

// readConditional reads a line that conditionalPattern matched as m.
func (p *parser) readConditional(m []string, offset int) {
	remaining, truth := condition.True, condition.True
	if last := len(p.conditionals) - 1; m[1] != "" && last >= 0 {
		remaining, offset = p.conditionals[last].remaining, p.conditionals[last].offset
		p.closeConditional()
	}
	if m[3] != "" {
		truth = condition.Evaluate(comparisonPattern.Get().ReplaceAllString(m[4], "$1 == $2"), p.Doc.Release)
		if t := p.Doc.Trace; t != nil && m[3] == "def" { // ifeq freezes its variables, as any unparsed reference does
			t.Mentions = append(t.Mentions, dataflow.Snippet{Text: m[4], Offset: offset})
		}
	}
	if m[2] != "" {
		truth = truth.Not()
	}
	p.conditionals = append(p.conditionals, conditional{p.Scope, remaining.And(truth), remaining.And(truth.Not()), offset})
	p.Scope = p.NewChild()
	p.Guard = p.NewGuard(remaining.And(truth), offset)
}

func (p *parser) closeConditional() {
	if last := len(p.conditionals) - 1; last >= 0 {
		inner, closed := p.Scope, p.conditionals[last]
		p.Scope, p.conditionals = closed.outer, p.conditionals[:last]
		p.MergeBranch(inner, closed.truth)
	}
}

func (p *parser) expand(text sourcemap.Text) sourcemap.Text {
	return text.Replace(referencePattern.Get(), func(match sourcemap.Text, before byte) sourcemap.Text {
		content := match.String()
		if content == "$$" {
			return sourcemap.Text{match.Collapse("$", sourcemap.Decoded)}
		}
		name := strings.Trim(content, "${}()")
		if p.Doc.Trace != nil {
			return p.Doc.Trace.AddReference(match, name, nil)
		}
		value, known := p.LookupVariable(name, nil)
		return extract.ExpandReference(match, value, known, !sourcemap.IsSpace(before) && before != '"' && before != '\'')
	})
}
