package curated

import (
	_ "embed" // for the TOML

	"jvet/flagdb"
	"jvet/flagdb/jvm"
)

//go:embed changes.toml
var changesText string

var changes lazyFile[struct{ Change []Change }]

// Change is a behaviour change in a release about which the JVM prints no warning.
type Change struct {
	Since     flagdb.Release
	Collector jvm.Collector // if set, the change applies only to this collector
	Requires  Names         // if not empty, the change applies only with one of these options
	Excludes  Names         // the change does not apply with any of these options
	Summary   string        // the conclusion: lower case, no full stop
	Detail    string
}

// ChangesBetween returns the changes after release from up to release to, oldest first.
func ChangesBetween(from, to flagdb.Release) []Change {
	var matching []Change
	for _, change := range changes.parse(changesText).Change {
		if from.Compare(change.Since) < 0 && to.Compare(change.Since) >= 0 {
			matching = append(matching, change)
		}
	}
	return matching
}
