package scan

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/rewrite"
	"jvet/advisor/scan/sourcemap"
	"jvet/flagdb/jvm"
)

// plan selects the changes to one file.
type plan struct {
	*evaluation
	file       *treeFile
	assessor   *rewrite.Assessor
	groups     []extract.Group
	requested  map[int][]string   // the replacements that the rules propose, by option offset
	rejections rewrite.Rejections // the options that must not change
	// suggestions override requested in the text of a manual-repair finding.
	suggestions            map[int][]string
	callerJDKs, scriptJDKs []namedJDK
	ownLogParts            func() []logPart

	// These are empty unless the file is repaired together with others.
	launchers     []*launcher
	foreign       foreignPositions
	firstReleases map[int]int // the release for which the file of an option is named, by its offset
}

func newPlan(before *evaluation) *plan {
	return &plan{
		evaluation: before, groups: before.doc.Groups, requested: map[int][]string{}, rejections: rewrite.Rejections{}, suggestions: map[int][]string{},
		foreign: foreignPositions{offsets: map[sourcemap.Position]int{}}, firstReleases: map[int]int{},
	}
}

// proposeSafeChanges returns all changes that the rules propose for f, and rejects the unsafe ones. joined may be nil.
func (p *plan) proposeSafeChanges(f *file, joined *treeFile) []rewrite.Change {
	if joined != nil {
		p.addJointGroups(p.joins(), joined)
	}
	requested, conflicts := p.proposeChanges()
	if len(requested) == 0 {
		return nil
	}
	p.file = p.tree().fileFor(f)
	p.callerJDKs, p.scriptJDKs = p.findRelatedJDKs()
	p.ownLogParts = sync.OnceValue(func() []logPart { return collectLogParts(p.file, p.groups, p.doc.GuardedOptions) })
	environment := p.tree().newEnvironment(p.file, p.launchers)
	environment.IsEvaluated = p.isJoined
	p.assessor = rewrite.NewAssessor(p.file.trace(), p.doc, environment)
	if parts := p.assessor.PartialGroups(); len(parts) > 0 {
		p.groups = slices.Concat(p.groups, parts)
		requested, conflicts = p.proposeChanges()
	}
	p.rejectUnsafe(requested, p.assessor.Assess(listOwnChanges(requested)))
	for offset, rejection := range conflicts {
		p.rejections[offset] = cmp.Or(p.rejections[offset], rejection)
	}
	return requested
}

// maxAttempts limits the rewrite attempts on one file. Each one reparses the file, and rejects at least one change.
const maxAttempts = 50

// applyChanges applies the largest subset of requested that it can verify.
func (p *plan) applyChanges(requested []rewrite.Change) (after *evaluation, applied []rewrite.Change) {
	for range maxAttempts {
		applied = p.filterChanges(requested)
		own := listOwnChanges(applied)
		if len(own) == 0 {
			return p.evaluation, nil
		}
		after, rejections := p.tryChanges(own)
		if rejections == nil {
			return after, applied
		}
		if rejection, isUnattributed := rejections[rewrite.Unattributed]; isUnattributed {
			rejections = rewrite.Rejections{p.bisectFailure(own): rejection}
		}
		maps.Copy(p.rejections, rejections)
	}
	for _, change := range applied {
		p.rejections[change.Option.Offset] = rewrite.Rejection{Reason: "the limit on rewrite attempts for one file was reached"}
	}
	return p.evaluation, nil
}

