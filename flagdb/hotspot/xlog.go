package hotspot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
	"jvet/flagdb/match"
)

// logState is the configuration of the -Xlog options parsed so far.
type logState struct {
	opened  map[string]bool
	outputs map[string][]selection // by stdout, stderr or path, in order
}

// selection is one of the comma-separated parts of -Xlog's first field: gc+heap*=debug.
type selection struct {
	tags     []string // none for "all"
	wildcard bool
	level    string
}

func (s selection) matchesTagSet(tagSet string) bool {
	tags := strings.Split(tagSet, "+")
	for _, tag := range s.tags {
		if !slices.Contains(tags, tag) {
			return false
		}
	}
	return s.wildcard || len(s.tags) == len(tags)
}

// findLevel returns the lowest level at which output receives messages with tagSet.
func (l logState) findLevel(output, tagSet string) string {
	level := "off"
	if output == "stdout" {
		level = "warning"
	}
	for _, s := range l.outputs[output] {
		if s.matchesTagSet(tagSet) {
			level = s.level
		}
	}
	return level
}

// showsWarnings reports whether a warning with these tags reaches the console.
func (l logState) showsWarnings(tagSet string) bool {
	return !match.InList("off error", l.findLevel("stdout", tagSet)) || !match.InList("off error", l.findLevel("stderr", tagSet))
}

// logsInfo reports whether any output receives info messages with tagSet.
func (l logState) logsInfo(tagSet string) bool {
	for output := range l.outputs {
		if match.InList("info debug trace", l.findLevel(output, tagSet)) {
			return true
		}
	}
	return false
}

// readLogging parses the colon-separated fields after -Xlog: selections, output, decorators and output options.
func (e *evaluator) readLogging(option jvm.Option, text string) {
	if text == "disable" {
		e.logging = logState{map[string]bool{}, map[string][]selection{"stdout": {{wildcard: true, level: "off"}}}}
		return
	}
	fields, closed := splitLogFields(text, e.mayRunOn("windows"))
	if !closed {
		e.reportError(flagdb.BadLogging, option, "The option has an unclosed quote.")
		return
	}
	if len(fields) > 4 && e.Release.Major >= 12 {
		e.reportWarning("logging", flagdb.BadLogging, option, "The JVM ignores everything after the fourth field; separate output options with commas, not colons.",
			"-Xlog:"+strings.Join(fields[:4], ":")+","+strings.Join(fields[4:], ","))
	}
	fields = append(fields, "", "", "")
	table := flagdb.LoggingTable.ForRelease(e.Release)
	var selections []selection
	for part := range strings.SplitSeq(cmp.Or(fields[0], "all"), ",") {
		if s, ok := e.readSelection(option, table, part); ok {
			selections = append(selections, s)
		}
	}
	e.checkDecorators(option, table, fields)
	e.checkMisplacedRotation(option, fields)
	e.checkMisplacedDecorators(option, table, fields)
	output := e.readOutput(option, fields[1], fields[3])
	e.logging.outputs[output] = append(e.logging.outputs[output], selections...)
	for _, s := range selections {
		e.checkTagSet(option, table, s)
	}
}

// splitLogFields splits at colons, but not inside quotes or after a Windows drive letter.
func splitLogFields(text string, windows bool) (fields []string, closed bool) {
	start, quoted := 0, false
	for i, c := range text {
		field := strings.TrimPrefix(text[start:i], "file=")
		drive := windows && len(fields) == 1 && len(field) == 1 && strings.ContainsAny(text[i+1:min(i+2, len(text))], `\/`)
		if c == '"' {
			quoted = !quoted
		} else if c == ':' && !quoted && !drive {
			fields, start = append(fields, text[start:i]), i+1
		}
	}
	return append(fields, text[start:]), !quoted
}

func (e *evaluator) readSelection(option jvm.Option, table flagdb.ReleaseView, text string) (selection, bool) {
	tags, level, hasLevel := strings.Cut(strings.ToLower(text), "=")
	if hasLevel && !slices.Contains([]string{"off", "trace", "debug", "info", "warning", "error"}, level) {
		unknownName := level
		if match.InList("file filecount filesize", tags) { // it is only misplaced
			unknownName = ""
		}
		e.reportUnknownName(flagdb.BadLogging, option, unknownName, fmt.Sprintf("%q is not a log level; use off, trace, debug, info, warning or error.", option.MaskExcerpt(level)))
		return selection{}, false
	}
	s := selection{level: cmp.Or(level, "info"), wildcard: true}
	if tags == "all" {
		return s, true
	}
	tags, s.wildcard = strings.CutSuffix(tags, "*")
	s.tags = strings.Split(tags, "+")
	const maxTagCount = 5
	if len(s.tags) > maxTagCount {
		e.reportError(flagdb.BadLogging, option, "A selection can combine at most five tags.")
		return s, false
	}
	for i, tag := range s.tags {
		if !e.checkLogName(option, table, "tag", tag) {
			return s, false
		}
		if slices.Contains(s.tags[:i], tag) {
			e.reportError(flagdb.BadLogging, option, fmt.Sprintf("The tag %s is repeated in one selection.", tag))
			return s, false
		}
	}
	return s, true
}

