package literals

import (
	"strings"

	"jvet/advisor/scan/complexity"
	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/sourcemap"
	"jvet/advisor/scan/toolchain"
)

// branches tracks the if statements around the current position.
type branches struct {
	blocks         []block
	statementStart int
	// remaining is whether an else after the last closed block runs, and remainingOffset the position of its test.
	remaining       condition.Truth
	remainingOffset int
	// enclosing contains, for each open parenthesis or bracket of the statement, the code from the start of its element up to it.
	enclosing    []sourcemap.Span
	elementStart int // of the current element of the innermost list
}

// block is the code between two braces.
type block struct {
	guard     *sourcemap.Guard
	remaining condition.Truth
	offset    int
	enclosing []sourcemap.Span
}

// readCode follows the statements and braces between two literals.
func (p *parser) readCode(start, end int) {
	for i := start; i < end; i++ {
		switch p.code[i] {
		case '(', '[':
			p.enclosing, p.elementStart = append(p.enclosing, sourcemap.Span{Start: max(p.elementStart, p.statementStart), End: i + 1}), i+1
		case ',':
			if len(p.enclosing) > 0 {
				p.elementStart = i + 1
			}
		case ')', ']':
			if last := len(p.enclosing) - 1; last >= 0 {
				p.enclosing, p.elementStart = p.enclosing[:last], p.enclosing[last].Start
			}
		case '{':
			p.openBlock(i)
		case '}':
			if last := len(p.blocks) - 1; last >= 0 {
				p.endStatement(i)
				closed := p.blocks[last]
				p.blocks, p.remaining, p.remainingOffset, p.enclosing = p.blocks[:last], closed.remaining, closed.offset, closed.enclosing
			}
		case '\n', ';':
			if len(p.enclosing) == 0 && !p.isUnfinished(i) || i-p.statementStart > maxStatementLength {
				p.endStatement(i)
			}
		}
	}
}

// maxStatementLength ends a statement whose brackets are unbalanced, which keeps the scan linear.
const maxStatementLength = 4096

// bareHeader matches an if without its body.
var bareHeader = lazyregexp.New(`^(?:(else\s*)?(else)?|\w*\s*[=:+]+\s*)if\s*\(.*\)$`)

func (p *parser) isUnfinished(end int) bool {
	statement := strings.TrimSpace(p.code[p.statementStart:end])
	next := strings.TrimLeft(p.code[end:min(end+maxContextLength, len(p.code))], sourcemap.Whitespace)
	if statement == "" || p.isUnverified {
		return false
	}
	p.Doc.Budget.ConsumeBytes(len(statement))
	return strings.HasPrefix(next, "else") || sourcemap.StartsWithAny(next, "?:") || sourcemap.EndsWithAny(statement, ",=+?:") ||
		strings.HasSuffix(statement, "else") || strings.HasSuffix(statement, "=>") || strings.HasSuffix(statement, "->") || bareHeader.Get().MatchString(statement)
}

func (p *parser) endStatement(end int) {
	if statement := p.code[p.statementStart:end]; !p.isUnverified && (toolchain.MentionsCompiler(statement) || toolchain.MentionsRemoval(statement)) {
		s := p.NewChild()
		s.Guard = p.findGuard(end)
		text := sourcemap.Text{{Value: statement, Span: p.Slice(p.statementStart, end).Bounds()}}
		s.RecordCompilerRelease(text)
		s.RecordRemovedFile(text)
	}
	p.statementStart = min(end+1, len(p.code))
}

func (p *parser) openBlock(brace int) {
	if len(p.blocks) > complexity.MaxNesting {
		panic(complexity.ErrTooComplex)
	}
	_, remaining, offset := p.evaluateHeader(brace)
	p.blocks = append(p.blocks, block{guard: p.findGuard(brace), remaining: remaining, offset: offset, enclosing: p.enclosing})
	p.statementStart, p.enclosing = brace+1, nil
}

// findGuard returns the guard of the code at index, from its blocks and the conditions in its own statement.
func (p *parser) findGuard(index int) *sourcemap.Guard {
	s := *p.Scope
	if last := len(p.blocks) - 1; last >= 0 {
		s.Guard = p.blocks[last].guard
	}
	truth, _, offset := p.evaluateHeader(index)
	return s.NewGuard(truth, p.FileOffset(offset))
}

// maxHeaderDepth limits the enclosing lists that are searched for a condition.
const maxHeaderDepth = 4

var branchKeyword = lazyregexp.New(`(?i)\b(else\s*)?if\s*\(|\belse\b`)

// evaluateHeader returns whether the code at end runs, according to the if, else and ?: in its statement, and
// whether a following else does. offset is the index of the test.
func (p *parser) evaluateHeader(end int) (truth, remaining condition.Truth, offset int) {
	start, header := max(p.statementStart, p.elementStart, end-maxStatementLength), ""
	for _, span := range p.enclosing[max(len(p.enclosing)-maxHeaderDepth, 0):] {
		header += p.code[max(span.Start, span.End-maxStatementLength):span.End]
	}
	start, header = max(start-len(header), 0), header+p.code[min(start, end):end]
	p.Doc.Budget.ConsumeBytes(len(header))
	truth, remaining, offset = condition.True, p.remaining, p.remainingOffset
	var keywords [][]int
	if lower := strings.ToLower(header); strings.Contains(lower, "if") || strings.Contains(lower, "else") {
		keywords = branchKeyword.Get().FindAllStringIndex(header, -1)
	}
	for _, m := range keywords {
		if !strings.EqualFold(header[m[0]:m[0]+2], "el") {
			remaining, offset = condition.True, start+m[0]
		}
		test := condition.True
		if header[m[1]-1] == '(' {
			closing := condition.FindClosingParenthesis(header, m[1]-1)
			if closing < 0 { // end is inside the test
				return condition.Independent, condition.Independent, offset
			}
			test = condition.Evaluate(header[m[1]:closing], p.Doc.Release)
		}
		truth, remaining = remaining.And(test), remaining.And(test.Not())
	}
	if keywords != nil {
		return truth, remaining, offset
	}
	offset = max(end-len(strings.TrimLeft(header, sourcemap.Whitespace)), 0)
	if test, arms, isConditional := strings.Cut(header, " ? "); isConditional {
		truth = condition.Evaluate(strings.TrimLeft(test[strings.LastIndex(test, " = ")+1:], "= ("), p.Doc.Release)
		if strings.Contains(arms, " : ") {
			truth = truth.Not()
		}
		return truth, condition.Independent, offset
	}
	// A when, a switch or a match on the version, or a list that is named for a release.
	if truth = condition.EvaluateName(header, p.Doc.Release); condition.DependsOnVersion(header) && versionSwitch.Get().MatchString(header) {
		truth = condition.Undecided
	}
	return truth, condition.Independent, offset
}

var versionSwitch = lazyregexp.New(`\b(when|switch|match|case)\b`)