// filterChanges returns the requested changes that remain valid without the rejected ones, so that no
// option is deleted for a merge that does not happen.
func (p *plan) filterChanges(requested []rewrite.Change) []rewrite.Change {
	for rejectedCount := 0; rejectedCount < len(p.rejections); {
		rejectedCount = len(p.rejections)
		p.rejectPartialLogs()
		current, _ := p.proposeChanges()
		for _, change := range requested {
			i, found := slices.BinarySearchFunc(current, change.Option.Offset, func(c rewrite.Change, offset int) int { return c.Option.Offset - offset })
			if !found || !slices.Equal(current[i].Replacements, change.Replacements) {
				if !p.isRejected(change.Option) {
					p.rejections[change.Option.Offset] = p.describeDependency(change.Option)
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(requested), func(c rewrite.Change) bool { return p.isRejected(c.Option) })
}

// describeDependency returns the rejection for an option whose change depends on a rejected change.
func (p *plan) describeDependency(option extract.Option) rewrite.Rejection {
	for _, group := range p.groups {
		rejected := group.Filter(func(o extract.Option) bool { return p.isRejected(o) && isLoggingOption(o) == isLoggingOption(option) }).Options
		if len(rejected) > 0 && group.Contains(option.Offset) {
			other := rejected[max(slices.IndexFunc(rejected, namesLogFile), 0)]
			return rewrite.Rejection{Reason: "it depends on an option that needs a manual edit", Cause: p.findPosition(other.Offset)}
		}
	}
	return rewrite.Rejection{Reason: "it depends on an option that needs a manual edit"}
}

// bisectFailure returns the offset of the first option whose change makes changes fail, by binary search.
func (p *plan) bisectFailure(changes []rewrite.Change) int {
	first := sort.Search(len(changes)-1, func(i int) bool {
		_, rejections := p.tryChanges(changes[:i+1])
		return rejections[rewrite.Unattributed].Reason != ""
	})
	return changes[first].Option.Offset
}

func (p *plan) tryChanges(changes []rewrite.Change) (*evaluation, rewrite.Rejections) {
	doc, offsets, rejections := rewrite.Apply(p.doc, changes)
	if rejections != nil {
		return nil, rejections
	}
	after := p.evaluateDocument(p.path, doc)
	after.offsets = offsets
	if after.hasNewError(p.evaluation) {
		return nil, rewrite.Rejections{rewrite.Unattributed: {Reason: "the replacement would conflict with another option"}}
	}
	return after, nil
}

// proposeChanges returns the changes in file order, and the conflicts that prevent some of them. An
// option that reaches several JVMs, through branches or a shared variable, changes only if all need
// the same change. Otherwise each set of options that always occur together is repaired separately, so
// that no option moves into or out of a branch.
func (p *plan) proposeChanges() (changes []rewrite.Change, conflicts rewrite.Rejections) {
	if changes, conflicts = p.mergeProposals(p.groups); len(conflicts) == 0 {
		return changes, nil
	}
	changes, conflicts = p.mergeProposals(partitionGroups(p.groups, conflicts))
	p.markSplitLogConflicts(changes, conflicts)
	return changes, conflicts
}

// markSplitLogConflicts adds a conflict for each change that would redirect output from an -Xloggc
// file to standard output.
func (p *plan) markSplitLogConflicts(changes []rewrite.Change, conflicts rewrite.Rejections) {
	reason := rewrite.Rejection{Reason: "the GC log's options are in several branches, and the -Xlog of each must name the file"}
	toStdout := map[int]bool{}
	for _, change := range changes {
		toStdout[change.Option.Offset] = !namesLogFile(change.Option) && slices.ContainsFunc(change.Replacements, func(option string) bool {
			return strings.HasPrefix(option, "-Xlog:") && !strings.Contains(option, ":file=")
		})
	}
	for _, group := range p.groups {
		for _, file := range group.Filter(namesLogFile).Options {
			for _, option := range group.Options {
				if toStdout[option.Offset] {
					conflicts[option.Offset], conflicts[file.Offset] = reason, reason
					p.suggestions[option.Offset] = p.mergeLog(p.resolveTarget(group), group.Filter(isLoggingOption).Options)[file.Text]
				}
			}
		}
	}
}

func (p *plan) mergeProposals(groups []extract.Group) (changes []rewrite.Change, conflicts rewrite.Rejections) {
	proposals, conflicts := map[int]rewrite.Change{}, rewrite.Rejections{}
	for _, group := range groups {
		replacements := p.findReplacements(group)
		for _, option := range group.Options {
			replacements, changed := replacements[option.Offset]
			if !changed {
				replacements = []string{option.Text}
			}
			earlier, seen := proposals[option.Offset]
			if seen && !slices.Equal(earlier.Replacements, replacements) && (changed || isChange(earlier)) {
				conflicts[option.Offset] = rewrite.Rejection{Reason: "the option reaches several JVMs, which need different repairs"}
			}
			if !seen || changed && !isChange(earlier) {
				proposals[option.Offset] = rewrite.Change{Option: option, Replacements: replacements}
			}
		}
	}
	for _, offset := range slices.Sorted(maps.Keys(proposals)) {
		if isChange(proposals[offset]) {
			changes = append(changes, proposals[offset])
		}
	}
	return changes, conflicts
}

func isChange(c rewrite.Change) bool {
	return len(c.Replacements) != 1 || c.Replacements[0] != c.Option.Text
}

func (p *plan) findReplacements(group extract.Group) map[int][]string {
	target := p.resolveTarget(group)
	if !target.Release.Known() || group.IsUnverified {
		return nil
	}
	group = p.dropKeptOptions(group)
	replacements := p.newCommandLine(group, target).indexReplacements()
	if len(replacements) == 0 {
		return nil
	}
	// An option with an unresolved value may have to be removed regardless of the value, as -Xmn$YOUNG is with CMS.
	options, unresolved := slices.Clone(group.Options), map[int]bool{}
	for i, option := range options {
		if option.HasUnresolvedValue() && len(p.analyzeOptions(target, jvm.NewOptions(option.Text), false).facts.Outcome.Diagnostics) == 0 {
			options[i].UnresolvedValues, unresolved[option.Offset] = nil, true // newCommandLine now includes it
		}
	}
	if len(unresolved) > 0 {
		group.Options = options
		l := p.newCommandLine(group, target)
		for _, r := range l.replacements() {
			if option := l.optionAt(r.Option.Origin); option != nil && unresolved[option.Offset] && len(r.NewOptions) == 0 && !l.hasDiagnostic(r.Option.Origin) {
				replacements[option.Offset] = nil
			}
		}
	}
	return replacements
}

// dropKeptOptions returns group without its rejected and suppressed options. If one is a logging
// option, it drops all logging options; if one selects CMS, it drops the CMS flags.
func (p *plan) dropKeptOptions(group extract.Group) extract.Group {
	isKept := func(o extract.Option) bool { return p.isRejected(o) || p.suppressed[o.Offset] }
	keepsLog := slices.ContainsFunc(group.Options, func(o extract.Option) bool { return isKept(o) && isLoggingOption(o) })
	keepsCMS := slices.ContainsFunc(group.Options, func(o extract.Option) bool { return isKept(o) && o.Text == jvm.CMS.Option() })
	group = group.Filter(func(o extract.Option) bool { return !p.suppressed[o.Offset] })
	// The group stays complete without these, so that the repairs of the other options do not change.
	group.Options = slices.DeleteFunc(slices.Clone(group.Options), func(o extract.Option) bool {
		return isKept(o) || keepsLog && isLoggingOption(o) || keepsCMS && strings.Contains(jvm.Option{Text: o.Text}.FlagName(), "CMS")
	})
	return group
}

// indexReplacements returns the replacements by the offset of their option.
func (l *commandLine) indexReplacements() map[int][]string {
	replacements := map[int][]string{}
	if len(l.facts.Outcome.Diagnostics) > 0 {
		for _, replacement := range l.replacements() {
			// A command that expands a variable twice has its options twice, and only the first gets a replacement.
			if option := l.optionAt(replacement.Option.Origin); option != nil && replacements[option.Offset] == nil {
				replacements[option.Offset] = replacement.NewOptions
			}
		}
	}
	return replacements
}

// partitionGroups splits each group with a conflicting option into parts whose options belong to the same groups.
func partitionGroups(groups []extract.Group, conflicts rewrite.Rejections) []extract.Group {
	membership := map[int]string{}
	for i, group := range groups {
		for _, option := range group.Options {
			membership[option.Offset] += strconv.Itoa(i) + " "
		}
	}
	var parts []extract.Group
	for _, group := range groups {
		if !slices.ContainsFunc(group.Options, func(o extract.Option) bool { return conflicts[o.Offset].Reason != "" }) {
			parts = append(parts, group)
			continue
		}
		done := map[string]bool{}
		group.IsComplete = false
		for _, option := range group.Options {
			if key := membership[option.Offset]; !done[key] {
				done[key] = true
				parts = append(parts, group.Filter(func(o extract.Option) bool { return membership[o.Offset] == key }))
			}
		}
	}
	return parts
}
