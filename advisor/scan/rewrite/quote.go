package rewrite

import (
	"strings"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
)

// metacharacters are the characters that are special in at least one syntax.
const metacharacters = sourcemap.Whitespace + "\"'`$\\;&|<>()#"

// formatReplacement returns replacement in the quoting style of option. The part of option that
// contains variables, quotes or escapes is copied byte for byte.
func (w *rewriter) formatReplacement(option extract.Option, replacement string) (written string, ok bool) {
	word, old := option.Words[0], option.ToolPrefix+option.Text
	// The common prefix keeps its source text, such as -XX\: in a properties file.
	i := 0
	for ; i < len(word) && word[i].Kind <= sourcemap.Decoded && (i == 0 || word[i].Start == word[i-1].End); i++ {
		rest, found := strings.CutPrefix(replacement, word[i].Value)
		if !found {
			break
		}
		written, replacement, old = written+w.Source[word[i].Start:word[i].End], rest, old[len(word[i].Value):]
	}
	for ; i < len(word) && word[i].Kind == sourcemap.Literal && (i == 0 || word[i].Start == word[i-1].End); i++ {
		old = old[len(word[i].Value):]
	}
	before, after, found := strings.Cut(replacement, old)
	if i == len(word) || !found {
		rest, ok := w.restoreReferences(replacement, option.Offset)
		// A value that was computed from a variable would no longer depend on that variable.
		return written + rest, ok && (!word[i:].HasKind(sourcemap.Expanded) && !word[i:].HasKind(sourcemap.Unknown) || !carriesValue(replacement))
	}
	before, beforeOK := w.restoreReferences(before, option.Offset)
	after, afterOK := w.restoreReferences(after, option.Offset)
	joinsName := after != "" && sourcemap.IsNameByte(after[0]) && word[len(word)-1].Kind >= sourcemap.Expanded
	return written + before + w.Source[word[i-1].End:word.Bounds().End] + after, beforeOK && afterOK && !joinsName
}

var (
	zshModifier      = lazyregexp.New(`\$\w+:`)
	strictGlobOption = lazyregexp.New(`shopt +-s[\w ]* (null|fail)glob`)
)

// isExpandedByShell reports whether the script's shell would alter option. Most shells keep a * that
// matches no file; zsh does not, and also expands $LOG:u to the variable in upper case.
func (w *rewriter) isExpandedByShell(option string) bool {
	return w.isZshScript && zshModifier.Get().MatchString(option) || w.hasStrictGlobs && strings.Contains(option, "*")
}

func carriesValue(option string) bool { return strings.ContainsAny(option, "=/0123456789") }

// restoreReferences replaces the placeholders in part with their source text, as when
// -XX:NumberOfGCLogFiles=$N becomes part of -Xlog. ok is false if the result would differ in
// meaning, or if part contains jvm.DerivedValue.
func (w *rewriter) restoreReferences(part string, offset int) (written string, ok bool) {
	if strings.ContainsAny(part, metacharacters) {
		return "", false
	}
	if !jvm.HasPlaceholder(part) {
		return part, true
	}
	for _, change := range w.unresolvedChanges {
		for _, value := range change.Option.UnresolvedValues {
			before, after, found := strings.Cut(part, string(value.Placeholder))
			if !found {
				continue
			}
			between := w.Source[min(offset, change.Option.Offset):max(offset, change.Option.Offset)]
			reassigned := strings.Contains(between, strings.Trim(value.Reference, "${}")+"=")
			if reassigned || after != "" && sourcemap.IsNameByte(after[0]) && sourcemap.IsNameByte(value.Reference[len(value.Reference)-1]) {
				return "", false
			}
			part = before + value.Reference + after
		}
	}
	return part, !jvm.HasPlaceholder(part)
}
