package filter

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
)

const awkTermPattern = `\$(\d+|NF)|"([^"\\]*)"|,`

var (
	// awkProgram matches one rule that prints fields and strings, for the lines with a number or a pattern.
	awkProgram = lazyregexp.New(`^\s*(?:NR\s*==\s*(\d+)|/((?:[^/\\]|\\.)*)/)?\s*\{\s*(?:gsub\(/(?P<deleted>[^/]+)/,\s*""\);\s*)?` +
		`(?:print\s*|printf\s*\(?"(?P<format>(?:%0?\d?[ds]|\.|\\n)+)",\s*)(?P<terms>(?:(?:` + awkTermPattern + `)\s*)+)\)?;?\s*(?P<exit>exit)?[;\s]*\}\s*$`)
	awkVerb       = lazyregexp.New(`%0?\d?[ds]`)
	leadingDigits = lazyregexp.New(`^\d*`)
	awkTerm       = lazyregexp.New(awkTermPattern)
)

func runAwk(args, lines []string) (result Result, ok bool) {
	options, operands, ok := parseOptions(args, "", "F")
	if !ok || len(operands) != 1 {
		return Result{}, false
	}
	m := awkProgram.Get().FindStringSubmatch(operands[0])
	if m == nil {
		return Result{}, false
	}
	separator := options['F']
	if len(separator) == 1 {
		separator = regexp.QuoteMeta(separator)
	}
	getGroup := func(name string) string { return m[awkProgram.Get().SubexpIndex(name)] }
	pattern, separatorPattern, deleted := compile(m[2], true, false), compile(separator, true, false), compile(getGroup("deleted"), true, false)
	if pattern == nil || deleted == nil || separatorPattern == nil {
		return Result{}, false
	}
	for i, line := range lines {
		if m[1] != "" && m[1] != strconv.Itoa(i+1) || !pattern.MatchString(line) {
			continue
		}
		line = deleted.ReplaceAllString(line, "")
		fields := strings.Fields(line)
		if strings.TrimSpace(separator) != "" {
			fields = separatorPattern.Split(line, -1)
		}
		result.Output += formatAwkOutput(getGroup("format"), getGroup("terms"), append([]string{line}, fields...))
		if getGroup("exit") != "" {
			break
		}
	}
	return Result{result.Output, true}, true
}

// formatAwkOutput returns the output of printf, or of print if format is empty.
func formatAwkOutput(format, terms string, fields []string) string {
	if format == "" {
		return formatAwkTerms(terms, fields) + "\n"
	}
	return awkVerb.Get().ReplaceAllStringFunc(strings.ReplaceAll(format, `\n`, "\n"), func(verb string) string {
		var term string
		term, terms, _ = strings.Cut(terms, ",")
		if strings.HasSuffix(verb, "s") {
			return fmt.Sprintf(verb, formatAwkTerms(term, fields))
		}
		number, _ := strconv.Atoi(leadingDigits.Get().FindString(formatAwkTerms(term, fields)))
		return fmt.Sprintf(verb, number)
	})
}

// formatAwkTerms returns the output of print. fields[0] is the whole line.
func formatAwkTerms(terms string, fields []string) string {
	var line strings.Builder
	for _, term := range awkTerm.Get().FindAllStringSubmatch(terms, -1) {
		switch index, err := strconv.Atoi(term[1]); {
		case term[0] == ",":
			line.WriteByte(' ')
		case term[1] == "NF":
			line.WriteString(fields[len(fields)-1])
		case err != nil:
			line.WriteString(term[2])
		case index < len(fields):
			line.WriteString(fields[index])
		}
	}
	return line.String()
}
