package filter

import (
	"regexp"
	"strconv"
	"strings"

	"jvet/advisor/scan/internal/lazyregexp"
)

// sedCommand is s, p, d or q, with an optional address.
type sedCommand struct {
	lineNumber       int            // 0 for any line
	address, pattern *regexp.Regexp // address may be nil
	isNegated        bool
	name             byte
	replacement      string
	flags            string
}

// maxLineLength limits the growth of a line under repeated substitutions. The output of java -version has 100 bytes per line.
const maxLineLength = 1000

var (
	sedCommandStart = lazyregexp.New(`^(?:(\d+)|/((?:[^/\\]|\\.)*)/)?\s*(!?)([spdq])`)
	sedEscape       = lazyregexp.New(`\\.|[&$]`)
)

func runSed(args, lines []string) (output []string, ok bool) {
	options, operands, ok := parseOptions(args, "nEr", "e")
	if options['e'] != "" {
		operands = append(operands, options['e'])
	}
	if !ok || len(operands) != 1 {
		return nil, false
	}
	commands, ok := parseSed(operands[0], options['E']+options['r'] != "")
	for i, line := range lines {
		isDeleted, quits := false, false
		for _, c := range commands {
			isAddressed := (c.lineNumber == 0 || c.lineNumber == i+1) && (c.address == nil || c.address.MatchString(line))
			if isDeleted || quits || isAddressed == c.isNegated || c.name == 's' && !c.pattern.MatchString(line) {
				continue
			}
			if c.name == 's' {
				line = c.substitute(line)
			}
			if len(line) > maxLineLength {
				return nil, false
			}
			if c.name == 'p' || strings.Contains(c.flags, "p") {
				output = append(output, line)
			}
			isDeleted, quits = c.name == 'd', c.name == 'q'
		}
		if !isDeleted && options['n'] == "" {
			output = append(output, line)
		}
		if quits {
			break
		}
	}
	return output, ok
}

func (c sedCommand) substitute(line string) string {
	if strings.Contains(c.flags, "g") {
		return c.pattern.ReplaceAllString(line, c.replacement)
	}
	m := c.pattern.FindStringSubmatchIndex(line)
	return line[:m[0]] + string(c.pattern.ExpandString(nil, c.replacement, line, m)) + line[m[1]:]
}

func parseSed(script string, isExtended bool) (commands []sedCommand, ok bool) {
	for {
		if script = strings.TrimLeft(script, "; \n"); script == "" {
			return commands, true
		}
		m := sedCommandStart.Get().FindStringSubmatch(script)
		if m == nil {
			return nil, false
		}
		c := sedCommand{isNegated: m[3] != "", name: m[4][0]}
		c.lineNumber, _ = strconv.Atoi(m[1])
		if m[2] != "" {
			if c.address = compile(m[2], isExtended, false); c.address == nil {
				return nil, false
			}
		}
		if script = script[len(m[0]):]; c.name == 's' {
			if script, ok = c.parseSubstitution(script, isExtended); !ok {
				return nil, false
			}
		}
		commands = append(commands, c)
	}
}

// parseSubstitution parses /pattern/replacement/flags at the start of script, and returns the rest.
func (c *sedCommand) parseSubstitution(script string, isExtended bool) (rest string, ok bool) {
	var parts []string
	start := 1
	for i := 1; i < len(script) && len(parts) < 2; i++ {
		switch script[i] {
		case '\\':
			i++
		case script[0]:
			parts, start = append(parts, script[start:i]), i+1
		}
	}
	if len(parts) < 2 || parts[0] == "" {
		return "", false
	}
	rest = strings.TrimLeft(script[start:], "gp")
	c.flags, c.pattern = script[start:len(script)-len(rest)], compile(parts[0], isExtended, false)
	c.replacement = sedEscape.Get().ReplaceAllStringFunc(parts[1], func(token string) string {
		switch last := token[len(token)-1]; {
		case token == "&":
			return "${0}"
		case last == '$':
			return "$$"
		case last == 'n':
			return "\n"
		case '0' <= last && last <= '9':
			return "${" + token[1:] + "}"
		}
		return token[1:]
	})
	return rest, c.pattern != nil
}
