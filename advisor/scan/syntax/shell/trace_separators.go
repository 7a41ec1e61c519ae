package shell

import (
	"cmp"
	"slices"
	"strings"

	"jvet/advisor/scan/dataflow"

	"mvdan.cc/sh/v3/syntax"
)

// This file tracks IFS. While it differs from the default, whitespace may not separate options, and a
// ":" or "," in a new option may.

// separatorChange is an assignment to IFS that is in effect.
type separatorChange struct {
	isActive, isLocal bool
	offset            int
	depth             int // of the statement list, as only a restore at that depth or above is certain to run
}

type separatorState struct {
	current separatorChange
	// global is a change that outlasts a function or a loop iteration; inFunctions is one under which a function is called.
	global, inFunctions separatorChange
	saved               []string // variables that contain the previous value
}

func (s *separatorState) resetCurrent() { s.current = s.global }

func (s *separatorState) restore(depth int) {
	if depth <= s.current.depth && !s.global.isActive {
		s.current = separatorChange{}
	}
}

func (s *separatorState) recordCall() {
	if s.current.isActive {
		s.inFunctions = s.current
	}
}

func (s *separatorState) trackFunction(traceBody func()) {
	outer := s.current
	if s.current = s.global; s.inFunctions.isActive {
		s.current, s.current.depth = s.inFunctions, 0
	}
	s.trackLoop(traceBody)
	s.current = outer
}

func (s *separatorState) trackLoop(traceBody func()) {
	before := s.current
	if traceBody(); s.current != before && s.current.isActive && !s.current.isLocal {
		s.global = s.current
	}
}

// trackSeparators records an assignment that saves, changes or restores IFS.
func (t tracer) trackSeparators(assign *syntax.Assign, isLocal bool) {
	var value string
	if assign.Value != nil {
		value = t.code.sourceOf(assign.Value)
	}
	s, referenced := &t.separators, strings.Trim(value, `"${}`)
	switch isReference := strings.Contains(value, "$"); {
	case assign.Name.Value != "IFS":
		if isReference && referenced == "IFS" && !s.current.isActive {
			s.saved = append(s.saved, assign.Name.Value)
		}
	case isReference && slices.Contains(s.saved, referenced) || value == `$' \t\n'` || value == `$' \n\t'`:
		s.restore(t.depth)
	case !s.current.isActive || t.depth < s.current.depth:
		s.current = separatorChange{isActive: true, isLocal: isLocal || t.Local["IFS"] && t.function != "", offset: t.offsetOf(assign), depth: t.depth}
	}
}

// restrictUnderSeparators freezes the result of an expansion that is split or joined, if IFS is changed.
func (t tracer) restrictUnderSeparators(part syntax.WordPart) {
	if change := t.separators.current; change.isActive {
		t.Connect(dataflow.NewReferenceNode(t.offsetOf(part)), dataflow.Edge{To: t.NewRestrictionNode(dataflow.Frozen, dataflow.ReasonSeparator, change.offset)})
	}
}

// shareSeparators records a changed IFS that affects a sourced or a sourcing script.
func (t tracer) shareSeparators() {
	if change := cmp.Or(t.separators.current, t.separators.global); change.isActive && t.isTopLevel {
		t.SharedSeparators = t.NewRestriction(dataflow.Frozen, dataflow.ReasonSeparator, change.offset)
	}
}