// checkLogName reports whether this JVM is known to have the tag or decorator, and records a diagnostic otherwise.
func (e *evaluator) checkLogName(option jvm.Option, table flagdb.ReleaseView, kind, name string) bool {
	value, certain := table.Lookup(kind + " " + name)
	switch {
	case !certain:
		e.reportUnknown(option, fmt.Sprintf("The database does not record whether JDK %s has the log %s %q.", e.Release, kind, option.MaskExcerpt(name)))
	case name == "":
		e.reportError(flagdb.BadLogging, option, fmt.Sprintf("A log %s is missing next to a comma or a plus sign.", kind))
	case value == "":
		hint := describeAvailability(table, kind+" "+name)
		if candidates := flagdb.SuggestWords(name, table.ListPresent(kind+" ")); hint == "" && len(candidates) > 0 {
			hint = fmt.Sprintf(" Did you mean %s?", candidates[0])
		}
		unknownName, _, _ := strings.Cut(name, "=")
		if first, _ := table.FindReleaseRange(kind + " " + name); first.Known() || match.InList("filecount filesize", unknownName) {
			unknownName = ""
		}
		e.reportUnknownName(flagdb.BadLogging, option, unknownName, fmt.Sprintf("This JDK has no log %s %q.%s", kind, option.MaskExcerpt(name), hint))
	}
	return certain && value != ""
}

// checkTagSet warns about a selection that matches no tag set of this JVM.
func (e *evaluator) checkTagSet(option jvm.Option, table flagdb.ReleaseView, s selection) {
	isUncertain := table.Before.Major != e.Release.Major
	for key := range table.Keys("set ") {
		if len(s.tags) == 0 || strings.Contains(key, s.tags[0]) && s.matchesTagSet(key[len("set "):]) {
			value, certain := table.Lookup(key)
			if value != "" && certain {
				return
			}
			isUncertain = isUncertain || !certain
		}
	}
	name := option.MaskExcerpt(strings.Join(s.tags, "+"))
	if isUncertain {
		e.reportUnknown(option, fmt.Sprintf("The database does not record whether JDK %s logs anything under %s.", e.Release, name))
	} else {
		e.reportWarning("logging", flagdb.BadLogging, option, fmt.Sprintf("This JDK logs nothing under %s.", name))
	}
}

func (e *evaluator) checkDecorators(option jvm.Option, table flagdb.ReleaseView, fields []string) {
	decorators := strings.ToLower(fields[2])
	if strings.HasPrefix(decorators, "filecount=") || strings.HasPrefix(decorators, "filesize=") {
		e.reportError(flagdb.BadLogging, option, "Output options are the fourth field, so two colons must precede them if there are no decorators.",
			"-Xlog:"+fields[0]+":"+fields[1]+"::"+fields[2])
	} else if decorators != "" && decorators != "none" {
		for decorator := range strings.SplitSeq(decorators, ",") {
			e.checkLogName(option, table, "decorator", decorator)
		}
	}
}

// checkMisplacedRotation finds output options after a comma in the output, which after file= become a part of the file's name.
func (e *evaluator) checkMisplacedRotation(option jvm.Option, fields []string) {
	output, rotation, _ := strings.Cut(fields[1], ",")
	if key, _, _ := strings.Cut(rotation, "="); !match.InList("filecount filesize", key) || fields[3] != "" {
		return
	}
	diagnostic := Diagnostic{Kind: flagdb.BadLogging, Verdict: flagdb.Fails, Option: option, Detail: "Output options are the fourth field, not a part of the file's name.",
		Replacements: []string{strings.Join([]string{"-Xlog", fields[0], output, fields[2], rotation}, ":")}}
	if strings.HasPrefix(output, "file=") {
		diagnostic.Verdict = flagdb.Starts
	}
	e.reportDiagnostic(unconditionalSink, diagnostic)
}

// checkMisplacedDecorators finds decorators in the output field, where the JVM parses them as part of the file name.
func (e *evaluator) checkMisplacedDecorators(option jvm.Option, table flagdb.ReleaseView, fields []string) {
	isDecorator := func(name string) bool {
		first, _ := table.FindReleaseRange("decorator " + strings.ToLower(name))
		return first.Known()
	}
	parts := strings.Split(fields[1], ",")
	start := len(parts)
	for start > 0 && isDecorator(parts[start-1]) {
		start--
	}
	decorators := strings.Join(parts[start:], ",")
	if len(decorators) < len("pid") || fields[2] != "" { // a file may be named t or u
		return
	}
	corrected := strings.Join([]string{"-Xlog", fields[0], strings.Join(parts[:start], ","), decorators, fields[3]}, ":")
	e.reportDiagnostic(unconditionalSink, Diagnostic{Kind: flagdb.BadLogging, Verdict: flagdb.Starts, Option: option, Replacements: []string{strings.TrimSuffix(corrected, ":")},
		Detail: fmt.Sprintf("A colon is missing before the decorators, so the JVM logs to a file named %q.", option.MaskExcerpt(strings.TrimPrefix(fields[1], "file=")))})
}
