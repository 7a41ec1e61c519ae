package jvmargs

import (
	"path"
	"slices"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/sourcemap"
)

var isJavaVariable = lazyregexp.NewMatcher(`^[$@%!{("\s]*[\w.]*(java|jvm|jre)_?(cmd|command|bin|binary|exe|exec|executable|path|run|runner|program)?\s*([:})%!\-].*)?$` +
	`|^(\$\(|` + "`" + `)(which|command -v|type -p) java\b`)

// IsTextTool matches commands that print, match or copy their arguments, and never execute them.
var IsTextTool = lazyregexp.NewMatcher(`^(\[|:|test|expr|[ef]?grep|pgrep|pkill|rg|sed|g?awk|perl|tr|cut|cat|find|which|type|ln|read|unset|case|git|curl|` +
	`(update-)?alternatives|\w*(echo|print|log|warn|info|error|debug|die|fail|usage|assert|expect|check|contains|remove|support)\w*)$`)

// Wrappers are the commands that execute their arguments, which may be java under any name.
var Wrappers = []string{"exec", "nohup", "jsvc", "start-stop-daemon", "daemon", "daemonize", "setsid", "nice", "gosu", "su-exec", "tini", "chpst"}

// FindJava returns the index of java in words, or -1. Wrappers such as exec, nohup or gosu may precede
// it. source is the file that words refer to.
func FindJava(source string, words []sourcemap.Text) int {
	for i, word := range words {
		content := word.String()
		switch {
		case len(word) == 0:
		case IsJVMOption(content) || i == 0 && IsTextTool(path.Base(content)):
			return -1
		case i > 0 && isOptionOfWrapper(words[i-1].String()):
		case slices.Contains([]string{"java", "java.exe", "javaw", "javaw.exe", "jvet"}, content[strings.LastIndexAny(content, `/\`)+1:]) && !strings.Contains(content, "="):
			if i == 0 && path.Base(content) != "jvet" || i+1 < len(words) && (MayBeOption(words[i+1]) || sourcemap.StartsWithAny(words[i+1].String(), "@")) {
				return i
			}
		case len(word) == 1 && word.StartsUnknown() && isJavaVariable(source[word[0].Start:word[0].End]):
			return i
		}
	}
	return -1
}

// isOptionOfWrapper reports whether "java" after word is the name of a user or a container.
func isOptionOfWrapper(word string) bool {
	return slices.Contains([]string{"-u", "--user", "--name", "-n", "--entrypoint", "gosu", "su-exec", "--chuid"}, word)
}

// FindEndOfWrapperArguments returns the index of the "--" that precedes java's arguments in a wrapper
// such as start-stop-daemon, or -1.
func FindEndOfWrapperArguments(args []sourcemap.Text) int {
	end := slices.IndexFunc(args, func(word sourcemap.Text) bool { return word.String() == "--" })
	if end < 0 || slices.ContainsFunc(args[:end], func(word sourcemap.Text) bool { return IsJVMOption(word.String()) || word.String() == "-jar" }) {
		return -1
	}
	return end
}

const (
	// maxScriptOptionLength is the length of "-euxlc". A longer word that ends in c is another option, such as -public.
	maxScriptOptionLength = 6
	// maxShellWords limits the words from the shell's name to -c, which keeps the search linear. "su -s /bin/sh - app -c" has 6.
	maxShellWords = 12
)

// RunsScript reports whether words end in "sh -c" or an equivalent, so that the next argument is a script.
func RunsScript(words []sourcemap.Text) bool {
	last := words[len(words)-1].String()
	if !strings.HasPrefix(last, "-") || !strings.HasSuffix(last, "c") || len(last) > maxScriptOptionLength {
		return false
	}
	return slices.ContainsFunc(words[max(len(words)-maxShellWords, 0):], func(word sourcemap.Text) bool {
		return slices.Contains([]string{"sh", "bash", "ash", "dash", "ksh", "zsh", "su", "runuser"}, path.Base(word.String()))
	})
}
