package sourcemap

// Guard is one arm of a test of the Java version.
type Guard struct {
	TestOffset int // where the test is written
	Arm        int
	ArmCount   int  // the number of arms that together cover every version; 0 if unknown
	IsExcluded bool // the test is false on the release for which the file was read
}

// WithGuard returns t with g as the guard of each segment that has none.
func (t Text) WithGuard(g *Guard) Text {
	if g == nil {
		return t
	}
	guarded := make(Text, len(t))
	for i, p := range t {
		if p.Guard == nil {
			p.Guard = g
		}
		guarded[i] = p
	}
	return guarded
}
