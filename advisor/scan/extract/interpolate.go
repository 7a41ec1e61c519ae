package extract

import (
	"path"
	"slices"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
)

// Grammar identifies the references that a format expands. One that it does not expand is an unknown value in a
// group, because a later shell may still expand it. RecordUnexpanded reports those that reach java.
type Grammar uint8

// The grammars.
const (
	AnyReference       Grammar = iota // $NAME, ${NAME}, $(NAME) and @{NAME}, for a format whose consumer is unknown
	Kubernetes                        // $(NAME), if an earlier entry of env defines it
	Compose                           // $NAME and ${NAME:-default}, from the host and .env; $$ is a dollar sign
	SystemdCommand                    // ${NAME} anywhere, and $NAME as a whole word
	SystemdEnvironment                // nothing
	DockerInstruction                 // $NAME and ${NAME:-default}
	DockerExecForm                    // nothing
)

// expands reports whether the grammar replaces reference.
func (g Grammar) expands(reference string, isWholeWord bool) bool {
	switch g {
	case Kubernetes:
		return strings.HasPrefix(reference, "$(")
	case Compose, DockerInstruction:
		return reference[0] == '$' && reference[1] != '('
	case SystemdCommand:
		return strings.HasPrefix(reference, "${") || isWholeWord && reference[0] == '$' && reference[1] != '('
	case SystemdEnvironment, DockerExecForm:
		return false
	default:
		return true
	}
}

// ReferencePattern matches $$, $NAME, $(NAME), ${NAME} and Maven's @{NAME}.
var ReferencePattern = lazyregexp.New(`\$\$|\$\w+|\$\([\w.-]+\)|[$@]\{(?:[^{}]|\{[^{}]*\})*\}`)

// Interpolate expands the references in t by the scope's grammar.
func (s *Scope) Interpolate(t sourcemap.Text) sourcemap.Text {
	whole := t.String()
	if !strings.ContainsAny(whole, "$@") {
		return t
	}
	return t.Replace(ReferencePattern.Get(), func(match sourcemap.Text, before byte) sourcemap.Text {
		content := match.String()
		if content == "$$" {
			return sourcemap.Text{match.Collapse("$", sourcemap.Decoded)}
		}
		name, operation, _ := strings.Cut(strings.Trim(content, "$@{}()"), ":")
		var fallback sourcemap.Text
		if left, right, found := strings.Cut(name, "-"); found && s.Variables[name] == nil && content[1] == '{' && strings.ToUpper(left) == left {
			name, operation = left, "-"+right+strings.TrimSuffix(content[2+len(name):], "}")
		}
		if strings.HasPrefix(operation, "-") && content[len(content)-1] == '}' {
			start := strings.IndexByte(content[len(name):], '-') + len(name) + 1
			fallback = s.Interpolate(match.Slice(start, len(content)-1))
		} else if operation != "" && operation[0] != '?' {
			name = ""
		}
		if s.Doc.Trace != nil { // every reference counts as a use, because a later shell may expand it
			return s.Doc.Trace.AddReference(match, name, fallback)
		}
		value, known := s.lookupReference(name, fallback, s.Grammar.expands(content, content == whole))
		return ExpandReference(match, value, known, !sourcemap.IsSpace(before) && before != '"' && before != '\'')
	})
}

func (s *Scope) lookupReference(name string, fallback sourcemap.Text, isExpanded bool) (value sourcemap.Text, known bool) {
	switch {
	case !isExpanded:
		return fallback, len(fallback) > 0 // a default implies a tool such as envsubst
	case s.Grammar == Compose:
		return s.Host.LookupVariable(name, fallback)
	}
	return s.LookupVariable(name, fallback)
}

// needsNumber matches the start of an option whose value cannot contain a dollar sign.
var needsNumber = lazyregexp.New(`^-(Xm[xsn]|Xss|XX:[+-]|XX:\w*(Size|Percentage|Threads|Millis|Count|Ratio|RAM)=)[^=]*$`)

// RecordUnexpanded records the references in the words of a java command that the format leaves as they are.
// It returns words without those arguments, so that they do not hide the other options.
func (s *Scope) RecordUnexpanded(words []sourcemap.Text) []sourcemap.Text {
	java := slices.IndexFunc(words, func(word sourcemap.Text) bool {
		name := path.Base(word.String())
		return name != "--" && name != "dumb-init" && !slices.Contains(jvmargs.Wrappers, name)
	})
	if java < 0 || path.Base(words[java].String()) != "java" && path.Base(words[java].String()) != "jvet" {
		return words
	}
	kept := slices.Clone(words[:java+1])
	for i := java + 1; i < len(words); i++ {
		content := words[i].String()
		if content == "-jar" || !sourcemap.StartsWithAny(content, "-$") {
			return append(kept, words[i:]...)
		}
		if cmdline.RequiresValue(content) && i+1 < len(words) {
			kept, i = append(kept, words[i], words[i+1]), i+1
		} else if !s.recordUnexpandedWord(words[i]) {
			kept = append(kept, words[i])
		}
	}
	return kept
}

// RecordUnexpandedVariable is RecordUnexpanded for a value of the variable name, if the JVM itself reads that.
func (s *Scope) RecordUnexpandedVariable(name string, value sourcemap.Text) {
	if isReadByJVM(name) {
		for _, word := range value.Fields() {
			s.recordUnexpandedWord(word)
		}
	}
}

func isReadByJVM(name string) bool {
	source := jvm.Source(name)
	return source == jvm.ToolOptions || source == jvm.JDKOptions || source == jvm.OverrideOptions
}

// recordUnexpandedWord reports whether word is invalid because of a reference that is not expanded, and records that.
func (s *Scope) recordUnexpandedWord(word sourcemap.Text) bool {
	content := word.String()
	start := strings.IndexByte(content, '$')
	if start < 0 || start > 0 && !needsNumber.Get().MatchString(content[:start]) || s.Grammar == AnyReference {
		return false
	}
	rest, isEscaped := content[start:], strings.HasPrefix(content[start:], "$$")
	if isEscaped {
		rest = rest[1:]
	}
	reference := ReferencePattern.Get().FindString(rest)
	name := strings.Trim(reference, "${}()")
	if name == "" || !strings.HasPrefix(rest, reference) {
		return false
	}
	kind := UnexpandedReference
	switch isDefined := s.Variables[name] != nil; {
	case isEscaped || !s.Grammar.expands(reference, reference == content):
		// A build step such as envsubst may substitute a variable that the container does not define.
		if !isDefined && !s.DeclaredLater[name] && (!strings.HasSuffix(name, "_OPTS") || !jvmargs.IsOptionsName(name)) {
			return false
		}
	case s.Grammar == Kubernetes && !isDefined && s.DeclaredLater[name]:
		kind = ForwardReference
	default:
		return false
	}
	if s.Guard == nil {
		s.Doc.Misquotes = append(s.Doc.Misquotes, Misquote{Offset: word[0].Start, Kind: kind, Grammar: s.Grammar, Variable: name, Argument: content})
	}
	return true
}
