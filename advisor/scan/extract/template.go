package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

// sanitizeSource replaces each byte that the parsers reject, such as a Latin-1 letter in a comment,
// and converts CR-only line endings. All offsets are preserved.
func sanitizeSource(source string) string {
	if !strings.Contains(source, "\n") {
		source = strings.ReplaceAll(source, "\r", "\n")
	}
	var sanitized []byte
	for i, r := range source {
		if r < ' ' && !sourcemap.IsSpace(byte(r)) || r == utf8.RuneError && !strings.HasPrefix(source[i:], "\uFFFD") {
			if sanitized == nil {
				sanitized = []byte(source)
			}
			sanitized[i] = sourcemap.UnknownText[0]
		}
	}
	if sanitized == nil {
		return source
	}
	return string(sanitized)
}

var (
	// buildTokenPattern matches tokens that a build or an installer substitutes: @HEAP@, %HEAP%, __HEAP__,
	// <heap>, {heap}.
	buildTokenPattern = lazyregexp.New(`@[\w.]+@|%[A-Z_][A-Z_.-]+%|%[a-z]+[_.-][\w.-]+%|__[A-Z][A-Z_]*__|<[\w -]+>|#?\{[\w.]+\}|\$\S*`)
	actionMarks       = lazyregexp.New(`^(\{\{|\{%|<%)[-+~]?\s*(else\s+)?(if|elif|elsif|unless)\b|[-+~]?(\}\}|%\}|%>)$`)
	keywordPattern    = lazyregexp.New(`^(?:\{\{|\{%|<%)[-+~]?\s*(/\*|\$\w+\s*:?=|\w+)`)
)

// templateArm is one arm of a template's if, or the body of a loop.
type templateArm struct {
	sourcemap.Span
	truth     condition.Truth // whether the arm is reached, as far as that depends on the Java version
	remaining condition.Truth // the same for the arms after it
	first     int             // the index of the first arm of the same condition
}

// templateAction is an action, including the whitespace that is removed with it.
type templateAction struct {
	sourcemap.Span
	replacement sourcemap.Text
	openedArm   int // the index of the arm that it starts, or -1
}

// template is a source with its actions. A plain file has none.
type template struct {
	sourcemap.Indexed
	actions []templateAction
	arms    []templateArm
}

// parseTemplate finds the actions and arms in source. An action that prints a value is rendered as an
// unknown segment, and a control action is removed.
func (d *Document) parseTemplate(source string) *template {
	t := &template{Indexed: sourcemap.NewIndexed(sourcemap.Text{{Value: source, Span: sourcemap.Span{Start: 0, End: len(source)}}})}
	if !HasAction(source) {
		return t
	}
	var open []int
	consumed := 0
	for _, written := range findActions(source) {
		code, word := source[written.Start:written.End], ""
		if m := keywordPattern.Get().FindStringSubmatch(code); m != nil {
			word = m[1]
		}
		a := templateAction{Span: written, openedArm: -1}
		before, after := d.SplitLineAround(source, written)
		isFirst := hasOnlyActions(before)
		isAlone := isFirst && hasOnlyActions(after)
		if isAlone { // remove the whole line
			a.Start = max(a.Start-len(before), consumed)
			if strings.Trim(after, sourcemap.Whitespace) == "" {
				a.End = min(a.End+len(after)+len(sourcemap.DetectLineEnding(source, a.End)), len(source))
			}
		}
		if !isFirst {
			a.replacement = sourcemap.Text{sourcemap.NewSpace(a.Start)}
		}
		isElse := slices.Contains([]string{"else", "elif", "elsif"}, word)
		isEnd := slices.Contains([]string{"end", "endif", "endfor", "endblock", "endwith"}, word)
		arm := templateArm{Span: sourcemap.Span{Start: a.Start, End: len(source)}, first: len(t.arms), remaining: condition.True}
		if last := len(open) - 1; last >= 0 && (isElse || isEnd) {
			previous := &t.arms[open[last]]
			previous.End, open = a.Start, open[:last]
			arm.remaining, arm.first = previous.remaining, previous.first
		}
		isPrinted := false
		switch {
		case isElse || slices.Contains([]string{"if", "unless", "with", "range", "for", "define", "block"}, word):
			truth := d.EvaluateTemplateCondition(decodeComparisons(actionMarks.Get().ReplaceAllString(code, "")))
			if word == "unless" {
				truth = truth.Not()
			}
			arm.truth, arm.remaining, a.openedArm = arm.remaining.And(truth), arm.remaining.And(truth.Not()), len(t.arms)
			d.DependsOnContext = d.DependsOnContext || truth == condition.Undecided
			open, t.arms = append(open, a.openedArm), append(t.arms, arm)
		case !isAlone && !isEnd && printsValue(code, word):
			a.replacement, isPrinted = sourcemap.Text{{Value: TemplateUnknownText, Span: written, Kind: sourcemap.Unknown}}, true
		}
		if word != "/*" && code[1] != '#' {
			d.addActionLiterals(t.Slice(written.Start, written.End))
		}
		d.Trace.AddTemplateAction(written, word, isPrinted)
		t.actions, consumed = append(t.actions, a), a.End
	}
	return t
}

