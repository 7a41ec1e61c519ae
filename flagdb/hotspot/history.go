package hotspot

import (
	"slices"
	"strings"

	"jvet/flagdb"
)

// HistoryEntry is a range of releases in which a flag did not change. An Update of 0 denotes every update of that
// major release.
type HistoryEntry struct {
	From flagdb.Release `json:"from"`
	To   flagdb.Release `json:"to"`
	flagdb.Flag
}

// FlagHistory returns the entries of a flag, oldest first and without gaps from the oldest release in the database to
// the newest. It returns nil if no release has the flag.
func FlagHistory(name string) []HistoryEntry {
	if first, _ := flagdb.FlagTable.FindReleaseRange(name); !first.Known() {
		return nil
	}
	return slices.Clone(historyCache.Get(name, func() []HistoryEntry { return buildHistory(name) }))
}

var historyCache flagdb.Cache[string, []HistoryEntry]

func buildHistory(name string) []HistoryEntry {
	releases := slices.Clone(flagdb.FlagTable.Builds())
	for row := range flagdb.SpanTable.Rows(name) { // the exact update that introduced it
		for part := range strings.FieldsSeq(row[0]) {
			if from, _ := flagdb.Span(part).Bounds(); from.Update > 0 {
				releases = append(releases, flagdb.Release{Major: from.Major}, from)
			}
		}
	}
	slices.SortFunc(releases, flagdb.Release.Compare)

	var entries []HistoryEntry
	for _, release := range releases {
		flag := Target{Release: release, VM: flagdb.HotSpot}.Flag(name)
		majorRelease := flagdb.Release{Major: release.Major}
		if len(entries) == 0 {
			entries = append(entries, HistoryEntry{majorRelease, majorRelease, flag})
			continue
		}
		switch last := &entries[len(entries)-1]; {
		case last.Flag == flag:
			last.To = majorRelease
		case last.To.Major == release.Major:
			last.To.Update = release.Update - 1
			entries = append(entries, HistoryEntry{release, majorRelease, flag})
		default:
			entries = append(entries, HistoryEntry{majorRelease, majorRelease, flag})
		}
	}
	return entries
}
