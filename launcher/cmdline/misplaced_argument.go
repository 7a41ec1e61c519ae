package cmdline

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

// This file detects arguments that java parses as the program although they cannot be one.

// describeInvalidMainClass returns a hint if token cannot be a class name, and "" otherwise.
func describeInvalidMainClass(token string) string {
	switch {
	case strings.HasSuffix(token, ".class"):
		return `Use the fully qualified class name without ".class", and pass its directory with -cp.`
	case jvm.IsProgramFile(token):
		return `To run a jar, put -jar in front of it; to join jars in a class path, use ":" (";" on Windows).`
	case strings.ContainsAny(token, "= "):
		return "If it belongs to the previous option, remove the space or quote the value."
	}
	return ""
}

// isSourceLaunch reports whether the launcher runs program as a source file.
func (p *parser) isSourceLaunch(program string) bool {
	return strings.HasSuffix(program, ".java") || slices.ContainsFunc(p.lists, func(l *argumentList) bool {
		return slices.ContainsFunc(l.groups, func(group tokenGroup) bool { return strings.HasPrefix(group.option.Text, "--source=") })
	})
}

// isMisplacedArgument reports whether token i, which java parses as the program, is certainly not intended as one.
func (p *parser) isMisplacedArgument(l *argumentList, i int) bool {
	text := l.tokens[i].Text
	if i+1 == len(l.tokens) && l.nextArg == len(l.args) && text == "" {
		return false
	}
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case strings.TrimSpace(text) == "":
		return true
	case hasDashPrefix(text) || strings.HasSuffix(text, ".java") || p.hasJarOption && strings.Contains(text, ".") && !strings.Contains(text, "="):
		return false
	case first == '@':
		return !p.isJDK9OrLater() || p.canReadFiles && l.tokens[i].Origin.File != ""
	case first == '$':
		return text == strings.ToUpper(text) && len(text) > 1 // a variable that no shell expanded
	}
	return jvm.IsDash(first) || unicode.In(first, unicode.Quotation_Mark, unicode.White_Space, unicode.Cf) ||
		first == '\\' || first == utf8.RuneError ||
		strings.HasPrefix(text, "XX:") || len(text) > 3 && isSizeOption("-"+text[:3]) && unicode.IsDigit(rune(text[3]))
}

func (p *parser) rejectMisplacedArgument(option jvm.Option) {
	if strings.HasPrefix(option.Text, "@") && p.isJDK9OrLater() {
		p.rejectOption(flagdb.Constraint, option, "@files cannot be nested, so java parses the argument as the main class.")
		return
	}
	if strings.HasPrefix(option.Text, "@") {
		p.rejectOption(flagdb.TooNew, option, "@files require JDK 9 or later; this launcher parses the argument as the main class.")
		return
	}
	program := "main class"
	if p.hasJarOption {
		program = "jar file"
	}
	p.rejectOption(flagdb.Unrecognized, option, fmt.Sprintf("The argument does not start with \"-\", so java parses it as the %s.", program))
}
