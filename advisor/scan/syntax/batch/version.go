package batch

import (
	"slices"
	"strconv"
	"strings"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/internal/lazyregexp"
	"jvet/advisor/scan/jvmargs"
)

// This file follows the values that a batch file computes from the output of java -version, by for /f and substrings.

// iteration is what is known about a for loop's body.
type iteration uint8

const (
	noLoop iteration = iota
	runsOnce
	neverRuns
	runsUnknown
)

var (
	// tokenLoop captures the options, the variable and the input of for /f.
	tokenLoop      = lazyregexp.New(`(?i)^for\s+/f\s+(?:"([^"]*)"\s+)?%%(\w)\s+in\s*\((.*)\)\s*do\b`)
	loopOptions    = lazyregexp.New(`(?i)^(?:tokens=(\d)(?:-(\d)|,(\d))?\s*)?(?:(delims)=(.*))?$`)
	versionCommand = lazyregexp.New(`(?i)^'.*java\S*\s+-version\s+2\^>\^?&1"?\s*\^\|\s*find(str)?\s+(/i\s+)?"?version"?\s*'$`)
	substringEdit  = lazyregexp.New(`^~(\d+)(?:,(\d+))?$`)
)

// startLoop assigns the variables of the for loop in header, if its input is one known line.
func (p *parser) startLoop(header string) iteration {
	m := tokenLoop.Get().FindStringSubmatch(header)
	if m == nil || !p.Doc.Release.Known() {
		return runsUnknown
	}
	line, isKnown := p.expandMeasured(strings.TrimSuffix(strings.TrimPrefix(m[3], `"`), `"`))
	if versionCommand.Get().MatchString(m[3]) {
		line, isKnown = condition.FormatVersionLine(p.Doc.Release), true
	} else if !strings.HasPrefix(m[3], `"`) {
		isKnown = false
	}
	options := loopOptions.Get().FindStringSubmatch(m[1])
	if !isKnown || options == nil {
		return runsUnknown
	}
	delimiters := " \t"
	if options[4] != "" {
		delimiters = options[5]
	}
	tokens := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(delimiters, r) })
	first, _ := strconv.Atoi(options[1])
	last, _ := strconv.Atoi(options[2] + options[3])
	if first = max(first, 1); first > len(tokens) {
		return neverRuns
	}
	variable := m[2][0]
	for position := first; position <= max(first, last); position++ {
		if options[3] == "" || position == first || position == last {
			p.measured["%%"+string(variable)] = append(tokens, make([]string, position)...)[position-1]
			variable++
		}
	}
	return runsOnce
}

// expandMeasured returns text with its references replaced. isKnown is false unless it has some, and all are measured.
func (p *parser) expandMeasured(text string) (expanded string, isKnown bool) {
	isKnown = referencePattern.Get().MatchString(text)
	expanded = referencePattern.Get().ReplaceAllStringFunc(text, func(reference string) string {
		if strings.HasPrefix(reference, "%%") {
			value, found := p.measured[strings.Replace(reference, "~", "", 1)]
			if isKnown = isKnown && found; strings.Contains(reference, "~") {
				return strings.Trim(value, `"`)
			}
			return value
		}
		name, edit, isEdited := strings.Cut(reference[1:max(len(reference)-1, 1)], ":")
		value, found := p.measured[strings.ToUpper(name)]
		if old, replacement, isReplacement := strings.Cut(edit, "="); isReplacement && old != "" && len(replacement) <= len(old) {
			value = strings.ReplaceAll(value, old, replacement)
		} else if m := substringEdit.Get().FindStringSubmatch(edit); m != nil {
			start, _ := strconv.Atoi(m[1])
			value = value[min(start, len(value)):]
			if length, err := strconv.Atoi(m[2]); err == nil {
				value = value[:min(length, len(value))]
			}
		} else if isEdited {
			found = false
		}
		isKnown = isKnown && found
		return value
	})
	return expanded, isKnown && len(expanded) <= maxMeasuredLength
}

// maxMeasuredLength limits the growth of a value that repeats itself. The first line of java -version has about 40 bytes.
const maxMeasuredLength = 200

// readsVersion reports whether code runs java -version or reads a variable that depends on it.
func (p *parser) readsVersion(code string) bool {
	return strings.Contains(code, "-version") && jvmargs.IsVersionProbe(code) || slices.ContainsFunc(referencePattern.Get().FindAllString(code, -1), func(reference string) bool {
		name, _, _ := strings.Cut(strings.Trim(reference, "%!"), ":")
		return p.versionVariables[strings.ToUpper(name)]
	})
}

// measureAssignment records the assignment of value to the variable name, if it is computed from the version.
func (p *parser) measureAssignment(name, value string) {
	has := func(predicate func(block) bool) bool { return slices.ContainsFunc(p.blocks, predicate) }
	p.versionVariables[name] = p.versionVariables[name] || p.readsVersion(value) || has(func(b block) bool { return b.readsVersion })
	_, wasMeasured := p.measured[name]
	expanded, isKnown := p.expandMeasured(value)
	switch {
	case has(func(b block) bool { return b.truth == condition.False }):
	case has(func(b block) bool { return b.iteration == neverRuns }):
		if !wasMeasured && p.Variables[name] == nil {
			p.measured[name] = ""
		}
	case !has(func(b block) bool { return !b.isDecided && b.iteration != runsOnce }) && (isKnown || wasMeasured && !referencePattern.Get().MatchString(value)):
		p.measured[name] = expanded
	default:
		delete(p.measured, name)
	}
}
