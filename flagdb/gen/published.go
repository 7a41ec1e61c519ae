package main

import (
	"cmp"
	"encoding/csv"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jvet/flagdb"
)

// published is the table of the releases that cannot be installed, indexed by flag and column. inputs/README.md
// describes the columns and credits the sources.
type published map[string]map[string]string

func readPublished(dir string) (published, error) {
	text, err := os.ReadFile(filepath.Join(dir, "uninstallable.tsv"))
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(string(text)))
	reader.Comma = '\t'
	records, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	table := published{}
	for _, record := range records[1:] {
		table[record[0]] = map[string]string{}
		for i, column := range records[0] {
			table[record[0]][column] = record[i]
		}
	}
	return table, nil
}

func (p published) listNames() []string { return slices.Sorted(maps.Keys(p)) }

// addTo rebuilds the published releases in flags. Their defaults and ranges come from the adjacent measured builds.
func (p published) addTo(flags history) {
	var majors []int
	for column := range p["MaxHeapSize"] {
		if major, err := strconv.Atoi(column); err == nil {
			majors = append(majors, major)
			delete(flags, flagdb.Release{Major: major})
		}
	}
	measured := flags.listBuilds()
	for _, major := range majors {
		release := flagdb.Release{Major: major}
		next, _ := slices.BinarySearchFunc(measured, release, flagdb.Release.Compare)
		// Use the earliest update of the previous release, which has no backports.
		previous := slices.IndexFunc(measured, func(build flagdb.Release) bool { return build.Major == measured[next-1].Major })
		flags[release] = map[string]string{}
		for name, row := range p {
			before, after := flagdb.DecodeFlag(name, flags[measured[previous]][name]), flagdb.DecodeFlag(name, flags[measured[next]][name])
			if code := row[strconv.Itoa(major)]; code != "-" {
				flags[release][name] = inferFlag(code, row["type"], before, after).Encode()
			}
		}
	}
}

// inferFlag builds a flag from its status code and the attributes on which the adjacent builds agree.
func inferFlag(code, publishedType string, before, after flagdb.Flag) flagdb.Flag {
	switch code {
	case "O":
		return flagdb.Flag{Status: flagdb.Ignored}
	case "?":
		return flagdb.Flag{Status: flagdb.StatusUnknown}
	}
	if !before.HasEffect() {
		before = after
	} else if !after.HasEffect() {
		after = before
	}
	flag := flagdb.Flag{Status: flagdb.Accepted, Type: cmp.Or(before.Type, publishedType)}
	if before.Default == after.Default {
		flag.Default = before.Default
	}
	if before.Min != "" && after.Min != "" {
		flag.Min, flag.Max = widerBound(before.Min, after.Min, -1), widerBound(before.Max, after.Max, 1)
	}
	switch code {
	case "d":
		flag.Unlock = flagdb.UnlockDiagnostic
	case "x":
		flag.Unlock = flagdb.UnlockExperimental
	case "D", "L":
		flag.Status, flag.Unlock, flag.AliasFor = flagdb.AcceptedWarning, before.Unlock, cmp.Or(before.AliasFor, after.AliasFor)
	}
	return flag
}

// widerBound returns the larger of a and b if direction is 1, and the smaller if it is -1.
func widerBound(a, b string, direction float64) string {
	x, _ := strconv.ParseFloat(a, 64)
	y, _ := strconv.ParseFloat(b, 64)
	if (x-y)*direction >= 0 {
		return a
	}
	return b
}
