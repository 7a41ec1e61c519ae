package options

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/ruleid"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
	"jvet/flagdb/units"
)

// BadLogging returns the rule bad-logging.
func BadLogging() advisor.Rule {
	return advisor.Rule{
		ID:    ruleid.BadLogging,
		Title: "An -Xlog option is malformed, or names a tag that this JDK does not have",
		Explanation: `The syntax is -Xlog:SELECTORS:OUTPUT:DECORATORS:ROTATION, where an omitted field keeps its colon:
-Xlog:gc*:file=gc.log::filecount=5,filesize=10m. Releases add and remove tags.

--fix moves each element to its field, and deletes those that only other releases accept. An element that no release
has requires a manual edit.`,
		Check: checkDiagnosticKinds(describeBadLogging, flagdb.BadLogging),
	}
}

func describeBadLogging(f *advisor.Facts, diagnostic hotspot.Diagnostic) advisor.Finding {
	option := diagnostic.Option
	value, isXlog := strings.CutPrefix(option.Text, "-Xlog:")
	var fix jvm.Patch
	switch {
	case len(diagnostic.Replacements) > 0:
		fix = replaceOption(f, option, diagnostic.Replacements...)
	case isXlog:
		log := parseXlog(value).filterSupported(f)
		if log.String() == option.Text { // the conflict is with an earlier option for the same file
			log.settings = nil
		}
		if len(log.selectors) == 0 && log.output == "" {
			fix = replaceOption(f, option)
		} else if len(log.selectors) > 0 && log.String() != option.Text && isAccepted(f, log.String()) {
			fix = replaceOption(f, option, log.String())
		}
	}
	return newDiagnosticFinding(f, diagnostic, fix)
}

// xlog is a parsed -Xlog option.
type xlog struct {
	selectors            []string
	output               string
	decorators, settings []string
}

// parseXlog parses the text after "-Xlog:". It accepts an element in the wrong field.
func parseXlog(value string) xlog {
	selectors, rest, _ := strings.Cut(value, ":")
	if before, _, hasMisplacedFile := strings.Cut(selectors, ",file="); hasMisplacedFile {
		selectors, rest = before, strings.Replace(value[len(before)+1:], ",", ":", 1)
	}
	log := xlog{selectors: strings.Split(selectors, ",")}
	start := 0
	if strings.Count(rest, `"`) >= 2 {
		start = strings.LastIndex(rest, `"`)
	} else if drive := strings.Index(rest, `:\`); drive >= 0 {
		start = drive + 1
	}
	end := start + strings.IndexByte(rest[start:]+":", ':')
	log.output = rest[:end]
	for field := range strings.FieldsFuncSeq(rest[end:], func(r rune) bool { return r == ':' || r == ',' }) {
		if strings.Contains(field, "=") {
			log.settings = append(log.settings, field)
		} else {
			log.decorators = append(log.decorators, field)
		}
	}
	return log
}

func (l xlog) String() string {
	parts := []string{"-Xlog", strings.Join(l.selectors, ","), l.output, strings.Join(l.decorators, ","), strings.Join(l.settings, ",")}
	return strings.TrimRight(strings.Join(parts, ":"), ":")
}

// filterSupported returns l with only the elements that the JDK accepts. A selector may lose its level or gain a
// wildcard.
func (l xlog) filterSupported(f *advisor.Facts) xlog {
	retained := xlog{output: l.output}
	for _, selector := range l.selectors {
		tags, level, _ := strings.Cut(selector, "=")
		wildcardSelector := strings.TrimSuffix(strings.TrimRight(tags, "+*")+"*="+level, "=")
		candidates := []string{selector, tags, wildcardSelector}
		if i := slices.IndexFunc(candidates, func(s string) bool { return isAccepted(f, "-Xlog:"+s) }); i >= 0 && tags != "" {
			retained.selectors = append(retained.selectors, candidates[i])
		}
	}
	for _, decorator := range l.decorators {
		if isAccepted(f, "-Xlog:gc::"+decorator) {
			retained.decorators = append(retained.decorators, decorator)
		}
	}
	for _, setting := range l.settings {
		key, value, _ := strings.Cut(setting, "=")
		if size, err := units.ParseBytes(value); err == nil && !isAccepted(f, "-Xlog:gc:gc.log::"+setting) {
			setting = key + "=" + size.FormatOption()
		}
		if isAccepted(f, xlog{selectors: []string{"gc"}, output: l.output, settings: []string{setting}}.String()) {
			retained.settings = append(retained.settings, setting)
		}
	}
	return retained
}
