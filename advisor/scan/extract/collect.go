package extract

import (
	"slices"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
	"jvet/launcher/cmdline"
)

// isMacOSOption reports whether word is an option of the macOS launcher, which the flag database does not cover.
func isMacOSOption(word string) bool {
	return word == "-XstartOnFirstThread" || strings.HasPrefix(word, "-Xdock:")
}

var (
	// isOtherToolName matches the names of variables that contain another tool's options, or options to match or remove.
	isOtherToolName = lazyregexp.NewMatcher(`javac|javadoc|compiler|kotlinc|scalac|native_?image|j9|ibm|pattern|regex|_re$|remove|exclude|unsupported|forbidden|deprecated|usage|help|message|description`)
	// isTextKey matches the keys of text that is searched for, replaced or displayed.
	isTextKey = lazyregexp.NewMatcher(`^(line|regexp?|search|replace|match|contains|msg|name|title|label|hint|note|text|example|placeholder)s?$|expect|comment`)
	proseWord = lazyregexp.New(`^[A-Za-z(][a-z]*[,.:;)]?$`)
)

// isOptionList reports whether a variable's value is a list of JVM options or a java command.
func (s *Scope) isOptionList(name string, value sourcemap.Text) bool {
	content := value.String()
	if !jvmargs.MentionsOption(content) || isOtherToolName(name) {
		return false
	}
	first := strings.TrimLeft(content, sourcemap.Whitespace+`"'\`)
	return strings.HasPrefix(first, "-") || jvmargs.IsJVMOption(first) || value.SliceFrom(len(content)-len(first)).StartsUnknown() && !isProse(value.Fields()) ||
		jvmargs.FindJava(s.Doc.Source, value.Fields()) >= 0
}

// isProse reports whether natural-language words precede the first option.
func isProse(words []sourcemap.Text) bool {
	for _, word := range words {
		if content := word.String(); strings.HasPrefix(content, "-") || proseWord.Get().MatchString(content) {
			return content[0] != '-'
		}
	}
	return false
}

// HasProse reports whether words contain a natural-language word that is not the value of an option.
func HasProse(words []sourcemap.Text) bool {
	for i, word := range words {
		if proseWord.Get().MatchString(word.String()) && (i == 0 || !cmdline.RequiresValue(words[i-1].String())) {
			return true
		}
	}
	return false
}

// CollectOptions returns the JVM options in words, up to the program. If isJava is true, every option
// is included; otherwise only those that no other program accepts.
func (s *Scope) CollectOptions(words []sourcemap.Text, isJava bool) Group {
	group := Group{IsComplete: isJava}
	for i := 0; i < len(words); i++ {
		if len(words[i]) > 0 && strings.HasPrefix(words[i][0].Value, "@") {
			if arguments, found := s.readArgFile(words[i]); found {
				words, i = slices.Concat(words[:i], arguments, words[i+1:]), i-1
				continue
			}
		}
		word := markBuildTokens(words[i].WithGuard(s.Guard))
		switch content := word.String(); {
		case content == "":
		case content == "-jar" || isJava && (content == "-m" || content == "--module"):
			s.collectProgram(&group, words[i:], 2)
			return group
		case cmdline.RequiresValue(content) && i+1 < len(words):
			if i++; jvmargs.IsJVMOption(content) && len(words[i]) > 0 {
				group.Options = append(group.Options, s.Doc.NewOption(word, words[i]))
			}
		case word.StartsUnknown() || content[0] == '@':
			// The word may expand to more options, or to the main class.
			group.IsComplete, group.HasUnresolvedOptions, isJava = false, true, false
			if bounds := word.Bounds(); bounds.Start < bounds.End && !jvmargs.IsProgramVariable(s.Doc.Source[word[0].Start:word[0].End]) {
				group.Unresolved = append(group.Unresolved, Reference{s.Doc.Source[word[0].Start:word[0].End], bounds.Start})
			}
		case carriesJVMOptions(content):
			name, value, _ := word.CutAssignment()
			s.addOptionList(&Variable{Name: name, Value: value.WithItem(sourcemap.NewRequiredArgument(word))})
		case !isJava && jvmargs.HasMultipleOptions(content) && len(word.Fields()) > 1:
			// The consumer probably splits the word.
			inner := s.CollectOptions(word.Fields(), false)
			group.Options, group.Unresolved = append(group.Options, inner.Options...), append(group.Unresolved, inner.Unresolved...)
		case isMacOSOption(content):
		case jvmargs.IsJVMOption(strings.TrimPrefix(content, "-J")) || content == "-server" || content == "-client" || strings.HasPrefix(content, "-D") || isJava && content[0] == '-':
			group.Options = append(group.Options, s.Doc.NewOption(word))
		case isJava && jvm.IsProgramFile(content): // -jar is missing, which a rule reports
			group.Options = append(group.Options, s.Doc.NewOption(word))
			return group
		case isJava:
			s.collectProgram(&group, words[i:], 1)
			return group
		case mainClassPattern.Get().MatchString(content):
			return group
		}
	}
	return group
}

// carriesJVMOptions reports whether word is a property such as -Dorg.gradle.jvmargs=-Xmx1g.
func carriesJVMOptions(word string) bool {
	name, value, _ := strings.Cut(word, "=")
	return strings.HasPrefix(name, "-D") && jvmargs.MentionsOption(value) && jvmargs.IsOptionsSetting(name)
}

var mainClassPattern = lazyregexp.New(`^([a-z]\w*\.)+[A-Z][\w$]*$`)

func (s *Scope) collectProgram(group *Group, words []sourcemap.Text, size int) {
	for i, word := range words {
		switch {
		case sourcemap.EndsWithAny(word.String(), ";&|"): // a variable may contain several commands
			return
		case i < size:
			group.Program = append(group.Program, word.String())
		case jvmargs.IsJVMOption(word.String()) && !word.HasKind(sourcemap.Unknown) && word[0].Guard == nil && s.Guard == nil:
			group.AppArgs = append(group.AppArgs, s.Doc.NewOption(word))
		}
	}
}

// addEnvironmentOptions adds the options of the variables that every JVM reads.
func (s *Scope) addEnvironmentOptions(group *Group) {
	read := func(source jvm.Source) []Option {
		value, _ := s.LookupVariable(string(source), nil)
		inner := s.CollectOptions(value.Fields(), false)
		options := inner.Options
		markSource(string(source), options)
		group.HasUnresolvedOptions = group.HasUnresolvedOptions || inner.HasUnresolvedOptions
		group.IsComplete = group.IsComplete && !value.HasKind(sourcemap.Unknown)
		return options
	}
	group.Options = slices.Concat(read(jvm.ToolOptions), read(jvm.JDKOptions), group.Options, read(jvm.OverrideOptions))
}
