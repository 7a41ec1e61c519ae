package options

import (
	"strings"
	"unicode"

	"jvet/flagdb/curated"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
	"jvet/flagdb/units"
	"jvet/launcher/cmdline"
)

// This file splits arguments that quoting or copying has merged.

func isQuote(r rune) bool { return r == '`' || unicode.Is(unicode.Quotation_Mark, r) }

// maxSplitLength bounds the time of splitMisquoted, which is quadratic. It is the maximum length of a cmd.exe command
// line.
const maxSplitLength = 8 << 10

// splitMisquoted splits argument into its options, and removes leftover quotes and typographic characters.
func splitMisquoted(argument string) []string {
	if len(argument) > maxSplitLength {
		return []string{argument}
	}
	var options []string
	for field := range strings.FieldsSeq(strings.Map(normalizeRune, argument)) {
		field = strings.TrimLeftFunc(field, func(r rune) bool { return isQuote(r) || r == '\\' })
		if strings.HasPrefix(field, "-J-") { // the prefix of JVM options for javac and sbt
			field = field[len("-J"):]
		}
		last := len(options) - 1
		switch {
		case field == "":
		case last >= 0 && cmdline.RequiresValue(options[last]):
			options[last] += "=" + field
		case last < 0 || startsOption(field):
			options = append(options, splitConcatenated(field)...)
		case isContinuation(options[last], field):
			options[last] += field
		default:
			options[last] += " " + field
		}
	}
	for i, option := range options {
		options[i] = trimQuotes(option)
	}
	return options
}

// normalizeRune maps a typographic dash to a hyphen and drops invisible characters, which word processors and web
// pages insert.
func normalizeRune(r rune) rune {
	switch {
	case jvm.IsDash(r):
		return '-'
	case unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}

// trimQuotes removes the quotes around a value, or an unmatched trailing quote.
func trimQuotes(option string) string {
	name, value, _ := strings.Cut(option, "=")
	if strings.HasPrefix(option, "-Xlog") && strings.Count(option, `"`)%2 == 0 {
		return option
	}
	if bare := strings.TrimLeftFunc(value, isQuote); bare != value {
		option = name + "=" + bare
	}
	return strings.TrimRightFunc(option, func(r rune) bool { return isQuote(r) || !hasFreeTextValue(option) && strings.ContainsRune(`\,;`, r) })
}

func startsOption(field string) bool {
	return field == "-D" || len(field) > 2 && field[0] == '-' && !unicode.IsDigit(rune(field[1]))
}

// isContinuation reports whether field was separated from option by a misplaced space: -Xmx 1g, -XX: +UseG1GC, -D
// name=value. Any other field may be a secret, which only the space keeps masked.
func isContinuation(option, field string) bool {
	if hasFreeTextValue(option) {
		return false
	}
	_, err := units.ParseBytes(field)
	_, asUnit := units.ParseBytes("1" + field)
	return option == "-D" && strings.Contains(field, "=") || field[0] == '=' || strings.ContainsAny(option[len(option)-1:], "=:+-") ||
		!strings.HasPrefix(option, "-D") && (err == nil || asUnit == nil)
}

// hasFreeTextValue reports whether the value of option may contain arbitrary text.
func hasFreeTextValue(option string) bool {
	name, value := curated.SplitOption(jvm.Option{Text: option})
	return value != "" && (strings.HasPrefix(name, "-D") || strings.Contains(name, "agent") || strings.HasPrefix(name, "-Xlog") ||
		strings.HasPrefix(name, "On") || strings.HasSuffix(name, "Path") || strings.HasSuffix(name, "File"))
}

// splitConcatenated splits options that are concatenated or joined by commas: -Xms1g-Xmx2g.
func splitConcatenated(field string) []string {
	for i := 2; i < len(field)-2 && !hasFreeTextValue(field[:i]); i++ {
		next := strings.ToLower(field[i:min(i+4, len(field))])
		if field[i-1] != ':' && field[i-1] != '-' && (match.AnyPrefix(next, "-xx:", "-xmx", "-xms", "-xmn", "-xss", "-xlo") || field[i:i+2] == "-D") {
			return append([]string{field[:i]}, splitConcatenated(field[i:])...)
		}
	}
	return []string{field}
}
