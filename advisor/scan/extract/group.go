package extract

import (
	"slices"
	"strconv"

	"jvet/advisor/scan/sourcemap"
)

// Group is a list of options that reach one JVM together. Each branch of a script has its own group.
type Group struct {
	Options []Option
	// Program and AppArgs are set for a java command whose program is known.
	Program []string
	AppArgs []Option
	// IsComplete marks a java command without unresolved parts. Any other group may receive more options.
	IsComplete bool
	// HasUnresolvedOptions marks a group with a variable that may expand to more options.
	HasUnresolvedOptions bool
	// Unresolved are the references that may expand to more options.
	Unresolved []Reference
	// IsCommand marks a java command, as opposed to a list that other files may add to.
	IsCommand   bool
	CommandSpan sourcemap.Span // the shell command that runs it
	Offset      int
	JavaHome    string // set if the command has the path of java
	// IsJavaHomeVariable marks a JavaHome that comes from a variable, which may have another value at run time.
	IsJavaHomeVariable bool
	// IsUnverified marks options in a file of unknown syntax, which may never reach a JVM.
	IsUnverified bool
	Container    *Container // nil unless the file describes one
}

// Reference is a variable reference, a command substitution or an @file, as it is written.
type Reference struct {
	Text   string
	Offset int
}

// Contains reports whether the option at offset is in the group.
func (g Group) Contains(offset int) bool {
	return slices.ContainsFunc(g.Options, func(o Option) bool { return o.Offset == offset })
}

// Filter returns the group with only the options that satisfy predicate.
func (g Group) Filter(predicate func(Option) bool) Group {
	isExcluded := func(o Option) bool { return !predicate(o) }
	if slices.ContainsFunc(g.Options, isExcluded) {
		g.Options, g.IsComplete = slices.DeleteFunc(slices.Clone(g.Options), isExcluded), false
	}
	return g
}

// DeduplicateGroups removes empty and repeated groups in place.
func DeduplicateGroups(groups []Group) []Group {
	type identity struct {
		options   string
		container *Container
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(groups, func(g Group) bool {
		key := strconv.AppendBool([]byte(g.JavaHome), g.IsComplete)
		for _, o := range slices.Concat(g.Options, g.AppArgs) {
			key = append(strconv.AppendInt(append(key, 0), int64(o.Offset), 10), o.Text...)
		}
		id := identity{string(key), g.Container}
		repeated := seen[id]
		seen[id] = true
		return repeated || len(g.Options)+len(g.AppArgs) == 0
	})
}
