// Package batch reads the JVM options in Windows batch files.
package batch

import (
	"slices"
	"strings"

	"jvet/advisor/scan/complexity"
	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/dataflow"
	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

var (
	commentPattern = lazyregexp.New(`(?i)^(rem\b|::)`)
	setPattern     = lazyregexp.New(`(?i)^set\s+("?)([^\s=/"]+)\s*=`)
	gotoPattern    = lazyregexp.New(`(?i)^goto\s*:?(\S+)|^exit\b`)
	elsePattern    = lazyregexp.New(`(?i)^\s*else\b\s*`)
	forPattern     = lazyregexp.New(`(?i)^for\s.*?\)\s*do\b\s*`)
	// referencePattern matches %NAME%, !NAME!, an argument such as %~dp0, and a loop variable.
	referencePattern = lazyregexp.New(`%%~?\w?|%(~\w*)?[\d*]|%[A-Za-z_][^%\r\n]*%|![A-Za-z_][^!\s]*!`)
	// separatorPattern matches the start of a redirection or of the next command.
	separatorPattern = lazyregexp.New(`^(?:[^"&|<>^]|\^.|"[^"]*")*`)
	isIgnoredCommand = lazyregexp.NewMatcher(`^(echo\b.*|title|pause|findstr|find|setlocal|endlocal)$`)
)

// block is the body of an if, an else or a for.
type block struct {
	outer          *extract.Scope
	remaining      condition.Truth // whether a following else runs
	isDecided      bool            // it always runs on the document's release, so it has no scope of its own
	hasParentheses bool
	iteration      iteration
	readsVersion   bool // it is a loop over the version
	truth          condition.Truth
}

type parser struct {
	*extract.Scope
	blocks []block
	// reach is whether the code after the last label or goto runs, and jumps whether a goto to each label does.
	reach condition.Truth
	jumps map[string]condition.Truth
	// reachOffset is the position of the last version test that jumps.
	reachOffset int
	// measured contains the values of the variables that are computed from java -version.
	measured map[string]string
	// versionVariables contains the variables that depend on java -version, even if their value is unknown.
	versionVariables map[string]bool
}

// Read reads a batch file. As in a shell script, the options of different branches are never combined.
func Read(s *extract.Scope, _ string, source sourcemap.Text) error {
	s.Doc.DependsOnContext = s.Doc.DependsOnContext || strings.Contains(source.String(), "-version")
	p := &parser{Scope: s, reach: condition.True, jumps: map[string]condition.Truth{}, measured: map[string]string{}, versionVariables: map[string]bool{}}
	for _, line := range source.Lines("", "^") {
		s.AddStatement(line.Bounds())
		p.readStatement(line, 0)
		if len(p.blocks) > complexity.MaxNesting {
			return complexity.ErrTooComplex
		}
	}
	for len(p.blocks) > 0 {
		p.closeBlock()
	}
	return nil
}

// maxLineDepth limits the statements that one line may nest or chain.
const maxLineDepth = 32

func (p *parser) readStatement(line sourcemap.Text, depth int) {
	content := strings.TrimLeft(line.String(), "@"+sourcemap.Whitespace)
	if content == "" || commentPattern.Get().MatchString(content) || depth > maxLineDepth {
		return
	}
	p.Doc.Budget.Consume(1)
	line, p.Reads = line.SliceFrom(len(line.String())-len(content)), nil
	if test := ifPattern.Get().FindString(content); test != "" {
		p.readIf(line, len(test), condition.True, depth)
		return
	}
	switch header := forPattern.Get().FindString(content); {
	case header != "":
		p.restrictReferences(line.Slice(0, len(header)), dataflow.Frozen, dataflow.ReasonIterated)
		p.readBody(line.SliceFrom(len(header)), block{remaining: condition.False, iteration: p.startLoop(header), readsVersion: p.readsVersion(header)}, line[0].Start, depth)
	case content[0] == '(':
		p.readBody(line, block{}, line[0].Start, depth)
	case content[0] == ')':
		p.readBlockEnd(line.SliceFrom(1), depth)
	case content[0] == ':':
		p.readLabel(strings.ToLower(strings.Fields(content[1:] + " _")[0]))
	default:
		end := p.findCommandEnd(content)
		if p.readCommand(line.Slice(0, end)); strings.HasPrefix(strings.ToLower(content), "echo") && sourcemap.StartsWithAny(content[end:], "|>") {
			p.restrictReferences(line.Slice(0, end), dataflow.Frozen, dataflow.ReasonPiped)
		}
		switch rest := strings.TrimLeft(content[end:], "&|"); {
		case sourcemap.StartsWithAny(rest, "<>"):
			p.restrictReferences(line.SliceFrom(end), dataflow.Frozen, dataflow.ReasonUnknownUse)
		case strings.HasPrefix(content[end:], "&&") || strings.HasPrefix(content[end:], "||"):
			p.readBody(line.SliceFrom(len(content)-len(rest)).Trim(), block{}, line[0].Start, depth)
		case end > 0:
			p.readStatement(line.SliceFrom(len(content)-len(rest)), depth+1)
		}
	}
}

// findCommandEnd returns the length of the simple command at the start of content.
func (p *parser) findCommandEnd(content string) int {
	command := separatorPattern.Get().FindString(content)
	if strings.HasPrefix(content[len(command):], `"`) { // an unclosed quote extends to the end of the line
		command = content
	}
	isQuoted, isInParentheses := false, slices.ContainsFunc(p.blocks, func(b block) bool { return b.hasParentheses })
	for i := range len(command) {
		if isQuoted = isQuoted != (command[i] == '"'); command[i] == ')' && !isQuoted && isInParentheses && (i == 0 || command[i-1] != '^') {
			return i
		}
	}
	return len(command)
}

func (p *parser) readIf(line sourcemap.Text, testLength int, remaining condition.Truth, depth int) {
	test := line.Slice(0, testLength)
	truth := p.evaluateTest(test)
	p.readBody(line.SliceFrom(testLength), block{truth: remaining.And(truth), remaining: remaining.And(truth.Not())}, test[0].Start, depth)
}

// readBody reads a statement, or the start of a block, that runs if b.truth holds.
func (p *parser) readBody(body sourcemap.Text, b block, offset, depth int) {
	b.outer, b.isDecided, b.hasParentheses = p.Scope, b.truth == condition.True, strings.HasPrefix(body.String(), "(")
	if p.blocks = append(p.blocks, b); !b.isDecided {
		p.Scope = p.NewChild()
		p.Guard = p.NewGuard(b.truth, offset)
	}
	if b.truth == condition.Undecided {
		p.reachOffset = offset
	}
	if b.hasParentheses {
		p.readStatement(body.SliceFrom(1), depth+1)
		return
	}
	blockCount := len(p.blocks)
	if p.readStatement(body, depth+1); len(p.blocks) == blockCount {
		p.closeBlock()
	}
}

func (p *parser) readBlockEnd(rest sourcemap.Text, depth int) {
	if len(p.blocks) == 0 {
		return
	}
	remaining := p.blocks[len(p.blocks)-1].remaining
	p.closeBlock()
	if keyword := elsePattern.Get().FindString(rest.String()); keyword != "" && len(keyword) < len(rest.String()) {
		rest = rest.SliceFrom(len(keyword))
		if test := ifPattern.Get().FindString(rest.String()); test != "" {
			p.readIf(rest, len(test), remaining, depth)
		} else {
			p.readBody(rest, block{truth: remaining, remaining: condition.False}, p.reachOffset, depth)
		}
		return
	}
	for len(p.blocks) > 0 && !p.blocks[len(p.blocks)-1].hasParentheses { // "if A if B (": the inner block's end closes both
		p.closeBlock()
	}
	p.readStatement(rest, depth+1)
}

// closeBlock ends the innermost block. A variable that it may have assigned becomes unknown.
func (p *parser) closeBlock() {
	b, inner := p.blocks[len(p.blocks)-1], p.Scope
	if p.blocks = p.blocks[:len(p.blocks)-1]; !b.isDecided {
		p.Scope = b.outer
		p.MergeBranch(inner, b.truth)
	}
	p.updateGuard()
}

// updateGuard applies reach to the code outside any block.
func (p *parser) updateGuard() {
	if len(p.blocks) == 0 {
		p.Guard = nil
		p.Guard = p.NewGuard(p.reach, p.reachOffset)
	}
}

func (p *parser) readGoto(label string) {
	taken := condition.True
	for _, b := range p.blocks {
		taken = taken.And(b.truth)
	}
	if earlier, found := p.jumps[label]; found {
		p.jumps[label] = joinPaths(earlier, p.reach.And(taken))
	} else {
		p.jumps[label] = p.reach.And(taken)
	}
	if label != "" && label != "eof" || taken != condition.Undecided { // an exit for an unsupported version guards nothing
		p.reach = p.reach.And(taken.Not())
	}
	p.updateGuard()
}

// joinPaths returns whether one of two paths is taken. Two undecided paths are assumed to be the arms of one test.
func joinPaths(a, b condition.Truth) condition.Truth {
	if a == condition.Undecided && b == condition.Undecided || a == condition.Independent || b == condition.Independent {
		return condition.Independent
	}
	return a.Or(b)
}

// readLabel starts code that several paths may reach, with different variables.
func (p *parser) readLabel(label string) {
	jump, isTarget := p.jumps[label]
	if !isTarget {
		jump = condition.Independent // a subroutine, or the target of a later goto
	}
	if jump != condition.False {
		p.Doc.Budget.Consume(len(p.Variables))
		for name, v := range p.Variables {
			if !strings.HasSuffix(v.Value.String(), "java") && !strings.HasSuffix(v.Value.String(), "java.exe") {
				delete(p.Variables, name)
			}
		}
	}
	p.reach = joinPaths(p.reach, jump)
	p.updateGuard()
}

func (p *parser) readCommand(command sourcemap.Text) {
	content := command.String()
	if m := gotoPattern.Get().FindStringSubmatch(content); m != nil {
		p.readGoto(strings.ToLower(m[1]))
		return
	}
	if m := setPattern.Get().FindStringSubmatch(content); m != nil {
		value := command.SliceFrom(len(m[0]))
		if end := strings.LastIndexByte(value.String(), '"'); m[1] != "" && end >= 0 {
			value = value.Slice(0, end)
		}
		p.RecordRemovedFile(value)
		p.measureAssignment(strings.ToUpper(m[2]), value.String())
		p.assign(strings.ToUpper(m[2]), p.expand(value))
		return
	}
	words := p.expand(command).Fields()
	if len(words) == 0 || isIgnoredCommand(words[0].String()) {
		if p.Doc.Trace != nil && strings.HasPrefix(strings.ToLower(content), "echo") {
			p.Doc.Trace.NewRouter(nil, dataflow.Edge{To: dataflow.Node{Kind: dataflow.MessageNode}}).EmbedReferences(sourcemap.Join(words), dataflow.ReasonUnknownUse)
		}
		return
	}
	p.RecordRemovedFile(command)
	p.RecordRemovedTool(command.Fields()[0])
	p.RecordCompilerRelease(command)
	if strings.EqualFold(words[0].String(), "start") || strings.EqualFold(words[0].String(), "call") {
		words = words[max(jvmargs.FindJava(p.Doc.Source, words), 1):]
	}
	if len(words) > 0 && words[len(words)-1].String() != "-version" {
		p.Doc.Trace.RouteCommand(sourcemap.SplitValue(sourcemap.Join(words)))
		_ = p.AddCommand(words) // an embedded script may be incomplete, so its parse error is ignored
	}
}

func (p *parser) assign(name string, value sourcemap.Text) {
	if old := p.Variables[name]; old != nil && len(p.blocks) > 0 && p.blocks[len(p.blocks)-1].isDecided {
		old.IsUsed = true // it is extended, or is the value for other releases
	}
	// A quote is part of the value, so an option that is removed from "…" must not leave an empty argument.
	if unquoted := value.Trim().Unquote(); len(unquoted.String()) < len(value.Trim().String()) && jvmargs.HasMultipleOptions(unquoted.String()) {
		p.Doc.AddConstraint(unquoted, extract.Constraint{Reason: extract.ReasonBecomesEmpty})
		value = unquoted
	}
	p.Doc.Trace.RouteAssignment(name, value)
	p.RecordJDKVariable(name, value)
	p.StoreVariable(name, value)
}

// expand replaces the variable references in text, and applies the scope's guard to the rest.
func (p *parser) expand(text sourcemap.Text) sourcemap.Text {
	return text.WithGuard(p.Guard).Replace(referencePattern.Get(), func(match sourcemap.Text, before byte) sourcemap.Text {
		name, edit, isEdited := strings.Cut(strings.ToUpper(strings.Trim(match.String(), "%!")), ":")
		if t := p.Doc.Trace; t != nil {
			reference := t.AddReference(match, name, nil)
			if isEdited {
				t.Patterns = append(t.Patterns, dataflow.Snippet{Text: edit, Offset: match[0].Start})
				t.RestrictReferences(reference, dataflow.Frozen, dataflow.ReasonTransformed)
			}
			return reference
		}
		value, known := p.LookupVariable(name, nil)
		return extract.ExpandReference(match, value, known && !isEdited, !sourcemap.IsSpace(before) && before != '"')
	})
}

func (p *parser) restrictReferences(text sourcemap.Text, kind dataflow.RestrictionKind, reason dataflow.Reason) {
	if p.Doc.Trace != nil {
		p.Doc.Trace.RestrictReferences(p.expand(text), kind, reason)
	}
}
