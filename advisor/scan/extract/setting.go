package extract

import (
	"slices"

	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

// IsSetting reports whether value is a list of options or a java command, although key is not named for that.
func (s *Scope) IsSetting(key string, value sourcemap.Text) bool {
	if !s.isOptionList(key, value) || isTextKey(key) {
		return false
	}
	words := value.Fields()
	if java := jvmargs.FindJava(s.Doc.Source, words); java >= 0 {
		return java == 0 || !HasProse(words[:1]) || slices.Contains(jvmargs.Wrappers, words[0].String())
	}
	return !HasProse(words)
}

// DefineSetting is DefineVariable for a key of any name. It defines nothing, and returns false, unless IsSetting holds.
func (s *Scope) DefineSetting(key string, value sourcemap.Text) bool {
	if !s.IsSetting(key, value) {
		return false
	}
	// The consumer may pass the value as one argument, or apply a default if it is empty.
	s.Doc.AddConstraint(value, Constraint{Reason: ReasonBecomesEmpty, IsSingleWord: true})
	s.DefineVariable(key, value)
	return true
}

// AddWords adds the options in words, which are a list, a command or NAME=value settings.
func (s *Scope) AddWords(words []sourcemap.Text) {
	if len(words) > 0 && !jvmargs.MayBeOption(words[0]) && jvmargs.FindJava(s.Doc.Source, words) < 0 {
		for i, word := range words {
			s.addSetting(words[:i], word)
		}
	}
	s.addOptionList(&Variable{Elements: words})
}
