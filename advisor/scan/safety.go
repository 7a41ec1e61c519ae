package scan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/rewrite"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb"
	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// This file decides which of the requested changes are known to be safe. A change needs:
//   - a JDK that is specified or certain, and a result that starts on every other JDK that the files select;
//   - a known path to java, on which nothing else depends on the option (dataflow.Trace);
//   - a cause that does not depend on a variable's default, or on a list being one command line;
//   - for a GC log, all of its options in one group (gc_log.go).

// rejectUnsafe rejects each requested change that is not known to be safe. Only the first reason for
// an option is kept.
func (p *plan) rejectUnsafe(requested []rewrite.Change, assessment rewrite.Assessment) {
	for _, change := range requested {
		p.requested[change.Option.Offset] = change.Replacements
	}
	maps.Copy(p.rejections, assessment.Rejections)
	p.rejectForeignValues(requested)
	for _, group := range p.groups {
		target := p.resolveTarget(group)
		if !target.Release.Known() || !slices.ContainsFunc(group.Options, p.isRequested) {
			continue
		}
		p.rejectUncertainJDK(group, target)
		p.rejectForOtherJDKs(group, target)
		p.rejectForSmallMachine(group, target)
		p.rejectUncertainCauses(group, target, assessment.ReachesJava)
		p.rejectSplitLog(group, target)
	}
}

func (p *plan) isRequested(option extract.Option) bool {
	_, requested := p.requested[option.Offset]
	return requested
}

func (p *plan) isRejected(option extract.Option) bool {
	return p.rejections[option.Offset].Reason != ""
}

func (p *plan) rejectOption(option extract.Option, rejection rewrite.Rejection) {
	if rejection.Reason != "" && p.isRequested(option) && !p.isRejected(option) {
		p.rejections[option.Offset] = rejection
	}
}

// rejectUncertainJDK rejects the changes to group if its JDK is only inferred.
func (p *plan) rejectUncertainJDK(group extract.Group, target hotspot.Target) {
	if p.Stated.Release.Known() {
		return
	}
	selection := p.selectJDK(group)
	uncertainty := selection.uncertainty
	if selection.isHost && uncertainty.Reason == "" {
		// The file may run in one of the tree's images instead of on the installed java.
		for _, jdk := range slices.Concat(p.callerJDKs, p.scriptJDKs, p.tree().images()) {
			if jdk.Release.Major != target.Release.Major {
				uncertainty = rewrite.Rejection{Reason: reasonOtherJDK, Cause: jdk.position}
				break
			}
		}
	}
	for _, option := range group.Options {
		p.rejectOption(option, uncertainty)
	}
}

// findRelatedJDKs returns the JDKs selected by the files that reference this one, and by the scripts
// that it references.
func (p *plan) findRelatedJDKs() (ofCallers, ofScripts []namedJDK) {
	for _, other := range p.file.findCallers() {
		ofCallers = append(ofCallers, other.listJDKs()...)
	}
	for _, other := range p.file.mentions {
		ofScripts = append(ofScripts, slices.DeleteFunc(other.listJDKs(), func(jdk namedJDK) bool { return jdk.isImage })...)
	}
	return ofCallers, ofScripts
}

// rejectForOtherJDKs rejects the changes that would prevent a JDK that the files still select from starting.
func (p *plan) rejectForOtherJDKs(group extract.Group, target hotspot.Target) {
	candidates := p.selectJDK(group).candidates
	if len(candidates) == 0 || group.Container == nil || group.Container.OnHost { // otherwise the image determines the JDK, regardless of the callers
		candidates = slices.Concat(candidates, p.callerJDKs)
	}
	candidates = slices.Concat(candidates, p.scriptJDKs)
	for _, option := range group.Options {
		if major := p.firstReleases[option.Offset]; major > 0 && option.Source != jvm.JDKOptions {
			candidates = append(candidates, namedJDK{Release: flagdb.NewestUpdate(major), VM: flagdb.HotSpot, position: sourcemap.Position{Path: p.findPosition(option.Offset).Path}})
		}
	}
	checked := []int{target.Release.Major}
	for _, release := range p.EarlierReleases {
		checked = append(checked, release.Major)
		rejection := rewrite.Rejection{Reason: fmt.Sprintf("JDK %d is also a target and would reject the result or needs the option; select the options by a version test", release.Major)}
		for _, option := range p.findRejectedChanges(group, hotspot.Target{Release: release, VM: flagdb.HotSpot}) {
			p.rejectOption(option, rejection)
		}
	}
	for _, jdk := range candidates {
		if slices.Contains(checked, jdk.Release.Major) {
			continue
		}
		checked = append(checked, jdk.Release.Major)
		rejection := rewrite.Rejection{Reason: fmt.Sprintf("JDK %d would reject the result or needs the option, and is still selected", jdk.Release.Major), Cause: jdk.position}
		for _, option := range p.findRejectedChanges(group, hotspot.Target{Build: jdk.Build}) {
			p.rejectOption(option, rejection)
		}
	}
}

