package flagdb

import (
	"slices"
	"strings"
)

// NewestUpdate returns the newest update of a major release that the database knows.
func NewestUpdate(major int) Release {
	newest := Release{Major: major}
	for _, build := range FlagTable.Builds() {
		if build.Major == major {
			newest = build
		}
	}
	for row := range SpanTable.Rows(lastUpdatesKey) {
		for name := range strings.FieldsSeq(row[0]) {
			if last := ParseReleaseName(name); last.Major == major && last.Compare(newest) > 0 {
				newest = last
			}
		}
	}
	return newest
}

// lastUpdatesKey marks the last updates of the releases that were not measured.
const lastUpdatesKey = "#last"

// Newest returns the newest release in the database.
func Newest() Release { return slices.MaxFunc(FlagTable.Builds(), Release.Compare) }
