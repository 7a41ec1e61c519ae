package cmdline

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"jvet/flagdb/jvm"
)

// location identifies a token: by source and index on the command line or in a variable, or by position in a file.
type location struct {
	source jvm.Source
	index  int

	path         string
	syntax       fileSyntax
	line, column int
}

// edit is a change to the token at a location.
type edit struct {
	inserted  []string // before the token
	isRemoved bool
}

type edits map[location]edit

func (e edits) touchesFile(path string) bool {
	for loc := range e {
		if loc.path == path && path != "" {
			return true
		}
	}
	return false
}

// replaceToken returns the tokens that replace text, the token at loc.
func (e edits) replaceToken(loc location, text string) []string {
	if e[loc].isRemoved {
		return e[loc].inserted
	}
	return append(slices.Clone(e[loc].inserted), text)
}

func locateInFile(origin jvm.Origin, syntax fileSyntax) location {
	return location{path: origin.File, syntax: syntax, line: origin.Line, column: origin.Column}
}

func (l *argumentList) locateToken(index int) location {
	if token := l.tokens[index]; token.Origin.File != "" {
		return locateInFile(token.Origin, argFileSyntax)
	}
	return location{source: l.source, index: l.tokens[index].argIndex}
}

// locateOptions yields each option with the locations of its one or two tokens.
func (l *layout) locateOptions() iter.Seq2[jvm.Option, []location] {
	return func(yield func(jvm.Option, []location) bool) {
		for _, list := range l.lists {
			for _, group := range list.groups {
				var locations []location
				for index := group.first; index < group.end; index++ {
					locations = append(locations, list.locateToken(index))
				}
				if group.trailingValue != nil {
					locations = append(locations, *group.trailingValue)
				}
				if group.isOption && !yield(group.option, locations) {
					return
				}
				for _, option := range group.included {
					if !yield(option, []location{locateInFile(option.Origin, optionsFileSyntax)}) {
						return
					}
				}
			}
		}
		for _, option := range l.flags {
			if !yield(option, []location{locateInFile(option.Origin, flagsFileSyntax)}) {
				return
			}
		}
	}
}

// applyEdits returns a copy of l with changes applied to its arguments, variables and EditedFiles.
func (l CommandLine) applyEdits(changes edits) CommandLine {
	editedSources, fileSyntaxes := map[jvm.Source]bool{}, map[string]fileSyntax{}
	for loc := range changes {
		if editedSources[loc.source] = true; loc.path != "" {
			fileSyntaxes[loc.path] = loc.syntax
		}
	}
	args, env, files := l.Args, l.Env, map[string]string{}
	maps.Copy(files, l.EditedFiles)
	for path, syntax := range fileSyntaxes {
		if text, err := l.readFile(path); err == nil {
			files[path] = syntax.rewriteFile(path, text, changes)
		}
	}
	for _, list := range l.layout.lists {
		if !editedSources[list.source] {
			continue
		}
		var tokens []string
		for index, arg := range list.args {
			tokens = append(tokens, changes.replaceToken(location{source: list.source, index: index}, arg.Text)...)
		}
		if tokens = append(tokens, changes[location{source: list.source, index: len(list.args)}].inserted...); list.source == jvm.CommandLine {
			args = tokens
		} else {
			env = replaceEnv(env, string(list.source), JoinVariable(tokens))
		}
	}
	return ParseEdited(l.layout.release, args, env, files)
}

// replaceEnv returns env with the variable replaced, or without it if the value is empty.
func replaceEnv(env []string, name, value string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return definesVariable(entry, name) })
	if value != "" {
		env = append(env, name+"="+value)
	}
	return env
}

// fileSyntax is a kind of options file, identified by the prefix of the token that names one.
type fileSyntax string

const (
	argFileSyntax     fileSyntax = "@"
	optionsFileSyntax fileSyntax = optionsFilePrefix
	flagsFileSyntax   fileSyntax = flagsFilePrefix
)

func (s fileSyntax) splitTokens(text string, maxTokens int) (tokens []Token, remainder string) {
	if s == argFileSyntax {
		return splitArgFile(text, maxTokens)
	}
	tokens, remainder, _ = splitQuoted(text, s == flagsFileSyntax, maxTokens)
	return tokens, remainder
}

// rewriteFile returns the text of the file at path with the changes made. Every token keeps its line number.
func (s fileSyntax) rewriteFile(path, text string, changes edits) string {
	joinTokens := JoinVariable
	if s == argFileSyntax {
		joinTokens = JoinArgFile
	}
	tokens, remainder := s.splitTokens(text, maxFileTokens)
	var result strings.Builder
	line := 1
	for _, token := range tokens {
		loc := location{path: path, syntax: s, line: token.Line, column: token.Column}
		result.WriteString(strings.Repeat("\n", token.Line-line) + joinTokens(changes.replaceToken(loc, token.Text)) + " ")
		line = token.Line
	}
	return result.String() + "\n" + remainder
}