// rejectForSmallMachine rejects a new option that needs more CPUs than the machine may have, as G1's
// ConcGCThreads does up to JDK 17.
func (p *plan) rejectForSmallMachine(group extract.Group, target hotspot.Target) {
	isThreadCount := func(o extract.Option) bool {
		return strings.Contains(strings.Join(p.requested[o.Offset], " "), "Threads=")
	}
	if target.Machine.CPUQuota > 0 || !slices.ContainsFunc(group.Options, isThreadCount) {
		return
	}
	target.Machine.CPUQuota = 1
	_, after := p.listRequestedOptions(group)
	for _, diagnostic := range hotspot.Evaluate(target, after).Diagnostics {
		if line := diagnostic.Option.Origin.Line; diagnostic.Kind == flagdb.Constraint && line > 0 && isThreadCount(group.Options[line-1]) {
			p.rejectOption(group.Options[line-1], rewrite.Rejection{Reason: "the JVM would reject the new option on a machine with few CPUs; pass --cpus"})
		}
	}
}

// listRequestedOptions returns the options of group before and after the requested changes. The line
// of each origin is the 1-based index in the group.
func (p *plan) listRequestedOptions(group extract.Group) (before, after []jvm.Option) {
	for i, option := range group.Options {
		replacements, isChanged := p.requested[option.Offset]
		if !isChanged {
			replacements = []string{option.Text}
		}
		origin := jvm.Origin{Source: jvm.CommandLine, Line: i + 1}
		before = append(before, jvm.Option{Text: option.Text, Origin: origin})
		for _, text := range replacements {
			after = append(after, jvm.Option{Text: text, Origin: origin})
		}
	}
	return before, after
}

// findRejectedChanges returns the options whose change causes a new startup failure on candidateJVM, or
// removes a module option that it uses.
func (p *plan) findRejectedChanges(group extract.Group, candidateJVM hotspot.Target) (rejected []extract.Option) {
	before, after := p.listRequestedOptions(group)
	failedBefore := map[jvm.Origin]bool{} // has an entry for each option with a diagnostic
	for _, diagnostic := range hotspot.Evaluate(candidateJVM, before).Diagnostics {
		failedBefore[diagnostic.Option.Origin] = failedBefore[diagnostic.Option.Origin] || diagnostic.Verdict == flagdb.Fails
	}
	for i, option := range group.Options {
		// A package that the target lacks may still have to be open on the candidate.
		if _, hasDiagnostic := failedBefore[before[i].Origin]; !hasDiagnostic && strings.HasPrefix(option.Text, "--add-") && p.isRequested(option) {
			rejected = append(rejected, option)
		}
	}
	for _, diagnostic := range hotspot.Evaluate(candidateJVM, after).Diagnostics {
		if origin := diagnostic.Option.Origin; diagnostic.Verdict == flagdb.Fails && !failedBefore[origin] {
			if origin.Line == 0 || !p.isRequested(group.Options[origin.Line-1]) {
				return group.Options // an unchanged option depended on a removed one
			}
			rejected = append(rejected, group.Options[origin.Line-1])
		}
	}
	return rejected
}

// rejectUncertainCauses rejects the changes for diagnostics that may not apply to the real launch.
func (p *plan) rejectUncertainCauses(group extract.Group, target hotspot.Target, reachesJava map[int]bool) {
	l := p.newCommandLine(group, target)
	for _, diagnostic := range l.facts.Outcome.Diagnostics {
		var involved []extract.Option
		for _, option := range append([]jvm.Option{diagnostic.Option}, diagnostic.Others...) {
			if fileOption := l.optionAt(option.Origin); fileOption != nil {
				involved = append(involved, *fileOption)
			}
		}
		var rejection rewrite.Rejection
		otherFile := slices.IndexFunc(involved, func(o extract.Option) bool { return len(involved) > 1 && o.Offset >= foreignBase })
		switch variable := slices.IndexFunc(involved, extract.Option.HasVariableValue); {
		case (diagnostic.Kind == flagdb.MultipleCollectors || diagnostic.Kind == flagdb.Constraint) && otherFile >= 0:
			rejection = rewrite.Rejection{Reason: "either file may have the intended option; the other one is", Cause: p.findPosition(involved[otherFile].Offset)}
		case diagnostic.Kind == flagdb.MultipleCollectors && !slices.ContainsFunc(involved, func(o extract.Option) bool {
			return reachesJava[o.Offset] || o.Source != jvm.CommandLine
		}):
			rejection.Reason = "the collectors may be alternatives, and no java command is known to receive both"
		case (diagnostic.Kind == flagdb.TooNew || diagnostic.Kind == flagdb.NotInBuild) && isExtendedBuild(target) && diagnostic.Option.FlagName() != "":
			rejection.Reason = fmt.Sprintf("%s's build may have the flag although OpenJDK %d does not", target.Vendor, target.Release.Major)
		case (diagnostic.Kind == flagdb.BadValue || diagnostic.Kind == flagdb.Constraint) && variable >= 0:
			rejection = rewrite.Rejection{Reason: "the error depends on the value of a variable", Cause: p.findPosition(involved[variable].Offset)}
		}
		for _, option := range involved {
			p.rejectOption(option, rejection)
		}
	}
}
