package extract

import (
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

var orchestratorReference = lazyregexp.New(`\$\$|\$\(\w+\)`)

// AddArgv adds a command given as an argument vector. No shell splits words, but variables in them are interpolated.
func (s *Scope) AddArgv(words []sourcemap.Text) error { return s.addArguments(words, false) }

// AddCommandString is AddArgv for the fields of a string, which Compose splits after it interpolates.
func (s *Scope) AddCommandString(fields []sourcemap.Text) error { return s.addArguments(fields, true) }

func (s *Scope) addArguments(words []sourcemap.Text, isString bool) error {
	var expanded []sourcemap.Text
	s.Reads, words = nil, s.RecordUnexpanded(words)
	for i, word := range words {
		switch content := word.String(); {
		case i > 0 && jvmargs.RunsScript(words[:i]):
			expanded = append(expanded, s.ExpandForShell(word))
		case strings.HasPrefix(content, "$") && !strings.HasPrefix(content, "$(") && !strings.HasPrefix(content, "${"), isString && sourcemap.StartsWithAny(content, "$"):
			fields := s.Interpolate(word).Fields()
			if s.Doc.Trace != nil {
				fields = sourcemap.SplitValue(sourcemap.Join(fields))
			}
			expanded = append(expanded, fields...)
		default:
			value := s.Interpolate(word)
			s.Doc.RecordSingleArgument(value, word.Bounds())
			expanded = append(expanded, value)
		}
	}
	s.Doc.Trace.RouteCommand(expanded)
	return s.AddCommand(expanded)
}

// ExpandForShell expands $$ and known $(NAME) references in script, and leaves all other references to the shell.
// Compose expands every reference itself.
func (s *Scope) ExpandForShell(script sourcemap.Text) sourcemap.Text {
	if s.Grammar == Compose && s.Doc.Trace == nil {
		return s.Interpolate(script)
	}
	return script.Replace(orchestratorReference.Get(), func(match sourcemap.Text, before byte) sourcemap.Text {
		if content := match.String(); content == "$$" {
			return sourcemap.Text{match.Collapse("$", sourcemap.Decoded)}
		} else if value, known := s.LookupVariable(content[2:len(content)-1], nil); known && s.Doc.Trace != nil {
			return s.Doc.Trace.AddReference(match, content[2:len(content)-1], nil)
		} else if known {
			return ExpandReference(match, value, known, !sourcemap.IsSpace(before))
		}
		return match
	})
}
