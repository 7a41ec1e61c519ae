package dataflow

import (
	"path/filepath"
	"slices"
	"strings"

	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

// Usage summarizes all uses of a value.
type Usage struct {
	Restrictions []Restriction
	// Variables are the non-local variables that receive the value.
	Variables []string
	// Launches are the java commands that have the value among their options.
	Launches []sourcemap.Position
	// ReachesConvention is true if the value reaches a variable or file whose name marks it as JVM options.
	ReachesConvention bool
	EdgeCount         int // the number of edges that were followed
}

// AddRestriction adds r, unless an earlier restriction allows the same changes.
func (u *Usage) AddRestriction(r Restriction) {
	if !slices.ContainsFunc(u.Restrictions, func(known Restriction) bool { return known.Kind == r.Kind && known.Expression == r.Expression }) {
		u.Restrictions = append(u.Restrictions, r)
	}
}

// Merge adds the uses of another usage.
func (u *Usage) Merge(other Usage) {
	for _, r := range other.Restrictions {
		u.AddRestriction(r)
	}
	for _, name := range other.Variables {
		if !slices.Contains(u.Variables, name) {
			u.Variables = append(u.Variables, name)
		}
	}
	u.Launches, u.EdgeCount = append(u.Launches, other.Launches...), u.EdgeCount+other.EdgeCount
}

// UsageOfVariable returns the file's uses of the variable name, when another file has set it.
func (t *Trace) UsageOfVariable(name string) Usage {
	if t.Local[name] {
		return Usage{}
	}
	return t.FollowEdge(Edge{To: NewVariableNode(name)}, false)
}

// SharesShellWith reports whether one of the two scripts sources the other.
func (t *Trace) SharesShellWith(other *Trace) bool {
	sources := func(a, b *Trace) bool {
		return slices.ContainsFunc(a.Sourced, func(p Snippet) bool { return strings.Contains(p.Text, filepath.Base(b.Path)) })
	}
	return sources(t, other) || sources(other, t)
}

// FindSourceCommand returns the offset of a command between start and end that sources another script.
func (t *Trace) FindSourceCommand(start, end int) (offset int, found bool) {
	for _, command := range t.Sourced {
		if start < command.Offset && command.Offset < end {
			return command.Offset, true
		}
	}
	return 0, false
}

// Overwrites reports whether the file assigns the variable a value that does not include the inherited one.
func (t *Trace) Overwrites(name string) bool { return t.overwritten[name] }

// FollowEdge returns the usage of a value that flows along first. ownValue is false for a value from
// another file, which indirect reads such as ${!name} are assumed not to access.
func (t *Trace) FollowEdge(first Edge, ownValue bool) Usage {
	type state struct {
		Node
		embedded bool
	}
	type step struct {
		Edge
		subject string
	}
	var usage Usage
	earliest := map[state]int{}
	for queue := []step{{first, "the option"}}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		key := state{s.To, s.embedding.Kind != 0}
		earliestOffset, visited := earliest[key]
		if visited && earliestOffset <= s.AssignOffset {
			continue
		}
		earliest[key] = s.AssignOffset
		if s.To.Kind == variableNode {
			if s.subject = "$" + s.To.Name; ownValue {
				queue = append(queue, step{Edge{To: AnyVariable, AssignOffset: s.AssignOffset, embedding: s.embedding}, s.subject})
			}
		}
		if !visited {
			t.visitEdge(&usage, s.Edge, s.subject)
		}
		usage.EdgeCount += len(t.edges[s.To])
		for _, e := range t.edges[s.To] {
			if e.ReadOffset > 0 && e.ReadOffset < s.AssignOffset {
				continue
			}
			if e.embedding.Subject = s.subject; key.embedded {
				e.embedding = s.embedding
			}
			queue = append(queue, step{e, s.subject})
		}
	}
	return usage
}

// visitEdge adds the effect of reaching the destination of e to usage.
func (t *Trace) visitEdge(usage *Usage, e Edge, subject string) {
	restrict := func(r Restriction) {
		if r.Subject == "" {
			r.Subject = subject
		}
		usage.AddRestriction(r)
	}
	isConvention := e.To.Kind == ConventionNode || e.To.Kind == variableNode && jvmargs.IsOptionsName(e.To.Name)
	switch {
	case e.To.Kind == referenceNode && len(t.edges[e.To]) == 0:
		restrict(t.NewRestriction(Frozen, ReasonUnknownUse, e.To.Offset))
	case e.embedding.Kind != 0:
		if isConvention || e.To.Kind == javaNode || e.To.Kind == RestrictionNode {
			restrict(e.embedding)
		}
	case e.To.Kind == RestrictionNode:
		restrict(e.To.Restriction)
	default:
		if e.To.Kind == javaNode {
			usage.Launches = append(usage.Launches, sourcemap.Position{Path: t.Path, Offset: e.To.Offset})
		}
		usage.ReachesConvention = usage.ReachesConvention || isConvention
		if e.To.Kind == variableNode && !t.Local[e.To.Name] {
			usage.Variables = append(usage.Variables, e.To.Name)
		}
	}
}

// IsDefault reports whether offset is inside a ${NAME:-default} expansion.
func (t *Trace) IsDefault(offset int) bool {
	return slices.ContainsFunc(t.Defaults, func(s sourcemap.Span) bool { return s.ContainsOffset(offset) })
}
