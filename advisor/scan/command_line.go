package scan

import (
	"slices"
	"strings"

	"jvet/advisor"
	"jvet/advisor/evidence"
	"jvet/advisor/scan/extract"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// commandLine is a group converted to the command line that the rules check.
type commandLine struct {
	*evaluation
	extract.Group
	*analysis
	fileOptions []*extract.Option // indexed by the synthetic origin's line minus 1
	references  *strings.Replacer // built for the first finding
}

func (e *evaluation) newCommandLine(group extract.Group, target hotspot.Target) *commandLine {
	l := &commandLine{evaluation: e, Group: group}
	var words []jvm.Option
	hasUnknownPart := group.HasUnresolvedOptions
	add := func(option *extract.Option) {
		l.fileOptions = append(l.fileOptions, option)
		for _, word := range option.Args() {
			words = append(words, jvm.Option{Text: word, Origin: jvm.Origin{Source: option.Source, File: anyFile, Line: len(l.fileOptions)}})
		}
	}
	for i, option := range group.Options {
		switch {
		case !option.Releases.Contains(target.Release.Major):
		case isVendorFlag(target, option), option.HasUnresolvedValue() && !e.hasValueIndependentDiagnostic(target, option.Text):
			l.IsComplete, hasUnknownPart = false, true
		default:
			add(&group.Options[i])
		}
	}
	if len(group.AppArgs) > 0 {
		words = append(words, jvm.NewOptions(group.Program...)...)
		for i := range group.AppArgs {
			add(&group.AppArgs[i])
		}
	}
	l.analysis = e.analyzeOptions(target, words, l.IsComplete)
	// An unresolved part may contain an unlock option, or change the default that a value conflicts with.
	known := slices.DeleteFunc(slices.Clone(words), func(word jvm.Option) bool { return hasUnknownPart && l.conflictsWithDefault(word) })
	if unlocks := l.findAssumedUnlocks(); len(unlocks) > 0 || len(known) < len(words) {
		l.analysis = e.analyzeOptions(target, append(unlocks, known...), l.IsComplete)
	}
	return l
}

// optionAt returns the file's option with the synthetic origin, or nil if origin is not synthetic.
func (l *commandLine) optionAt(origin jvm.Origin) *extract.Option {
	if origin.File != anyFile {
		return nil
	}
	return l.fileOptions[origin.Line-1]
}

// hasValueIndependentDiagnostic reports whether the JVM rejects or warns about option regardless of its value.
func (s *scanner) hasValueIndependentDiagnostic(target hotspot.Target, option string) bool {
	diagnostics := s.analyzeOptions(target, jvm.NewOptions(option), false).facts.Outcome.Diagnostics
	return len(diagnostics) > 0 && !slices.ContainsFunc(diagnostics, func(diagnostic hotspot.Diagnostic) bool {
		name := diagnostic.Option.FlagName()
		if diagnostic.Kind == flagdb.Unrecognized && name != "" && !jvm.HasPlaceholder(name) && strings.HasPrefix(option, "-XX:"+name+"=") {
			return false
		}
		return !slices.Contains([]flagdb.DiagnosticKind{flagdb.Removed, flagdb.TooNew, flagdb.NotInBuild, flagdb.Obsolete, flagdb.Deprecated}, diagnostic.Kind) &&
			!strings.HasPrefix(option, "-Djava.ext.dirs=") && !strings.HasPrefix(option, "-Djava.endorsed.dirs=")
	})
}

func (l *commandLine) conflictsWithDefault(option jvm.Option) bool {
	return slices.ContainsFunc(l.facts.Outcome.Diagnostics, func(f hotspot.Diagnostic) bool {
		return f.Option == option && f.Kind == flagdb.Constraint && len(f.Others) == 0
	})
}

// findAssumedUnlocks returns the missing unlock options that the unknown rest of the command line may contain.
func (l *commandLine) findAssumedUnlocks() []jvm.Option {
	var unlocks []jvm.Option
	for _, diagnostic := range l.facts.Outcome.Diagnostics {
		if diagnostic.Kind != flagdb.Locked || l.IsComplete {
			continue
		}
		unlock := l.facts.Target.Flag(diagnostic.Option.FlagName()).Unlock
		isPresent := slices.ContainsFunc(l.Options, func(o extract.Option) bool { return o.Text == unlock })
		if !isPresent && (l.HasUnresolvedOptions || strings.Contains(l.doc.Source, unlock)) {
			unlocks = append(unlocks, jvm.Option{Text: unlock, Origin: jvm.Origin{Source: diagnostic.Option.Origin.Source}})
		}
	}
	return slices.Compact(unlocks)
}

// collectFindings returns the rules' findings, excluding those that depend on an unresolved part of the command line.
func (l *commandLine) collectFindings() []advisor.Finding {
	return slices.DeleteFunc(slices.Clone(l.runRules()), func(finding advisor.Finding) bool {
		option := l.optionAt(finding.Option.Origin)
		if option == nil {
			return !l.IsComplete || finding.Option.Text != ""
		}
		return option.HasUnresolvedValue() && (!l.hasDiagnostic(finding.Option.Origin) || finding.Option.Text != option.Text)
	})
}

// hasDiagnostic reports whether the JVM rejects, or warns about, the option at origin.
func (l *commandLine) hasDiagnostic(origin jvm.Origin) bool {
	return slices.ContainsFunc(l.facts.Outcome.Diagnostics, func(f hotspot.Diagnostic) bool { return f.Option.Origin == origin })
}

func (l *commandLine) offsetOf(finding advisor.Finding) int {
	if option := l.optionAt(finding.Option.Origin); option != nil {
		return option.Offset
	}
	return l.Offset
}

// resolveFinding returns finding with the file's positions and variable references in place of
// the synthetic origins and the placeholders that the rules were given.
func (l *commandLine) resolveFinding(finding advisor.Finding) advisor.Finding {
	if l.references == nil {
		l.references = extract.NewReferenceReplacer(slices.Concat(l.Options, l.AppArgs)...)
	}
	references := l.references
	resolveText := func(text evidence.Text) evidence.Text {
		return text.MapValues(references.Replace).MapOrigins(func(origin jvm.Origin) jvm.Origin {
			if option := l.optionAt(origin); option != nil {
				return l.locateOffset(option.Offset)
			}
			return origin
		})
	}
	finding.Message, finding.Detail = resolveText(finding.Message), resolveText(finding.Detail)
	finding.Option = jvm.Option{Text: references.Replace(finding.Option.Text), Origin: l.locateOffset(l.offsetOf(finding))}
	finding.Fix = jvm.Patch{Remove: replaceEach(references, finding.Fix.Remove), Add: replaceEach(references, finding.Fix.Add)}
	return finding
}

func replaceEach(replacer *strings.Replacer, texts []string) (replaced []string) {
	for _, text := range texts {
		replaced = append(replaced, replacer.Replace(text))
	}
	return replaced
}
