package cmdline

import (
	"maps"
	"math"
	"strings"

	"jvet/flagdb/jvm"
)

// WithCopies returns a command line that refers to a copy of each of l.EditedFiles. writeCopy stores text and returns
// its path.
func (l CommandLine) WithCopies(writeCopy func(text string) (path string, err error)) (CommandLine, error) {
	var firstErr error
	line := l.replaceReferences(func(syntax fileSyntax, _, text string) []string {
		path, err := writeCopy(text)
		if firstErr == nil {
			firstErr = err
		}
		return []string{string(syntax) + path}
	})
	return line, firstErr
}

// WithInlinedFiles returns a command line, for display, in which each reference to one of l.EditedFiles is replaced by
// its tokens. If isPrivate returns true for a file, the reference remains and the file's edits are dropped.
func (l CommandLine) WithInlinedFiles(isPrivate func(path string) bool) CommandLine {
	return l.replaceReferences(func(syntax fileSyntax, path, text string) []string {
		if isPrivate(path) {
			return []string{string(syntax) + path}
		}
		tokens, _ := syntax.splitTokens(text, math.MaxInt)
		texts := make([]string, len(tokens))
		for index, token := range tokens {
			if texts[index] = token.Text; syntax == flagsFileSyntax {
				texts[index] = "-XX:" + token.Text
			}
		}
		return texts
	})
}

// replaceReferences replaces each token that names one of the EditedFiles. It starts with
// the innermost kind of file, as replacing its name may edit the file that contains the name.
func (l CommandLine) replaceReferences(replace func(syntax fileSyntax, path, text string) []string) CommandLine {
	for _, syntax := range []fileSyntax{flagsFileSyntax, optionsFileSyntax, argFileSyntax} {
		if len(l.EditedFiles) == 0 {
			break
		}
		changes, remaining := edits{}, maps.Clone(l.EditedFiles)
		visit := func(token jvm.Option, loc location) {
			path, isReference := strings.CutPrefix(token.Text, string(syntax))
			if text, isEdited := l.EditedFiles[path]; isReference && isEdited {
				changes[loc] = edit{inserted: replace(syntax, path, text), isRemoved: true}
				delete(remaining, path)
			}
		}
		if syntax == argFileSyntax {
			for _, list := range l.layout.lists {
				for index, arg := range list.args[:list.expandedCount] {
					visit(arg, location{source: list.source, index: index})
				}
			}
		} else {
			for option, locations := range l.layout.locateOptions() {
				visit(option, locations[0])
			}
		}
		l.EditedFiles = remaining
		l = l.applyEdits(changes)
	}
	return l
}
