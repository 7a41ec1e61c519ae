package extract

import (
	"slices"

	"jvet/advisor/scan/condition"
	"jvet/advisor/scan/jvmargs"
	"jvet/advisor/scan/sourcemap"
)

// MergeBranch closes the scope of a branch that ran if truth holds, and continues s after it. A variable that
// the branch may have assigned becomes unknown, so that the options of different branches are never combined.
func (s *Scope) MergeBranch(branch *Scope, truth condition.Truth) {
	branch.Guard = s.Guard // the options that the branch adds have its guard already
	branch.Close()
	s.Doc.Budget.Consume(len(branch.Variables))
	for name, assigned := range branch.Variables {
		old := s.Variables[name]
		switch {
		case old == assigned || truth == condition.False:
		case truth == condition.True:
			if s.Variables[name] = assigned; old != nil {
				old.IsUsed = true // it is extended, or is the value for other releases
			}
		case old == nil:
		default:
			delete(s.Variables, name)
			if len(old.Value) == 0 || !jvmargs.MentionsOption(old.Value.String()) {
				break
			}
			if isExtended(old.Value, assigned.Value) {
				s.Reads = nil
				s.StoreVariable(name, sourcemap.Join([]sourcemap.Text{old.Value, {sourcemap.NewUnknown(sourcemap.Span{})}}))
			} else if truth == condition.Undecided {
				for _, word := range old.Value.Fields() {
					s.Doc.VersionDependent[word[0].Start] = true
				}
			}
		}
	}
}

// isExtended reports whether value contains the last segment of old.
func isExtended(old, value sourcemap.Text) bool {
	return slices.ContainsFunc(value, func(segment sourcemap.Segment) bool { return segment.Span == old[len(old)-1].Span })
}
