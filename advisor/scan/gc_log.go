package scan

import (
	"path/filepath"
	"slices"
	"strings"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/rewrite"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/curated"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// One -Xlog replaces all the options of a JDK 8 GC log. If some of them are outside the group, the
// log's details would go to standard output instead of its file. This file detects such logs.

// firstUnifiedLoggingRelease is the first JDK with -Xlog (JEP 158).
const firstUnifiedLoggingRelease = 9

// logPart is the GC logging options of one group.
type logPart struct {
	file    *treeFile
	group   extract.Group
	options []extract.Option
	hasFile bool // one of them is -Xloggc
}

func namesLogFile(o extract.Option) bool { return strings.HasPrefix(o.Text, "-Xloggc:") }

func isLoggingOption(o extract.Option) bool {
	_, isLogging := curated.FindLogging(jvm.Option{Text: o.Text})
	return isLogging
}

func newLogPart(file *treeFile, group extract.Group) logPart {
	options := group.Filter(isLoggingOption).Options
	return logPart{file, group, options, slices.ContainsFunc(options, namesLogFile)}
}

// isInherited reports whether every JVM that starts in the environment gets the options, as from JAVA_TOOL_OPTIONS.
func (l logPart) isInherited() bool {
	return slices.ContainsFunc(l.options, func(o extract.Option) bool { return o.Source != jvm.CommandLine })
}

// collectLogParts returns the logging options of each group. The guarded options form one additional part.
func collectLogParts(file *treeFile, groups []extract.Group, guarded []extract.Option) (parts []logPart) {
	for _, group := range append(slices.Clip(groups), extract.Group{Options: guarded}) {
		if part := newLogPart(file, group); len(part.options) > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

func (t *tree) findLogParts() (parts []logPart) {
	for _, f := range t.files {
		if strings.Contains(f.text, "-Xloggc") || strings.Contains(f.text, "Print") || strings.Contains(f.text, "GCLog") || strings.Contains(f.text, "-verbose") {
			parts = append(parts, collectLogParts(f, f.document().Groups, f.document().GuardedOptions)...)
		}
	}
	return parts
}

// mayJoin reports whether the options of two parts may reach the same JVM.
func (l logPart) mayJoin(other logPart) bool {
	a, b := l.group, other.group
	isSameFile := l.file.resolved == other.file.resolved
	isRelated := slices.Contains(l.file.related(), other.file)
	hasImage := func(g extract.Group) bool { return g.Container != nil && g.Container.Image != "" }
	switch {
	case isSameFile && !slices.ContainsFunc(other.options, func(o extract.Option) bool { return !a.Contains(o.Offset) }):
		return false // l already contains the options of other
	case !isSameFile && !isRelated && !l.file.isNear(other.file):
		return false
	case hasImage(a) && hasImage(b) && a.Container != b.Container && filepath.Ext(l.file.path) == filepath.Ext(other.file.path):
		return false
	case isRelated && (!a.IsCommand || !b.IsCommand) && l.file.trace().SharesShellWith(other.file.trace()):
		return true // a sourced script can add to a command that seems complete
	case a.IsComplete && !other.isInherited() || b.IsComplete && !l.isInherited():
		return false
	case a.IsCommand && b.IsCommand:
		return isRelated || isSameFile && a.Offset == b.Offset
	}
	return true
}

// rejectSplitLog rejects the changes to a group's GC log unless all of the log's options are in the group.
func (p *plan) rejectSplitLog(group extract.Group, target hotspot.Target) {
	log := newLogPart(p.file, group)
	if target.Release.Major < firstUnifiedLoggingRelease || !slices.ContainsFunc(log.options, p.isRequested) {
		return
	}
	rejection, otherOptions := p.findMissingPart(log)
	if rejection.Reason == "" {
		return
	}
	merged := p.mergeLog(target, slices.Concat(otherOptions, log.options))
	for _, option := range log.options {
		p.rejectOption(option, rejection)
		if _, suggested := p.suggestions[option.Offset]; !suggested && len(otherOptions) > 0 {
			p.suggestions[option.Offset] = merged[option.Text]
		}
	}
}

// findMissingPart returns why a log may have options outside its group, and those options if they are known.
func (p *plan) findMissingPart(log logPart) (rewrite.Rejection, []extract.Option) {
	hasFile := log.hasFile
	for i, parts := range [][]logPart{p.ownLogParts(), p.tree().logParts()} {
		for e := range parts {
			other := &parts[e]
			isOwn := i == 0
			if !isOwn && (other.hasFile == hasFile || other.file.resolved == p.file.resolved || p.containsPart(log.group, *other)) {
				continue
			}
			reachesSameJVM := isOwn && (hasFile || other.hasFile) && (p.reachesCommand(log, *other) || p.reachesCommand(*other, log))
			if !reachesSameJVM && (other.hasFile == hasFile || !log.mayJoin(*other)) {
				continue
			}
			otherOption := other.options[max(slices.IndexFunc(other.options, namesLogFile), 0)]
			name, _ := curated.SplitOption(jvm.Option{Text: otherOption.Text})
			cause := sourcemap.Position{Path: other.file.path, Offset: otherOption.Offset}
			if isOwn {
				cause = p.findPosition(otherOption.Offset)
			}
			return rewrite.Rejection{Reason: "one -Xlog must replace all options of the GC log, which may include " + name, Cause: cause}, other.options
		}
	}
	for _, reference := range log.group.Unresolved {
		// If the group has both the file and its details, only a variable with a name like GC_LOG_OPTS is likely to add more.
		name := strings.ToLower(reference.Text)
		if !hasFile || len(log.options) == 1 || strings.Contains(name, "gc") && strings.Contains(name, "log") {
			return rewrite.Rejection{
				Reason: "one -Xlog must replace all options of the GC log, and more may come from the unresolved expansion",
				Cause:  p.findPosition(reference.Offset),
			}, nil
		}
	}
	if offset, found := p.file.trace().FindSourceCommand(log.group.Options[0].Offset, log.group.Offset); found && !hasFile {
		return rewrite.Rejection{
			Reason: "one -Xlog must replace all options of the GC log, and more may come from the script that is sourced",
			Cause:  sourcemap.Position{Path: p.path, Offset: offset},
		}, nil
	}
	if !hasFile && !log.group.IsComplete && slices.ContainsFunc(log.options, func(o extract.Option) bool { return strings.Contains(o.Text, "GCLogFile") }) {
		return rewrite.Rejection{Reason: "the GC log is rotated, so an -Xloggc elsewhere names its file, which the new -Xlog must name too"}, nil
	}
	return rewrite.Rejection{}, nil
}

// reachesCommand reports whether an option of part reaches the java command of another part in this file.
func (p *plan) reachesCommand(part, command logPart) bool {
	return slices.ContainsFunc(part.options, func(o extract.Option) bool {
		return p.assessor.MayJoin(o, command.group) && !command.group.Contains(o.Offset)
	})
}

// rejectPartialLogs rejects all changes to each GC log that has a rejected or suppressed option.
func (p *plan) rejectPartialLogs() {
	for _, log := range p.ownLogParts() {
		if slices.ContainsFunc(log.options, func(o extract.Option) bool { return p.isRejected(o) || p.suppressed[o.Offset] }) {
			for _, option := range log.options {
				if !p.isRejected(option) {
					p.rejectOption(option, p.describeDependency(option))
				}
			}
		}
	}
}

// mergeLog returns the replacements for the options of one log, by their text.
func (p *plan) mergeLog(target hotspot.Target, options []extract.Option) map[string][]string {
	var texts []string
	for _, option := range options {
		texts = append(texts, option.Text)
	}
	references, merged := extract.NewReferenceReplacer(options...), map[string][]string{}
	for _, r := range p.analyzeOptions(target, jvm.NewOptions(texts...), false).replacements() {
		merged[r.Option.Text] = append(merged[r.Option.Text], replaceEach(references, r.NewOptions)...)
	}
	return merged
}
