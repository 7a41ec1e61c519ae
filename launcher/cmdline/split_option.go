package cmdline

import (
	"slices"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// This file detects options that a space separates from their values, such as "-Xmx 1g".

func isSizeOption(option string) bool {
	return slices.Contains([]string{"-Xmx", "-Xms", "-Xmn", "-Xss"}, option)
}

// IsMissingValue reports whether option requires a separator and a value, so that the next token may be that value.
func IsMissingValue(option string) bool {
	separator, _, found := describeIncompleteOption(option)
	return found && separator != ""
}

// parseSplitOption reports whether tokens i and i+1 are one option split by a space, and rejects that option if so.
func (p *parser) parseSplitOption(l *argumentList, i int) bool {
	option := l.tokens[i].Option
	separator, isValue, found := describeIncompleteOption(option.Text)
	if !found || !p.hasToken(l, i+1) {
		return false
	}
	rest := l.tokens[i+1]
	if rest.Text == "" || hasDashPrefix(rest.Text) || rest.isUnread {
		return false
	}
	// A token that is not certainly the value may be the program, unless another token follows it.
	isCertain := isValue != nil && isValue(rest.Text) && !jvm.IsProgramFile(rest.Text)
	if !isCertain && (separator == "" || l.isParsedByLauncher() && !p.hasToken(l, i+2)) {
		return false
	}
	option.Text += separator + rest.Text
	var replacements []string
	if p.canReadFiles { // in a scanned file, the second token has no editable location
		replacements = []string{option.Text}
	}
	p.rejectOption(flagdb.BadSyntax, option, "A space splits the option into two arguments; java requires one.", replacements...)
	l.addOption(i, i+2, option)
	return true
}

// describeIncompleteOption reports whether option is incomplete. It returns the separator that precedes the missing
// part, and a predicate, which may be nil, for a token that is certainly that part.
func describeIncompleteOption(option string) (separator string, isValue func(string) bool, found bool) {
	isNumber := func(token string) bool { return token[0] >= '0' && token[0] <= '9' }
	flag, isFlag := strings.CutPrefix(option, "-XX:")
	switch {
	case option == "-":
		return "", func(token string) bool { return token[0] == 'X' || token[0] == 'D' && strings.Contains(token, "=") }, true
	case option == "-XX:":
		return "", func(token string) bool { return token[0] == '+' || strings.Contains(token, "=") }, true
	case isSizeOption(option), isFlag && strings.HasSuffix(flag, "="):
		return "", isNumber, true
	case isSizeOption(strings.TrimRight(option, "0123456789")):
		return "", func(token string) bool {
			return slices.Contains([]string{"k", "m", "g", "kb", "mb", "gb"}, strings.ToLower(token))
		}, true
	case slices.Contains([]string{"-javaagent", "-agentlib", "-agentpath", "-Xloggc"}, option):
		return ":", nil, true
	case slices.Contains([]string{"--illegal-access", "--illegal-native-access", "--sun-misc-unsafe-memory-access", "--finalization"}, option):
		return "=", nil, true
	case isFlag && !strings.ContainsAny(flag, "+-=:") && flag != "StartFlightRecording":
		takesValue := func(s hotspot.HistoryEntry) bool { return s.Type != "" && s.Type != "bool" }
		return "=", isNumber, slices.ContainsFunc(hotspot.FlagHistory(flag), takesValue)
	}
	return "", nil, false
}
