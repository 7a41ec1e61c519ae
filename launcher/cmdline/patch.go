package cmdline

import (
	"slices"

	"jvet/flagdb/hotspot"
	"jvet/flagdb/jvm"
)

// WithPatch returns a copy of l with the patch applied. It rewrites only the variables and files that contain an option
// to remove, and never moves an option out of them, because argv is readable by every user. Additions follow the
// last JVM option of the command line, or precede an unedited @file that names the program.
func (l CommandLine) WithPatch(patch jvm.Patch) CommandLine {
	if patch.IsZero() {
		return l
	}
	isRemoved := func(option jvm.Option) bool { return slices.Contains(patch.Remove, option.Text) }
	if l.layout == nil {
		l.Options = patch.Apply(l.Options)
		l.Diagnostics = slices.DeleteFunc(slices.Clone(l.Diagnostics), func(f hotspot.Diagnostic) bool { return isRemoved(f.Option) })
		return l
	}
	changes := edits{}
	var privateLocations []location // of removed options that were not in argv
	for option, locations := range l.layout.locateOptions() {
		if !isRemoved(option) {
			continue
		}
		for _, loc := range locations {
			changes[loc] = edit{isRemoved: true}
		}
		if loc := locations[0]; loc.source != jvm.CommandLine && loc.syntax != flagsFileSyntax {
			privateLocations = append(privateLocations, loc)
		}
	}
	if len(patch.Add) > 0 {
		loc := l.layout.findInsertionPoint(changes)
		// The replacement of a private option may repeat its secret. A file is preferred, as the JVM prints its variables.
		if len(privateLocations) > 0 && slices.ContainsFunc(patch.Add, func(text string) bool { return jvm.Mask(text) != text }) {
			loc = privateLocations[max(0, slices.IndexFunc(privateLocations, func(loc location) bool { return loc.path != "" }))]
		}
		changes[loc] = edit{isRemoved: changes[loc].isRemoved, inserted: patch.Add}
	}
	return l.applyEdits(changes)
}

// findInsertionPoint returns the first location past the last option of the command line that is
// neither inside a unit nor inside an @file that the changes leave unedited.
func (l *layout) findInsertionPoint(changes edits) location {
	commandLine := l.lists[slices.IndexFunc(l.lists, func(l *argumentList) bool { return l.source == jvm.CommandLine })]
	insertionPoint, isPastOptions := location{source: jvm.CommandLine}, false
	for _, group := range commandLine.groups {
		loc, isAvailable := location{source: jvm.CommandLine, index: len(commandLine.args)}, true
		if index := group.first; index < len(commandLine.tokens) {
			loc.index = commandLine.tokens[index].argIndex
			if index > 0 && commandLine.tokens[index-1].argIndex == loc.index {
				loc = commandLine.locateToken(index)
				isAvailable = changes.touchesFile(loc.path)
			}
		}
		if isAvailable && !isPastOptions {
			insertionPoint, isPastOptions = loc, true
		}
		isPastOptions = isPastOptions && !group.isOption
	}
	return insertionPoint
}
