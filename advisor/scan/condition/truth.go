// Package condition evaluates tests of the Java version for one release, in any syntax other than the shell's.
package condition

// Truth is the value of a condition on one release.
type Truth uint8

// The values of Truth.
const (
	Independent Truth = iota // it depends on something other than the release, so it may be true or false
	True
	False
	Undecided // it depends on the release in a way that could not be evaluated
)

// FromBool returns True or False.
func FromBool(value bool) Truth {
	if value {
		return True
	}
	return False
}

// Not returns the negation of t.
func (t Truth) Not() Truth {
	if t == True || t == False {
		return FromBool(t == False)
	}
	return t
}

// And returns the conjunction of t and other.
func (t Truth) And(other Truth) Truth {
	for _, dominant := range []Truth{False, Undecided, Independent} {
		if t == dominant || other == dominant {
			return dominant
		}
	}
	return True
}

// Or returns the disjunction of t and other.
func (t Truth) Or(other Truth) Truth { return t.Not().And(other.Not()).Not() }