// decodeComparisons returns the condition of a template inside XML as the template engine receives it.
func decodeComparisons(code string) string {
	return strings.ReplaceAll(strings.ReplaceAll(code, "&lt;", "<"), "&gt;", ">")
}

var (
	quotedString = lazyregexp.New(`"[^"]*"|'[^']*'`)
	// searchFunction matches the template functions whose string argument is searched for.
	searchFunction = lazyregexp.New(`\b(contains|regex\w*|replace|has\w*|eq|ne|in|search|match|reject\w*|without|include\?|g?sub|fail)\b|[=!]=`)
)

// addActionLiterals adds the options in the strings of a template action, as in {{ .Values.opts | default "-Xmx1g" }}.
func (d *Document) addActionLiterals(action sourcemap.Text) {
	code := action.String()
	if !jvmargs.MentionsOption(code) || searchFunction.Get().MatchString(quotedString.Get().ReplaceAllString(code, "")) || condition.DependsOnVersion(code) {
		return
	}
	s := d.NewScope()
	for _, m := range quotedString.Get().FindAllStringIndex(code, -1) {
		if value := action.Slice(m[0]+1, m[1]-1).Replace(formatVerb.Get(), sourcemap.CollapseToUnknown); s.IsSetting("", value) {
			s.AddWords(value.Fields())
		}
	}
}

var formatVerb = lazyregexp.New(`%[sdv]`)

// render returns parsable text with one arm of each condition: the arm at index selected and those
// that enclose it, and otherwise the first. selected may be -1.
func (t *template) render(selected int) (rendered sourcemap.Text) {
	chosen := map[int]int{} // by the index of the first arm
	for i, arm := range t.arms {
		if 0 <= selected && selected < len(t.arms) && i <= selected && arm.Contains(t.arms[selected].Span) {
			chosen[arm.first] = i
		}
	}
	consumed := 0
	for _, a := range t.actions {
		if a.Start < consumed {
			continue
		}
		rendered, consumed = append(append(rendered, t.Slice(consumed, a.Start)...), a.replacement...), a.End
		if a.openedArm >= 0 {
			if arm := t.arms[a.openedArm]; a.openedArm != cmp.Or(chosen[arm.first], arm.first) {
				consumed = max(consumed, arm.End)
			}
		}
	}
	return append(rendered, t.Slice(consumed, len(t.Content))...)
}

// maxOptionlessArms limits the "else" arms without options that are parsed. Each costs a parse of the whole file.
const maxOptionlessArms = 32

// selectElseArms returns the indexes of the "else" arms to read.
func (t *template) selectElseArms() []int {
	selected, plainCount := []int{}, 0
	if len(t.arms) == 0 || !jvmargs.MentionsOption(t.Content) {
		return selected
	}
	for i, arm := range t.arms {
		switch {
		case arm.first == i:
		case t.mentionsOption(i):
			selected = append(selected, i)
		case plainCount < maxOptionlessArms:
			selected, plainCount = append(selected, i), plainCount+1
		}
	}
	return selected
}

func (t *template) mentionsOption(arm int) bool {
	return arm < len(t.arms) && jvmargs.MentionsOption(t.Content[t.arms[arm].Start:t.arms[arm].End])
}

// TemplateUnknownText represents the output of a template action.
const TemplateUnknownText = sourcemap.UnknownText + sourcemap.UnknownText

// printsValue reports whether the action in code prints an inline value, as opposed to whole lines or nothing.
func printsValue(code, word string) bool {
	hasNoOutput := word == "/*" || strings.HasSuffix(word, "=") || code[1] == '#' || code[1] == '%' && code[2] != '='
	return !hasNoOutput && !strings.Contains(code, "indent ")
}

// splitByArms returns a group for each template arm that contains some of a group's options. It
// includes the options outside the arm, but not those of other arms.
func (d *Document) splitByArms(groups []Group, arms []templateArm) []Group {
	if len(arms) == 0 {
		return groups
	}
	var split []Group
	for _, group := range groups {
		var used []templateArm
		for _, arm := range arms {
			if slices.ContainsFunc(group.Options, arm.containsOption) {
				used = append(used, arm)
			}
		}
		d.Budget.ConsumeBytes((len(arms) + len(used)*len(used)) * len(group.Options))
		for _, selected := range append(used, templateArm{Span: sourcemap.Span{Start: -1, End: -1}}) {
			split = append(split, group.Filter(func(o Option) bool {
				return !slices.ContainsFunc(used, func(arm templateArm) bool {
					return arm.containsOption(o) && (arm.isGuarded() || !arm.Contains(selected.Span))
				})
			}))
		}
	}
	return split
}

func (a templateArm) isGuarded() bool {
	return a.truth == condition.False || a.truth == condition.Undecided
}

func (a templateArm) containsOption(o Option) bool { return a.ContainsOffset(o.Offset) }

// markBuildTokens returns t with each unsubstituted build token marked as unknown.
func markBuildTokens(t sourcemap.Text) sourcemap.Text {
	if content := t.String(); !strings.ContainsAny(content, "@%<{$") && !strings.Contains(content, "__") || strings.HasPrefix(content, "-XX:CompileCommand") {
		return t
	}
	return t.Replace(buildTokenPattern.Get(), sourcemap.CollapseToUnknown)
}
