// Package hotspot models how HotSpot parses and validates its options. It predicts whether the JVM
// starts, and which collector and heap size it selects, without running it.
package hotspot

import (
	"fmt"
	"slices"
	"strings"

	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

// evaluator holds the state of one modeled JVM while it parses its options and starts.
type evaluator struct {
	catalog
	// isUnmodeled is set for a JVM that the database does not cover. Its options are parsed for their values only, without
	// validation.
	isUnmodeled bool

	settings        map[string]Setting // by flag, and by the name of any other option: -Xloggc:, -Dfile.encoding
	settingOrder    []string           // the keys of settings, in order of first assignment
	ergonomicValues map[string]string  // values that ergonomics selects; "" if unknown
	collector       jvm.Collector
	logging         logState
	modules         []jvm.Option // module options, validated together after parsing

	ignoresUnrecognized bool // whether IgnoreUnrecognizedVMOptions applies to the current option
	diagnostics         []Diagnostic
}

// Evaluate predicts what target does with options, which are in the order in which the JVM parses them. Unlike the JVM
// it continues after an error, so that it reports every diagnostic.
func Evaluate(target Target, options []jvm.Option) Outcome {
	e := &evaluator{settings: map[string]Setting{}, ergonomicValues: map[string]string{}, logging: logState{map[string]bool{}, map[string][]selection{}}}
	if e.isUnmodeled = !target.isModeled(); e.isUnmodeled {
		e.catalog = Target{Release: flagdb.Newest()}.newCatalog()
	} else {
		e.catalog = target.newCatalog()
	}
	ignoresUnrecognized := e.findIgnoringSources(options)
	for _, option := range options {
		e.ignoresUnrecognized = ignoresUnrecognized[option.Origin.Source]
		e.readOption(option)
	}
	outcome := Outcome{Verdict: flagdb.Starts, Ergonomics: e.chooseErgonomics(), evaluator: e}
	if e.isUnmodeled {
		outcome.Verdict = flagdb.Unknown
		if target.VM == flagdb.OpenJ9VM {
			outcome.Ergonomics = jvm.Ergonomics{Collector: jvm.OpenJ9, MaxHeap: outcome.Ergonomics.MaxHeap, InitialHeap: outcome.Ergonomics.InitialHeap}
		}
		return outcome
	}
	e.checkRecorder()
	e.checkCompileCommands()
	e.checkCompileOnly()
	e.checkRules()
	e.checkModules()
	if e.isNewerThanDatabase() {
		if e.Installed == "" {
			outcome.Verdict = flagdb.Unknown
		}
		e.downgradeToUnknown()
	}
	outcome.Diagnostics = sortByPosition(e.diagnostics, options)
	severityOrder := []flagdb.Verdict{flagdb.Starts, flagdb.Warns, flagdb.Unknown, flagdb.Fails}
	for _, diagnostic := range outcome.Diagnostics {
		if slices.Index(severityOrder, diagnostic.Verdict) > slices.Index(severityOrder, outcome.Verdict) {
			outcome.Verdict = diagnostic.Verdict
		}
	}
	return outcome
}

func sortByPosition(diagnostics []Diagnostic, options []jvm.Option) []Diagnostic {
	if len(diagnostics) > 1 {
		position := make(map[jvm.Option]int, len(options))
		for i, option := range slices.Backward(options) {
			position[option] = i
		}
		slices.SortStableFunc(diagnostics, func(a, b Diagnostic) int { return position[a.Option] - position[b.Option] })
	}
	return diagnostics
}

// downgradeToUnknown changes the verdicts to Unknown for a JDK that is newer than the database, unless its own list
// of flags and modules supports them.
func (e *evaluator) downgradeToUnknown() {
	for i, diagnostic := range e.diagnostics {
		if diagnostic.Verdict != flagdb.Unknown && (e.Installed == "" || !e.holdsInNewerRelease(diagnostic)) {
			e.diagnostics[i] = Diagnostic{Kind: flagdb.KindUnknown, Verdict: flagdb.Unknown, Option: diagnostic.Option, UnknownName: diagnostic.UnknownName,
				Detail: fmt.Sprintf("On JDK %d, the newest release in the database: %s", flagdb.Newest().Major, diagnostic.Detail)}
		}
	}
}

// holdsInNewerRelease reports whether diagnostic follows from the installed JDK's list, or from a deprecation or a removal,
// which later releases keep. Releases do relax constraints and grammars, and add parameters and values.
func (e *evaluator) holdsInNewerRelease(diagnostic Diagnostic) bool {
	parsed := jvm.SplitFlag(strings.TrimPrefix(diagnostic.Option.Text, "-XX:"))
	switch flag := e.lookupFlag(parsed.Name); diagnostic.Kind {
	case flagdb.BadModule:
		return true
	case flagdb.Constraint, flagdb.BadLogging, flagdb.BadProperty, flagdb.BadPath:
		return false
	case flagdb.BadSyntax:
		return flag.HasEffect()
	case flagdb.BadValue:
		value, isNumber := parseNumber(e.Release, flag.Type, parsed.Value)
		return flag.HasEffect() && !flag.IsString() && isNumber && describeViolatedRange(flag, value) != ""
	}
	return diagnostic.UnknownName == ""
}

// findIgnoringSources returns the sources to which IgnoreUnrecognizedVMOptions applies. The JVM searches for that flag
// before it parses the others, so its position does not matter.
func (e *evaluator) findIgnoringSources(options []jvm.Option) map[jvm.Source]bool {
	explicitValue := map[jvm.Source]bool{}
	last := false
	for _, option := range options {
		if option.FlagName() == "IgnoreUnrecognizedVMOptions" && option.Origin.Source != jvm.FlagsFile {
			last = strings.HasPrefix(option.Text, "-XX:+")
			explicitValue[option.Origin.Source] = last
		}
	}
	if e.Release.Major <= 8 { // only the command line is searched
		last = explicitValue[jvm.CommandLine] || explicitValue[""]
	}
	return map[jvm.Source]bool{"": last, jvm.FlagsFile: last, jvm.ToolOptions: last, jvm.JDKOptions: last, jvm.CommandLine: last, jvm.OverrideOptions: last}
}

func (e *evaluator) readOption(option jvm.Option) {
	switch text := option.Text; {
	case strings.HasPrefix(text, "-D"):
		name, value, _ := strings.Cut(text, "=")
		e.setValue(name, value, option)
		e.readKnownOption(option) // the JVM validates a few properties itself
	case e.readKnownOption(option):
	case strings.HasPrefix(text, "-XX:"):
		e.readFlag(option)
	default:
		e.rejectOption(option)
	}
}

func (e *evaluator) reportError(kind flagdb.DiagnosticKind, option jvm.Option, detail string, replacements ...string) {
	e.diagnostics = append(e.diagnostics, Diagnostic{Kind: kind, Verdict: flagdb.Fails, Option: option, Detail: detail, Replacements: replacements})
}

// reportUnknownName rejects an option because of name, a part of it that no release in the database has.
func (e *evaluator) reportUnknownName(kind flagdb.DiagnosticKind, option jvm.Option, name, detail string) {
	e.diagnostics = append(e.diagnostics, Diagnostic{Kind: kind, Verdict: flagdb.Fails, Option: option, Detail: detail, UnknownName: name})
}

func (e *evaluator) reportUnknown(option jvm.Option, detail string) {
	e.diagnostics = append(e.diagnostics, Diagnostic{Kind: flagdb.KindUnknown, Verdict: flagdb.Unknown, Option: option, Detail: detail})
}

func (e *evaluator) reportWarning(sink flagdb.WarningSink, kind flagdb.DiagnosticKind, option jvm.Option, detail string, replacements ...string) {
	e.reportDiagnostic(sink, Diagnostic{Kind: kind, Verdict: flagdb.Warns, Option: option, Detail: detail, Replacements: replacements})
}

const (
	vmWarningSink     flagdb.WarningSink = ""       // silenced by -XX:-PrintWarnings
	unconditionalSink flagdb.WarningSink = "always" // by the launcher or the class library
)

// reportDiagnostic records diagnostic, unless it is a warning that an earlier option suppresses.
func (e *evaluator) reportDiagnostic(sink flagdb.WarningSink, diagnostic Diagnostic) {
	switch {
	case diagnostic.Verdict != flagdb.Warns, sink == unconditionalSink:
	case sink == vmWarningSink && e.settings["PrintWarnings"].Value == "false":
		return
	case sink != vmWarningSink && !e.logging.showsWarnings(string(sink)):
		return
	}
	e.diagnostics = append(e.diagnostics, diagnostic)
}
