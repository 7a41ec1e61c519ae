// Package filter emulates the uses of cut, grep, sed, awk and similar commands by which scripts parse a version.
// It starts no process, and supports only their common options.
package filter

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
)

// Result is the standard output of a command, and whether its exit status is 0.
type Result struct {
	Output    string
	Succeeded bool
}

// Run returns the result of the command args for input. isSupported is false for any other command or option.
func Run(args []string, input string) (result Result, isSupported bool) {
	lines := strings.Split(strings.TrimSuffix(input, "\n"), "\n")
	if input == "" {
		lines = nil
	}
	var output []string
	switch name := args[0]; name {
	case "head", "tail":
		output, isSupported = selectLines(name, args[1:], lines)
	case "cut":
		output, isSupported = runCut(args[1:], lines)
	case "sed":
		output, isSupported = runSed(args[1:], lines)
	case "awk", "gawk":
		return runAwk(args[1:], lines)
	case "wc":
		output, isSupported = []string{strconv.Itoa(len(lines))}, slices.Equal(args[1:], []string{"-l"})
	case "tr":
		return runTr(args[1:], input)
	case "grep", "egrep":
		return runGrep(name == "egrep", args[1:], lines)
	case "expr":
		return runExpr(args[1:])
	}
	return Result{joinLines(output), true}, isSupported
}

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// parseOptions splits args as getopt does. It fails for a letter that is in neither flags nor withValue.
func parseOptions(args []string, flags, withValue string) (options map[byte]string, operands []string, ok bool) {
	options = map[byte]string{}
	for i := 0; i < len(args); i++ {
		if len(args[i]) < 2 || args[i][0] != '-' {
			operands = append(operands, args[i])
			continue
		}
		for rest := args[i][1:]; rest != ""; {
			letter := rest[0]
			switch rest = rest[1:]; {
			case strings.IndexByte(flags, letter) >= 0:
				options[letter] = "true"
				continue
			case strings.IndexByte(withValue, letter) < 0 || rest == "" && i+1 == len(args):
				return nil, nil, false
			case rest == "":
				i++
				rest = args[i]
			}
			options[letter], rest = strings.TrimPrefix(options[letter]+"\n"+rest, "\n"), "" // sed accepts several -e
		}
	}
	return options, operands, true
}

func selectLines(command string, args, lines []string) ([]string, bool) {
	count, err := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(strings.Join(args, ""), "-"), "n"))
	if err != nil || count < 0 || strings.Contains(strings.Join(args, ""), "+") {
		return nil, false
	}
	if count = min(count, len(lines)); command == "head" {
		return lines[:count], true
	}
	return lines[len(lines)-count:], true
}

func runCut(args, lines []string) (output []string, ok bool) {
	options, operands, ok := parseOptions(args, "s", "dfc")
	list := options['f'] + options['c']
	if !ok || len(operands) > 0 || strings.Trim(list, "0123456789,-") != "" || (options['d'] == "") == (options['c'] == "") {
		return nil, false
	}
	for _, line := range lines {
		if !strings.Contains(line, options['d']) {
			if options['s'] == "" {
				output = append(output, line)
			}
			continue
		}
		var selected []string
		for i, field := range strings.Split(line, options['d']) {
			if isListed(list, i+1) {
				selected = append(selected, field)
			}
		}
		output = append(output, strings.Join(selected, options['d']))
	}
	return output, true
}

// isListed reports whether a list of cut, such as "1,3-", contains position.
func isListed(list string, position int) bool {
	return slices.ContainsFunc(strings.Split(list, ","), func(span string) bool {
		first, last, isRange := strings.Cut(span, "-")
		from, _ := strconv.Atoi(first)
		to, _ := strconv.Atoi(last)
		return position == from || isRange && position >= from && (last == "" || position <= to)
	})
}

func runTr(args []string, input string) (Result, bool) {
	unescape := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\"`, `"`).Replace
	if len(args) != 2 || strings.ContainsAny(unescape(args[1]), `-[\`) {
		return Result{}, false
	}
	from, to := unescape(args[0]), unescape(args[1])
	if from == "-d" {
		from, to = to, ""
	} else if len(to) != 1 || strings.ContainsAny(from, `-[\`) {
		return Result{}, false
	}
	for _, character := range from {
		input = strings.ReplaceAll(input, string(character), to)
	}
	return Result{input, true}, true
}

func runGrep(isExtended bool, args, lines []string) (Result, bool) {
	options, operands, ok := parseOptions(args, "EFPqsiocv", "em")
	if options['e'] != "" {
		operands = append(operands, options['e'])
	}
	if !ok || len(operands) != 1 || options['m'] != "" && options['m'] != "1" {
		return Result{}, false
	}
	expression := operands[0]
	if options['F'] != "" {
		expression = regexp.QuoteMeta(expression)
	}
	pattern := compile(expression, isExtended || options['E']+options['F']+options['P'] != "", options['i'] != "")
	if pattern == nil {
		return Result{}, false
	}
	matching := slices.DeleteFunc(lines, func(line string) bool { return pattern.MatchString(line) == (options['v'] != "") })
	if options['m'] != "" {
		matching = matching[:min(len(matching), 1)]
	}
	output := matching
	switch {
	case options['q'] != "":
		output = nil
	case options['c'] != "":
		output = []string{strconv.Itoa(len(matching))}
	case options['o'] != "":
		output = nil
		for _, line := range matching {
			output = append(output, slices.DeleteFunc(pattern.FindAllString(line, -1), func(match string) bool { return match == "" })...)
		}
	}
	return Result{joinLines(output), len(matching) > 0}, true
}

// runExpr supports "expr TEXT : PATTERN" with one group.
func runExpr(args []string) (Result, bool) {
	if len(args) != 3 || args[1] != ":" {
		return Result{}, false
	}
	pattern := compile("^"+args[2], false, false)
	if pattern == nil || pattern.NumSubexp() != 1 {
		return Result{}, false
	}
	group := ""
	if m := pattern.FindStringSubmatch(args[0]); m != nil {
		group = m[1]
	}
	return Result{group + "\n", group != "" && group != "0"}, true
}

var basicOperator = lazyregexp.New(`\[\^?\]?(\[:\w+:\]|[^\]])*\]|\\.|[(){}+?|]`)

// compile returns a POSIX regular expression, or nil if it is not supported.
func compile(expression string, isExtended, ignoresCase bool) *regexp.Regexp {
	if !isExtended { // in a basic expression, a backslash makes these characters operators
		expression = basicOperator.Get().ReplaceAllStringFunc(expression, func(token string) string {
			switch {
			case len(token) == 1:
				return `\` + token
			case token[0] == '\\' && strings.ContainsAny(token, "(){}+?|"):
				return token[1:]
			}
			return token
		})
	}
	if ignoresCase {
		expression = "(?i)" + expression
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil
	}
	pattern.Longest()
	return pattern
}
