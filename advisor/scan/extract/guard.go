package extract

// dropGuardedOptions returns the groups without the options that depend on the Java version. An option
// that is used in every arm of a version test is kept.
func (d *Document) dropGuardedOptions() []Group {
	type use struct{ offset, test int }
	arms := map[use]map[int]bool{}
	unguarded := map[int]bool{}
	for _, group := range d.Groups {
		for _, option := range group.Options {
			g := option.Words[0][0].Guard
			if g == nil {
				unguarded[option.Offset] = true
				continue
			}
			key := use{option.Offset, g.TestOffset}
			if arms[key] == nil {
				arms[key] = map[int]bool{}
			}
			if arms[key][g.Arm] = true; len(arms[key]) == g.ArmCount {
				unguarded[option.Offset] = true
			}
		}
	}
	for i, group := range d.Groups {
		d.Groups[i] = group.Filter(func(o Option) bool { return unguarded[o.Offset] && !d.VersionDependent[o.Offset] })
	}
	return d.Groups
}
