package scan

import (
	"slices"

	"jvet/advisor/scan/extract"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
	"jvet/advisor/scan/syntax"
)

// This file finds the options that reach one JVM from several files, before any repair is written.
// joint_plan.go adds them to the plan of each file, and joint_repair.go repairs the files together.

// launcher is a file that follows others, evaluated with them for the stated release.
type launcher struct {
	*evaluation
	members []*treeFile // the file itself, then those that it follows
}

// jointGroup is a group of a launcher. Each option is as the parse of its own file has it, so that it can be rewritten there.
type jointGroup struct {
	extract.Group
	launcher *launcher
	sources  []jointSource // by the index of the option
}

// jointSource is the file of one option of a jointGroup.
type jointSource struct {
	file         *treeFile
	isSuppressed bool
	firstRelease int // the release for which the file is named, or 0
}

// joins contains the launchers of a tree that combine the options of several files.
type joins struct {
	files     extract.Files
	groups    map[*treeFile][]jointGroup // those with an option of the file
	launchers map[*treeFile][]*launcher  // those with the file as a member
	// units maps each file of a group with several files to a representative of the files that are repaired together.
	units map[*treeFile]*treeFile
}

// findJoins evaluates each launcher of the tree.
func (s *scanner) findJoins(files extract.Files) *joins {
	j := &joins{files: files, groups: map[*treeFile][]jointGroup{}, launchers: map[*treeFile][]*launcher{}, units: map[*treeFile]*treeFile{}}
	t := s.tree()
	launchers := make([]*launcher, len(t.files))
	runInParallel(s.ctx, len(t.files), func(i int) { launchers[i] = s.newLauncher(t.files[i], files) })
	for _, l := range slices.DeleteFunc(launchers, func(l *launcher) bool { return l == nil }) {
		for _, member := range l.members {
			j.launchers[member] = append(j.launchers[member], l)
		}
		for _, group := range l.listJointGroups() {
			j.addGroup(group)
		}
	}
	return j
}

// newLauncher returns nil unless f follows another file.
func (s *scanner) newLauncher(f *treeFile, files extract.Files) *launcher {
	if !syntax.MayFollowFiles(f.path, f.text) || !jvmargs.MentionsJVM(f.text) && !syntax.MayDependOnJDK(f.path, f.text) {
		return nil
	}
	doc, err := syntax.ReadInContext(f.path, f.text, extract.Context{Release: s.Stated.Release, Files: files})
	if err != nil || len(doc.Inclusions) == 0 {
		return nil
	}
	l := &launcher{evaluation: s.evaluateForTarget(f.path, doc, s.Stated), members: []*treeFile{f}}
	for _, inclusion := range doc.Inclusions {
		if member := s.tree().byDisplayPath[inclusion.Path]; member != nil {
			l.members = append(l.members, member)
		}
	}
	return l
}

// findPosition converts an offset in the launcher's source, which includes the followed files.
func (l *launcher) findPosition(offset int) sourcemap.Position {
	for _, inclusion := range l.inclusions {
		if inclusion.ContainsOffset(offset) {
			return sourcemap.Position{Path: inclusion.Path, Offset: offset - inclusion.Start}
		}
	}
	return sourcemap.Position{Path: l.path, Offset: offset}
}

// listJointGroups returns the launcher's groups. One with a ${NAME:-default} is also returned without the default.
func (l *launcher) listJointGroups() (groups []jointGroup) {
	for _, group := range l.doc.Groups {
		whole := l.newJointGroup(group, func(*treeFile, int) bool { return true })
		rest := l.newJointGroup(group, func(f *treeFile, offset int) bool { return !f.trace().IsDefault(offset) })
		if groups = append(groups, whole); len(rest.Options) < len(whole.Options) {
			groups = append(groups, rest)
		}
	}
	return groups
}

// newJointGroup converts the options of group that isSelected accepts. It omits those under a version
// condition, which the parse of their own file does not have.
func (l *launcher) newJointGroup(group extract.Group, isSelected func(f *treeFile, offset int) bool) jointGroup {
	joint := jointGroup{Group: group, launcher: l}
	joint.Options, joint.AppArgs = nil, nil
	for _, option := range group.Options {
		position := l.findPosition(option.Offset)
		f := l.tree().byDisplayPath[position.Path]
		own, found := f.findOption(position.Offset)
		if !found || !isSelected(f, position.Offset) {
			joint.IsComplete = false
			continue
		}
		joint.sources = append(joint.sources, jointSource{f, l.suppressed[option.Offset], own.Releases.From})
		own.Source, own.Releases = option.Source, option.Releases
		joint.Options = append(joint.Options, own)
	}
	return joint
}

func (j *joins) addGroup(group jointGroup) {
	var files []*treeFile
	for _, source := range group.sources {
		if !slices.Contains(files, source.file) {
			files, j.groups[source.file] = append(files, source.file), append(j.groups[source.file], group)
		}
	}
	// A file that is named for a release is repaired only through a launcher, even if it has all of the options.
	if len(files) > 1 || slices.ContainsFunc(group.sources, func(source jointSource) bool { return source.firstRelease > 0 }) {
		for _, f := range files {
			if j.units[f] == nil {
				j.units[f] = f
			}
			j.units[j.findUnit(f)] = j.findUnit(files[0])
		}
	}
}

// findJoinedFile returns the tree's node for f if it is repaired together with other files, or nil.
// That needs a stated release, because the JDK of one launcher does not determine that of the others.
func (s *scanner) findJoinedFile(f *file, doc *extract.Document) *treeFile {
	if len(doc.Groups) == 0 || !s.Stated.Release.Known() {
		return nil
	}
	if node := s.tree().fileFor(f); s.joins().findUnit(node) != nil {
		return node
	}
	return nil
}

// findUnit returns the representative of the files that are repaired together with f, or nil if f is repaired alone.
func (j *joins) findUnit(f *treeFile) *treeFile {
	for f != nil && j.units[f] != f {
		f = j.units[f]
	}
	return f
}

// hasUnfollowedReader reports whether a script names the options file f, but is not evaluated together with it.
// The uses of a variable need no such test, because they are traced.
func (j *joins) hasUnfollowedReader(f *treeFile) bool {
	return !f.trace().IsShellScript && slices.ContainsFunc(f.mentionedBy, func(other *treeFile) bool {
		isFollowed := slices.ContainsFunc(j.launchers[f], func(l *launcher) bool { return slices.Contains(l.members, other) })
		return !isFollowed && (other.trace().IsShellScript || syntax.IsWindowsScript(other.path))
	})
}
