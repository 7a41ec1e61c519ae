package scan

import (
	"slices"
	"strings"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/rewrite"
	"jvet/advisor/scan/sourcemap"
)

// The plan of a file proposes changes for the options of other files too, if they reach the same JVM.
// It rewrites only its own, and joint_repair.go verifies that the other plans make the rest.

// foreignBase is the first offset that a plan assigns to a position in another file. It exceeds maxFileSize.
const foreignBase = 1 << 30

// maxJointGroups limits the groups that are compared pairwise for one file. A file with more is planned alone.
const maxJointGroups = 1000

// foreignPositions assigns offsets to positions in other files.
type foreignPositions struct {
	positions []sourcemap.Position // by offset minus foreignBase
	offsets   map[sourcemap.Position]int
}

func isForeign(change rewrite.Change) bool { return change.Option.Offset >= foreignBase }

func listOwnChanges(changes []rewrite.Change) []rewrite.Change {
	return slices.DeleteFunc(slices.Clone(changes), isForeign)
}

// assignOffset returns the plan's offset for position.
func (p *plan) assignOffset(position sourcemap.Position) int {
	if position.Path == p.path {
		return position.Offset
	}
	if _, isAssigned := p.foreign.offsets[position]; !isAssigned {
		p.foreign.offsets[position] = foreignBase + len(p.foreign.positions)
		p.foreign.positions = append(p.foreign.positions, position)
	}
	return p.foreign.offsets[position]
}

// findPosition is the inverse of assignOffset.
func (p *plan) findPosition(offset int) sourcemap.Position {
	if offset >= foreignBase {
		return p.foreign.positions[offset-foreignBase]
	}
	return sourcemap.Position{Path: p.path, Offset: offset}
}

// addJointGroups adds the groups that combine the plan's options with those of other files, in place of
// the groups that are only a part of one.
func (p *plan) addJointGroups(j *joins, f *treeFile) {
	joint := j.groups[f]
	if len(joint) > maxJointGroups {
		return
	}
	p.launchers = j.launchers[f]
	groups := make([]extract.Group, len(joint))
	for i, group := range joint {
		groups[i] = p.convertGroup(group)
	}
	// isPart reports whether group, as reader has it, is contained in the group of a launcher that follows reader.
	isPart := func(group extract.Group, reader *treeFile, isAlone bool) bool {
		for i, other := range joint {
			members := other.launcher.members
			isFollowed := !group.IsCommand && slices.Contains(members[1:], reader) &&
				!slices.ContainsFunc(j.launchers[members[0]], func(l *launcher) bool { return l.members[0] == reader })
			if (isFollowed || isAlone && members[0] == reader) && !slices.ContainsFunc(group.Options, func(o extract.Option) bool { return !groups[i].Contains(o.Offset) }) {
				return true
			}
		}
		return false
	}
	// Another release, or a script that jvet does not follow, may combine the file's options differently.
	isAlsoUsedAlone := len(p.EarlierReleases) > 0 || j.hasUnfollowedReader(f)
	p.groups = nil
	for i, group := range groups {
		if !isPart(group, joint[i].launcher.members[0], false) {
			p.groups = append(p.groups, group)
		}
	}
	for _, group := range p.doc.Groups {
		if group = group.Filter(func(o extract.Option) bool { return o.Releases.Contains(p.Stated.Release.Major) }); isAlsoUsedAlone || !isPart(group, f, true) {
			p.groups = append(p.groups, group)
		}
	}
	p.groups = extract.DeduplicateGroups(p.groups)
}

// convertGroup returns joint with the plan's offsets, and with the JDKs that its launcher selects.
func (p *plan) convertGroup(joint jointGroup) extract.Group {
	group, l := joint.Group, joint.launcher
	group.Options, group.Unresolved = slices.Clone(group.Options), slices.Clone(group.Unresolved)
	for i, source := range joint.sources {
		offset := p.assignOffset(sourcemap.Position{Path: source.file.path, Offset: group.Options[i].Offset})
		group.Options[i].Offset, p.suppressed[offset] = offset, p.suppressed[offset] || source.isSuppressed
		if source.firstRelease > 0 {
			p.firstReleases[offset] = source.firstRelease
		}
	}
	for i, reference := range group.Unresolved {
		group.Unresolved[i].Offset = p.assignOffset(l.findPosition(reference.Offset))
	}
	start := p.assignOffset(l.findPosition(group.CommandSpan.Start))
	group.CommandSpan = sourcemap.Span{Start: start, End: start + group.CommandSpan.End - group.CommandSpan.Start}
	group.Offset, group.JavaHome = p.assignOffset(l.findPosition(group.Offset)), ""

	if selection := l.selectJDK(joint.Group); group.Container != nil || len(selection.candidates) > 0 {
		selection.candidates = slices.Clone(selection.candidates)
		for i, jdk := range selection.candidates {
			selection.candidates[i].position = l.findPosition(jdk.position.Offset)
		}
		if group.Container == nil {
			group.Container = &extract.Container{OnHost: true}
		}
		p.selections[selectionKey{container: group.Container}] = selection
	}
	return group
}

// isJoined reports whether the java command at launch, in another file, is evaluated together with the plan's file.
func (p *plan) isJoined(launch sourcemap.Position) bool {
	return launch.Path != p.path && slices.ContainsFunc(p.launchers, func(l *launcher) bool {
		return slices.ContainsFunc(l.members, func(member *treeFile) bool { return member.path == launch.Path })
	})
}

// containsPart reports whether group has all options of a log part of another file.
func (p *plan) containsPart(group extract.Group, part logPart) bool {
	return !slices.ContainsFunc(part.options, func(o extract.Option) bool {
		offset, isAssigned := p.foreign.offsets[sourcemap.Position{Path: part.file.path, Offset: o.Offset}]
		return !isAssigned || !group.Contains(offset)
	})
}

// rejectForeignValues rejects each change whose replacement would need a variable that another file expands.
func (p *plan) rejectForeignValues(requested []rewrite.Change) {
	for _, foreign := range requested {
		for _, value := range foreign.Option.UnresolvedValues {
			for _, change := range requested {
				if isForeign(foreign) && !isForeign(change) && strings.Contains(strings.Join(change.Replacements, " "), string(value.Placeholder)) {
					p.rejectOption(change.Option, rewrite.Rejection{Reason: "the new option would need the value of a variable", Cause: p.findPosition(foreign.Option.Offset)})
				}
			}
		}
	}
}
